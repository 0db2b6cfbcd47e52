"""Type aliases shared by every layer."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Statistic = Callable[..., Any]

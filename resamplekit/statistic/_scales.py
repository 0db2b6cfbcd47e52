"""The natural scales that `Facts.transform` can name, for intervals and tests alike."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from resamplekit._types import Array


class NaturalScale(NamedTuple):
    """An increasing function that maps a statistic's range onto the whole line."""

    forward: Callable[[Array], Array]
    inverse: Callable[[Array], Array]
    derivative: Callable[[Array], Array]
    default_for: tuple[float, float] | None = None  # A range that implies it, if none is named.


NATURAL_SCALES = {
    "log": NaturalScale(
        forward=np.log,
        inverse=np.exp,
        derivative=lambda t: 1 / t,
        default_for=(0.0, math.inf),
    ),
    "logit": NaturalScale(
        forward=lambda t: np.log(t) - np.log1p(-t),
        inverse=lambda u: 1 / (1 + np.exp(-u)),
        derivative=lambda t: 1 / (t * (1 - t)),
        default_for=(0.0, 1.0),
    ),
    "atanh": NaturalScale(
        forward=np.arctanh,
        inverse=np.tanh,
        derivative=lambda t: 1 / (1 - t * t),
        default_for=(-1.0, 1.0),
    ),
    "log1p": NaturalScale(
        forward=np.log1p,
        inverse=np.expm1,
        derivative=lambda t: 1 / (1 + t),
    ),
}

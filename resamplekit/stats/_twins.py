"""Other libraries' statistics, routed to the built-in kernels where those give the same values."""

import functools
import inspect
import operator
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Statistic
from resamplekit.schemes import Plan
from resamplekit.statistic import Call, Facts, Kernel, Statistics, unwrap
from resamplekit.stats._numpy_twins import OF_MEAN, OF_MEDIAN, OF_QUANTILES, OF_SCIPY, OF_SPREADS
from resamplekit.stats._quantiles import Quantiles
from resamplekit.stats._weighted import POSITIVE_SCALE, SMOOTH


@dataclass(frozen=True)
class Twin:
    """How one function of another library gets a kernel.

    `bind` takes that function, its data and its keywords, and returns a kernel or None. A keyword
    that it does not name leaves the work to the function itself.
    """

    bind: Callable[..., Kernel | None]
    arguments: int = 1
    takes_weights: bool = True
    facts: Facts | None = None  # Those that hold for any data, should no kernel bind.


# Keywords that leave the estimand as it is: the rule for interpolating, and a vector's only axis.
_OF_THE_SAME_ESTIMAND = ("method", "axis")
_TWINS: dict[str, dict[str, Twin]] = {}  # By the function's name, then by its module.


def add_twins(module: str, binders: Mapping[str, Callable[..., Any]], **traits: Any) -> None:
    for name, bind in binders.items():
        _TWINS.setdefault(name, {})[module] = Twin(bind, **traits)


add_twins("numpy", OF_MEAN, facts=SMOOTH)
add_twins("numpy", OF_SPREADS, facts=POSITIVE_SCALE)
add_twins("numpy", OF_MEDIAN, facts=Quantiles.facts)
add_twins("numpy", OF_QUANTILES, takes_weights=False, facts=Quantiles.facts)
add_twins("scipy.stats", OF_SCIPY, takes_weights=False, facts=SMOOTH)


def find_twin(statistic: Statistic) -> Twin | None:
    """Whoever holds the function has imported its module, so nothing is imported here."""
    function = unwrap(statistic)[0]
    name = str(getattr(function, "__name__", ""))
    for module, twin in _TWINS.get(name, {}).items():
        if getattr(sys.modules.get(module), name, None) is function:
            return twin
    return None


def twin_of(statistic: Statistic, *, describes_only: bool = False) -> Statistic:
    """The same function, which now offers a kernel and facts if it has a twin."""
    twin = find_twin(statistic)
    if twin is None:
        return statistic
    function, keywords = unwrap(statistic)
    return functools.partial(_WithKernel(function, twin, describes_only), **keywords)


def with_twins(statistic: Statistics, call: Call, plan: Plan) -> Statistics:
    if isinstance(statistic, Mapping):
        return {key: _with_twin(each, call, plan) for key, each in statistic.items()}
    return _with_twin(statistic, call, plan)


def _with_twin(statistic: Statistic, call: Call, plan: Plan) -> Statistic:
    twin = find_twin(statistic)
    if twin is None or len(call.own_data) != twin.arguments:
        return statistic
    if plan.scheme.yields == "weights" and not twin.takes_weights:
        return twin_of(statistic, describes_only=True)
    if call.form.vectorized and call.sample_weight is None and plan.scheme.yields != "weights":
        return twin_of(statistic, describes_only=True)
    return twin_of(statistic)


class _WithKernel:
    """Another library's function that offers a kernel."""

    def __init__(self, original: Statistic, twin: Twin, describes_only: bool) -> None:
        self.__wrapped__ = original
        self.__name__ = original.__name__
        self.twin = twin
        self.facts = twin.facts
        self.describes_only = describes_only

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self.__wrapped__)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.__wrapped__(*args, **kwargs)

    def bind_kernel(self, *data: Any, **kwargs: Any) -> Kernel | None:
        """One that gives the function's values or, failing that, one that says what it is."""
        if len(data) != self.twin.arguments or any(map(np.ma.isMaskedArray, data)):
            return None
        kernel = self._bind(data, kwargs)
        if kernel is not None and not self.describes_only:
            return kernel
        if kernel is None:
            kept = {name: v for name, v in kwargs.items() if name not in _OF_THE_SAME_ESTIMAND}
            widened = tuple(map(_widened, data))
            if len(kept) < len(kwargs) or any(map(operator.is_not, widened, data)):
                kernel = self._bind(widened, kept)
        if kernel is not None:
            kernel._describes_only = True
        return kernel

    def _bind(self, data: tuple[Any, ...], kwargs: dict[str, Any]) -> Kernel | None:
        try:
            return self.twin.bind(self.__wrapped__, *data, **kwargs)
        except TypeError:  # The plain call gives its own value, or its own error.
            return None


def _widened(data: Any) -> Any:
    """Floats as float64, and a lone column as a vector. Anything else is left as it is."""
    values = np.asarray(data)
    is_lone_column = values.shape[1:] == (1,)
    is_other_float = values.dtype.kind == "f" and values.dtype != np.float64
    if not (is_lone_column or is_other_float):
        return data
    if is_lone_column:
        values = values[:, 0]
    return values.astype(np.float64) if is_other_float else values

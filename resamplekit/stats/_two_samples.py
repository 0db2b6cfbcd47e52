"""What the built-in statistics of two samples share."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_numbers, as_weights
from resamplekit.statistic import Kernel, estimate_of
from resamplekit.stats._weighted import WeightedKernel

P = ParamSpec("P")


class TwoSampleKernel(WeightedKernel):
    """The rows of independent samples, numbered end to end."""

    def __init__(self, a: Any, b: Any, sample_weight: Any) -> None:
        samples = as_numbers(a, "a"), as_numbers(b, "b")
        self.x = np.concatenate(samples)
        self.cut = len(samples[0])
        super().__init__(len(self.x), _joined(sample_weight, samples))

    def split(self, values: Array) -> list[Array]:
        """Each sample's part of the last axis."""
        return [np.ascontiguousarray(part) for part in np.split(values, [self.cut], axis=-1)]

    def copy_weights(self) -> list[Array]:
        return self.split(np.broadcast_to(self.copy_weight, self.n))


def _joined(weights: Any, samples: tuple[Array, Array]) -> Array | None:
    if weights is None:
        return None
    is_pair = isinstance(weights, tuple | list) and len(weights) == 2
    if not is_pair or all(np.isscalar(each) for each in weights):
        if len(samples[0]) != len(samples[1]):
            raise ValueError("sample_weight must be a pair: the weights of a, and those of b.")
        weights = weights, weights
    joined = []
    for given, sample in zip(weights, samples, strict=True):
        checked = as_weights(given, len(sample))
        joined.append(np.ones(len(sample)) if checked is None else checked)
    return np.concatenate(joined)


class _SharedRows(Kernel):
    """The same statistic, where a row holds one value of each sample."""

    compact = True

    def __init__(self, kernel: Kernel) -> None:
        self._inherit([kernel])
        self.kernel = kernel
        self.n = kernel.n // 2
        self.facts = kernel.facts
        self.effort = 2 * kernel.effort

    def evaluate(self, tally: Array) -> Array:
        return self.kernel.evaluate(self.kernel.tally(np.hstack([tally, tally])))


def of_two_samples(bind: Callable[P, TwoSampleKernel]) -> Callable[P, float]:
    """As `from_kernel`, for samples that need not share their rows."""

    @functools.wraps(bind)
    def statistic(*args: P.args, **kwargs: P.kwargs) -> float:
        return float(estimate_of(bind(*args, **kwargs)))

    def bind_kernel(*args: P.args, **kwargs: P.kwargs) -> Kernel:
        return _SharedRows(bind(*args, **kwargs))

    signature = inspect.signature(bind).replace(return_annotation=float)
    vars(statistic).update(bind_samples=bind, bind_kernel=bind_kernel, __signature__=signature)
    return statistic

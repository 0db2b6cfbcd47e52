"""What the built-in kernels share: sampling weights, common facts, and a centre."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_numbers, as_weights, check_lengths
from resamplekit.statistic import Facts, Kernel

SMOOTH = Facts(smooth=True)
NONNEGATIVE = Facts(range=(0, np.inf), smooth=True)
POSITIVE_SCALE = Facts(range=(0, np.inf), transform="log", smooth=True)
SHARE = Facts(range=(0, 1), smooth=True)
SIGNED_SHARE = Facts(range=(-1, 1), smooth=True)
PROPORTION = Facts(range=(0, 1), transform="logit", smooth=True)


class WeightedKernel(Kernel):
    compact = True
    _self_contained = True
    # Survey replicate weights may be negative. Only a smooth function of weighted sums keeps its
    # meaning then; a quantile or a rank does not.
    _takes_negative_weights = False

    def __init__(self, n: int, sample_weight: Any) -> None:
        self.n = n
        self.sample_weight = as_weights(
            sample_weight, n, takes_negative=self._takes_negative_weights
        )

    def weigh(self, weights: Array) -> Array:
        """The total weight of each row in each replicate."""
        return weights if self.sample_weight is None else weights * self.sample_weight

    @property
    def copy_weight(self) -> Array | float:
        """The weight that leaves with one copy of a row."""
        return 1.0 if self.sample_weight is None else self.sample_weight


def as_pair(**columns: Any) -> tuple[Array, Array]:
    """Two columns of numbers on the same rows, by the names that errors give them."""
    numbers = {name: as_numbers(values, name) for name, values in columns.items()}
    check_lengths(**{name: len(values) for name, values in numbers.items()})
    first, second = numbers.values()
    return first, second


def typical(x: Array) -> float:
    """A value of `x` near its median.

    Centring on it keeps the digits of data with a large offset, and sums of whole numbers exact.
    """
    some = np.sort(x[:: max(1, len(x) // 101)])
    return float(some[len(some) // 2])

"""Ranks within each resample, and their correlation."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.statistic import Kernel, from_kernel
from resamplekit.stats._moments import Correlation, correlation_from
from resamplekit.stats._weighted import WeightedKernel, as_pair


def codes_of(x: Array) -> Array:
    """Each value's place among the distinct ones."""
    return np.unique(x, return_inverse=True)[1]


def net_ranks(weights: Array, codes: Array, wanted: Array) -> Array:
    """The weight below each wanted code, less that above: twice its midrank, centred."""
    from resamplekit.stats import _kernels

    out = np.empty((len(weights), len(wanted)))
    levels = int(max(codes.max(), wanted.max())) + 1
    _kernels.net_ranks(weights, codes, levels, wanted, out)
    return out


@from_kernel
def spearman(x: Any, y: Any, *, sample_weight: Any = None) -> Kernel:
    """Spearman's correlation: Pearson's, of the midranks. It is NaN if either variable is constant.

    Each resample is ranked afresh. Whole weights act as repeats.

    Parameters
    ----------
    x, y, sample_weight
        As in `mean`, on the same rows.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> round(rk.stats.spearman([1, 2, 30], [1, 300, 2]), 9)
    0.5
    """
    return Spearman(*as_pair(x=x, y=y), sample_weight)


class Spearman(WeightedKernel):
    facts = Correlation.facts
    effort = 8

    def __init__(self, x: Array, y: Array, sample_weight: Any) -> None:
        super().__init__(len(x), sample_weight)
        self.codes = codes_of(x), codes_of(y)
        if self.sample_weight is not None:  # Their cubes must not overflow.
            self.sample_weight = self.sample_weight / (self.sample_weight.max() or 1)

    def evaluate(self, tally: Array) -> Array:
        weights = self.weigh(tally)
        x, y = (net_ranks(weights, codes, codes) for codes in self.codes)
        xx, yy, xy = (np.einsum("ri,ri,ri->r", weights, *pair) for pair in ((x, x), (y, y), (x, y)))
        return correlation_from(xx, yy, xy)

"""Quantiles and trimmed means: each is the mean of the sorted data over a window of weight.

The lightest row counts as one observation. So equal weights give the unweighted value, only the
ratios of weights matter, and whole weights that include 1 act as repeats.
"""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_numbers, as_rates
from resamplekit.statistic import Facts, Kernel, OrderStatistics, from_kernel
from resamplekit.stats._weighted import SMOOTH, WeightedKernel


class Window(WeightedKernel):
    def __init__(self, x: Array, sample_weight: Any) -> None:
        super().__init__(len(x), sample_weight)
        is_sorted = (x[1:] >= x[:-1]).all()
        order = np.arange(len(x), dtype=np.uint32) if is_sorted else np.argsort(x)
        self.x = x.copy() if is_sorted else x[order]
        self.order = order.astype(np.uint32, copy=False)
        # Rows well below the first window are summed in their own order, which is much faster.
        first = self.bounds(np.array([[float(self.n)]]), 1.0)[0][0, 0]
        self.skip = max(0, int(first - 2 * np.sqrt(self.n)))
        self.is_skipped = np.zeros(self.n, np.uint8)
        self.is_skipped[order[: self.skip]] = 1

    def bounds(self, total: Array, unit: Array | float) -> tuple[Array, Array]:
        """The windows, in ascending order along a last axis, for columns of totals and units."""
        raise NotImplementedError

    def arrange(self, values: Array) -> Array:
        """The statistic, from the means of the windows."""
        return values[..., 0]

    def tally(self, weights: Array) -> Array:
        from resamplekit.stats import _kernels

        weighed = self.weigh(weights)
        sums = np.empty((len(weights), 2))
        add = _kernels.count_totals if weighed.dtype == np.uint8 else _kernels.weighted_sums
        add(weighed, self.is_skipped, sums)
        total = sums[:, 0]
        skipped = sums[:, 1].astype(np.promote_types(weighed.dtype, np.int64))
        lows, highs = self.bounds(total[:, np.newaxis], self._unit(weights, weighed))
        out = np.empty(lows.shape)
        _kernels.window_means(weighed, self.order, self.x, self.skip, skipped, lows, highs, out)
        out[total == 0] = np.nan
        return out

    def evaluate(self, tally: Array) -> Array:
        return self.arrange(tally)

    def jackknife(self, counts: Array) -> Array:
        values = self.tally(counts)
        changes = np.repeat(0 * values[:, np.newaxis], self.n, axis=1)  # NaN where the value is.
        each = np.broadcast_to(self.copy_weight, self.n)
        for row, value, change in zip(counts, values, changes, strict=True):
            present = (row[self.order] > 0) & (each[self.order] > 0)
            rows = self.order[present]
            if len(rows):
                change[rows] = self._deletions(self.x[present], row[rows], each[rows], value)
        return self.arrange(changes)

    def _unit(self, weights: Array, weighed: Array) -> Array | float:
        """The weight of one observation: that of the lightest row present."""
        if weighed.dtype.kind != "f":
            return 1.0
        of_one_copy = weighed if weights.dtype.kind == "f" else self.copy_weight
        return np.where(weighed > 0, of_one_copy, np.inf).min(axis=1, keepdims=True)

    def _deletions(self, x: Array, copies: Array, weight: Array, values: Array) -> Array:
        """Deleting a row moves each end of a window by at most its weight."""
        mass = copies * weight
        edges = np.concatenate([[0], np.cumsum(mass)])
        unit = np.full(len(x), weight.min())
        lightest = weight.argmin()
        if copies[lightest] == 1:  # Deleting it makes another row the lightest.
            unit[lightest] = np.delete(weight, lightest).min(initial=np.inf)
        lows, highs = self.bounds((edges[-1] - weight)[:, np.newaxis], unit[:, np.newaxis])
        changes = np.empty(lows.shape)
        for q, (low, high) in enumerate(zip(lows.T, highs.T, strict=True)):
            excess = x - values[q]
            integral = _integral(mass * excess, int(x.searchsorted(values[q])))
            before = edges[:-1] <= low
            inside = (low < edges[:-1]) & (edges[:-1] < high)
            ends = low + weight * before, high + weight * (before | inside)
            total = np.interp(ends[1], edges, integral) - np.interp(ends[0], edges, integral)
            changes[:, q] = (total - weight * excess * inside) / (high - low)
        return changes


@from_kernel
def median(x: Any, *, sample_weight: Any = None) -> Kernel:
    """The median: `quantile` at one half.

    Parameters
    ----------
    x, sample_weight
        As in `mean`.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.median([1, 2, 3, 10])
    2.5
    """
    return Quantiles(as_numbers(x, "x"), sample_weight, np.array(0.5))


@from_kernel
def quantile(x: Any, q: Any, *, sample_weight: Any = None) -> Kernel:
    """Quantiles by linear interpolation, the default of NumPy and R (type 7).

    With weights, the lightest row counts as one observation.

    Parameters
    ----------
    x, sample_weight
        As in `mean`.
    q : float or list of float
        Between 0 and 1. In `boot`, several are named such as ``25%``.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.quantile([1, 2, 3, 4, 10], [0.25, 0.875])
    array([2., 7.])
    """
    levels = as_rates(q, "q")
    if levels.ndim > 1:
        raise ValueError(f"q must be a number or a flat list; got shape {levels.shape}.")
    return Quantiles(as_numbers(x, "x"), sample_weight, levels)


class Quantiles(Window):
    facts = Facts(smooth=False)

    def __init__(self, x: Array, sample_weight: Any, q: Array) -> None:
        self.ascending, place = np.unique(q, return_inverse=True)
        self.place = place.reshape(q.shape)
        self.labels = tuple(f"{100 * p:.10g}%" for p in q) if q.ndim else None
        super().__init__(x, sample_weight)

    def bounds(self, total: Array, unit: Array | float) -> tuple[Array, Array]:
        low = (total - unit) * self.ascending
        return low, low + unit

    def arrange(self, values: Array) -> Array:
        return values[..., self.place]

    def _data_summary(self, output: int) -> OrderStatistics:
        return OrderStatistics(self.x, float(self.ascending[self.place.flat[output]]))


@from_kernel
def trimmed_mean(x: Any, proportion: float = 0.1, *, sample_weight: Any = None) -> Kernel:
    """The mean without the ``floor(proportion * n)`` lowest and highest rows, as in SciPy and R.

    With weights, the lightest row counts as one observation.

    Parameters
    ----------
    x, sample_weight
        As in `mean`.
    proportion : float
        The share to cut from each end, below 0.5.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.trimmed_mean([1, 2, 3, 4, 10], 0.2)
    3.0
    """
    if not 0 <= proportion < 0.5:
        raise ValueError(
            f"proportion is cut from each end, so it must be in [0, 0.5); got {proportion}."
        )
    return TrimmedMean(as_numbers(x, "x"), sample_weight, proportion)


class TrimmedMean(Window):
    facts = SMOOTH

    def __init__(self, x: Array, sample_weight: Any, proportion: float) -> None:
        self.proportion = proportion
        super().__init__(x, sample_weight)

    def bounds(self, total: Array, unit: Array | float) -> tuple[Array, Array]:
        cut = np.floor(self.proportion * np.round(total / unit, 6)) * unit
        return cut, total - cut


def _integral(terms: Array, anchor: int) -> Array:
    """Cumulative sums that run outward from `anchor`, so that far outliers cost no digits near it."""
    below = -np.cumsum(terms[:anchor][::-1])[::-1]
    above = np.cumsum(terms[anchor:])
    return np.concatenate([below, [0], above])

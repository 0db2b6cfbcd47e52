"""A quantile, which is exact where it falls on a value of the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit import stats
from resamplekit._types import Array
from resamplekit.statistic import Kernel
from resamplekit.tracing._program.reductions import Column, Drawn, Reduction
from resamplekit.tracing._program.rounding import EPS, Bounded

_SLIVER = 1e-9
_RANK_ERROR = 1e-6  # By which a library's rank may differ from ours, unless q is a quarter.


@dataclass(frozen=True)
class Quantile(Reduction):
    q: float
    costs = (1.0, 4.0)

    def built_in(self, columns: Sequence[Array], sample_weight: Array | None) -> Kernel:
        return stats.Quantiles(columns[0], sample_weight, np.array(self.q))

    def for_counts(self, columns: Sequence[Column]) -> Kernel:
        return _WithNeighbours(columns[0].values, self)

    def ranks(self, count: Any) -> tuple[Array, Array, Array]:
        """From 0: that of the quantile, between those of the values that could enter into it."""
        last = np.maximum(count - 1, 0)
        rank = last * self.q
        slack = 0 if (4 * self.q).is_integer() else _RANK_ERROR
        return np.floor(np.maximum(rank - slack, 0)), rank, np.ceil(np.minimum(rank + slack, last))

    def by_kernel(self, kernel: Any, columns: Sequence[Column], counts: Array) -> Bounded:
        below, value, above = kernel.tally(counts).T
        return _bounded(below, value, above, columns[0])

    def by_formula(self, columns: Sequence[Column], drawn: Drawn) -> Bounded:
        column = columns[0]
        x = _in_order(column.values, column.order)
        weights = _in_order(drawn.weights, column.order)
        if drawn.copies is not None:
            return Bounded(self._of_weights(x, weights, drawn))
        below, rank, above = self.ranks(drawn.total)
        whole = np.floor(rank)
        ranks = np.column_stack([below, whole, np.ceil(rank), above])
        below, low, high, above = _order_statistics(x, weights, drawn.total, ranks).T
        return _bounded(below, low + (rank - whole) * (high - low), above, column)

    def _of_weights(self, x: Array, weights: Array, drawn: Drawn) -> Array:
        """The mean over a window as wide as the lightest row, as in `stats.quantile`."""
        of_one_copy = np.where(drawn.weights > 0, drawn.weights / drawn.copies, np.inf)
        unit = of_one_copy.min(axis=1, keepdims=True)
        ends = np.cumsum(weights, axis=1)
        low = (ends[:, -1:] - unit) * self.q
        inside = (np.minimum(ends, low + unit) - np.maximum(ends - weights, low)).clip(0)
        inside[inside < _SLIVER * unit] = 0  # Mere rounding of the ends.
        # Measured from its first value, a window of equal values gives exactly that value.
        x = np.broadcast_to(x, inside.shape)
        first = np.take_along_axis(x, (inside > 0).argmax(axis=1, keepdims=True), axis=1)
        return first[:, 0] + np.vecdot(inside, x - first) / inside.sum(axis=1)


@dataclass(frozen=True)
class Extreme(Quantile):
    """The minimum or the maximum, which keeps the type of the data."""


class _WithNeighbours(stats.Window):
    def __init__(self, x: Array, quantile: Quantile) -> None:
        self.quantile = quantile
        super().__init__(x, None)

    def bounds(self, total: Array, unit: Array | float) -> tuple[Array, Array]:
        lows = np.hstack(self.quantile.ranks(total))
        return lows, lows + 1


def _in_order(values: Array, order: Array) -> Array:
    if order.ndim == 1:
        return values.take(order, axis=-1)
    return np.take_along_axis(values, order, axis=-1)


def _order_statistics(x: Array, counts: Array, totals: Array, ranks: Array) -> Array:
    """The resamples are laid end to end, so that one search serves them all."""
    count, n = counts.shape
    before = (np.cumsum(totals) - totals)[:, np.newaxis]
    places = np.cumsum(counts.ravel()).searchsorted(before + ranks, "right")
    places = (places - n * np.arange(count)[:, np.newaxis]).clip(0, n - 1)
    values = np.take_along_axis(np.broadcast_to(x, counts.shape), places, axis=1)
    return np.where(totals[:, np.newaxis] > 0, values, np.nan)


def _bounded(below: Array, value: Array, above: Array, column: Column) -> Bounded:
    rank_error = EPS * column.values.shape[-1]
    size = np.maximum(np.abs(below), np.abs(above))
    between = rank_error * (above - below) + 4 * EPS * size
    return Bounded(value, np.where(below == above, 0, between) + column.largest_error)

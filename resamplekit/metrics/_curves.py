"""Kernels that read values off the whole ROC curve of each replicate."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.metrics._ranking import ONE_CLASS, Ranking
from resamplekit.stats._weighted import WeightedKernel

Curves = tuple[Array, Array]
_NO_DELETION = np.array([[1.0, 0, 0]])


class CurveKernel(WeightedKernel):
    """Its tally is the true and false positives of each replicate at each distinct score."""

    def __init__(self, ranking: Ranking, sample_weight: Any) -> None:
        super().__init__(len(ranking.order), sample_weight)
        self.ranking = ranking
        self.points = 1 + int(np.count_nonzero(ranking.is_new))

    def tally(self, weights: Array) -> Curves:
        from resamplekit.metrics import _rank_kernels

        tp, fp = np.empty((2, len(weights), self.points))
        _rank_kernels.trace(self.weigh(weights), self.ranking.order, self.ranking.marks, tp, fp)
        return tp, fp

    def cautions(self, tally: Curves) -> dict[Note, Array]:
        return {ONE_CLASS: (tally[0][:, -1] == 0) | (tally[1][:, -1] == 0)}

    def rows(self) -> tuple[Array, Array]:
        """For each row in its own order, its point on the curve and whether it is positive."""
        point, positive = np.empty(self.n, np.intp), np.empty(self.n, bool)
        point[self.ranking.order] = np.cumsum(self.ranking.is_new)
        positive[self.ranking.order] = self.ranking.positive
        return point, positive


class Reading(CurveKernel):
    """A function of the curve's heights, or of its areas, at fixed false positive rates."""

    areas = False

    def __init__(self, ranking: Ranking, sample_weight: Any, rates: Array) -> None:
        super().__init__(ranking, sample_weight)
        self.rates = np.array(rates, dtype=np.float64).ravel()

    def combine(self, readings: Array) -> Array:
        """The statistic, from readings along the last axis."""
        raise NotImplementedError

    def evaluate(self, tally: Curves) -> Array:
        return self._read(tally, _NO_DELETION)[:, 0]

    def jackknife(self, counts: Array) -> Array:
        tally, (point, positive), weight = self.tally(counts), self.rows(), self.copy_weight
        deletions = np.column_stack([point, weight * positive, weight * ~positive])
        return self._read(tally, deletions) - self._read(tally, _NO_DELETION)

    def _read(self, tally: Curves, deletions: Array) -> Array:
        from resamplekit.metrics import _rank_kernels

        out = np.empty((len(tally[0]), len(deletions), len(self.rates)))
        areas = np.zeros(self.points if self.areas else 0)
        _rank_kernels.read_curves(*tally, self.rates, deletions, areas, out)
        return self.combine(out)


class PartialAuc(Reading):
    areas = True

    def __init__(
        self, ranking: Ranking, sample_weight: Any, rates: tuple[float, float], corrected: bool
    ) -> None:
        super().__init__(ranking, sample_weight, np.array(rates))
        self.corrected = corrected

    def combine(self, readings: Array) -> Array:
        area, (low, high) = readings[..., 1] - readings[..., 0], self.rates
        chance = (high**2 - low**2) / 2
        return (1 + (area - chance) / (high - low - chance)) / 2 if self.corrected else area


class AveragePrecision(CurveKernel):
    def evaluate(self, tally: Curves) -> Array:
        from resamplekit.metrics import _rank_kernels

        _rank_kernels.sum_precisions(*tally, out := np.empty(len(tally[0])))
        return out

    def cautions(self, tally: Curves) -> dict[Note, Array]:
        return {ONE_CLASS: tally[0][:, -1] == 0}

    @property
    def closed_form(self) -> bool:
        # Each distinct weight would need its own pass over the curve.
        return self.sample_weight is None

    def jackknife(self, counts: Array) -> Array:
        tally, (point, positive) = self.tally(counts), self.rows()
        gain, tp, called = np.diff(tally[0]), tally[0][:, 1:], (tally[0] + tally[1])[:, 1:]
        terms, fewer = gain * tp / np.maximum(called, 1), np.maximum(called - 1, 1)
        # A deletion changes the precision at its own point and at every later one.
        without_negative = _sum_from(gain * tp / fewer - terms)
        without_positive = _sum_from(gain * (tp - 1) / fewer - terms) - (tp - 1) / fewer
        positives, value = tp[:, -1:], self.evaluate(tally)[:, np.newaxis]
        left = np.where(positives > 1, positives - 1, np.nan)
        return np.where(
            positive,
            ((without_positive + value) / left)[:, point - 1],
            (without_negative / positives)[:, point - 1],
        )


def _sum_from(terms: Array) -> Array:
    return np.cumsum(terms[:, ::-1], axis=1)[:, ::-1]

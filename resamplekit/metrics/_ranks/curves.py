"""Kernels that read values off the whole ROC curve of each replicate."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.metrics._ranks.ranking import ONE_CLASS, Ranking
from resamplekit.stats import WeightedKernel

Curves = tuple[Array, Array]
_NO_DELETION = np.array([[1.0, 0, 0]])


class CurveKernel(WeightedKernel):
    """Its tally is the true and false positives of each replicate at each distinct score."""

    def __init__(self, ranking: Ranking, sample_weight: Any) -> None:
        super().__init__(len(ranking.order), sample_weight)
        self.ranking = ranking
        self.points = 1 + int(np.count_nonzero(ranking.is_new))

    def tally(self, weights: Array) -> Curves:
        from resamplekit.metrics._ranks import rank_kernels

        tp, fp = np.empty((2, len(weights), self.points))
        rank_kernels.trace(self.weigh(weights), self.ranking.order, self.ranking.marks, tp, fp)
        return tp, fp

    def cautions(self, tally: Curves) -> dict[Note, Array]:
        return {ONE_CLASS: (tally[0][:, -1] == 0) | (tally[1][:, -1] == 0)}

    def rows(self) -> tuple[Array, Array]:
        """For each row in its own order, its point on the curve and whether it is positive."""
        point = np.empty(self.n, np.intp)
        positive = np.empty(self.n, bool)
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
        tally = self.tally(counts)
        point, positive = self.rows()
        weight = self.copy_weight
        deletions = np.column_stack([point, weight * positive, weight * ~positive])
        return self._read(tally, deletions) - self._read(tally, _NO_DELETION)

    def _read(self, tally: Curves, deletions: Array) -> Array:
        from resamplekit.metrics._ranks import rank_kernels

        out = np.empty((len(tally[0]), len(deletions), len(self.rates)))
        areas = np.zeros(self.points if self.areas else 0)
        rank_kernels.read_curves(*tally, self.rates, deletions, areas, out)
        return self.combine(out)

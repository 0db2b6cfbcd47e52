"""Average precision: the area under the precision-recall curve."""

from dataclasses import replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.metrics._inputs.labels import as_positive
from resamplekit.metrics._ranks.curves import CurveKernel, Curves
from resamplekit.metrics._ranks.multiclass import Average, as_problem, averaged, read_scores
from resamplekit.metrics._ranks.ranking import ONE_CLASS, rank
from resamplekit.statistic import Kernel, from_kernel
from resamplekit.stats import SHARE


@from_kernel
def average_precision(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    average: Average = "macro",
    sample_weight: Any = None,
    labels: Any = None,
) -> Kernel:
    """The sum, over thresholds, of the precision times the gain in recall.

    With no positives it is NaN, or 0 inside an average.

    Parameters
    ----------
    y_true, y_score, pos_label, average, sample_weight, labels
        As in `roc_auc`. Each of several classes is set against the rest.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.average_precision([1, 0, 0, 1], [0.1, 0.4, 0.5, 0.9])
    0.75
    """
    truth, scores = read_scores(y_true, y_score, average)
    if scores.ndim == 1:
        return _average_precision(as_positive(truth, pos_label), scores, sample_weight)
    problem = as_problem(y_true, truth, y_score, scores, labels, sample_weight)
    return averaged(replace(problem, fill=0.0), _average_precision, average)


def _average_precision(positive: Array, score: Array, weights: Any) -> Kernel:
    return AveragePrecision(rank(positive, score), weights)


class AveragePrecision(CurveKernel):
    facts = SHARE

    def evaluate(self, tally: Curves) -> Array:
        from resamplekit.metrics._ranks import rank_kernels

        out = np.empty(len(tally[0]))
        rank_kernels.sum_precisions(*tally, out)
        return out

    def cautions(self, tally: Curves) -> dict[Note, Array]:
        return {ONE_CLASS: tally[0][:, -1] == 0}

    @property
    def closed_form(self) -> bool:
        # Each distinct weight would need its own pass over the curve.
        return self.sample_weight is None

    def jackknife(self, counts: Array) -> Array:
        tally = self.tally(counts)
        point, positive = self.rows()
        gain = np.diff(tally[0])
        tp = tally[0][:, 1:]
        called = tp + tally[1][:, 1:]
        terms = gain * tp / np.maximum(called, 1)
        fewer = np.maximum(called - 1, 1)
        # A deletion changes the precision at its own point and at every later one.
        without_negative = _sum_from(gain * tp / fewer - terms)
        without_positive = _sum_from(gain * (tp - 1) / fewer - terms) - (tp - 1) / fewer
        positives = tp[:, -1:]
        value = self.evaluate(tally)[:, np.newaxis]
        left = np.where(positives > 1, positives - 1, np.nan)
        return np.where(
            positive,
            ((without_positive + value) / left)[:, point - 1],
            (without_negative / positives)[:, point - 1],
        )


def _sum_from(terms: Array) -> Array:
    return np.cumsum(terms[:, ::-1], axis=1)[:, ::-1]

"""The empirical ROC curve."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.metrics._labels import as_binary
from resamplekit.metrics._ranking import rank
from resamplekit.result.summaries import frozen
from resamplekit.roc._statistics import Points
from resamplekit.statistic._kernel import estimate_of
from resamplekit.text.table import Printable, Table


@dataclass(frozen=True, eq=False, repr=False)
class RocCurve(Printable):
    """One point per distinct score, after the origin. It unpacks as ``fpr, tpr, thresholds``.

    Attributes
    ----------
    fpr, tpr : ndarray
        The rates when rows with ``score >= threshold`` are called positive.
    thresholds : ndarray
        Descending, from infinity. For an ordered categorical, the places of its levels, from 0.

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.roc.curve([0, 1], [0.2, 0.7]).thresholds.tolist()
    [inf, 0.7, 0.2]
    """

    fpr: Array
    tpr: Array
    thresholds: Array

    def __iter__(self) -> Any:
        return iter((self.fpr, self.tpr, self.thresholds))

    def _table(self) -> Table:
        rows = [[f"{c:.6g}", f"{x:.4f}", f"{y:.4f}"] for x, y, c in zip(*self, strict=True)]
        return Table(
            f"ROC curve of {len(rows):,} points", ["threshold", "FPR", "TPR"], rows, stubs=0
        )


def curve(y: Any, score: Any, *, pos_label: Any = None, sample_weight: Any = None) -> RocCurve:
    """The ROC curve. A higher score means positive, and tied scores give a diagonal step.

    Parameters
    ----------
    y : array_like
        Labels of two classes.
    score : array_like
        Numbers, or an ordered categorical.
    pos_label : optional
        The positive class. Booleans, 0/1 and −1/1 need none.
    sample_weight : array_like, optional

    Returns
    -------
    RocCurve
        With ``fpr``, ``tpr`` and ``thresholds``.

    Examples
    --------
    >>> import resamplekit as rk
    >>> fpr, tpr, thresholds = rk.roc.curve([1, 1, 0, 0], [0.5, 0.9, 0.1, 0.5])
    >>> fpr.tolist(), tpr.tolist()
    ([0.0, 0.0, 0.5, 1.0], [0.0, 0.5, 1.0, 1.0])
    """
    positive, values = two_classes(y, score, pos_label)
    ranking = rank(positive, values)
    fpr, tpr = estimate_of(Points(ranking, sample_weight))
    thresholds = np.concatenate([[np.inf], values[ranking.order[ranking.is_new]]])
    return RocCurve(*(frozen(each, thresholds.shape) for each in (fpr, tpr, thresholds)))


def two_classes(y: Any, score: Any, pos_label: Any) -> tuple[Array, Array]:
    positive, values = as_binary(y, score, pos_label)
    if positive.all() or not positive.any():
        raise ValueError("y holds one class only. A ROC curve needs positives and negatives.")
    return positive, values

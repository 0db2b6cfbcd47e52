"""The empirical ROC curve."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import misaligned
from resamplekit.errors import Note, warn
from resamplekit.metrics import as_binary, rank
from resamplekit.result import frozen
from resamplekit.roc._statistics import Points, about_rounding, distinct_scores
from resamplekit.statistic import estimate_of
from resamplekit.text import Printable, Table


@dataclass(frozen=True, eq=False, repr=False)
class RocCurve(Printable):
    """One point per distinct score, after the origin. It unpacks as ``fpr, tpr, thresholds``.

    Attributes
    ----------
    fpr, tpr : ndarray
        The rates when rows with ``score >= threshold`` are called positive.
    thresholds : ndarray
        Descending, from infinity. For an ordered categorical, the positions of its levels, from 0.
    notes : tuple of str

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.roc.curve([0, 1], [0.2, 0.7]).thresholds.tolist()
    [inf, 0.7, 0.2]
    """

    fpr: Array
    tpr: Array
    thresholds: Array
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Any:
        return iter((self.fpr, self.tpr, self.thresholds))

    def _table(self) -> Table:
        points = zip(self.thresholds, self.fpr, self.tpr, strict=True)
        rows = [[f"{threshold:.6g}", f"{fpr:.4f}", f"{tpr:.4f}"] for threshold, fpr, tpr in points]
        title = f"ROC curve of {len(rows):,} points"
        return Table(title, ["threshold", "FPR", "TPR"], rows, self.notes, stubs=0)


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
    notes = misaligned({"y": y, "score": score, "sample_weight": sample_weight})
    return make_curve(positive, values, sample_weight, notes)


def make_curve(positive: Array, score: Array, sample_weight: Any, notes: list[Note]) -> RocCurve:
    ranking = rank(positive, score)
    fpr, tpr = estimate_of(Points(ranking, sample_weight))
    distinct = distinct_scores(score, ranking)
    notes = [*notes, *about_rounding(distinct)]
    warn(notes)
    thresholds = np.concatenate([[np.inf], distinct.astype(np.float64, copy=False)])
    fpr, tpr, thresholds = (frozen(each, thresholds.shape) for each in (fpr, tpr, thresholds))
    return RocCurve(fpr, tpr, thresholds, tuple(note.text for note in notes))


def two_classes(y: Any, score: Any, pos_label: Any) -> tuple[Array, Array]:
    """Whether each row is positive, and its score."""
    positive, values = as_binary(y, score, pos_label)
    if positive.all() or not positive.any():
        raise ValueError(
            f"y holds one class only ({positive.sum():,} positives and {(~positive).sum():,} "
            "negatives). A ROC curve needs both."
        )
    return positive, values

"""The precision–recall curve, read at fixed recalls."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.metrics._inputs.labels import as_binary
from resamplekit.metrics._ranks.curves import CurveKernel, Curves
from resamplekit.metrics._ranks.ranking import ONE_CLASS, Ranking, rank
from resamplekit.statistic import Facts, Kernel, Point, from_kernel

_SLACK = 1e-12  # A recall such as 0.1 of 70 positives must stop at the seventh.
_FEW_BEYOND = 3  # With fewer positives below it, a threshold is less certain than its rows suggest.
_AT_AN_END = Note(
    "The precision at a recall of 0 or 1 hinges on the most extreme score of a positive, which "
    "resampling cannot see past, so its limits are not valid. Keep recall inside, as from 0.1 to 0.9.",
    serious=True,
)


@from_kernel
def precision_at(
    y_true: Any, y_score: Any, *, recall: Any, pos_label: Any = None, sample_weight: Any = None
) -> Kernel:
    """The precision at the highest threshold whose recall is at least `recall`.

    These are points of scikit-learn's ``precision_recall_curve``, with no interpolation: the steps
    whose area is `average_precision`. Each resample finds its own thresholds. A recall of 0 is read at
    the first positive. With no positives the precision is NaN.

    Parameters
    ----------
    y_true : array_like
        Labels of two classes.
    y_score : array_like
        Higher means positive.
    recall : float or list of float
        From 0 to 1. In `boot`, several are named by their values.
    pos_label : optional
        Booleans, 0/1 and −1/1 need none.
    sample_weight : array_like, optional

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.precision_at([1, 0, 0, 1], [0.1, 0.4, 0.5, 0.9], recall=[0.5, 0.8])
    array([1. , 0.5])
    """
    return Precisions(rank(*as_binary(y_true, y_score, pos_label)), sample_weight, _recalls(recall))


class Precisions(CurveKernel):
    def __init__(self, ranking: Ranking, sample_weight: Any, recalls: Array) -> None:
        super().__init__(ranking, sample_weight)
        self.shape = recalls.shape
        self.recalls = recalls.ravel()
        names = tuple(f"{recall:.12g}" for recall in self.recalls)
        self.labels = names if recalls.ndim else None
        self.notes = (_AT_AN_END,) if np.isin(recalls, (0, 1)).any() else ()
        self.facts = [
            Facts(range=(0, 1), smooth=False, _point=Point("precision", *each))
            for each in zip(names, self.recalls.tolist(), self._cases().tolist(), strict=True)
        ]

    def evaluate(self, tally: Curves) -> Array:
        stops = self._stops(tally[0])
        tp, fp = (np.take_along_axis(each, stops, axis=1) for each in tally)
        return np.where(tp > 0, tp / (tp + fp), np.nan).reshape(len(tp), *self.shape)

    def cautions(self, tally: Curves) -> dict[Note, Array]:
        return {ONE_CLASS: tally[0][:, -1] == 0}

    def _stops(self, tp: Array) -> Array:
        """For each replicate and recall, the first point of the curve that reaches it."""
        from resamplekit.metrics._ranks import rank_kernels

        stops = np.empty((len(tp), len(self.recalls)), np.intp)
        rank_kernels.first_reaching(tp, np.maximum(self.recalls * (1 - _SLACK), 1e-100), stops)
        return stops

    def _cases(self) -> Array:
        """The effective number of rows at or above each threshold; 0 for the lowest."""
        ones = np.ones((1, self.n))
        tp, fp = self.tally(ones)
        stops = self._stops(tp)[0]
        squares = np.add(*self.tally(ones * self.copy_weight))
        cases = (tp + fp)[0, stops] ** 2 / np.maximum(squares[0, stops], 1e-300)
        beyond = (1 - self.recalls) * self.ranking.positive.sum()
        return np.where(beyond >= _FEW_BEYOND, cases, 0.0)


def _recalls(recall: Any) -> Array:
    values = np.asarray(recall)
    is_numbers = values.dtype.kind in "iuf" and values.size > 0 and values.ndim <= 1
    if not is_numbers or not ((values >= 0) & (values <= 1)).all():
        raise ValueError(f"recall must be from 0 to 1, or a flat list of such; got {recall!r:.60}.")
    if len({f"{value:.12g}" for value in values.flat}) < values.size:
        raise ValueError("recall repeats a value. Pass each once.")
    return values.astype(np.float64)

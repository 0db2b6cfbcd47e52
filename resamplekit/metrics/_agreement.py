"""Metrics of the confusion matrix as a whole."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.metrics._cells import Cells
from resamplekit.metrics._confusion import Totals
from resamplekit.metrics._rates import divide


def exact_matches(cells: Cells) -> Array:
    """A column that marks the cells in which the whole prediction is right."""
    return (cells.true == cells.pred).reshape(len(cells.live), -1).all(axis=1, keepdims=True)


def accuracy(normalize: bool, t: Totals) -> Array:
    return t.extra[:, 0] / (t.total[:, 0] if normalize else 1)


def balanced_accuracy(adjusted: bool, t: Totals) -> Array:
    support = t.tp + t.fn
    classes = (support > 0).sum(axis=1)
    score = divide(t.tp, support, 0).sum(axis=1) / classes
    return divide(classes * score - 1, classes - 1, np.nan) if adjusted else score


def mcc(fill: float, t: Totals) -> Array:
    true, pred = (t.tp + t.fn) / t.total, (t.tp + t.fp) / t.total
    covariance = (t.tp / t.total - true * pred).sum(axis=1)
    spreads = [(1 - np.square(x).sum(1)) * ((x > 0).sum(1) > 1) for x in (true, pred)]
    return divide(covariance, np.sqrt(spreads[0] * spreads[1]), fill)


def matrix(size: int, normalize: str | None, fill: float, t: Totals) -> Array:
    counts = t.extra.reshape(-1, size, size)
    if normalize is None:
        return counts
    axis = {"true": 2, "pred": 1, "all": (1, 2)}[normalize]
    return divide(counts, counts.sum(axis=axis, keepdims=True), fill)  # type: ignore[call-overload]


def chosen_pairs(cells: Cells) -> tuple[Array, Array, Array]:
    """The cells whose truth and prediction are both chosen classes, and the places of those."""
    place = np.full(len(cells.classes), -1)
    place[cells.chosen] = np.arange(len(cells.chosen))
    inside = np.flatnonzero((place[cells.true] >= 0) & (place[cells.pred] >= 0))
    return inside, place[cells.true[inside]], place[cells.pred[inside]]


def marks(cells: Cells, rows: Array, columns: Array, width: int) -> Any:
    """A sparse matrix with a row per cell, and ones at the given places."""
    from scipy import sparse

    return sparse.coo_array((np.ones(len(rows)), (rows, columns)), shape=(len(cells.live), width))


@dataclass(frozen=True, eq=False)
class Kappa:
    """One less the ratio of observed to expected disagreement, in time linear in the classes.

    Its extra totals are the two margins, then either the disagreements or, for weighted kappa,
    each cell.
    """

    cells: Cells
    power: int  # Of the distance between classes: 0, 1 or 2.
    fill: float

    def extra(self) -> Any:
        inside, true, pred = chosen_pairs(self.cells)
        k, wrong = len(self.cells.chosen), np.flatnonzero(true != pred)
        last = np.arange(len(wrong)) * (self.power > 0)
        rows = np.concatenate([inside, inside, inside[wrong]])
        columns = np.concatenate([true, k + pred, 2 * k + last])
        return marks(self.cells, rows, columns, 2 * k + (len(wrong) if self.power else 1))

    def __call__(self, t: Totals) -> Array:
        k = len(self.cells.chosen)
        total = t.extra[:, :k].sum(axis=1, keepdims=True)
        true, pred, wrong = np.split(t.extra / total, [k, 2 * k], axis=1)
        varied = ((true > 0) | (pred > 0)).sum(axis=1) > 1
        if self.power == 0:
            observed, expected = wrong[:, 0], 1 - (true * pred).sum(axis=1)
        else:
            # As in scikit-learn, distances run over the classes that these rows have.
            steps = (t.seen > 0) | self.cells.fixed
            place = np.cumsum(steps, axis=1)
            _, row, column = chosen_pairs(self.cells)
            distance = np.abs(place[:, row[row != column]] - place[:, column[row != column]])
            observed = (wrong * distance**self.power).sum(axis=1)
            expected = self._expected(true, pred, place, steps)
        return np.where(varied, 1 - observed / expected, self.fill)

    def _expected(self, true: Array, pred: Array, place: Array, steps: Array) -> Array:
        if self.power == 1:  # The chance that the two fall on opposite sides of each step.
            below_true, below_pred = np.cumsum(true, axis=1), np.cumsum(pred, axis=1)
            return ((below_true + below_pred - 2 * below_true * below_pred) * steps).sum(axis=1)
        offsets = place - (pred * place).sum(axis=1, keepdims=True)
        return ((true + pred) * offsets**2).sum(axis=1)

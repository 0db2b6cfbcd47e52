"""One kernel for every metric that is a function of the confusion matrix."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.metrics._confusion.cells import Cells
from resamplekit.metrics._inputs.labels import LOST_CLASS, refuse_scores
from resamplekit.statistic import AdditiveKernel, Facts, FeatureSums, Levels, Summands
from resamplekit.stats import WeightedKernel

_MOST_VALUES = 2**19  # In one step of the jackknife.


class Totals(NamedTuple):
    """Sums with a row per replicate. The first four have a column per chosen class."""

    tp: Array
    fp: Array
    fn: Array
    seen: Array  # Not zero if the class occurs on either side, even in rows of zero weight.
    total: Array
    extra: Array

    @property
    def tn(self) -> Array:
        rest = self.total - self.tp - self.fp - self.fn
        is_rounding_error = np.abs(rest) <= 1e-13 * np.abs(self.total)
        return np.where(is_rounding_error, 0, rest)


class Confusion(WeightedKernel, AdditiveKernel):
    """Counts the cells, sums them by class, and applies `derive` to the sums.

    `extra` is a matrix with a row per cell, whose columns are summed as well.
    """

    _takes_negative_weights = True

    def __init__(
        self,
        cells: Cells,
        derive: Callable[[Totals], Array],
        facts: Facts,
        *,
        extra: Any = None,
        labels: tuple[str, ...] | None = None,
        by_class: bool = False,
        present: Callable[[Array], Any] | None = None,
    ) -> None:
        super().__init__(len(cells.of_row), cells.weights)
        self.cells = cells
        self.derive = derive
        self.labels = labels
        self.by_class = by_class
        self.shares = ("cells", cells.of_row.tobytes())
        self.incidence = _incidence(cells, extra)
        self.facts = _of_cells(facts)
        self._present = present
        self.levels: list[Levels] | None = None

    def tally(self, weights: Array) -> Array:
        from resamplekit.metrics._confusion import count_kernels

        weighed = self.weigh(weights)
        count = len(self.cells.live)
        out = np.zeros((len(weights), max(count, 4)))
        if count <= 4 and weighed.dtype == np.uint8:
            count_kernels.add_to_four_cells(weighed, self.cells.of_row, out)
        else:
            count_kernels.add_to_cells(weighed, self.cells.of_row, out)
        return out[:, :count]

    @staticmethod
    def _summands(y_true: Any, y_pred: Any, **options: Any) -> Summands:
        refuse_scores(y_true, "y_true")
        refuse_scores(y_pred, "y_pred")
        return Summands(labels=[y_true, y_pred])

    def _tally_from(self, sums: FeatureSums) -> Array:
        tally = np.zeros((len(sums.weight), len(self.cells.live)))
        for row, own in sums.by_example.items():
            cell = self.cells.of_row[row]
            tally[:, cell] += own.weight if self.cells.live[cell] else own.copies
        return tally

    def evaluate(self, tally: Array) -> Array:
        return self.derive(self._split(self._sums(tally)))

    def cautions(self, tally: Array) -> dict[Note, Array]:
        if not self.by_class:
            return {}
        sums = self._split(self._sums(np.vstack([np.ones(tally.shape[1]), tally])))
        has_class = is_nonzero(sums.tp + sums.fn)
        return {LOST_CLASS: (has_class[0] & ~has_class[1:]).any(axis=1)}

    def jackknife(self, counts: Array) -> Array:
        # Without weights, all rows of a cell are alike, so each cell is deleted once.
        sums = self._sums(self.tally(counts))
        weights = self.sample_weight
        cell = np.arange(len(self.cells.live)) if weights is None else self.cells.of_row
        value = self.derive(self._split(sums))[:, np.newaxis]
        changes = np.empty((len(sums), len(cell), *value.shape[2:]))
        step = max(1, _MOST_VALUES // sums.size)
        for start in range(0, len(cell), step):
            some = slice(start, start + step)
            lost = self.incidence[cell[some]].toarray()
            if weights is not None:
                lost *= weights[some, np.newaxis]
            left = (sums[:, np.newaxis] - lost).reshape(-1, sums.shape[1])
            deleted = self.derive(self._split(left))
            changes[:, some] = deleted.reshape(changes[:, some].shape) - value
        return changes.take(self.cells.of_row, axis=1) if weights is None else changes

    def present(self, value: Array) -> Any:
        return self._present(value) if self._present else super().present(value)

    def _levels(self) -> list[Levels] | None:
        return self.levels

    def _sums(self, tally: Array) -> Array:
        return np.ascontiguousarray(tally @ self.incidence)

    def _split(self, sums: Array) -> Totals:
        k = len(self.cells.chosen)
        tp, fp, fn, seen = (sums[:, j * k : (j + 1) * k] for j in range(4))
        return Totals(tp, fp, fn, seen, sums[:, 4 * k : 4 * k + 1], sums[:, 4 * k + 1 :])


@cache
def _of_cells(facts: Facts) -> Facts:
    return replace(facts, cells=True)


def fill_value(zero_division: Any, *, averaged: bool = False) -> float:
    """What an undefined value counts as."""
    if zero_division is None or zero_division == "warn":
        return 0.0 if averaged else math.nan
    if isinstance(zero_division, Real) and (zero_division in (0, 1) or math.isnan(zero_division)):
        return float(zero_division)
    raise ValueError(f"zero_division must be 0, 1 or np.nan; got {zero_division!r}.")


def is_nonzero(sums: Array) -> Array:
    """False for NaN too. Under negative replicate weights, a sum of weights may be below zero."""
    return np.abs(sums) > 0


def divide(numerator: Array, denominator: Array, fill: float) -> Array:
    with np.errstate(all="ignore"):
        return np.where(is_nonzero(denominator), numerator / denominator, fill)


def _incidence(cells: Cells, extra: Any) -> Any:
    """A sparse matrix that says what one row of each cell adds to each of the `Totals`."""
    from scipy import sparse

    k = len(cells.chosen)
    live = np.flatnonzero(cells.live)
    column = np.full(len(cells.classes), -1)
    column[cells.chosen] = np.arange(k)
    entries = [(live, np.full(len(live), 4 * k), np.ones(len(live)))]
    for j, (cell, label) in enumerate(cells.outcomes()):
        is_chosen = column[label] >= 0
        cell = cell[is_chosen]
        place = column[label][is_chosen]
        entries.append((cell, j * k + place, cells.live[cell]))
        entries.append((cell, 3 * k + place, np.ones(len(cell))))
    width = 4 * k + 1
    if extra is not None:
        more = sparse.coo_array(extra)
        entries.append((more.row, width + more.col, more.data * cells.live[more.row]))
        width += more.shape[1]
    rows, columns, values = map(np.concatenate, zip(*entries, strict=True))
    return sparse.csr_array((values, (rows, columns)), shape=(len(cells.live), width))

"""A kernel for ordinary resamples, with another library's function for the degenerate ones.

Libraries differ where a resample lacks a class or a value is undefined. A resample that has every
class of the data takes the same branches as the data do, on which the two are compared once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import factorize
from resamplekit.errors import Note
from resamplekit.statistic import (
    DEGENERATE,
    ONE_AT_A_TIME,
    DataSummary,
    Kernel,
    Levels,
    cast_weights,
)

_FIRST_CHECKED = 16  # A resample lacks all of so many rows about once in 10 million.


@dataclass(frozen=True, eq=False)
class LibraryCall:
    """The library's metric, with its keywords fixed, and the data."""

    function: Statistic
    data: tuple[Array, ...]
    sample_weight: Array | None
    shape: tuple[int, ...]
    by_order: bool = False  # Its degenerate values hang on rounding, so on the order of the draw.

    def __call__(self, weights: Array) -> Array:
        """NaN if it fails: the caller then makes the plain call, which reports that."""
        rows = np.flatnonzero(weights)
        weighed = weights[rows] * (1.0 if self.sample_weight is None else self.sample_weight[rows])
        try:
            with ONE_AT_A_TIME:
                value = self.function(*(each[rows] for each in self.data), sample_weight=weighed)
            return np.reshape(value, self.shape)
        except Exception:
            return np.full(self.shape, np.nan)


class Classes:
    """The sets of rows that an ordinary resample draws from: one for each label of each column."""

    def __init__(self, columns: Sequence[Array], sample_weight: Array | None) -> None:
        self.members: list[Array] = []
        for column in columns:
            codes = 2 * factorize(column, "labels")[0].astype(np.intp)
            if sample_weight is not None:
                codes += sample_weight > 0
            order = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
            self.members += np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
        first = [np.resize(rows[:_FIRST_CHECKED], _FIRST_CHECKED) for rows in self.members]
        self.first_rows = np.array(first, np.intp).reshape(-1, _FIRST_CHECKED)

    def lost(self, weights: Array) -> Array:
        """For each replicate, whether it lacks a class. A few rows of each usually settle that."""
        unseen = np.logical_not(weights[:, self.first_rows].any(axis=2))
        lost = np.zeros(len(weights), bool)
        for k in np.flatnonzero(unseen.any(axis=0)):
            undecided = np.flatnonzero(unseen[:, k] & ~lost)
            lost[undecided] = ~weights[np.ix_(undecided, self.members[k])].any(axis=1)
        return lost

    def last_copies(self, counts: Array) -> Array:
        """For each replicate and row, whether deleting a copy would leave its class empty."""
        last = np.zeros(counts.shape, bool)
        for rows in self.members:
            last[np.ix_(counts[:, rows].sum(axis=1) == 1, rows)] = True
        return last


class Guarded(Kernel):
    """Its tally is the values, and which replicates are degenerate.

    Once a class is lost, deleting either of two rows that agree in `alike` has the same effect.
    """

    compact = True
    _self_contained = True
    _is_twin = True

    def __init__(
        self, kernel: Kernel, library: LibraryCall, classes: Classes, alike: Sequence[Array]
    ) -> None:
        self.kernel = kernel
        self.library = library
        self.classes = classes
        self.alike = alike
        self.n = kernel.n
        self.facts = kernel.facts
        self.effort = kernel.effort
        self._takes_negative_weights = kernel._takes_negative_weights

    def tally(self, weights: Array) -> tuple[Array, Array]:
        kernel = self.kernel
        values = np.array(kernel.evaluate(kernel.tally(cast_weights(kernel, weights))), np.float64)
        undefined = _undefined(values, 1)
        degenerate = self.classes.lost(weights) | undefined
        if self.library.by_order:
            return values, degenerate  # Left as NaN, for the plain call.
        # Floats reweight the rows, as a posterior over the cells does, and take no class away.
        for r in np.flatnonzero(undefined if weights.dtype.kind == "f" else degenerate):
            values[r] = self.library(weights[r])
        return values, degenerate

    def evaluate(self, tally: tuple[Array, Array]) -> Array:
        return tally[0]

    def cautions(self, tally: tuple[Array, Array]) -> dict[Note, Array]:
        return {DEGENERATE: tally[1]}

    @property
    def closed_form(self) -> bool:
        # Deleting a class's only row may raise, which only the general jackknife can report.
        return self.kernel.closed_form and all(len(rows) > 1 for rows in self.classes.members)

    def jackknife(self, counts: Array) -> Array:
        values, degenerate = self.tally(counts)
        changes = np.array(self.kernel.jackknife(cast_weights(self.kernel, counts)), np.float64)
        changes = changes.reshape(*counts.shape, *self.library.shape)
        redo = self.classes.last_copies(counts) | _undefined(changes, 2) | degenerate[:, np.newaxis]
        redo &= counts > 0
        for r in np.flatnonzero(redo.any(axis=1)):
            rows = np.flatnonzero(redo[r])
            if np.isnan(values[r]).all():
                changes[r, rows] = np.nan
            else:
                changes[r, rows] = self._deleted(counts[r], rows) - values[r]
        return changes

    def _deleted(self, counts: Array, rows: Array) -> Array:
        keys = [factorize(column[rows], "labels")[0] for column in self.alike]
        if not keys:
            keys = [rows]
        _, first, kind = np.unique(keys, return_index=True, return_inverse=True, axis=1)
        each = [self.library(counts - (np.arange(self.n) == row)) for row in rows[first]]
        return np.array(each)[kind.ravel()]

    def _data_summary(self, output: int) -> DataSummary | None:
        return self.kernel._data_summary(output)

    def _levels(self) -> list[Levels] | None:
        return self.kernel._levels()


def _undefined(values: Any, lead: int) -> Array:
    return ~np.isfinite(values).all(axis=tuple(range(lead, values.ndim)))

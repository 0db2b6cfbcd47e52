"""Ordinary resampling of units that are held as counts of rows."""

from dataclasses import dataclass
from typing import Any, final

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, check_memory
from resamplekit.schemes._interface.design import Design
from resamplekit.schemes._interface.scheme import storable
from resamplekit.schemes._random.stream import Stream
from resamplekit.schemes._rows.ordinary import UnitScheme, about_units

_MOST_CHECKED = 100_000


@final
@storable
@dataclass(frozen=True, eq=False)
class Multinomial(UnitScheme):
    """Row i has ``counts[i]`` units.

    `order` sorts the rows that have any, `edges` are their cumulative counts, and `bounds` where each
    stratum starts among them. `origins` are the user's rows, if these were collapsed from those.
    """

    counts: Array
    order: Array
    edges: Array
    bounds: Array
    collapsed: bool = False
    origins: Array | None = None

    @classmethod
    def of(cls, counts: Array, order: Array, strata: Array | None, **more: Any) -> "Multinomial":
        if not counts.all():
            order = order[counts[order] > 0]
        edges = np.zeros(len(order) + 1, np.int64)
        np.cumsum(counts[order], out=edges[1:])
        starts: Any = [] if strata is None else np.flatnonzero(np.diff(strata[order])) + 1
        bounds = np.array([0, *starts, len(order)])
        return cls(counts, order, edges, bounds, **more)

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        from resamplekit.schemes._random import tree_kernels

        out = np.zeros((len(replicates), design.n), np.int64)
        tree_kernels.draw_counts(*self._tree(stream, replicates), self.order, out)
        return out

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        weights = self.weights(design, stream, replicates)
        return np.array([self.repeated(counts) for counts in weights])

    def repeated(self, counts: Array) -> Array:
        """The row of each unit, in sorted order."""
        cure = 'Use a built-in statistic, or stype="f", which gets the counts.'
        check_memory(
            40 * float(self.edges[-1]), f"Repeating the rows to {self.edges[-1]:,} units", cure
        )
        return np.repeat(self.order, counts[self.order])

    def before(self, stream: Stream, replicates: range, place: int) -> Array:
        """How many units each replicate draws from the sorted rows before `place`."""
        from resamplekit.schemes._random import tree_kernels

        out = np.empty(len(replicates), np.int64)
        tree_kernels.count_before(*self._tree(stream, replicates), place, out)
        return out

    def select(self, stream: Stream, replicates: range, stratum: int, ranks: Array) -> Array:
        """The rows of each replicate's unit of this rank, from 0, and of the next in its stratum."""
        from resamplekit.schemes._random import tree_kernels

        out = np.empty((len(replicates), 2), np.intp)
        tree_kernels.select_pairs(*self._tree(stream, replicates), stratum, ranks, out)
        return self.order[out]

    def check(self, design: Design) -> list[Note]:
        if design.strata is None or self.edges[-1] > _MOST_CHECKED:
            return []
        return about_units(self.of_units(design))

    def of_units(self, design: Design) -> Design:
        """The design with a row for each unit."""
        sizes = np.diff(self.edges[self.bounds])
        strata = None if design.strata is None else np.repeat(np.arange(len(sizes)), sizes)
        return Design(int(self.edges[-1]), strata)

    def _tree(self, stream: Stream, replicates: range) -> tuple[Any, ...]:
        return np.uint64(stream.child("counts").key), replicates.start, self.edges, self.bounds


@dataclass(frozen=True, eq=False)
class OfUnits(UnitScheme):
    """The same draws, for data with a row for each unit. A row's draws take its units in turn."""

    counted: Multinomial
    design: Design

    def draw_units(self, design: Design, stream: Stream, replicates: range) -> Array:
        scheme = self.counted
        drawn = np.empty((len(replicates), design.n), np.intp)
        starts = scheme.edges[:-1]
        sizes = np.diff(scheme.edges)
        for row, counts in zip(drawn, scheme.weights(self.design, stream, replicates), strict=True):
            own = counts[scheme.order]
            turn = np.arange(design.n) - np.repeat(np.cumsum(own) - own, own)
            row[:] = np.repeat(starts, own) + turn % np.repeat(sizes, own)
        return drawn


@dataclass(frozen=True, eq=False)
class LessOne(UnitScheme):
    """Draw j is the data without one unit of row ``deleted[j]``."""

    counted: Multinomial
    deleted: Array

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        rows = self.deleted[replicates.start : replicates.stop, np.newaxis]
        return self.counted.counts - (np.arange(design.n) == rows)

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        weights = self.weights(design, stream, replicates)
        return np.array([self.counted.repeated(counts) for counts in weights])

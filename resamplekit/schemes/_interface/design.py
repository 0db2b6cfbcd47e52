"""The structure of the rows: how many, and their strata and clusters."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import Dataset, crossed_codes
from resamplekit.errors import TooLargeError
from resamplekit.schemes._random.stream import MOST_ROWS


@dataclass(frozen=True, eq=False)
class Design:
    """What a scheme knows about the data.

    Attributes
    ----------
    n : int
        The number of rows. Independent samples are laid end to end, each a stratum.
    strata, clusters : ndarray or None
        A code from 0 for each row.
    sizes : tuple of int
        The sizes of the independent samples; empty if there is one sample.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> rk.schemes.Design(n=4, strata=np.array([0, 0, 1, 1])).n
    4
    """

    n: int
    strata: Array | None = None
    clusters: Array | None = None
    sizes: tuple[int, ...] = ()

    @cached_property
    def _units(self) -> "Units":
        return Units(self)


class Units:
    """What ordinary resampling draws (clusters, or else rows), lined up stratum by stratum.

    Strata are lined up in order of first appearance, so that the spelling or type of their labels
    cannot change the resamples. Position j of that line holds the unit ``order[j]``, and `bounds` are
    the positions at which the strata start and end. `of_row` is each row's cluster, if there are any.
    """

    def __init__(self, design: Design) -> None:
        self.of_row = design.clusters
        self.count = design.n
        self.strata = design.strata
        if design.clusters is not None:
            self.rows = np.argsort(design.clusters, kind="stable")
            self.sizes = np.bincount(design.clusters)
            self.starts = np.cumsum(self.sizes) - self.sizes
            self.first_rows = self.rows[self.starts]
            self.count = len(self.sizes)
            self.strata = None if design.strata is None else design.strata[self.first_rows]
        self.order: Array | None = None
        self.bounds = np.array([0, self.count])
        if self.strata is not None:
            codes = by_appearance(self.strata)
            self.order = np.argsort(codes, kind="stable")
            self.bounds = np.concatenate([[0], np.cumsum(np.bincount(codes))])

    @property
    def stratum_codes(self) -> Array:
        """Each unit's stratum, which is 0 if there are none."""
        return np.zeros(self.count, np.intp) if self.strata is None else self.strata

    def at_positions(self, positions: Array) -> Array:
        """The drawn units, each in the slot of a unit of its own stratum."""
        if self.order is None:
            return positions
        drawn = np.empty_like(positions)
        drawn[:, self.order] = self.order[positions]
        return drawn

    def drawn(self, rows: Array) -> Array:
        """The units whose rows these are, each in the slot of a unit of its own stratum."""
        units = np.asarray(rows)
        if self.of_row is not None:
            units = self.of_row[units[self._starts_a_copy(units)]]
        strata = self.stratum_codes
        if not np.array_equal(np.sort(strata[units]), np.sort(strata)):
            raise ValueError(
                "An exchangeable scheme must draw as many units as each stratum has, but it drew "
                f"{len(units):,} of {self.count:,}, or moved some between strata. If their number is "
                "random, state Traits(fixed_size=False)."
            )
        slots = np.empty(self.count, np.intp)
        slots[np.argsort(strata, kind="stable")] = units[np.argsort(strata[units], kind="stable")]
        return slots

    def rows_of(self, units: Array) -> Array:
        """The rows of these units, one unit after another."""
        if self.of_row is None:
            return units
        sizes = self.sizes[units]
        shift = self.starts[units] - (np.cumsum(sizes) - sizes)
        return self.rows[np.repeat(shift, sizes) + np.arange(sizes.sum())]

    def rows_of_each(self, units: Array, kept: Array | None = None) -> list[Array]:
        """`rows_of` for each row of a matrix of units, or for those of its places that are `kept`."""
        flat = units.ravel() if kept is None else units[kept]
        sizes = np.ones((1, 1), np.intp) if self.of_row is None else self.sizes[units]
        sizes = np.broadcast_to(sizes, units.shape) if kept is None else sizes * kept
        rows = self.rows_of(flat)
        edges = [0, *np.cumsum(sizes.sum(axis=1)).tolist()]
        return [rows[start:stop] for start, stop in pairwise(edges)]

    def by_unit(self, weights: Array) -> Array:
        """Weights of positions as weights of units."""
        if self.order is None:
            return weights
        moved = np.empty_like(weights)
        moved[:, self.order] = weights
        return moved

    def spread(self, weights: Array) -> Array:
        """Weights of units as weights of rows."""
        return weights if self.of_row is None else weights.take(self.of_row, axis=1)

    def copy_rows(self, index: Array) -> Array:
        """For each drawn row, a row whose cluster id it borrows: the k-th copy gets the k-th id."""
        return self.first_rows[self.copies(index)]

    def copies(self, index: Array) -> Array:
        """For each drawn row, the number of its copy of a cluster, from 0."""
        return np.cumsum(self._starts_a_copy(index)) - 1

    def _starts_a_copy(self, index: Array) -> Array:
        """Whether each drawn row is the first of its cluster."""
        assert self.of_row is not None
        return self.first_rows[self.of_row[index]] == index


def units_of(design: Design) -> Units:
    return design._units


def by_appearance(codes: Array) -> Array:
    """The same partition, numbered in order of first appearance."""
    first = np.full(codes.max() + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return np.argsort(np.argsort(first))[codes]


def make_design(dataset: Dataset, strata: Any, clusters: Any) -> Design:
    """Check and encode the strata and clusters."""
    design = encode_design(dataset, strata, clusters)
    check_nesting(design)
    return design


def encode_design(dataset: Dataset, strata: Any, clusters: Any) -> Design:
    """The design as it is labelled, in which a cluster may span strata."""
    if dataset.n > MOST_ROWS:
        raise TooLargeError(f"The data have {dataset.n:,} rows; the limit is {MOST_ROWS:,}.")
    stratum = dataset.codes(strata, "strata")
    cluster = dataset.codes(clusters, "clusters")
    if dataset.independent:
        sample = np.repeat(np.arange(len(dataset.sizes)), dataset.sizes)
        stratum = sample if stratum is None else crossed_codes(sample, stratum)
    if cluster is not None:
        cluster = by_appearance(cluster)
    sizes = dataset.sizes if dataset.independent else ()
    return Design(dataset.n, stratum, cluster, sizes)


def nest_in_strata(design: Design) -> Design:
    """With an id that occurs in two strata read as two clusters. If none does, the design itself."""
    if design.strata is None or design.clusters is None:
        return design
    if not len(_spanning_rows(design)):
        return design
    return replace(design, clusters=by_appearance(crossed_codes(design.strata, design.clusters)))


def check_nesting(design: Design) -> None:
    rows = _spanning_rows(design)
    if len(rows):
        raise ValueError(
            f"The cluster of row {rows[0]} spans several strata or samples, so it cannot be drawn "
            "whole. If ids merely repeat from one to the next, make them unique. If not, drop any "
            "strata; compare samples by by=, or in a permutation test pass the ids as strata=."
        )


def _spanning_rows(design: Design) -> Array:
    """The rows that lie in another stratum than the first row of their cluster."""
    if design.clusters is None or design.strata is None:
        return np.empty(0, np.intp)
    first_rows = units_of(design).first_rows[design.clusters]
    return np.flatnonzero(design.strata[first_rows] != design.strata)

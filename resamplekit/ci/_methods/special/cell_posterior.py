"""Draws of a statistic under a Dirichlet posterior of its cells.

Spot checks propose which cells are interchangeable, and those share one prior as a coarse cell. That
only shapes the prior: a function that may tell them apart after all gets a draw of every cell.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.engine import CellTable
from resamplekit.schemes import Stream, draw_gammas

_PRIOR = 0.5
_MOST_WITH_FULL_PRIOR = 4  # Cells. More of them share the prior of this many.
_ELEMENTS_AT_ONCE = 2**22
_MOST_CALLS = 5000  # Of a plain function, for its outputs or their contrasts to be drawn apart.


def posterior_draws(table: CellTable) -> tuple[Array, list[int]]:
    """A column for each output, and its number of coarse cells with a prior: two for a proportion.

    Neither depends on which other outputs were picked.
    """
    stream = table.plan.stream.child("jeffreys")
    if _shares_draws(table):
        return _drawn_together(table, stream)
    return _drawn_apart(table, stream)


def _shares_draws(table: CellTable) -> bool:
    """Whether a set of draws for each output would cost too much."""
    width = table.evaluator.width
    if table.has_many_groups:
        return True
    if table.evaluator.compiled or width == 1:
        return False
    return table.run.R * width**2 / 2 > _MOST_CALLS


def _drawn_together(table: CellTable, stream: Stream) -> tuple[Array, list[int]]:
    moves = _moves(table, table.own_values, stream)
    coarse, relevant = _coarsest(table, moves)
    shapes = _fine_shapes(table, coarse, relevant)
    draw = partial(_fine_counts, table, stream, shapes)
    outputs = np.ones(len(table.run.names), bool)
    draws = _evaluated(table, draw, int(np.count_nonzero(shapes)), outputs)
    return draws, [len(np.unique(coarse[relevant]))] * len(outputs)


def _drawn_apart(table: CellTable, stream: Stream) -> tuple[Array, list[int]]:
    """Outputs that depend on the same coarse cells share their draws."""
    moves = _moves(table, table.values, stream)
    patterns: dict[tuple[bytes, bytes, bool], tuple[Array, Array, list[int]]] = {}
    for j, facts in enumerate(table.run.outputs.facts):
        coarse, relevant = _coarsest(table, moves[:, [j]])
        # A built-in statistic that is smooth has one formula, so what holds of arbitrary tables
        # holds of all. A minimum, or anything unknown, may change its formula with the table.
        key = (coarse.tobytes(), relevant.tobytes(), not facts.smooth)
        patterns.setdefault(key, (coarse, relevant, []))[-1].append(j)

    draws = np.empty(table.run.t.shape)
    cells = np.empty(len(table.run.names), int)
    for (_, _, split), (coarse, relevant, outputs) in patterns.items():
        shapes = _fine_shapes(table, coarse, relevant) if split else None
        coarse_shapes = _coarse_shapes(table, coarse, relevant)
        draw = partial(_counts_by_coarse_cell, table, stream, coarse, coarse_shapes, shapes)
        elements = table.counts.size if split else coarse_shapes.size
        draws[:, outputs] = _evaluated(table, draw, elements, np.array(outputs))
        cells[outputs] = len(np.unique(coarse[relevant]))
    return draws, cells.tolist()


def _evaluated(
    table: CellTable, draw: Callable[[range], Array], elements: int, outputs: Array
) -> Array:
    R = table.run.R
    batch = max(1, _ELEMENTS_AT_ONCE // max(elements, len(table.sample)))
    spans = [range(start, min(start + batch, R)) for start in range(0, R, batch)]
    return np.vstack([table.values(draw(span))[:, outputs] for span in spans])


def _moves(table: CellTable, values_of: Callable[[Array], Array], stream: Stream) -> Array:
    """How each output changes with more rows in each cell, near the data and in arbitrary tables."""
    size = len(table.sample)

    def from_counts(counts: Array) -> Array:
        values = values_of(np.vstack([counts, counts + 7 * np.eye(size)]))
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(values[1:] - values[0], posinf=0, neginf=0)

    first, second = 10.0 + stream.integers(range(2), 30, size)
    observed = table.counts.sum(axis=0) + 1.0
    # The factors keep the three from cancelling.
    return from_counts(first) + math.pi * from_counts(second) + math.e * from_counts(observed)


def _coarsest(table: CellTable, moves: Array) -> tuple[Array, Array]:
    """For each cell, the first that moves all these outputs alike, and whether it moves any."""
    slack = 1e-9 * np.abs(moves).max(axis=0)
    coarse = np.full(len(moves), -1)
    while (coarse < 0).any():
        first = int(coarse.argmin())
        others = np.flatnonzero((coarse < 0) & (table.sample == table.sample[first]))
        alike = (np.abs(moves[others] - moves[first]) <= slack).all(axis=1)
        coarse[others[alike]] = first
    return coarse, (np.abs(moves) > slack).any(axis=1)


def _members(coarse: Array) -> Array:
    """Cells × coarse cells: 1 where the one belongs to the other."""
    return (coarse[:, np.newaxis] == np.unique(coarse)).astype(float)


def _priors(table: CellTable, coarse: Array, relevant: Array) -> Array:
    """Strata × coarse cells."""
    cells = np.unique(coarse)
    possible = table.possible @ _members(coarse) > 0
    sample = table.sample[cells]
    cells_in_sample = np.bincount(sample, relevant[cells] & possible.any(axis=0))[sample]
    prior = _PRIOR * _MOST_WITH_FULL_PRIOR / np.maximum(cells_in_sample, _MOST_WITH_FULL_PRIOR)
    # Strata share a cell's prior: with ½ in each, an accuracy of 0.99 would be covered 82% of the time.
    return possible * prior / np.maximum(possible.sum(axis=0), 1)


def _coarse_shapes(table: CellTable, coarse: Array, relevant: Array) -> Array:
    """Each stratum's Dirichlet parameters of the coarse cells."""
    return table.counts @ _members(coarse) + _priors(table, coarse, relevant)


def _fine_shapes(table: CellTable, coarse: Array, relevant: Array) -> Array:
    """Those of all cells. A coarse cell's prior is spread over its possible members."""
    members = _members(coarse)
    each = _priors(table, coarse, relevant) / np.maximum(table.possible @ members, 1)
    return table.counts + table.possible * (each @ members.T)


def _fine_counts(table: CellTable, stream: Stream, shapes: Array, span: range) -> Array:
    """For each draw, the cells' counts: each stratum's size, split in Dirichlet proportions."""
    strata, cells = np.nonzero(shapes)
    shares = _shares(stream, span, shapes[strata, cells], strata)
    return _sums(shares * table.counts.sum(axis=1)[strata], cells, len(table.sample))


def _counts_by_coarse_cell(
    table: CellTable,
    stream: Stream,
    coarse: Array,
    coarse_shapes: Array,
    shapes: Array | None,
    span: range,
) -> Array:
    """The same, by way of the coarse cells. Without `shapes`, their first members stand for them.

    Splitting each by a Dirichlet of its own gives exactly the Dirichlet posterior of all cells.
    """
    firsts, codes = np.unique(coarse, return_inverse=True)
    gammas = draw_gammas(stream, span, coarse_shapes.ravel()).reshape(-1, *coarse_shapes.shape)
    proportions = gammas / gammas.sum(axis=2, keepdims=True)
    sizes = table.counts.sum(axis=1)
    if shapes is None or len(firsts) == len(coarse):
        counts = np.zeros((len(span), len(coarse)))
        counts[:, firsts] = sizes @ proportions
        return counts

    strata, cells = np.nonzero(shapes)
    pools = strata * len(firsts) + codes[cells]
    shares = _shares(stream.child("members"), span, shapes[strata, cells], pools)
    counts = _sums(
        sizes[strata] * proportions[:, strata, codes[cells]] * shares, cells, len(coarse)
    )
    if not table.evaluator.compiled:
        # It gets whole rows. Rounding in this order leaves each coarse count as without the split.
        order = np.argsort(coarse, kind="stable")
        ends = np.rint(counts[:, order].cumsum(axis=1) * table.repeats)
        counts[:, order] = np.diff(ends, prepend=0) / table.repeats
    return counts


def _shares(stream: Stream, span: range, shapes: Array, pools: Array) -> Array:
    """Dirichlet proportions, which sum to 1 in each pool."""
    # Tiny shapes underflow to 0. If all of a pool do, this leaves it split evenly.
    gammas = draw_gammas(stream, span, shapes) + 1e-300
    return gammas / _sums(gammas, pools, pools.max() + 1)[:, pools]


def _sums(values: Array, labels: Array, count: int) -> Array:
    """In each row, the sum of the columns with each label from 0 to count − 1."""
    places = labels + count * np.arange(len(values))[:, np.newaxis]
    return np.bincount(places.ravel(), values.ravel(), count * len(values)).reshape(-1, count)

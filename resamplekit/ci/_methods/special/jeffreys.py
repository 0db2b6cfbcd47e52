"""The Jeffreys interval, for statistics of cell counts."""

import math

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.limits import infinite_limit
from resamplekit.ci._distribution import UNDEFINED, Distribution, Limit
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import (
    EXCHANGEABLE,
    FULL_SIZE,
    SAMPLING,
    Alternative,
    Method,
    Naming,
    Serves,
)
from resamplekit.ci._recipe import Recipe, Rule, interval_by
from resamplekit.engine import MOST_CELLS, CellTable, cell_table
from resamplekit.result import BootResult, Run
from resamplekit.schemes import Stream, draw_gammas
from resamplekit.statistic import Facts

_PRIOR = 0.5
_MOST_WITH_FULL_PRIOR = 4  # Cells. More of them share the prior of this many.
_ELEMENTS_AT_ONCE = 2**22


def jeffreys(
    result: BootResult, level: float = 0.95, *, alternative: Alternative = "two-sided"
) -> Interval:
    """The percentile interval under a Dirichlet posterior of the cells, from R draws of it.

    It serves confusion metrics, statistics of 0/1 data, and functions of those, and keeps a width
    where a cell is empty. The prior is ½ on each of the coarsest cells that an output depends on, so
    a proportion gets Beta(x + ½, n − x + ½). With more than four such cells in a sample, each gets
    2 / cells. Strata keep their sizes. Where the estimate is at the end of its range, so is that limit.

    Parameters
    ----------
    result : BootResult
        Of ordinary resampling, without clusters or weights.
    level, alternative
        As in `normal`.

    Returns
    -------
    Interval

    References
    ----------
    Brown, Cai and DasGupta (2001). Interval estimation for a binomial proportion. Statist. Sci. 16.
    The rule for more than two cells is our own.

    Examples
    --------
    >>> import resamplekit as rk
    >>> f"{rk.ci.jeffreys(rk.boot(rk.stats.mean, [1] * 20, rng=1)):.2f}"
    '1.00 (95% CI 0.88 to 1.00)'
    """
    return interval_by(JEFFREYS, result, level, alternative)


def _suits(run: Run) -> Array:
    """A statistic of cell counts says so. A user's function may prove to be one."""
    candidates = np.array([facts.cells or facts.smooth is None for facts in run.outputs.facts])
    if candidates.any() and cell_table(run) is not None:
        return candidates
    return np.zeros_like(candidates)


def _prepare(run: Run) -> Recipe:
    table = cell_table(run)
    assert table is not None
    draws = run.remember("jeffreys", lambda: _posterior(table))
    outputs = zip(run.t0.tolist(), draws.T, run.outputs.facts, strict=True)
    return Recipe([_rule(*output) for output in outputs])


def _rule(t0: float, draws: Array, facts: Facts) -> Rule:
    dist = Distribution.of(t0, draws, "standard")
    detail = f"from {len(draws):,} posterior draws"
    if dist.size < 2:
        return Rule(dist, lambda p: UNDEFINED, used=0, resampled=False, detail=detail)
    # Where the range is not stated, an estimate beyond every draw must be at its end.
    at_bottom = t0 <= max(facts.range[0], dist.range[0])
    at_top = t0 >= min(facts.range[1], dist.range[1])

    def at(p: float) -> Limit:
        if (p < 0.5 and at_bottom) or (p > 0.5 and at_top):
            return infinite_limit(t0) if math.isinf(t0) else Limit(t0)
        return dist.limit(p)

    return Rule(dist, at, resampled=False, detail=detail, bounds=facts.range)


def _posterior(table: CellTable) -> Array:
    """Draws of each output. Those that depend on the same coarse cells share them."""
    R = table.run.R
    stream = table.plan.stream.child("jeffreys")
    coarse, relevant = _coarsest(table, stream)
    patterns = np.vstack([coarse, relevant])
    _, firsts, pattern_of = np.unique(patterns, return_index=True, return_inverse=True, axis=1)
    draws = np.empty(table.run.t.shape)
    for pattern, first in enumerate(firsts):
        outputs = pattern_of.ravel() == pattern
        shapes, cells = _shapes(table, coarse[:, first], relevant[:, first])
        batch = max(1, _ELEMENTS_AT_ONCE // max(shapes.size, len(table.sample)))
        for start in range(0, R, batch):
            span = range(start, min(start + batch, R))
            counts = _drawn_counts(table, stream, span, shapes, cells)
            draws[span.start : span.stop, outputs] = table.values(counts)[:, outputs]
    return draws


def _drawn_counts(
    table: CellTable, stream: Stream, span: range, shapes: Array, cells: Array
) -> Array:
    """For each draw, the cells' counts: each stratum's size, split in Dirichlet proportions."""
    gammas = draw_gammas(stream, span, shapes.ravel()).reshape(len(span), *shapes.shape)
    proportions = gammas / gammas.sum(axis=2, keepdims=True)
    counts = np.zeros((len(span), len(table.sample)))
    counts[:, cells] = table.counts.sum(axis=1) @ proportions
    return counts


def _coarsest(table: CellTable, stream: Stream) -> tuple[Array, Array]:
    """For each cell and output, the first cell that is interchangeable with it, and if it matters.

    Two cells are interchangeable if more rows in either move the output alike, from arbitrary counts.
    """
    moves = _moves(table, stream)
    slack = 1e-9 * np.abs(moves).max(axis=0)
    same_sample = table.sample[:, np.newaxis] == table.sample
    firsts = []
    for own, own_slack in zip(moves.T, slack, strict=True):
        alike = np.abs(own[:, np.newaxis] - own) <= own_slack
        firsts.append((alike & same_sample).argmax(axis=1))
    return np.transpose(firsts), np.abs(moves) > slack


def _moves(table: CellTable, stream: Stream) -> Array:
    """How each output changes with more rows in each cell, combined over two arbitrary tables."""
    size = len(table.sample)

    def from_counts(counts: Array) -> Array:
        values = table.values(np.vstack([counts, counts + 7 * np.eye(size)]))
        return np.nan_to_num(values[1:] - values[0])

    first, second = 10.0 + stream.integers(range(2), 30, size)
    return from_counts(first) + math.pi * from_counts(second)  # So that they cannot cancel.


def _shapes(table: CellTable, coarse: Array, relevant: Array) -> tuple[Array, Array]:
    """Each stratum's Dirichlet parameters, and a cell to stand for each of their columns."""
    cells, codes = np.unique(coarse, return_inverse=True)
    members = codes[:, np.newaxis] == np.arange(len(cells))
    possible = table.possible @ members  # Strata × coarse cells.
    sample = table.sample[cells]
    cells_in_sample = np.bincount(sample, relevant[cells] & possible.any(axis=0))[sample]
    prior = _PRIOR * _MOST_WITH_FULL_PRIOR / np.maximum(cells_in_sample, _MOST_WITH_FULL_PRIOR)
    # Strata share a cell's prior: with ½ in each, an accuracy of 0.99 would be covered 82% of the time.
    shared_prior = possible * prior / np.maximum(possible.sum(axis=0), 1)
    return table.counts @ members + shared_prior, cells


JEFFREYS = Method(
    "jeffreys",
    Naming(
        "Jeffreys",
        "the Jeffreys method",
        "Brown, Cai and DasGupta 2001",
        resampled=False,
        seeded=True,
        conventional=False,
    ),
    needs=(SAMPLING, EXCHANGEABLE, FULL_SIZE),
    prepare=_prepare,
    serves=Serves(
        _suits, f"a confusion metric or a statistic of 0/1 columns, of at most {MOST_CELLS:,} cells"
    ),
)

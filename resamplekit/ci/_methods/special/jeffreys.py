"""The Jeffreys interval, for statistics of cell counts."""

import math

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.replicates import CANNOT_BOUND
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

_PRIOR, _MOST_WITH_FULL_PRIOR = 0.5, 4
_CELLS_AT_ONCE = 2**22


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
    stated = np.array([f.cells or f.smooth is None for f in run.outputs.facts])
    return stated & (stated.any() and cell_table(run) is not None)


def _prepare(run: Run) -> Recipe:
    table = cell_table(run)
    assert table is not None
    draws = run.remember("jeffreys", lambda: _posterior(table))
    outputs = zip(run.t0.tolist(), draws.T, run.outputs.facts, strict=True)
    return Recipe([_rule(*output) for output in outputs])


def _rule(t0: float, draws: Array, facts: Facts) -> Rule:
    dist, detail = Distribution.of(t0, draws, "standard"), f"from {len(draws):,} posterior draws"
    if dist.size < 2:
        return Rule(dist, lambda p: UNDEFINED, used=0, resampled=False, detail=detail)
    # Where the range is not stated, an estimate beyond every draw must be at its end.
    lowest, highest = (
        t0 <= max(facts.range[0], dist.range[0]),
        t0 >= min(facts.range[1], dist.range[1]),
    )

    def at(p: float) -> Limit:
        if p != 0.5 and (lowest if p < 0.5 else highest):
            return Limit(t0, note=CANNOT_BOUND if math.isinf(t0) else None)
        return dist.limit(p)

    return Rule(dist, at, resampled=False, detail=detail, bounds=facts.range)


def _posterior(table: CellTable) -> Array:
    """Draws of each output. Those that depend on the same coarse cells share them."""
    run, stream = table.run, table.plan.stream.child("jeffreys")
    draws, (coarse, relevant) = np.empty(run.t.shape), _coarsest(table, stream)
    _, first, kind = np.unique(np.vstack([coarse, relevant]), True, True, axis=1)
    for place, j in enumerate(first):
        shapes, cells = _shapes(table, coarse[:, j], relevant[:, j])
        step = max(1, _CELLS_AT_ONCE // max(shapes.size, len(table.sample)))
        for start in range(0, run.R, step):
            span = range(start, min(start + step, run.R))
            gammas = draw_gammas(stream, span, shapes.ravel()).reshape(len(span), *shapes.shape)
            shares = gammas / gammas.sum(axis=2, keepdims=True)
            counts = np.zeros((len(span), len(table.sample)))
            counts[:, cells] = table.counts.sum(axis=1) @ shares
            same = kind.ravel() == place
            draws[start : span.stop, same] = table.values(counts)[:, same]
    return draws


def _coarsest(table: CellTable, stream: Stream) -> tuple[Array, Array]:
    """For each cell and output, the first cell that is interchangeable with it, and if it matters.

    Two cells are interchangeable if more rows in either move the output alike, from arbitrary counts.
    """
    size, moves = len(table.sample), 0.0
    for weight, counts in zip(
        (1, math.pi), 10.0 + stream.integers(range(2), 30, size), strict=True
    ):
        base, *others = table.values(np.vstack([counts, counts + 7 * np.eye(size)]))
        moves = moves + weight * np.nan_to_num(np.array(others) - base)
    slack = 1e-9 * np.abs(moves).max(axis=0)
    together = table.sample[:, np.newaxis] == table.sample
    alike = (
        (np.abs(m[:, np.newaxis] - m) <= s) & together
        for m, s in zip(np.transpose(moves), slack, strict=True)
    )
    return np.transpose([each.argmax(axis=1) for each in alike]), np.abs(moves) > slack


def _shapes(table: CellTable, coarse: Array, relevant: Array) -> tuple[Array, Array]:
    """Each stratum's Dirichlet parameters, and a cell to stand for each of their columns."""
    cells, codes = np.unique(coarse, return_inverse=True)
    members = codes[:, np.newaxis] == np.arange(len(cells))
    possible, sample = table.possible @ members, table.sample[cells]
    count = np.bincount(sample, relevant[cells] & possible.any(axis=0))[sample]
    prior = _PRIOR * _MOST_WITH_FULL_PRIOR / np.maximum(count, _MOST_WITH_FULL_PRIOR)
    # Strata share a cell's prior: with ½ in each, an accuracy of 0.99 would be covered 82% of the time.
    return table.counts @ members + possible * prior / np.maximum(possible.sum(axis=0), 1), cells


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

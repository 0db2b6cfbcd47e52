"""The Jeffreys interval, for statistics of cell counts."""

import math
from dataclasses import replace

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
from resamplekit.ci._methods.special.cell_posterior import posterior_draws
from resamplekit.ci._recipe import Recipe, Rule, interval_by
from resamplekit.engine import MOST_CELLS, cell_table
from resamplekit.result import BootResult, Run
from resamplekit.statistic import Facts


def jeffreys(
    result: BootResult, level: float = 0.95, *, alternative: Alternative = "two-sided"
) -> Interval:
    """The percentile interval under a Dirichlet posterior of the cells, from R draws of it.

    It serves confusion metrics, statistics of 0/1 data, and functions of those, and keeps a width
    where a cell is empty. The prior is ½ on each of the coarsest cells that an output depends on, so
    a proportion gets Beta(x + ½, n − x + ½). With more than four such cells in a sample, each gets
    2 / cells. Strata keep their sizes. Where the estimate is at the end of its range, so is that limit.

    With over eight groups, or a plain function of several outputs and a large R, one set of draws
    serves all outputs, and the prior is on the coarsest cells that they depend on together.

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
    draws, counts = run.remember("jeffreys", lambda: posterior_draws(table))
    outputs = zip(run.t0.tolist(), draws.T, run.outputs.facts, strict=True)
    return Recipe(
        [_with_prior(_rule(*output), count) for output, count in zip(outputs, counts, strict=True)]
    )


def _with_prior(rule: Rule, cells: int) -> Rule:
    """Brown, Cai and DasGupta treat one proportion, so any other prior is stated as our own."""
    if cells <= 2:
        return replace(rule, details=("computed with a Beta(1/2, 1/2) prior", *rule.details))
    prior = (
        "computed with a Dirichlet prior of 1/2 on each cell of a sample's table, or of 2 in all for more "
        "than four cells, by resamplekit's own rule"
    )
    return replace(rule, details=(prior, *rule.details), naming=_OF_A_TABLE)


def _rule(t0: float, draws: Array, facts: Facts) -> Rule:
    dist = Distribution.of(t0, draws, "standard")
    details = (f"computed from {len(draws):,} posterior draws",)
    if dist.size < 2:
        return Rule(dist, lambda p: UNDEFINED, used=0, resampled=False, details=details)
    # Where the range is not stated, an estimate beyond every draw must be at its end.
    at_bottom = t0 <= max(facts.range[0], dist.range[0])
    at_top = t0 >= min(facts.range[1], dist.range[1])

    def at(p: float) -> Limit:
        if (p < 0.5 and at_bottom) or (p > 0.5 and at_top):
            return infinite_limit(t0) if math.isinf(t0) else Limit(t0)
        return dist.limit(p)

    return Rule(dist, at, resampled=False, details=details, bounds=facts.range)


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
_OF_A_TABLE = replace(
    JEFFREYS.naming,
    label="Dirichlet",
    phrase="posterior quantiles of a Dirichlet model",
    citation="",
)

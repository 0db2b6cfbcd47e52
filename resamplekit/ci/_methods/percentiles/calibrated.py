"""The double bootstrap: percentile limits at levels that resampling shows to be right."""

from dataclasses import replace
from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.failures import HARMLESS_LOSS
from resamplekit.ci._distribution import Distribution, Limit, distributions_of
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import (
    EXCHANGEABLE,
    FIXED_SIZE,
    FULL_SIZE,
    SAMPLING,
    SHAPE,
    Alternative,
    Convention,
    Method,
    Naming,
)
from resamplekit.ci._recipe import Recipe, Rule, interval_by
from resamplekit.engine import inner_ranks
from resamplekit.errors import Note, check_count
from resamplekit.result import BootResult, Run

_INNER = 249
_EXHAUSTED = Note(
    "In too many resamples all the inner replicates lay on one side of the estimate, so a limit could "
    "not be calibrated in full and the interval is too short. Raise inner=, or use a studentized "
    "interval.",
    serious=True,
)


def calibrated(
    result: BootResult,
    level: float = 0.95,
    *,
    alternative: Alternative = "two-sided",
    convention: Convention = "standard",
    inner: int | None = None,
) -> Interval:
    """The double bootstrap: a percentile interval with each tail's level calibrated on its own.

    Each resample is resampled in turn, to find the nominal level at which its percentile limit
    misses the estimate as often as it should. This takes ``R * inner`` evaluations, with the run's
    workers and progress bar.

    Parameters
    ----------
    result, level, alternative, convention
        As in `normal`.
    inner : int, optional
        The number of resamples of each resample; 249 by default.

    Returns
    -------
    Interval

    References
    ----------
    Loh (1987). Calibrating confidence coefficients. J. Amer. Statist. Assoc. 82.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot(np.mean, np.arange(30.0) ** 2, R=1999, rng=1)
    >>> rk.ci.calibrated(result).high > rk.ci.percentile(result).high
    True
    """
    return interval_by(CALIBRATED, result, level, alternative, convention=convention, inner=inner)


def _prepare(run: Run, convention: str = "standard", inner: int | None = None) -> Recipe:
    size = _INNER if inner is None else check_count(inner, "inner", 2)
    distributions = distributions_of(run, convention)
    tolerance = np.array([dist.tolerance if dist.usable else 0.0 for dist in distributions])
    below, known = run.remember(("ranks", size), lambda: inner_ranks(run, size, tolerance))
    known = np.where(np.isnan(run.t), 0, known)
    rules = [_rule(dist, below[:, j], known[:, j], size) for j, dist in enumerate(distributions)]
    details = (f"computed with {size:,} inner resamples each",)
    return Recipe([replace(rule, details=details) for rule in rules])


def _rule(dist: Distribution, below: Array, known: Array, size: int) -> Rule:
    """Of each resample's inner replicates, `known` are not NaN and `below` are below the estimate."""
    usable = known > 0
    below = below[usable]
    known = known[usable]
    if len(known) < 2:
        return Rule(dist, dist.limit, used=0)
    notes = []
    lost = 1 - known.mean() / size
    if lost > 0:
        text = f"{100 * lost:.2g}% of the inner replicates were NaN and were dropped."
        notes.append(
            Note(
                text,
                serious=bool(lost > HARMLESS_LOSS),
                fact=f"Of the inner resamples, {100 * lost:.2g}% gave no value and were excluded.",
            )
        )
    levels = Distribution.of(0.5, _spread_ranks(below, known), "standard")
    return Rule(dist, partial(_limit, dist, levels, size), notes, used=levels.size)


def _spread_ranks(below: Array, known: Array) -> Array:
    """The level at which each replicate's own percentile limit meets the estimate.

    Having b of B inner replicates below it puts that level between b and b + 1 in B + 1. Replicates
    that share b are spread evenly over that step, so that a finite B causes no bias.
    """
    middles = (below + 0.5) / (known + 1)
    order = np.argsort(middles)
    middles = middles[order]
    first = middles.searchsorted(middles)
    beyond = middles.searchsorted(middles, "right")
    within = (np.arange(len(order)) - first + 0.5) / (beyond - first)
    return (below[order] + within) / (known[order] + 1)


def _limit(dist: Distribution, levels: Distribution, size: int, p: float) -> Limit:
    # The level is set by the opposite tail of the replicates, so the two errors are independent.
    level = levels.limit(p)
    limit = dist.limit(level.value, level.error**2)
    nominal_tail = min(p, 1 - p)
    calibrated_tail = min(level.value, 1 - level.value)
    if nominal_tail * (levels.size + 1) <= 1 + 1e-6:  # The levels run out as replicates do.
        limit = limit._replace(quantile=min(nominal_tail, calibrated_tail))
    if calibrated_tail * (size + 1) < 1:
        limit = limit._replace(note=_EXHAUSTED)
    return limit


CALIBRATED = Method(
    "calibrated",
    Naming("calibrated", "the calibrated percentile (double bootstrap) method", "Loh 1987"),
    needs=(SAMPLING, EXCHANGEABLE, SHAPE, FULL_SIZE, FIXED_SIZE),
    prepare=_prepare,
    unit_by_unit=True,
)

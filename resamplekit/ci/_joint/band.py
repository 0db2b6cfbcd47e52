"""Simultaneous percentile intervals, as for a curve."""

import math

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.failures import about_failures
from resamplekit.ci._checks.limits import about_tails
from resamplekit.ci._distribution import Distribution, Limit, distributions_of
from resamplekit.ci._interval import Interval
from resamplekit.ci._joint.proportions import widened
from resamplekit.ci._method import Alternative, Method, Naming
from resamplekit.ci._methods.percentiles.percentile import PERCENTILE
from resamplekit.ci._recipe import Prepared, Recipe, Request, Rule, warned
from resamplekit.errors import Note
from resamplekit.result import BootResult, Run, run_of


def band(
    result: BootResult, level: float = 0.95, *, alternative: Alternative = "two-sided"
) -> Interval:
    """Simultaneous percentile intervals: `level` is the chance that they all hold together.

    Every output gets the same pointwise level: the lowest at which a share `level` of the
    replicates lie inside all the intervals. Many outputs need a large R.

    Resampling underestimates the uncertainty of a proportion near 0 or 1, as at the ends of a
    survival curve. So one with under 30 effective cases on its rarer side is widened to Wilson's
    limits, with a note. A proportion is an output with ``Facts(range=(0, 1))``, or one with no
    stated range if all the replicates lie in that range and some reach an end.

    Parameters
    ----------
    result, level, alternative
        As in `normal`.

    Returns
    -------
    Interval

    References
    ----------
    Davison and Hinkley (1997). Bootstrap Methods and their Application, chapter 4.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> x = np.random.default_rng(1).normal(size=(50, 3))
    >>> result = rk.boot(lambda x: x.mean(axis=0), x, R=1999, rng=1)
    >>> bool((rk.ci.band(result).high > rk.ci.percentile(result).high).all())
    True
    """
    request = Request(level, alternative)
    prepared, tail = envelope(run_of(result), request)
    return warned(widened(prepared, request, tail).interval(request))


def pointwise_band(run: Run, level: float) -> Interval:
    """Percentile intervals, widened as `band` is. It issues no warning."""
    request = Request(level)
    return widened(Prepared.of(PERCENTILE, run), request, (1 - level) / 2).interval(request)


def curve_limits(
    run: Run, request: Request, simultaneous: bool
) -> tuple[Interval, float, list[Note]]:
    """Limits for a curve, their pointwise tail, and the notes on the curve as a whole.

    Notes on single points are left out, since a curve is often flat or extreme at its ends.
    """
    if simultaneous:
        prepared, tail = envelope(run, request)
    else:
        prepared = Prepared.of(PERCENTILE, run)
        tail = (1 - request.level) / 2
    dist = prepared.recipe.rules[0].dist
    notes = [*prepared.general(request), *about_failures(dist, None)]
    notes += about_tails([dist.limit(tail)], dist.size, run.R)
    return prepared.interval(request), tail, list(prepared.advised(notes))


def envelope(run: Run, request: Request) -> tuple[Prepared, float]:
    """The recipe for this request alone, and the pointwise chance of a miss in each tail."""
    PERCENTILE.check(run)
    tail = _pointwise_tail(run, request)

    def rule(dist: Distribution) -> Rule:
        def at(p: float) -> Limit:
            return dist.limit(tail if p == request.points[0] else 1 - tail)

        return Rule(dist, at)

    rules = [rule(dist) for dist in distributions_of(run)]
    return Prepared(_BAND, run, Recipe(rules)), tail


def _pointwise_tail(run: Run, request: Request) -> float:
    distributions = distributions_of(run)
    R = run.R
    miss = 1 - request.level
    depths = np.sort(_depths(distributions, run.reference.t, request.alternative))
    # A new replicate falls outside rank k as often as one of ours is at rank k or beyond.
    allowed_outside = min(int(miss * (R + 1) + 1e-9), R - 1)
    rank = math.ceil(depths[allowed_outside] * (R + 1) - 1e-6) - 1
    if rank > 0:
        return min(rank / (R + 1), 0.5)
    # R is too small. A tail beyond the replicates brings a note, with the R that Bonferroni needs.
    varying = max(1, sum(dist.varies for dist in distributions))
    return float(min(miss / (2 * varying), 0.99 / (R + 1)))


def _depths(distributions: list[Distribution], t: Array, alternative: str) -> Array:
    """For each replicate, the smallest share of replicates at or beyond it in any output."""
    depths = np.ones(len(t))
    for dist, values in zip(distributions, t.T, strict=True):
        if not dist.varies:
            continue
        at_most = dist.values.searchsorted(values, "right")
        at_least = dist.size - dist.values.searchsorted(values)
        if alternative == "less":
            rank = at_least
        elif alternative == "greater":
            rank = at_most
        else:
            rank = np.minimum(at_most, at_least)
        depths = np.minimum(depths, np.where(np.isnan(values), 1, rank / (dist.size + 1)))
    return depths


_BAND = Method(
    "band",
    Naming(
        "simultaneous",
        "the simultaneous percentile method",
        "Davison and Hinkley 1997",
        simultaneous=True,
    ),
    needs=PERCENTILE.needs,
    prepare=envelope,
    listed=False,
)

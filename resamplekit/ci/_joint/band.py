"""Intervals that hold for all outputs at once."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks import replicates as _diagnostics
from resamplekit.ci._checks.failures import lost_sides
from resamplekit.ci._distribution import Distribution, Limit, distributions_of
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import Alternative, Method, Naming
from resamplekit.ci._methods.percentiles.percentile import PERCENTILE
from resamplekit.ci._methods.special.wilson import widened_to_wilson
from resamplekit.ci._recipe import Prepared, Recipe, Request, Rule, warned
from resamplekit.errors import Note
from resamplekit.result import BootResult, Run, run_of

_FEW = 30  # Effective cases on the rarer side of a share. With more, percentile limits serve.
_MOST_LEAN = 0.3  # Bias, in standard errors.
_NEAR = 0.1  # Nearer an end than this, replicates lean because of the end itself.
_ROUNDING = 1e-12
_DETAIL = "widened to Wilson's binomial limits"
_WIDENED = Note(
    "Resampling understates the doubt in a share that rests on few cases, as near 0 or 1, so the "
    "band was widened there to Wilson's binomial limits at an effective sample size."
)
_TAKEN_FOR_SHARES = Note(
    "The outputs were taken for shares, since the replicates lie between 0 and 1 and reach an end. "
    "To confirm that, set f.facts = rk.statistic.Facts(range=(0, 1)) on the statistic; to deny it, "
    "state its real range."
)
_BORROWED = Note(
    "Some shares are exactly 0 or 1, so their sample sizes were borrowed from the outputs beside "
    "them. If they rest on fewer cases than those, the band is too narrow there. Pool sparse "
    "groups, or use exact binomial limits for them.",
    serious=True,
)
_NO_SIZE = Note(
    "Every share is exactly 0 or 1, so the replicates cannot show a sample size, and the band is "
    "too narrow. Use exact binomial limits or, for a ROC curve, RocResult.band.",
    serious=True,
)
_STEEP = Note(
    "Some shares hinge on the few most extreme scores, which resampling cannot see past, so the "
    "band may be too narrow there. For a ROC curve, use RocResult.band(simultaneous=True), which "
    "allows for that; otherwise keep the grid away from the ends.",
    serious=True,
)


def band(
    result: BootResult, level: float = 0.95, *, alternative: Alternative = "two-sided"
) -> Interval:
    """Simultaneous percentile intervals: `level` is the chance that they all hold together.

    Every output gets the same pointwise level: the lowest at which a share `level` of the
    replicates lie inside all the intervals. Many outputs need a large R.

    Replicates understate the doubt in a share near 0 or 1, as at the ends of a survival curve. So
    a share with under 30 effective cases on its rarer side is widened to Wilson's limits, with a
    note. A share is an output with ``Facts(range=(0, 1))``, or one with no stated range if all
    the replicates lie in that range and some reach an end.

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
    return warned(_mended(prepared, request, tail).interval(request))


def pointwise_band(run: Run, level: float) -> Interval:
    """Percentile intervals, widened as `band` is. It issues no warning."""
    request = Request(level)
    return _mended(Prepared.of(PERCENTILE, run), request, (1 - level) / 2).interval(request)


def curve_limits(
    run: Run, request: Request, simultaneous: bool
) -> tuple[Interval, float, list[Note]]:
    """Limits for a curve, their pointwise tail, and the notes on the curve as a whole.

    Notes on single points are left out, since a curve is often flat or extreme at its ends.
    """
    if simultaneous:
        prepared, tail = envelope(run, request)
    else:
        prepared, tail = Prepared.of(PERCENTILE, run), (1 - request.level) / 2
    dist = prepared.recipe.rules[0].dist
    notes = [*prepared.general(request), *_diagnostics.about_failures(dist, None)]
    notes += _diagnostics.about_tails([dist.limit(tail)], dist.size, run.R)
    return prepared.interval(request), tail, list(prepared.advised(notes))


def envelope(run: Run, request: Request) -> tuple[Prepared, float]:
    """The recipe for this request alone, and the pointwise chance of a miss in each tail."""
    PERCENTILE.check(run)
    distributions, R = distributions_of(run), run.R
    depth = np.sort(_depth(distributions, run.reference.t, request.alternative))
    # A new replicate falls outside rank k as often as one of ours is at rank k or beyond.
    allowed = min(int((1 - request.level) * (R + 1) + 1e-9), R - 1)
    tail = min((np.ceil(depth[allowed] * (R + 1) - 1e-6) - 1) / (R + 1), 0.5)
    varying = max(1, sum(dist.usable and not dist.constant for dist in distributions))
    tail = float(tail if tail > 0 else min((1 - request.level) / (2 * varying), 0.99 / (R + 1)))

    def rule(dist: Distribution) -> Rule:
        def at(p: float) -> Limit:
            return dist.limit(tail if p == request.points[0] else 1 - tail)

        return Rule(dist, at)

    return Prepared(_BAND, run, Recipe(list(map(rule, distributions)))), tail


def _depth(distributions: list[Distribution], t: Array, alternative: str) -> Array:
    """For each replicate, the smallest share of replicates at or beyond it in any output."""
    depth = np.ones(len(t))
    for dist, values in zip(distributions, t.T, strict=True):
        if dist.usable and not dist.constant:
            at_most = dist.values.searchsorted(values, "right")
            at_least = dist.size - dist.values.searchsorted(values)
            sides = {"less": at_least, "greater": at_most}
            rank = sides.get(alternative, np.minimum(at_most, at_least))
            depth = np.minimum(depth, np.where(np.isnan(values), 1, rank / (dist.size + 1)))
    return depth


def _mended(prepared: Prepared, request: Request, tail: float) -> Prepared:
    """With wider limits for shares that rest on few cases. The rule is our own: docs/roc.md."""
    run, rules = prepared.run, list(prepared.recipe.rules)
    distributions = distributions_of(run)
    shares, guessed = _shares(run, distributions)
    sizes = _effective_sizes([distributions[j] for j in shares])
    counted = _stated_sizes(run, shares)
    sizes = [counted.get(j, n) for j, n in zip(shares, sizes, strict=True)]
    few = {j: n for j, n in zip(shares, sizes, strict=True) if n * _rarer(run.t0[j]) < _FEW}
    ends = [j for j in shares if _at_end(run.t0[j]) and j not in counted]
    if not few:
        hopeless = bool(shares) and ends == shares
        return replace(prepared, recipe=Recipe(rules, [_NO_SIZE] * hopeless))
    lost = lost_sides(run, distributions)
    steep = [j for j in _steep(run, distributions, few) if j not in counted]
    for j, size in few.items():
        dist, rules[j] = distributions[j], _widened(rules[j], size, request, tail)
        if j in steep or j in counted or any(map(_at_end, dist.range)):
            # One note on the band replaces those on this output, but for its lost replicates.
            failures = _diagnostics.about_failures(dist, lost.get(j))
            rules[j] = replace(rules[j], resampled=False, notes=failures)
    notes = [_WIDENED, *[_TAKEN_FOR_SHARES] * guessed] if any(r.detail for r in rules) else []
    notes += [_BORROWED] * (bool(ends) and not _is_curve(run, shares))
    return replace(prepared, recipe=Recipe(rules, notes + [_STEEP] * bool(steep)))


def _steep(run: Run, distributions: list[Distribution], few: dict[int, float]) -> list[int]:
    """Rough shares whose replicates lean one way, as when a threshold is the top score."""
    non_smooth = run.outputs.non_smooth
    leaning = {
        j: distributions[j].moments for j in few if non_smooth[j] and _rarer(run.t0[j]) > _NEAR
    }
    return [j for j, moments in leaning.items() if abs(moments.bias) > _MOST_LEAN * moments.se]


def _shares(run: Run, distributions: list[Distribution]) -> tuple[list[int], bool]:
    """Which outputs are shares, and whether that is a guess."""
    facts, usable = run.outputs.facts, [j for j, d in enumerate(distributions) if d.usable]
    inside = [j for j in usable if _in_unit_range(distributions[j])]
    if stated := [j for j in inside if facts[j].range == (0, 1)]:
        return stated, False
    if inside != usable or any(
        f.range != (-math.inf, math.inf) or f.smooth is False for f in facts
    ):
        return [], False
    reaching = [d for j in inside if any(map(_at_end, (d := distributions[j]).range))]
    # A constant 1 alone proves nothing: a correlation matrix has those.
    piled = any(not d.constant for d in reaching) or (reaching and _is_curve(run, inside))
    return (inside, True) if piled else ([], False)


def _in_unit_range(dist: Distribution) -> bool:
    return all(_rarer(value) >= -_ROUNDING for value in (dist.t0, *dist.range))


def _rarer(share: float) -> float:
    return min(share, 1 - share)


def _at_end(share: float) -> bool:
    return _rarer(share) <= _ROUNDING


def _is_curve(run: Run, outputs: list[int]) -> bool:
    """Whether every replicate rises, or every one falls, so that neighbours share their cases."""
    if len(outputs) < 3 or any(run.outputs.facts[j].cells for j in outputs):
        return False
    steps = np.diff(run.t[:, outputs], axis=1)
    if cells := run.outputs.grouped_names:  # Each group has a curve of its own.
        within = [cells[a].group == cells[b].group for a, b in pairwise(outputs)]
        steps = steps[:, within] if 3 * sum(within) >= 2 * len(outputs) else steps
    return not ((steps > _ROUNDING).any() and (steps < -_ROUNDING).any())


def _stated_sizes(run: Run, shares: list[int]) -> dict[int, float]:
    """The cases that a built-in curve counts behind each share, if rows are the units drawn."""
    plan = run.plan
    if plan is None or plan.design.clusters is not None or plan.counted:
        return {}
    points = {j: run.outputs.facts[j]._point for j in shares if plan.traits.exchangeable}
    return {j: point.cases for j, point in points.items() if point and point.cases}


def _effective_sizes(shares: list[Distribution]) -> list[float]:
    """The n at which a binomial share would vary as much; NaN where nothing shows it."""
    own = {
        j: dist.t0 * (1 - dist.t0) / dist.moments.se**2
        for j, dist in enumerate(shares)
        if not dist.constant and not _at_end(dist.t0)
    }
    known, sizes = np.array(list(own)), [own.get(j, math.nan) for j in range(len(shares))]
    for j, dist in enumerate(shares):
        if own and _at_end(dist.t0):  # It takes the smaller of the nearest on each side.
            place = int(known.searchsorted(j))
            sizes[j] = min(own[k] for k in known[max(place - 1, 0) : place + 1])
    return sizes


def _widened(rule: Rule, size: float, request: Request, tail: float) -> Rule:
    dist = rule.dist
    plain = dist.limit(tail), dist.limit(1 - tail)
    low, high, share = np.array([plain[0].value, plain[1].value, min(max(dist.t0, 0), 1)])
    wide = widened_to_wilson(low, high, share, size, tail)
    limits = [a if a.value == b else Limit(float(b)) for a, b in zip(plain, wide, strict=True)]
    moved = any(p and a is not b for p, a, b in zip(request.points, plain, limits, strict=True))

    def at(p: float) -> Limit:
        return limits[p != request.points[0]]

    return replace(rule, at=at, detail=_DETAIL * moved)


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

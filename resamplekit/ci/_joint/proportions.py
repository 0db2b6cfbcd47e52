"""Wider band limits for proportions that rest on few cases. The rule is our own: docs/roc.md."""

import math
from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise

import numpy as np

from resamplekit.ci._checks.failures import about_failures, lost_tails
from resamplekit.ci._distribution import Distribution, Limit, distributions_of
from resamplekit.ci._methods.special.wilson import widened_to_wilson
from resamplekit.ci._recipe import Prepared, Recipe, Request, Rule
from resamplekit.errors import Note
from resamplekit.result import Run

_FEW = 30  # Effective cases on the rarer side. With more, percentile limits serve.
_MOST_BIAS = 0.3  # In standard errors.
_NEAR_END = 0.1  # Nearer to 0 or 1 than this, the end itself biases the replicates.
_ROUNDING = 1e-12

_DETAIL = "widened to Wilson's binomial limits"
_WIDENED = Note(
    f"Resampling underestimates the uncertainty of a proportion with under {_FEW} cases on its rarer "
    "side, as near 0 or 1, so the band was widened there to Wilson's binomial limits at an effective "
    "sample size."
)
_GUESSED = Note(
    "The outputs were taken to be proportions, since the replicates lie between 0 and 1 and some "
    "equal 0 or 1. To confirm that, set f.facts = rk.statistic.Facts(range=(0, 1)) on the statistic; "
    "otherwise state its real range."
)
_BORROWED = Note(
    "Some proportions are exactly 0 or 1, so their sample sizes were borrowed from the outputs beside "
    "them. If they are based on fewer cases than those, the band is too narrow there. Pool sparse "
    "groups, or use exact binomial limits for them.",
    serious=True,
    fact="The band may be too narrow where a proportion is exactly 0 or 1.",
)
_NO_SIZE = Note(
    "Every proportion is exactly 0 or 1, so the replicates cannot show a sample size, and the band is "
    "too narrow. Use exact binomial limits or, for a ROC curve, RocResult.band.",
    serious=True,
    fact="Every proportion is exactly 0 or 1, so the band is too narrow.",
)
_STEEP = Note(
    "Some proportions depend on the few most extreme scores, and no resample has a score beyond "
    "those, so the band may be too narrow there. For a ROC curve, use "
    "RocResult.band(simultaneous=True), which allows for that; otherwise keep the grid away from the "
    "ends.",
    serious=True,
)


def widened(prepared: Prepared, request: Request, tail: float) -> Prepared:
    """The same rules, widened where that is needed. `tail` is the pointwise chance in each tail."""
    run = prepared.run
    rules = list(prepared.recipe.rules)
    distributions = distributions_of(run)
    proportions, guessed = _proportions(run, distributions)
    stated = _stated_sizes(run, proportions)
    sizes = _effective_sizes(distributions, proportions) | stated
    sparse = [j for j in proportions if sizes[j] * _rarer(run.t0[j]) < _FEW]
    unsized = [j for j in proportions if _at_end(run.t0[j]) and j not in stated]

    notes = []
    if not sparse:
        if proportions and unsized == proportions:
            notes.append(_NO_SIZE)
        return replace(prepared, recipe=Recipe(rules, notes))

    tails = lost_tails(run, distributions)
    steep = [j for j in sparse if j not in stated and _is_steep(run, j, distributions[j])]
    any_widened = False
    for j in sparse:
        dist = distributions[j]
        rules[j], moved = _with_wilson(rules[j], sizes[j], request, tail)
        any_widened |= moved
        if j in steep or j in stated or _reaches_end(dist):
            # One note on the band replaces those on this output, but for its lost replicates.
            rules[j] = replace(rules[j], resampled=False, notes=about_failures(dist, tails.get(j)))

    if any_widened:
        notes.append(_WIDENED)
        if guessed:
            notes.append(_GUESSED)
    if unsized and not _is_curve(run, proportions):
        notes.append(_BORROWED)
    if steep:
        notes.append(_STEEP)
    return replace(prepared, recipe=Recipe(rules, notes))


def _with_wilson(rule: Rule, size: float, request: Request, tail: float) -> tuple[Rule, bool]:
    """The rule with the wider of its limits and Wilson's, and whether a requested limit moved."""
    dist = rule.dist
    limits = [dist.limit(tail), dist.limit(1 - tail)]
    proportion = min(max(dist.t0, 0), 1)
    low, high, share = np.array([limits[0].value, limits[1].value, proportion])
    moved = False
    for side, value in enumerate(widened_to_wilson(low, high, share, size, tail)):
        if value != limits[side].value:
            limits[side] = Limit(float(value))
            moved |= request.points[side] is not None

    def at(p: float) -> Limit:
        return limits[0] if p == request.points[0] else limits[1]

    return replace(rule, at=at, details=(_DETAIL,) if moved else ()), moved


def _proportions(run: Run, distributions: list[Distribution]) -> tuple[list[int], bool]:
    """Which outputs are proportions, and whether that is a guess."""
    facts = run.outputs.facts
    usable = [j for j, dist in enumerate(distributions) if dist.usable]
    inside = [j for j in usable if _in_unit_range(distributions[j])]
    stated = [j for j in inside if facts[j].range == (0, 1)]
    if stated:
        return stated, False
    if inside != usable:
        return [], False
    if any(own.range != (-math.inf, math.inf) or own.smooth is False for own in facts):
        return [], False
    reaching = [distributions[j] for j in inside if _reaches_end(distributions[j])]
    if not reaching:
        return [], False
    # A constant 1 alone proves nothing: a correlation matrix has those.
    if all(dist.constant for dist in reaching) and not _is_curve(run, inside):
        return [], False
    return inside, True


def _stated_sizes(run: Run, proportions: list[int]) -> dict[int, float]:
    """The cases that a built-in curve counts behind each proportion, if rows are the units drawn."""
    plan = run.plan
    if plan is None or not plan.traits.exchangeable:
        return {}
    if plan.design.clusters is not None or plan.counted:
        return {}
    points = {j: run.outputs.facts[j]._point for j in proportions}
    return {j: point.cases for j, point in points.items() if point and point.cases}


def _effective_sizes(distributions: list[Distribution], proportions: list[int]) -> dict[int, float]:
    """The n at which a binomial proportion would vary as much; NaN where nothing shows it."""
    sizes = dict.fromkeys(proportions, math.nan)
    known = []
    for j in proportions:
        dist = distributions[j]
        if not dist.constant and not _at_end(dist.t0):
            sizes[j] = dist.t0 * (1 - dist.t0) / dist.moments.se**2
            known.append(j)
    for j in proportions:
        if known and _at_end(distributions[j].t0):
            # It takes the smaller of the nearest on each side.
            place = bisect_left(known, j)
            sizes[j] = min(sizes[k] for k in known[max(place - 1, 0) : place + 1])
    return sizes


def _is_steep(run: Run, output: int, dist: Distribution) -> bool:
    """Whether a proportion is not smooth and is biased, as when a threshold is the top score."""
    if run.outputs.facts[output].smooth is not False or not _rarer(dist.t0) > _NEAR_END:
        return False
    return abs(dist.moments.bias) > _MOST_BIAS * dist.moments.se


def _is_curve(run: Run, outputs: list[int]) -> bool:
    """Whether every replicate rises, or every one falls, so that neighbours share their cases."""
    if len(outputs) < 3 or any(run.outputs.facts[j].cells for j in outputs):
        return False
    steps = np.diff(run.t[:, outputs], axis=1)
    names = run.outputs.grouped_names
    if names:
        same_group = [names[a].group == names[b].group for a, b in pairwise(outputs)]
        if 3 * sum(same_group) >= 2 * len(outputs):  # Each group has a curve of its own.
            steps = steps[:, same_group]
    rises = (steps > _ROUNDING).any()
    falls = (steps < -_ROUNDING).any()
    return not (rises and falls)


def _rarer(proportion: float) -> float:
    return min(proportion, 1 - proportion)


def _at_end(proportion: float) -> bool:
    return _rarer(proportion) <= _ROUNDING


def _reaches_end(dist: Distribution) -> bool:
    return any(map(_at_end, dist.range))


def _in_unit_range(dist: Distribution) -> bool:
    return all(_rarer(value) >= -_ROUNDING for value in (dist.t0, *dist.range))

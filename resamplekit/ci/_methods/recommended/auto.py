"""The recommended interval: a method for each output, picked from stated facts."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from resamplekit.ci._checks.hard_cases import NO_METHOD, fewest_units, hard_case
from resamplekit.ci._distribution import Limit
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import (
    METHODS,
    NOT_NULL,
    Alternative,
    Method,
    Naming,
    label_of,
    valid_methods,
)
from resamplekit.ci._methods.pivotal.given_errors import offers_errors
from resamplekit.ci._methods.recommended.monotone import mapped_rules
from resamplekit.ci._recipe import Prepared, Recipe, Rule, interval_by
from resamplekit.engine import looks_smooth
from resamplekit.errors import Note
from resamplekit.result import BootResult, Run
from resamplekit.statistic import NATURAL_SCALES, Facts

# Above so many units BCa covers about as well as the studentized interval, at far less cost.
_MOST_STUDENTIZED, _MOST_PLAIN_UNITS, _MOST_BLOCKS = 1000, 100, 1000
_BATCHES, _MOST_CELLS = 10, 200_000
_TAIL = 0.005  # A pick must be bounded at 99%, whatever the level, so that the levels nest.
_SCALE_OF_RANGE = {scale.default_for: name for name, scale in NATURAL_SCALES.items()}
_EXACT = {
    "jeffreys": "this is a statistic of cell counts",
    "order": "this is a quantile",
    "score": "this is an AUC",
}
_LAST_RESORTS = ("bca", "percentile", "basic", "normal", "bc")


def auto(
    result: BootResult, level: float = 0.95, *, alternative: Alternative = "two-sided"
) -> Interval:
    """The interval that covers best for each output, as measured in small samples.

    It picks from the statistic, the scheme and the number of units, and never by width or by what an
    interval excludes. ``interval.methods`` holds each output's pick, and a note says why. Each pick is
    a function of this module, which a script can pin: the choice may improve between releases.

    Limits lie in a built-in statistic's range, and are finite unless the data cannot bound the value.
    Where no method is known to cover, it warns. For a function of your own on up to 100 units (200 if
    a group is small), it calls the function R times for each unit.

    Parameters
    ----------
    result, level, alternative
        As in `normal`.

    Returns
    -------
    Interval

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot({"mean": np.mean, "median": np.median}, np.arange(30) ** 2, rng=1)
    >>> rk.ci.auto(result).methods
    ('studentized', 'order')
    """
    return interval_by(AUTO, result, level, alternative)


class _Pick(NamedTuple):
    method: str
    reason: str
    options: tuple[tuple[str, Any], ...] = ()


def _first_picks(run: Run) -> list[_Pick | None]:
    valid, picks = valid_methods(run, special=True), list[_Pick | None]([None] * len(run.names))
    for name, reason in _EXACT.items():
        if name in valid and None in picks:
            for j in np.flatnonzero(METHODS[name].served(run)):
                picks[j] = picks[j] or _Pick(name, reason)
    if None not in picks:
        return picks
    how = _studentizing(run) if "studentized" in valid else None
    smooth = looks_smooth(run, cheaply=how is None or offers_errors(run))
    outputs = zip(picks, run.outputs.facts, smooth, strict=True)
    return [pick or _resampled(run, facts, is_smooth, how) for pick, facts, is_smooth in outputs]


def _studentizing(run: Run) -> dict[str, Any] | None:
    """The options that give each replicate a standard error, if that is worth its cost."""
    if run.plan is None or run.evaluator is None:
        return None
    units, length = run.plan.size, run.traits.block_length
    if offers_errors(run):
        return {} if units <= _MOST_STUDENTIZED else None
    if length is not None:
        return {"batches": _BATCHES} if 2 * _BATCHES <= units <= _MOST_BLOCKS * length else None
    most = _MOST_STUDENTIZED if run.evaluator.closed_form else _MOST_PLAIN_UNITS
    # A small group needs it too, whatever the size of the others, unless that would take minutes.
    quick = run.evaluator.closed_form or units <= 2 * _MOST_PLAIN_UNITS
    small = fewest_units(run) <= most // 2 and units * run.evaluator.width <= _MOST_CELLS and quick
    nests = run.traits.exchangeable and run.traits.fixed_size
    return {} if nests and (units <= most or small) else None


def _resampled(run: Run, facts: Facts, smooth: bool, how: dict[str, Any] | None) -> _Pick | None:
    traits = run.traits
    scale = facts.transform or _SCALE_OF_RANGE.get(facts.range)
    on_scale = (("transform", scale),) if scale else ()
    if traits.target == "posterior":
        return _Pick("percentile", "the replicates are draws from a posterior")
    if traits.resized:
        return _Pick("basic", "the replicates come from samples of another size")
    # Percentiles ignore the degrees of freedom, so they cover less, even for a quantile.
    if not traits.shows_shape or traits.df < math.inf:
        return _Pick("normal", "the design gives a variance and its degrees of freedom")
    if not smooth:
        return _Pick("percentile", "the statistic is not smooth")
    if how is not None:
        return _Pick("studentized", "the statistic is smooth", (*on_scale, *how.items()))
    if run.jackknife is not None:
        return _Pick("bca", "studentizing would gain little here, or cannot be done")
    if traits.block_length is None:
        return _Pick("bc", "these replicates have no standard errors or influence values")
    return None


def _attempts(
    run: Run, picks: list[_Pick | None], rules: list[Any]
) -> Iterator[dict[_Pick, list[int]]]:
    """The outputs that each pick is tried on. Those still without a rule go on to the next."""
    valid, groups = valid_methods(run, special=True), defaultdict(list)
    for j, pick in enumerate(picks):
        if pick is not None and pick.method in valid:
            groups[pick].append(j)
    yield groups
    for name in _LAST_RESORTS:
        groups = defaultdict(list)
        for j, pick in enumerate(picks):
            if rules[j] is None and name in valid and (name != "bca" or run.jackknife):
                tried = pick is not None and pick.method in valid
                reason = (
                    f"{label_of(pick.method)} was undefined or unbounded" if pick and tried else ""
                )
                groups[_Pick(name, reason or "it is the best that the scheme allows")].append(j)
        yield groups


def _rules(run: Run) -> list[Rule]:
    rules = {} if run.traits.resized else mapped_rules(run, _rules)  # A scale follows the map.
    if rest := [j for j in range(len(run.names)) if j not in rules]:
        rules |= zip(rest, _own_rules(run.at(rest) if rules else run), strict=True)
    return [rules[j] for j in range(len(run.names))]


def _own_rules(run: Run) -> list[Rule]:
    picks, count = _first_picks(run), len(run.names)
    rules, spares = list[Any]([None] * count), list[Any]([None] * count)
    for groups in _attempts(run, picks, rules):
        for pick, places in groups.items():
            method, some = METHODS[pick.method], run if len(places) == count else run.at(places)
            recipe = Prepared.of(method, some, **dict(pick.options)).recipe
            for j, rule in zip(places, recipe.rules, strict=True):
                why = Note(f"The pick is {method.naming.label}, because {pick.reason}.")
                rule = replace(rule, notes=[why, *rule.notes, *recipe.notes], pick=pick.method)
                rules[j] = rule if _is_bounded(rule) else None
                spares[j] = rule if pick.method == "percentile" else spares[j] or rule
    if None in spares:
        METHODS["percentile"].check(run)
    first = [pick and pick.method for pick in picks]
    return [_finished(run, j, rules[j] or spares[j], first[j]) for j in range(count)]


def _is_bounded(rule: Rule) -> bool:
    # Where follow-up cannot bound a value, another method's finite limit would be no better.
    if not rule.resampled or (rule.dist.censored and rule.pick == "percentile"):
        return True
    limits = [rule.limit(p) for p in (_TAIL, 1 - _TAIL)]
    return all(math.isfinite(limit.value) and not limit.unbounded for limit in limits)


def _finished(run: Run, output: int, rule: Rule, first: Any) -> Rule:
    """Keep it in range, and say if it is a hard case."""
    low, high = run.outputs.facts[output].range
    rule = replace(rule, bounds=(low, high))
    if not rule.resampled:
        return rule
    if reason := hard_case(run, output, rule.dist, fell_back=first == "studentized" != rule.pick):
        rule = replace(rule, notes=[*rule.notes, Note(f"{NO_METHOD}: {reason}", serious=True)])
    if rule.dist.usable and rule.dist.constant and math.isfinite(high - low):
        detail = "widened to the statistic's range, since no resample differs"
        return Rule(
            rule.dist,
            lambda p: Limit(high if p > 0.5 else low),
            [Note(f"The interval was {detail}."), *rule.notes[1:]],
            resampled=False,
            detail=detail,
            pick="percentile",
            bounds=rule.bounds,
        )

    def at(p: float) -> Limit:
        limit = rule.limit(p)
        return limit._replace(value=min(max(limit.value, low), high))

    return replace(rule, at=at)


def _prepare(run: Run) -> Recipe:
    unattached = run.plan is not None and run.evaluator is None and run.traits.exchangeable
    text = "Most picks need the statistic. For a better one, use rk.load(path, statistic, data)."
    return Recipe(run.remember("auto", lambda: _rules(run)), [Note(text, True)] * unattached)


AUTO = Method(
    "auto", Naming("auto", "the method that resamplekit recommends"), (NOT_NULL,), _prepare
)

"""The recommended interval: a method for each output, picked from stated facts."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from resamplekit.ci._checks.hard_cases import about_hard_case
from resamplekit.ci._distribution import End, Limit
from resamplekit.ci._interval import Interval
from resamplekit.ci._lineage import from_sources
from resamplekit.ci._method import (
    METHODS,
    NOT_NULL,
    Alternative,
    Method,
    Naming,
    label_of,
    valid_methods,
)
from resamplekit.ci._methods.pivotal.given_errors import are_of_a_model
from resamplekit.ci._methods.recommended.bounds import Reach
from resamplekit.ci._methods.recommended.monotone import mapped_rules
from resamplekit.ci._methods.recommended.picks import (
    STUDENTIZING,
    Pick,
    fallback_pick,
    fallbacks,
    first_picks,
)
from resamplekit.ci._methods.recommended.studentizing import notes_that_studentizing_answers
from resamplekit.ci._recipe import Prepared, Recipe, Rule, interval_by
from resamplekit.engine import lopsided_values
from resamplekit.errors import Note
from resamplekit.result import BootResult, Run
from resamplekit.statistic import UNKNOWN

_TAIL = 0.005  # A pick must be bounded at 99%, whatever the level, so that the levels nest.
_NO_STATISTIC = Note(
    "This result was loaded without its statistic, which most of the methods that auto picks from "
    "need. For a better interval, use rk.load(path, statistic, data); or, for a model or a combined "
    "result, run it again with rng=result.seed.",
    serious=True,
    fact="The method was chosen from the saved replicates alone, so fewer checks of it were possible.",
)


def auto(
    result: BootResult, level: float = 0.95, *, alternative: Alternative = "two-sided"
) -> Interval:
    """The interval that covers best for each output, as measured in small samples.

    It picks from the statistic, the scheme and the number of units, and never by width or by what an
    interval excludes. ``interval.methods`` holds each output's pick, and a note says why. Each pick is
    a function of this module, which a script can pin: the choice may improve between releases.

    Limits lie in a built-in statistic's range, and are finite unless the data cannot bound the value.
    Those of your own function are clipped at -1, 0 or 1 if lopsided resamples confirm that bound.
    Where no method is known to cover, or a limit may be impossible, it warns. It calls a function at
    most max(R, 5000) times, besides one jackknife of the data.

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


class _Attempt(NamedTuple):
    """A pick, and the rule that it gave for one output."""

    pick: Pick
    rule: Rule


def _prepare(run: Run) -> Recipe:
    rules = run.remember("auto", lambda: _rules(run))
    if run.plan is not None and run.evaluator is None and run.traits.exchangeable:
        return Recipe(rules, [_NO_STATISTIC])
    if all(rule.pick in STUDENTIZING for rule in rules):
        return Recipe(rules, answered=notes_that_studentizing_answers(run))
    return Recipe(rules)


def _rules(run: Run) -> list[Rule]:
    """A monotone map of one output keeps that output's pick. The rest get their own."""
    of_sources = from_sources(run, _rules)
    if of_sources is not None:
        return of_sources
    rules: dict[int, Rule] = {}
    # Subsamples are rescaled after the map, not before it. A prediction's quantiles need no help.
    if not run.traits.resized and not run.predicts:
        rules = mapped_rules(run, _rules)
    outputs = range(len(run.names))
    rest = [j for j in outputs if j not in rules]
    if rest:
        rules.update(zip(rest, _own_rules(_part(run, rest)), strict=True))
    return [rules[j] for j in outputs]


def _own_rules(run: Run) -> list[Rule]:
    firsts = first_picks(run)
    attempts = _settled(run, firsts)
    if len(attempts) < len(firsts):  # No method is valid, and this raises with the reason.
        METHODS["percentile"].check(run)
    return [_finished(run, j, attempts[j], first) for j, first in enumerate(firsts)]


def _settled(run: Run, firsts: list[Pick | None]) -> dict[int, _Attempt]:
    """For each output, the first bounded attempt; failing that percentile's, or else the first."""
    valid = valid_methods(run, special=True)
    bounded: dict[int, _Attempt] = {}
    unbounded: dict[int, _Attempt] = {}

    def attempt(picks: dict[int, Pick]) -> None:
        for j, tried in _attempts(run, picks):
            if _is_bounded(tried.rule):
                bounded[j] = tried
            elif j not in unbounded or tried.pick.method == "percentile":
                unbounded[j] = tried

    attempt({j: pick for j, pick in enumerate(firsts) if pick and pick.method in valid})
    for method in fallbacks(run, valid):
        left = [j for j in range(len(firsts)) if j not in bounded]
        attempt({j: fallback_pick(method, firsts[j], valid) for j in left})
    return unbounded | bounded


def _attempts(run: Run, picks: dict[int, Pick]) -> Iterator[tuple[int, _Attempt]]:
    """Outputs with the same pick share its costly work."""
    sharing = defaultdict(list)
    for j, pick in picks.items():
        sharing[pick].append(j)
    for pick, outputs in sharing.items():
        recipe = Prepared.of(METHODS[pick.method], _part(run, outputs), **dict(pick.options)).recipe
        for j, rule in zip(outputs, recipe.rules, strict=True):
            picked = replace(rule, notes=[*rule.notes, *recipe.notes], pick=pick.method)
            yield j, _Attempt(pick, picked)


def _part(run: Run, outputs: list[int]) -> Run:
    """The run itself if these are all its outputs, since it remembers earlier work."""
    return run if len(outputs) == len(run.names) else run.at(outputs)


def _is_bounded(rule: Rule) -> bool:
    if not rule.resampled:
        return True
    # Where follow-up cannot bound a value, another method's finite limit would be no better.
    if rule.dist.censored and rule.pick == "percentile":
        return True
    limits = [rule.limit(_TAIL), rule.limit(1 - _TAIL)]
    return all(math.isfinite(limit.value) and limit.end is not End.OF_SCALE for limit in limits)


def _finished(run: Run, output: int, attempt: _Attempt, first: Pick | None) -> Rule:
    """Say why it was picked and if it is a hard case, and keep it in the statistic's range."""
    pick, rule = attempt
    low, high = run.outputs.facts[output].range
    why = Note(f"The pick is {label_of(pick.method)}, because {pick.reason}.")
    if not rule.resampled or run.predicts or low == high:
        return replace(rule, notes=[why, *rule.notes], bounds=(low, high))

    tried_studentizing = first is not None and first.method in STUDENTIZING
    studentizing_failed = tried_studentizing and pick.method not in STUDENTIZING
    notes = [*rule.notes, *about_hard_case(run, output, rule.dist, studentizing_failed)]
    if rule.dist.usable and rule.dist.constant and math.isfinite(high - low):
        return _whole_range(rule, notes, low, high)

    def clipped(limit: Limit) -> Limit:
        if limit.value < low or limit.value > high:
            end = low if limit.value < low else high
            return limit._replace(value=end, detail=f"clipped at the bound of {end:g}")
        return limit

    is_union = pick.method == "union"
    rule = rule.adjusted(clipped)
    if is_union and (low, high) == UNKNOWN.range and not are_of_a_model(run):
        rule = rule.adjusted(Reach(rule.dist, lambda: lopsided_values(run)[:, output]).checked)
    return replace(rule, notes=[why, *notes], bounds=(low, high), allows_for_bias=is_union)


def _whole_range(rule: Rule, notes: list[Note], low: float, high: float) -> Rule:
    """Equal replicates would give an interval of no width, which is false certainty."""
    detail = "widened to the whole possible range, since no resample differed"
    return Rule(
        rule.dist,
        lambda p: Limit(high if p > 0.5 else low),
        [Note(f"The interval was {detail}."), *notes],
        resampled=False,
        details=(detail,),
        pick="percentile",
        bounds=(low, high),
    )


AUTO = Method(
    "auto", Naming("auto", "the method that resamplekit recommends"), (NOT_NULL,), _prepare
)

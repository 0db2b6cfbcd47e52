"""The sentences on confidence and credible intervals."""

from collections.abc import Collection, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from resamplekit.ci import Interval
from resamplekit.report._methods.method_phrase import method_phrase
from resamplekit.report._methods.scope import grouped, limited_to, said_once
from resamplekit.report._methods.sources import (
    Source,
    data_source,
    replicates_source,
    source_clause,
)
from resamplekit.report._methods.writer import Settings, Writer, seed_phrase
from resamplekit.significance import HypothesisTest
from resamplekit.text import listed, percent

Labelled = Sequence[tuple[str, Interval]]

_CONVENTIONS = {
    "standard": "its standard convention for quantiles and ties",
    "r": "the conventions of R's boot.ci",
    "scipy": "the conventions of SciPy",
}


class _Kind(NamedTuple):
    """What an interval claims, apart from its level."""

    alternative: str
    sort: str
    simultaneous: bool


class _Statement(NamedTuple):
    """What a sentence holds for. Methods and levels that agree in all this may share one."""

    labels: tuple[str, ...]
    kind: _Kind
    sources: tuple[tuple[str, Source | None], ...]  # Each after its label.
    one_output: bool


def _sentences(intervals: Labelled, everything: Sequence[Any]) -> list[str]:
    # The interval of a wild test repeats some of the test's sentences, which belong with the test.
    tests = [result for result in everything if isinstance(result, HypothesisTest)]
    left_to_tests = {sentence for test in tests for sentence in test._account.sentences}
    remarks = [(label, remarks_on(own, left_to_tests)) for label, own in grouped(intervals).items()]
    return [*_method_sentences(intervals), *said_once(remarks)]


def _method_sentences(intervals: Labelled) -> list[str]:
    """A sentence for each set of methods, with all the levels at which just those were used."""
    levels_of = grouped(
        ((statement, tuple(methods)), level)
        for (statement, level), methods in _methods_used(intervals).items()
    )
    all_labels = {label for label, _ in intervals}
    sentences = []
    for (statement, methods), levels in levels_of.items():
        lead_in = None
        if len(methods) > 1:  # Or the replicates would seem to belong to the last method alone.
            holds_for_all = len(statement.labels) == len(all_labels)
            lead_in = "The analysis used" if holds_for_all else "That analysis used"
        singular = statement.one_output and len(methods) == 1 and len(levels) == 1
        subject = _subject(statement.kind, levels, singular)
        source = source_clause(statement.sources, lead_in)
        sentence = f"{subject} computed by {listed(methods)}{source}."
        sentences.append(limited_to(statement.labels, all_labels, sentence))
    return sentences


def _methods_used(intervals: Labelled) -> dict[tuple[_Statement, float], list[str]]:
    """The phrases of the methods, by statement and level."""
    by_request = grouped(
        ((interval._context.naming, _kind(interval), interval.level), (label, interval))
        for label, interval in intervals
    )
    # Intervals that share a sentence share its source: the replicates, if any of them used those.
    replicates_of: dict[Hashable, set[Source]] = {}
    for (_, kind, level), own in by_request.items():
        used = replicates_of.setdefault((_labels(own), kind, level), set())
        used.update(replicates_source(each._context) for _, each in own if _is_resampled(each))

    methods = []
    for (_, kind, level), own in by_request.items():
        labels = _labels(own)
        used = replicates_of[labels, kind, level]
        sources = tuple((label, _source(interval, used)) for label, interval in own)
        beside_replicates = any(source in used for _, source in sources)
        one_output = len(own) == 1 and len(own[0][1].names) == 1
        statement = _Statement(labels, kind, sources, one_output)
        methods.append(((statement, level), method_phrase(own, beside_replicates)))
    return grouped(methods)


def _labels(intervals: Labelled) -> tuple[str, ...]:
    return tuple(dict.fromkeys(label for label, _ in intervals))


def _kind(interval: Interval) -> _Kind:
    context = interval._context
    return _Kind(context.alternative, context.sort, context.naming.simultaneous)


def _is_resampled(interval: Interval) -> bool:
    return any(naming.resampled for naming in interval._context.namings)


def _source(interval: Interval, used: Collection[Source]) -> Source | None:
    replicates = replicates_source(interval._context)
    return replicates if replicates in used else data_source(interval._context)


def _subject(kind: _Kind, levels: Sequence[float], singular: bool) -> str:
    """Such as "The two-sided 95% confidence interval was"."""
    nouns = {"two-sided": "{} interval", "less": "upper {} limit", "greater": "lower {} limit"}
    words = ["two-sided" if kind.alternative == "two-sided" else "one-sided"]
    words.append(listed(percent(level) for level in levels))
    if kind.simultaneous:
        words.append("simultaneous")
    words.append(nouns[kind.alternative].format(kind.sort))
    phrase = " ".join(words)
    return f"The {phrase} was" if singular else f"{phrase.capitalize()}s were"


def how_computed(interval: Interval) -> str:
    """The method and its source, to follow "computed by" in a sentence that gives no level."""
    context = interval._context
    resampled = _is_resampled(interval)
    source = replicates_source(context) if resampled else data_source(context)
    return method_phrase([("", interval)], resampled) + source_clause([("", source)], None)


def remarks_on(intervals: Sequence[Interval], said_elsewhere: Collection[str]) -> list[str]:
    """The sentences that follow the method: any rescaling, what was computed, and what was dropped."""
    remarks = []
    for interval in intervals:
        context = interval._context
        if context.plan is not None and context.plan.traits.scale != 1:
            scale = context.plan.traits.scale
            remarks.append(
                f"The replicates' deviations from the estimate were multiplied by {scale:.3g}."
            )
        remarks += [remark for remark in context.remarks if remark not in said_elsewhere]
    return [*dict.fromkeys(remarks), *_dropped_sentences(intervals)]


def _dropped_sentences(intervals: Sequence[Interval]) -> list[str]:
    dropped = []
    for interval in filter(_is_resampled, intervals):
        context = interval._context
        reason = "not finite" if context.convention == "r" else "undefined"
        # An output that has no interval at all is not counted.
        dropped += [(reason, context.R - int(used)) for used in np.ravel(interval.n_used) if used]
    sentences = []
    for reason, counts in grouped(dropped).items():
        most = max(counts)
        if most == 0:
            continue
        amount = f"up to {most:,} per interval" if len(counts) > 1 else f"{most:,}"
        verb = "was" if most == 1 else "were"
        sentences.append(f"Of the replicates, {amount} {verb} {reason} and {verb} dropped.")
    return sentences


def _settings(interval: Interval) -> Settings:
    context = interval._context
    plan = context.plan
    seed = ""
    depends_on_seed = any(naming.resampled or naming.seeded for naming in context.namings)
    if depends_on_seed and plan is not None and not plan.traits.R:  # Given replicates use none.
        seed = seed_phrase(plan.seed)
    convention = ""
    if any(naming.resampled and naming.conventional for naming in context.namings):
        convention = _CONVENTIONS[context.convention]
    return Settings(context.version, seed, convention)


def _analysis(interval: Interval) -> Hashable:
    return replicates_source(interval._context), np.asarray(interval.estimate).tobytes()


WRITER = Writer(Interval, _sentences, _settings, _analysis)

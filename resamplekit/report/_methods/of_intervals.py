"""The sentences on intervals: what was estimated, who was resampled, how, and what was excluded."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from resamplekit.ci import Context, Interval, Naming, facts_on, told_notes
from resamplekit.report._methods import design
from resamplekit.report._methods.scope import Subject, limited, said_for, scope
from resamplekit.report._methods.writer import Settings, Writer, cited, seed_phrase
from resamplekit.result import describe
from resamplekit.significance import HypothesisTest
from resamplekit.text import grouped, listed, percent

Labelled = Sequence[tuple[str, Interval]]

_CONVENTIONS = {"r": "the conventions of R's boot.ci", "scipy": "the conventions of SciPy"}
_NOUNS = {"two-sided": "{} interval", "less": "upper {} limit", "greater": "lower {} limit"}
_SHORT_DETAIL = 32  # Characters. Such details, as of scales, may share a sentence.
_VERB = "computed "
_WITH_ERRORS = ("studentized", "union")  # They drop a resample whose standard error is undefined.


class Estimate(NamedTuple):
    """One output of one interval."""

    label: str
    interval: Interval
    output: int

    @property
    def context(self) -> Context:
        return self.interval._context

    @property
    def subject(self) -> Subject:
        return Subject(self.label, self.context.titles[self.output])

    @property
    def naming(self) -> Naming:
        return self.context.namings[self.output]


class _Kind(NamedTuple):
    """What an interval claims, apart from its level."""

    alternative: str
    sort: str
    simultaneous: bool


def estimates_of(intervals: Labelled) -> list[Estimate]:
    return [Estimate(label, each, j) for label, each in intervals for j in range(len(each.names))]


def sentences(intervals: Labelled, everything: Sequence[Any], inverted: bool = False) -> list[str]:
    """With `inverted`, they are the intervals behind p-values, which have no one level."""
    if not intervals:
        return []
    estimates = estimates_of(intervals)
    subjects = [each.subject for each in estimates]
    # The interval of a wild test repeats some of the test's sentences, which belong with the test.
    tests = [result for result in everything if isinstance(result, HypothesisTest)]
    left_to_tests = {sentence for test in tests for sentence in test._account.sentences}
    remarks = [
        (each.subject, remark)
        for each in estimates
        for remark in _remarks(each.context)
        if remark not in left_to_tests
    ]
    return [
        _on_what(estimates),
        *_on_who(estimates),
        *said_for(remarks, subjects),
        *_on_methods(estimates, inverted),
    ]


def _on_what(estimates: Sequence[Estimate]) -> str:
    by_label = grouped((each.label, each.subject.title) for each in estimates)
    columns = {each.context.wording.group_column for each in estimates} - {""}
    group_column = columns.pop() if len(columns) == 1 else ""
    labels_of = grouped(
        (describe(titles, group_column), label) for label, titles in by_label.items()
    )
    phrases = []
    for phrase, labels in labels_of.items():
        labels = [
            label for label in labels if label and f"the {label}".casefold() != phrase.casefold()
        ]
        if len(labels) > 1:
            phrase += f", for {listed(labels)}"
        elif labels and f" {labels[0]} ".casefold() not in f"{phrase} ".casefold():
            phrase += f" ({labels[0]})"
        phrases.append(phrase)
    are_predictions = all(each.context.target == "prediction" for each in estimates)
    return f"We {'computed' if are_predictions else 'estimated'} {listed(phrases)}."


def _on_who(estimates: Sequence[Estimate]) -> list[str]:
    """An exact method beside resampled ones goes with their resamples."""
    intervals = {each.interval for each in estimates}
    drawn = {each: design.on_resamples(each._context) for each in intervals}
    used = {drawn[each.interval] for each in estimates if each.naming.resampled}
    text_of = {
        each: text if text in used else design.on_data(each._context)
        for each, text in drawn.items()
    }
    subjects_of = grouped((text_of[each.interval], each.subject) for each in estimates)
    everything = [each.subject for each in estimates]
    return [limited(text, own, everything) for text, own in subjects_of.items() if text]


def _remarks(context: Context) -> Iterator[str]:
    if context.plan is not None and context.plan.traits.scale != 1:
        scale = context.plan.traits.scale
        yield f"The replicates' deviations from the estimate were multiplied by {scale:.3g}."
    yield from context.remarks


def _on_methods(estimates: Sequence[Estimate], inverted: bool) -> list[str]:
    """A sentence for each set of estimates that share their methods and levels, and then the details."""
    everything = [each.subject for each in estimates]
    subjects_of = grouped(
        ((_kind(each), each.naming, each.interval.level), each.subject) for each in estimates
    )
    levels_of = grouped(
        ((kind, naming, tuple(own)), level) for (kind, naming, level), own in subjects_of.items()
    )
    namings_of = grouped(
        ((kind, tuple(levels), own), naming) for (kind, naming, own), levels in levels_of.items()
    )
    has_resamples = any(each.naming.resampled for each in estimates)
    found = []
    for (kind, levels, own), namings in namings_of.items():
        is_singular = len(own) == len(namings) == len(levels) == 1
        opening = _opening(kind, () if inverted else levels, is_singular)
        methods = listed(_method(naming, has_resamples) for naming in namings)
        found.append(limited(f"{opening} computed by {methods}.", own, everything))
    by_method = grouped((each.naming, each) for each in estimates)
    for naming, own_estimates in by_method.items():
        limits = f"The {naming.label} limits" if len(by_method) > 1 else "The limits"
        found += _on_details(own_estimates, limits, everything)
    return found


def _method(naming: Naming, beside_resamples: bool) -> str:
    phrase = cited(naming.phrase, naming.citation)
    return (
        f"{phrase}, which uses no resamples"
        if beside_resamples and not naming.resampled
        else phrase
    )


def _kind(estimate: Estimate) -> _Kind:
    context = estimate.context
    return _Kind(context.alternative, context.sort, context.naming.simultaneous)


def _opening(kind: _Kind, levels: Sequence[float], is_singular: bool) -> str:
    """Such as "The 95% confidence interval was"."""
    words = ["The"]
    if kind.alternative != "two-sided":
        words.append("one-sided")
    if levels:
        words.append(listed(map(percent, levels)))
    if kind.simultaneous:
        words.append("simultaneous")
    words.append(_NOUNS[kind.alternative].format(kind.sort))
    return " ".join(words) + (" was" if is_singular else "s were")


def _on_details(
    estimates: Sequence[Estimate], limits: str, all_subjects: Sequence[Subject]
) -> list[str]:
    """Those of one method: first what holds for all its estimates."""
    subjects_of = grouped(
        (detail, each.subject) for each in estimates for detail in each.context.details[each.output]
    )
    details_of = grouped((tuple(own), detail) for detail, own in subjects_of.items())
    everything = [each.subject for each in estimates]
    scopes = {tuple(details): scope(own, all_subjects) for own, details in details_of.items()}
    general = [details for own, details in details_of.items() if len(own) == len(set(everything))]
    special = [
        (detail, f"{detail} for {scopes[tuple(details)]}")
        for details in details_of.values()
        if details not in general
        for detail in details
    ]
    short = [text for detail, text in special if len(detail) <= _SHORT_DETAIL]
    in_threes = [short[start : start + 3] for start in range(0, len(short), 3)]
    long = [[text] for detail, text in special if len(detail) > _SHORT_DETAIL]
    return [f"{limits} were {_one_predicate(each)}." for each in (*general, *in_threes, *long)]


def _one_predicate(details: Sequence[str]) -> str:
    """The usual verb is said once."""
    phrases = [details[0]]
    for before, detail in pairwise(details):
        phrases.append(detail.removeprefix(_VERB) if before.startswith(_VERB) else detail)
    *first, last = phrases
    return f"{', '.join(first)}, and {last}" if first else last


def closing(intervals: Labelled) -> list[str]:
    """What was excluded, and the facts behind any warnings."""
    estimates = estimates_of(intervals)
    facts = [
        (each.subject, fact) for each in estimates for fact in facts_on(each.interval, each.output)
    ]
    return [*_on_dropped(estimates), *said_for(facts, [each.subject for each in estimates])]


def _on_dropped(estimates: Sequence[Estimate]) -> Iterator[str]:
    """Losses that are too small for a warning have no other sentence."""
    resampled = [each for each in estimates if each.naming.resampled]
    # An output that has no interval at all is not counted.
    used = [(each, int(np.ravel(each.interval.n_used)[each.output])) for each in resampled]
    dropped = [(each, each.context.R - count) for each, count in used if 0 < count < each.context.R]
    dropped = [(each, count) for each, count in dropped if not _is_told(each, count)]
    if not dropped:
        return
    counts = {count for _, count in dropped}
    most = max(counts)
    amount = f"up to {most:,}" if len(counts) > 1 else f"{most:,}"
    what = "the estimate"
    if any(each.naming.label in _WITH_ERRORS for each, _ in dropped):
        what = "the estimate or its standard error"
    is_r = any(each.context.convention == "r" for each, _ in dropped)
    ending = "it was" if most == 1 else "they were"
    sentence = (
        f"In {amount} resample{'' if most == 1 else 's'} {what} was "
        f"{'not finite' if is_r else 'undefined'}; {ending} excluded."
    )
    yield limited(
        sentence, [each.subject for each, _ in dropped], [each.subject for each in resampled]
    )


def _is_told(estimate: Estimate, count: int) -> bool:
    """Whether one of its facts already gives this number of resamples."""
    return any(note._excluded == count for note in told_notes(estimate.interval, estimate.output))


def settings(interval: Interval) -> Settings:
    context = interval._context
    plan = context.plan
    seed = ""
    depends_on_seed = any(naming.resampled or naming.seeded for naming in context.namings)
    if depends_on_seed and plan is not None and not plan.traits.R:  # Given replicates use none.
        seed = seed_phrase(plan.seed)
    convention = ""
    if any(naming.resampled and naming.conventional for naming in context.namings):
        convention = _CONVENTIONS.get(context.convention, "")
    return Settings(context.version, seed, convention)


def _analysis(interval: Interval) -> Hashable:
    return design.on_resamples(interval._context), np.asarray(interval.estimate).tobytes()


def _name(interval: Interval) -> str:
    return describe(interval._context.titles)


WRITER = Writer(Interval, sentences, settings, _analysis, _name, closing)

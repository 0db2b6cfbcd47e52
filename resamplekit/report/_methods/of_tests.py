"""The sentences on hypothesis tests, most of which each test brings in its account."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from resamplekit.ci import Interval
from resamplekit.errors import Note, fact_of
from resamplekit.report._methods import design, of_intervals
from resamplekit.report._methods.scope import Subject, said_for, said_once
from resamplekit.report._methods.writer import Settings, Writer
from resamplekit.result import describe
from resamplekit.significance import HypothesisTest, facts_of_test, titles_of_test

Labelled = Sequence[tuple[str, HypothesisTest]]


def _sentences(tests: Labelled, everything: Sequence[Any]) -> list[str]:
    """Inverted intervals are described first, unless the text has their like already."""
    described = _recipes([result for result in everything if isinstance(result, Interval)])
    inverted = [(label, test._account.inverted) for label, test in tests]
    others = [
        (label, each)
        for label, each in inverted
        if each is not None and not _recipes([each]) <= described
    ]
    sentences = of_intervals.sentences(others, everything, inverted=True)
    if described and sentences:
        sentences.insert(0, "The tests rest on other intervals.")
    sentences += said_once(
        [(label or _name(test), test._account.sentences) for label, test in tests]
    )
    return sentences + of_intervals.closing(others)


def _recipes(intervals: Sequence[Interval]) -> set[Hashable]:
    """All that the text says of how each output's interval was made."""
    recipes: set[Hashable] = set()
    for interval in intervals:
        context = interval._context
        resamples = design.on_resamples(context)
        for output in zip(interval.names, context.namings, context.details, strict=True):
            recipes.add((resamples, *output))
    return recipes


def _closing(tests: Labelled) -> list[str]:
    subjects = []
    facts = []
    for label, test in tests:
        inverted = test._account.inverted
        for j, title in enumerate(titles_of_test(test)):
            subjects.append(Subject(label, title))
            said = [] if inverted is None else [fact_of(note) for note in _notes_on(inverted, j)]
            facts += [(subjects[-1], fact) for fact in facts_of_test(test, j) if fact not in said]
    return said_for(facts, subjects)


def _notes_on(interval: Interval, output: int) -> tuple[Note, ...]:
    return (*interval._context.general, *interval._context.by_output[output])


def _settings(test: HypothesisTest) -> Settings:
    account = test._account
    if account.inverted is not None:
        return of_intervals.settings(account.inverted)
    return Settings(account.version, account.settings)


def _analysis(test: HypothesisTest) -> Hashable:
    account = test._account
    resamples = None if account.inverted is None else design.on_resamples(account.inverted._context)
    return account.sentences, resamples, np.asarray(test.statistic).tobytes()


def _name(test: HypothesisTest) -> str:
    return describe(titles_of_test(test))


WRITER = Writer(HypothesisTest, _sentences, _settings, _analysis, _name, _closing)

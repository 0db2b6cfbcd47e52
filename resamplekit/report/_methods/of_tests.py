"""The sentences on hypothesis tests, most of which each test brings in its account."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from resamplekit.ci import Interval
from resamplekit.report._methods import of_intervals
from resamplekit.report._methods.scope import said_once
from resamplekit.report._methods.sources import replicates_source
from resamplekit.report._methods.writer import Settings, Writer
from resamplekit.significance import HypothesisTest


def _sentences(tests: Sequence[tuple[str, HypothesisTest]], everything: Sequence[Any]) -> list[str]:
    described = [result for result in everything if isinstance(result, Interval)]
    said = []
    for label, test in tests:
        sentences = list(test._account.sentences)
        if test._account.inverted is not None:
            sentences[1:1] = _on_inverted(test._account.inverted, described)
        said.append((label, sentences))
    return said_once(said)


def _on_inverted(inverted: Interval, described: Sequence[Interval]) -> list[str]:
    """How the intervals behind the p-values were made, without repeating what `described` says."""
    if _recipes([inverted]) <= _recipes(described):
        return ["The intervals that were inverted are of the kind described above."]
    if len(inverted.names) == 1:
        subject = "The interval that was inverted was"
    else:
        subject = "The intervals that were inverted were"
    said = {remark for interval in described for remark in interval._context.remarks}
    return [
        f"{subject} computed by {of_intervals.how_computed(inverted)}.",
        *of_intervals.remarks_on([inverted], said),
    ]


def _recipes(intervals: Sequence[Interval]) -> set[Hashable]:
    """All that the text says of how each output's interval was made."""
    recipes: set[Hashable] = set()
    for interval in intervals:
        context = interval._context
        source = replicates_source(context)
        for output in zip(interval.names, context.namings, context.details, strict=True):
            recipes.add((source, *output))
    return recipes


def _settings(test: HypothesisTest) -> Settings:
    account = test._account
    if account.inverted is not None:
        return of_intervals.WRITER.settings(account.inverted)
    return Settings(account.version, account.settings)


def _analysis(test: HypothesisTest) -> Hashable:
    account = test._account
    source = None if account.inverted is None else replicates_source(account.inverted._context)
    return account.sentences, source, np.asarray(test.statistic).tobytes()


WRITER = Writer(HypothesisTest, _sentences, _settings, _analysis)

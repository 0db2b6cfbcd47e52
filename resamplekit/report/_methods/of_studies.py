"""The sentences on a simulation study."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import label_of
from resamplekit.report._methods.scope import grouped, said_once
from resamplekit.report._methods.writer import Settings, Writer, cited, seed_phrase
from resamplekit.study import CoverageStudy
from resamplekit.text import list_names, listed, percent

_MEASURES = (
    "Performance measures and their Monte Carlo errors follow Morris, White and Crowther (2019)"
)
_FAILURES = (
    "A trial in which a method failed to give an interval counted as not covering, and was left out of "
    "that method's widths and scores."
)


def _sentences(
    studies: Sequence[tuple[str, CoverageStudy]], everything: Sequence[Any]
) -> list[str]:
    return said_once([(label, _on_one(study)) for label, study in studies])


def _on_one(study: CoverageStudy) -> list[str]:
    measures = f"{_MEASURES}."
    if study.alternative == "two-sided":
        measures = f"{_MEASURES}, and the interval score follows Gneiting and Raftery (2007)."
    return [
        _on_data(study),
        _on_truth(study),
        _on_resamples(study),
        _on_intervals(study),
        *_on_null(study),
        measures,
        _FAILURES,
        _on_failures(study),
    ]


def _on_data(study: CoverageStudy) -> str:
    account = study._account
    sizes = listed(f"{n:,}" for n in account.sizes)
    each_size = "of size" if len(account.sizes) == 1 else "of each of the sizes"
    text = f"We simulated {account.trials:,} data sets (trials) {each_size} {sizes}"
    if not account.has_scenarios:
        return f"{text}."
    labels = [str(each.scenario) for each in study._findings]
    if len(labels) == 1:
        return f"{text}, in one scenario: {labels[0]}."
    return f"{text}, in each of {len(labels)} scenarios: {listed(labels)}."


def _on_truth(study: CoverageStudy) -> str:
    names = list(dict.fromkeys(name for each in study._findings for name in each.names))
    values = _by_scenario(study, [each.intervals.truth for each in study._findings])
    whose = "whose true value was" if len(names) == 1 else "whose true values were"
    return f"We estimated {list_names(names, in_sentence=True)}, {whose} {values}."


def _on_null(study: CoverageStudy) -> list[str]:
    nulls = [each.intervals.null for each in study._findings if each.intervals.null is not None]
    if len(nulls) < len(study._findings):
        return []
    values = _by_scenario(study, nulls)
    return [f"The null hypothesis was rejected if the interval excluded {values}."]


def _by_scenario(study: CoverageStudy, values: Sequence[Array]) -> str:
    texts = []
    for own in values:
        numbers = [
            f"{value:,.4g}" if abs(value) < 1000 else f"{value:,.0f}" for value in own.ravel()
        ]
        texts.append(numbers[0] if len(set(numbers)) == 1 else f"({', '.join(numbers)})")
    labels = [str(each.scenario) for each in study._findings]
    scenarios_of = grouped(zip(texts, labels, strict=True))
    if len(scenarios_of) == 1:
        return texts[0]
    each = [f"{text} for {listed(own)}" for text, own in scenarios_of.items()]
    return listed(each, semicolons=len(scenarios_of) < len(texts))


def _on_resamples(study: CoverageStudy) -> str:
    account = study._account
    text = f"From each data set we drew {study.R:,} resamples"
    if account.has_clusters:
        text += " of whole clusters"
    if account.has_strata:
        text += " within strata"
    if not account.scheme:
        return f"{text}, by a scheme that was chosen for that data set."
    return f"{text} by the {cited(account.scheme, account.citation)}."


def _on_intervals(study: CoverageStudy) -> str:
    account = study._account
    phrases = []
    for name, naming in zip(account.methods, account.namings, strict=True):
        if naming is None:
            phrases.append(f"the {name} method")
        elif label_of(name).casefold() == naming.label.casefold():
            phrases.append(cited(naming.phrase, naming.citation))
        else:
            phrases.append(f"{cited(naming.phrase, naming.citation)}, called {name} here")
    sides = "two-sided" if study.alternative == "two-sided" else "one-sided"
    levels = listed(map(percent, account.levels))
    shared = ", on the same data and resamples," if len(phrases) > 1 else ""
    return f"We computed {sides} {levels} confidence intervals{shared} by {listed(phrases)}."


def _on_failures(study: CoverageStudy) -> str:
    account = study._account
    # By size, method and trial.
    failed = np.concatenate([each.intervals.failed.any(axis=(2, 3)) for each in study._findings])
    counts = failed.sum(axis=(0, 2))
    total = len(study._findings) * len(account.sizes) * account.trials
    methods_of = grouped(zip(counts.tolist(), map(label_of, account.methods), strict=True))
    methods_of.pop(0, None)
    if not methods_of:
        return "No method failed in any trial."
    each = [f"{count:,} for {listed(methods)}" for count, methods in methods_of.items()]
    return f"Of the {total:,} trials, failures numbered {listed(each)}."


def _settings(study: CoverageStudy) -> Settings:
    return Settings(study._account.version, seed_phrase(study.seed))


def _analysis(study: CoverageStudy) -> Hashable:
    return study


WRITER = Writer(CoverageStudy, _sentences, _settings, _analysis)

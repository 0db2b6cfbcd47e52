"""The sentences on a simulation study."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import label_of
from resamplekit.report._methods.scope import said_once
from resamplekit.report._methods.writer import Settings, Writer, cited, seed_phrase
from resamplekit.result import describe
from resamplekit.study import CoverageStudy, method_text
from resamplekit.text import grouped, listed, percent

_MEASURES = (
    "Performance measures and their Monte Carlo errors follow Morris, White and Crowther (2019)"
)
_AUTO = "resamplekit's recommended interval, whose method is chosen for each data set"
_FAILURES = (
    "A trial in which a method failed to give an interval counted as not covering, and was left out of "
    "that method's widths and scores."
)


def _sentences(
    studies: Sequence[tuple[str, CoverageStudy]], everything: Sequence[Any]
) -> list[str]:
    return said_once([(label or _name(study), _on_one(study)) for label, study in studies])


def _on_one(study: CoverageStudy) -> list[str]:
    measures = f"{_MEASURES}."
    if study.alternative == "two-sided":
        measures = f"{_MEASURES}, and the interval score follows Gneiting and Raftery (2007)."
    return [
        _on_data(study),
        *_on_rows(study),
        *_on_truth(study),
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
    each_size = "with n =" if len(account.sizes) == 1 else "at each of n ="
    text = f"We simulated {account.trials:,} data sets (trials) {each_size} {sizes}"
    if not account.has_scenarios:
        return f"{text}."
    labels = [str(each.scenario) for each in study._findings]
    if len(labels) == 1:
        return f"{text}, in one scenario: {labels[0]}."
    return f"{text}, in each of {len(labels)} scenarios: {listed(labels)}."


def _on_rows(study: CoverageStudy) -> list[str]:
    rows = study._account.first_rows
    return [f"The first data set, for example, held {rows}."] if rows else []


def _on_truth(study: CoverageStudy) -> list[str]:
    values = _by_output(study, [each.intervals.truth for each in study._findings])
    return [f"The true value of {name} was {text}." for name, text in values.items()]


def _on_null(study: CoverageStudy) -> list[str]:
    nulls = [each.intervals.null for each in study._findings if each.intervals.null is not None]
    if len(nulls) < len(study._findings):
        return []
    values = _by_output(study, nulls)
    if len(set(values.values())) == 1:
        (text,) = set(values.values())
        return [f"The null hypothesis was rejected if the interval excluded {text}."]
    return [
        f"The null hypothesis on {name} was rejected if the interval excluded {text}."
        for name, text in values.items()
    ]


def _by_output(study: CoverageStudy, values: Sequence[Array]) -> dict[str, str]:
    """Each output's value, with the scenarios if it differs between them."""
    found = grouped(
        (describe([title]), (_number(value), str(findings.scenario)))
        for findings, own in zip(study._findings, values, strict=True)
        for title, value in zip(findings.titles, own.ravel(), strict=True)
    )
    texts = {}
    for name, pairs in found.items():
        scenarios_of = grouped(pairs)
        each = [f"{number} for {listed(own)}" for number, own in scenarios_of.items()]
        is_same = len(scenarios_of) == 1
        texts[name] = pairs[0][0] if is_same else listed(each, semicolons=len(each) < len(pairs))
    return texts


def _number(value: float) -> str:
    return f"{value:,.4g}" if abs(value) < 1000 else f"{value:,.0f}"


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
        elif naming.label == "auto":
            phrases.append(_AUTO if name == "auto" else f"{_AUTO}, called {name} here")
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
    methods_of = grouped(zip(counts.tolist(), map(method_text, account.methods), strict=True))
    methods_of.pop(0, None)
    if not methods_of:
        return "No method failed in any trial."
    each = [f"{count:,} for {listed(methods)}" for count, methods in methods_of.items()]
    return f"Of the {total:,} trials, the number that failed was {listed(each)}."


def _settings(study: CoverageStudy) -> Settings:
    return Settings(study._account.version, seed_phrase(study.seed))


def _analysis(study: CoverageStudy) -> Hashable:
    return study


def _name(study: CoverageStudy) -> str:
    return "the simulation"


WRITER = Writer(CoverageStudy, _sentences, _settings, _analysis, _name)

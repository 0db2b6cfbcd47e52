"""The phrase that names an interval's method, such as "the basic method, on the log scale"."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from resamplekit.ci import Interval, Naming
from resamplekit.report._methods.writer import cited
from resamplekit.text import list_names, listed


class _Output(NamedTuple):
    name: str  # As the text calls it.
    detail: str  # Such as "on the log scale", or "".


def method_phrase(intervals: Sequence[tuple[str, Interval]], beside_replicates: bool) -> str:
    """For labelled intervals that were asked for by one method, which may pick for each output.

    `beside_replicates` is whether the sentence goes on to count replicates.
    """
    by_method = _outputs_by_method(intervals)
    phrases = []
    for naming, outputs in by_method.items():
        phrase = _with_details(naming, [output.detail for output in outputs], beside_replicates)
        if len(by_method) > 1:
            names = list(dict.fromkeys(output.name for output in outputs))
            phrase += f", for {list_names(names, in_sentence=True)}"
        phrases.append(phrase)
    if any(any(interval._context.picks) for _, interval in intervals):
        asked_for = intervals[0][1]._context.naming
        return f"{asked_for.phrase}, which here was {listed(phrases)}"
    return listed(phrases)


def _outputs_by_method(intervals: Sequence[tuple[str, Interval]]) -> dict[Naming, list[_Output]]:
    labelled_names = {(label, name) for label, interval in intervals for name in interval.names}
    names_clash = len({name for _, name in labelled_names}) < len(labelled_names)
    by_method = defaultdict(list)
    for label, interval in intervals:
        context = interval._context
        if not names_clash:
            names = list(interval.names)
        elif len(interval.names) == 1:
            names = [label]
        else:
            names = [f"{name} in {label}" for name in interval.names]
        for name, naming, detail in zip(names, context.namings, context.details, strict=True):
            by_method[naming].append(_Output(name, detail))
    return by_method


def _with_details(naming: Naming, details: Sequence[str], beside_replicates: bool) -> str:
    phrase = cited(naming.phrase, naming.citation)
    distinct = list(dict.fromkeys(details))
    if len(distinct) > 1:
        return f"{phrase}, {_varying_details(distinct)}"
    if distinct[0]:
        return f"{phrase}, {distinct[0]}"
    if beside_replicates and not naming.resampled:
        return f"{phrase}, which uses no replicates"
    return phrase


def _varying_details(details: Sequence[str]) -> str:
    """Two or more distinct details, of which one may be "". An ending that all share is said once."""
    stated = [detail for detail in details if detail]
    if len(stated) == 1:
        return f"{stated[0]} or not according to the output"
    shortest = min(details, key=len)
    if shortest and all(detail.endswith(shortest) for detail in details):
        extras = [detail.removesuffix(f" {shortest}") for detail in details if detail != shortest]
        return f"{shortest}, and for some outputs {' or '.join(extras)}"
    return f"{' or '.join(stated)} according to the output"

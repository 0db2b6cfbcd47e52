"""The intervals of a forest plot, one for each output, from whatever the user passed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit.ci import (
    Interval,
    IntervalTable,
    abbreviation,
    boot_ci,
    paper_figures,
    paper_heading,
)
from resamplekit.result import BootResult
from resamplekit.statistic import UNKNOWN
from resamplekit.text import label_text, percent, typeset

_MOST_LINES = 600
_NEAR = 3  # As a factor.


@dataclass(frozen=True)
class Line:
    """One interval of one output."""

    name: str  # In a reader's words, as are the next three.
    label: str  # Its key in the user's dict.
    group: str
    measure: str
    method: str  # Such as "95% BCa".
    kind: str  # Such as "95% CI".
    estimate: float
    low: float
    high: float
    text: str  # Those three numbers, for the margin.
    contrast: str  # Such as "difference", or "".
    place: str  # Which of its quantity's values it is, such as a model's term.
    quantity: str  # Lines of one quantity have the same units.
    null: float | None
    bounded: bool  # Whether it is known to lie within ±1.
    open_below: bool
    row: str = ""  # The name of its row, once it is in a panel.


def lines_of(table: Any, names: Any) -> list[Line]:
    keyed = []
    for label, value in _items(table):
        for inner_key, each in _items(value):
            keyed.append((label, inner_key, _intervals_of(each, names)))
    if not keyed:
        raise ValueError("The dict is empty. Pass an interval for each label.")
    count = sum(len(interval.names) for _, _, intervals in keyed for interval in intervals)
    if count > _MOST_LINES:
        raise ValueError(
            f"That is {count:,} intervals; the limit is {_MOST_LINES}. Pick with names=."
        )
    lines: list[Line] = []
    for label, inner_key, intervals in keyed:
        lines += _lines(label, inner_key, intervals)
    return lines


def joined(*parts: str) -> str:
    return ", ".join(part for part in parts if part)


def _items(value: Any) -> list[tuple[str, Any]]:
    """What a dict or a list holds, each after its key or ""; anything else stands for itself."""
    if isinstance(value, Mapping):
        return [(label_text(key), each) for key, each in value.items()]
    if isinstance(value, list | tuple) and all(isinstance(each, Interval) for each in value):
        return [("", each) for each in value]
    return [("", value)]


def _intervals_of(table: Any, names: Any) -> list[Interval]:
    """One for each method and level, of the named outputs."""
    if isinstance(table, BootResult):
        intervals = list(boot_ci(table))
    elif isinstance(table, IntervalTable):
        intervals = list(table)
    elif isinstance(table, Interval):
        intervals = [table]
    else:
        raise TypeError(
            "Pass the result of rk.boot_ci or rk.ci, or a dict of such results by label; got "
            f"{type(table).__name__}."
        )
    if names is None:
        return intervals
    key = names if isinstance(names, str) else list(names)
    return [interval[key] for interval in intervals]


def _lines(label: str, inner_key: str, intervals: list[Interval]) -> Iterator[Line]:
    printed = paper_figures(intervals)  # Rounded together, so that methods can be compared.
    for i, interval in enumerate(intervals):
        context = interval._context
        nulls = _nulls(interval)
        numbers = np.reshape([interval.estimate, *interval], (3, -1)).T.tolist()
        for j, (estimate, low, high) in enumerate(numbers):
            group, measure = _group_and_measure(interval, j)
            title = context.titles[j]
            least, greatest = (context.facts[j] if context.facts else UNKNOWN).range
            yield Line(
                name=title.capitalized(title.label),
                label=label,
                group=group,
                measure=joined(inner_key, measure),
                method=paper_heading(interval),
                kind=f"{percent(interval.level)} {abbreviation(interval)}",
                estimate=estimate,
                low=low,
                high=high,
                text=typeset(
                    f"{printed[j][0]} ({printed[j][1 + 2 * i]} to {printed[j][2 + 2 * i]})"
                ),
                contrast=title.contrast_word if title.contrast else "",
                place="" if title.group or title.contrast else title.place,
                quantity=title.quantity_heading,
                null=nulls[j],
                bounded=least >= -1 and greatest <= 1,
                open_below=context.alternative == "less",
            )


def _nulls(interval: Interval) -> list[float | None]:
    """Exponentials that lie around 1 are taken for ratios, as from a user's own log-linear model."""
    context = interval._context
    stated = list(context.nulls or [None] * len(interval.names))
    are_exponentials = all(title.function == "exponential" for title in context.titles)
    is_near_one = np.any((np.ravel(interval.low) < _NEAR) & (np.ravel(interval.high) > 1 / _NEAR))
    return [1.0 if null is None and are_exponentials and is_near_one else null for null in stated]


def _group_and_measure(interval: Interval, output: int) -> tuple[str, str]:
    title = interval._context.titles[output]
    if not interval._context.grouped_names:
        return "", title.capitalized(title.label) if len(interval.names) > 1 else ""
    if not title.row:
        return title.column, ""
    # The axis says which contrast it is.
    group = joined(title.group, " vs ".join(title.sides)) or title.row
    _, measure = interval._context.grouped_names[output]
    return group, title.capitalized(title.column) if measure else ""

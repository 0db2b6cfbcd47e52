"""The intervals of a forest plot, one for each output, from whatever the user passed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit.ci import Interval, IntervalTable, boot_ci, figures, heading
from resamplekit.result import BootResult
from resamplekit.statistic import UNKNOWN
from resamplekit.text import label_text

_MOST_LINES = 600


@dataclass(frozen=True)
class Line:
    """One interval of one output."""

    name: str
    label: str  # Its key in the user's dict.
    group: str
    measure: str
    method: str  # Such as "95% BCa".
    estimate: float
    low: float
    high: float
    text: str  # Those three numbers, for the margin.
    contrast: str  # Its kind, or "".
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
    printed = figures(intervals)  # Rounded together, so that methods can be compared.
    for i, interval in enumerate(intervals):
        context = interval._context
        numbers = np.reshape([interval.estimate, *interval], (3, -1)).T.tolist()
        for j, (estimate, low, high) in enumerate(numbers):
            group, measure = _group_and_measure(interval, j)
            least, greatest = (context.facts[j] if context.facts else UNKNOWN).range
            yield Line(
                name=interval.names[j],
                label=label,
                group=group,
                measure=joined(inner_key, measure),
                method=heading(interval),
                estimate=estimate,
                low=low,
                high=high,
                text=f"{printed[j][0]} ({printed[j][1 + 2 * i]} to {printed[j][2 + 2 * i]})",
                contrast=context.contrasts[j] if context.contrasts else "",
                null=context.nulls[j] if context.nulls else None,
                bounded=least >= -1 and greatest <= 1,
                open_below=context.alternative == "less",
            )


def _group_and_measure(interval: Interval, output: int) -> tuple[str, str]:
    context = interval._context
    if context.grouped_names:
        group, measure = context.grouped_names[output]
    else:
        group = ""
        measure = interval.names[output] if len(interval.names) > 1 else ""
    split = context.splits[output] if context.splits else None
    if split and context.contrasts[output]:
        group = ": ".join(split)  # Shorter than naming the subgroup on both sides.
    return group, measure

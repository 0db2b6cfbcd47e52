"""The rows of a forest plot, and which of them share a panel."""

import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from resamplekit.ci import Interval, IntervalTable, boot_ci, figures, heading
from resamplekit.data import list_labels
from resamplekit.result import BootResult
from resamplekit.statistic import UNKNOWN

_MOST_LINES, _MOST_MEASURES = 600, 6


@dataclass(frozen=True)
class Line:
    """One interval of one output."""

    name: str
    label: str  # Its key in the user's dict.
    group: str
    measure: str
    method: str
    numbers: tuple[float, float, float]  # The estimate and the limits.
    text: str
    contrast: str
    null: float | None
    bounded: bool  # Whether it is known to lie within ±1.
    open_below: bool
    row: str = ""
    heading: str = ""  # What the rows are, where their names do not say.


@dataclass(frozen=True)
class Panel:
    lines: list[Line]
    xlabel: str
    null: float | None
    log: bool
    by_method: bool

    @property
    def rows(self) -> list[str]:
        return list(dict.fromkeys(line.row for line in self.lines))


def lines_of(table: Any, names: Any) -> list[Line]:
    entries = [(label, part, _series(each, names)) for label, part, each in _entries(table)]
    if not entries:
        raise ValueError("The dict is empty. Pass an interval for each label.")
    if (count := sum(len(each) * len(each[0].names) for *_, each in entries)) > _MOST_LINES:
        raise ValueError(
            f"That is {count:,} intervals; the limit is {_MOST_LINES}. Pick with names=."
        )
    return [line for entry in entries for line in _lines(*entry)]


def panels_of(lines: list[Line], null: float | None, log: bool, merged: bool) -> list[Panel]:
    if null is not None and not (isinstance(null, Real) and math.isfinite(null)):
        raise ValueError(f"null must be one finite number; got {null!r}.")
    by_measure = not merged and _has_grid(lines)
    contrasts, ratios = any(x.contrast for x in lines), any(x.null == 1 for x in lines)
    by_method = len(lines) > 1 == len({(x.label, x.name, x.measure) for x in lines})
    panels = []
    for own in [lines] if merged else _split(lines, by_measure):
        stated = {line.null for line in own} - {None}
        mark = next(iter(stated)) if len(stated) == 1 else None
        if null is not None and (not contrasts or any(line.contrast for line in own)):
            mark = null
        logged = bool(log) and (not ratios or 1 in stated)
        named = _named(own, by_measure, by_method)
        if logged:
            _check_positive(named, mark)
        xlabel = own[0].name if by_method else _xlabel(own, by_measure)
        panels.append(Panel(named, xlabel + " (log scale)" * logged, mark, logged, by_method))
    return panels


def _entries(table: Any) -> Iterator[tuple[str, str, Any]]:
    """Each table, with its keys in a dict of dicts."""
    for label, value in _items(table):
        for part, each in _items(value):
            yield label, part, each


def _items(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, list | tuple) and all(isinstance(each, Interval) for each in value):
        return [("", each) for each in value]
    if isinstance(value, IntervalTable) or not isinstance(value, Mapping):
        return [("", value)]
    texts = [", ".join(map(str, key)) if isinstance(key, tuple) else str(key) for key in value]
    return list(zip(texts, value.values(), strict=True))


def _series(table: Any, names: Any) -> list[Interval]:
    if not isinstance(table, IntervalTable | Interval | BootResult):
        raise TypeError(
            "Pass the result of rk.boot_ci or rk.ci, or a dict of such results by label; got "
            f"{type(table).__name__}."
        )
    table = boot_ci(table) if isinstance(table, BootResult) else table
    series = [table] if isinstance(table, Interval) else list(table)
    key = names if names is None or isinstance(names, str) else list(names)
    return series if key is None else [interval[key] for interval in series]


def _lines(label: str, part: str, series: list[Interval]) -> Iterator[Line]:
    printed, several = figures(series), len(series[0].names) > 1
    for i, interval in enumerate(series):
        context = interval._context
        numbers = np.reshape([interval.estimate, *interval], (3, -1)).T.tolist()
        for j, name in enumerate(interval.names):
            group, measure = (
                context.grouped_names[j] if context.grouped_names else ("", name * several)
            )
            if context.splits and context.contrasts[j] and (split := context.splits[j]):
                group = ": ".join(split)  # Shorter than naming the subgroup on both sides.
            low, high = (context.facts[j] if context.facts else UNKNOWN).range
            yield Line(
                *(name, label, group, _joined(part, measure), heading(interval)),
                numbers=tuple(numbers[j]),
                text=f"{printed[j][0]} ({printed[j][1 + 2 * i]} to {printed[j][2 + 2 * i]})",
                contrast=context.contrasts[j] if context.contrasts else "",
                null=context.nulls[j] if context.nulls else None,
                bounded=low >= -1 and high <= 1,
                open_below=context.alternative == "less",
            )


def _has_grid(lines: list[Line]) -> bool:
    """Whether a few measures were each taken in several groups."""
    measures = {line.measure for line in lines}
    cells = {(line.label, line.group, line.measure) for line in lines}
    return len(measures) <= _MOST_MEASURES and len(cells) > len(measures)


def _split(lines: list[Line], by_measure: bool) -> list[list[Line]]:
    panels: dict[Hashable, dict[Hashable, list[Line]]] = {}
    for line in lines:
        scale = line.contrast, line.null, line.bounded
        panels.setdefault(line.measure * by_measure, {}).setdefault(scale, []).append(line)
    return [own for each in panels.values() for own in each.values()]


def _named(lines: list[Line], by_measure: bool, by_method: bool) -> list[Line]:
    if by_method:
        return [replace(line, row=line.method, heading="Method") for line in lines]
    if not any(line.label for line in lines):
        if by_measure:
            return [replace(line, row=line.group) for line in lines]
        return [replace(line, row=line.name, heading="Statistic") for line in lines]
    groups = len({line.group for line in lines}) > 1
    return [
        replace(x, row=_joined(x.label, x.group * groups, x.measure * (not by_measure)))
        for x in lines
    ]


def _xlabel(lines: list[Line], by_measure: bool) -> str:
    """Such as "auc: difference and 95% BCa interval"."""

    def shared(field: str) -> str:
        values = {getattr(line, field) for line in lines}
        return values.pop() if len(values) == 1 else ""

    subject = _joined(shared("measure") * by_measure, shared("group") * bool(lines[0].label))
    what = " ".join(
        filter(None, (shared("contrast") or "estimate", "and", shared("method"), "interval"))
    )
    return f"{subject}: {what}" if subject else what[0].upper() + what[1:]


def _check_positive(lines: list[Line], null: float | None) -> None:
    """The open side of a one-sided interval becomes an arrow."""
    rows = [
        line.row
        for line in lines
        if any(value <= 0 for value in line.numbers[:: 1 + line.open_below])
    ]
    if rows:
        raise ValueError(
            "A log axis needs estimates and limits above 0, but some are at or below 0 for "
            f"{list_labels(list(dict.fromkeys(rows)))}. Drop log=True, or pick others with names=."
        )
    if null is not None and null <= 0:
        raise ValueError(
            f"A log axis cannot show the null value {null:g}. Drop log=True, or plot ratios, as "
            'from .contrasts(kind="ratio").'
        )


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))

"""The text of a table's estimates, such as "0.73 (0.62 to 0.83)"."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from resamplekit.ci import figures
from resamplekit.data import list_labels
from resamplekit.report._table.grid import Entry
from resamplekit.text import label_text, to_place


def in_percent(percent: Any, entries: Sequence[Entry]) -> tuple[bool, ...]:
    """For each entry, whether it is shown as a percentage."""
    chosen: list[Entry] = []
    if isinstance(percent, bool | np.bool_):
        if percent:
            chosen += _without_ratios(entries)
    elif isinstance(percent, Iterable):
        names = [percent] if isinstance(percent, str) else map(label_text, percent)
        for name in names:
            chosen += _without_ratios(_column_or_row(name, entries))
    else:
        raise TypeError(f"percent must be True, False or names of columns; got {percent!r}.")
    places = {entry.place for entry in chosen}
    return tuple(entry.place in places for entry in entries)


def _column_or_row(name: str, entries: Sequence[Entry]) -> list[Entry]:
    found = [entry for entry in entries if entry.column == name]
    if not found:
        found = [entry for entry in entries if entry.row == name]
    if not found:
        columns = list(dict.fromkeys(entry.column for entry in entries))
        raise KeyError(f"percent has {name!r}, but the columns are {list_labels(columns)}.")
    return found


def _without_ratios(entries: Sequence[Entry]) -> Sequence[Entry]:
    """A risk ratio beside its risks stays a ratio. Ratios alone were asked for, and are kept."""
    others = [entry for entry in entries if not _is_ratio(entry)]
    return others if others else entries


def _is_ratio(entry: Entry) -> bool:
    nulls = entry.interval._context.nulls
    return bool(nulls) and nulls[entry.output] == 1


def entry_texts(
    entries: Sequence[Entry], percents: Sequence[bool], digits: int | None
) -> list[str]:
    # All the outputs of an interval are rounded in one call.
    rounded: dict[tuple[int, bool], list[list[str]]] = {}
    texts = []
    for entry, is_percent in zip(entries, percents, strict=True):
        interval = entry.interval
        key = (id(interval), is_percent)
        if key not in rounded:
            decimals = digits + 2 if is_percent and digits is not None else digits
            rounded[key] = figures([interval], decimals)
        numbers = rounded[key][entry.output]
        if is_percent:
            values = [np.ravel(each)[entry.output] for each in (interval.estimate, *interval)]
            numbers = list(map(_as_percent, numbers, values))
        estimate, low, high = numbers
        texts.append(f"{estimate} ({low} to {high})")
    return texts


def _as_percent(text: str, value: float) -> str:
    """The point moves after rounding, so that what was kept off 0 and 1 stays off 0% and 100%."""
    if not np.isfinite(value):
        return text
    moved = Decimal(text).scaleb(2)
    rounded_to_tens = int(moved.as_tuple().exponent) > 0
    return f"{to_place(100 * value, 0)}%" if rounded_to_tens else f"{moved:f}%"

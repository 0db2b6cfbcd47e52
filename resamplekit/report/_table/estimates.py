"""The text of a table's estimates, such as "0.73 (0.62 to 0.83)"."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np

from resamplekit.ci import figures, in_one_column, numbers, places
from resamplekit.data import list_labels
from resamplekit.report._table.grid import Entry
from resamplekit.text import grouped, label_text, to_place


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
    found = [entry for entry in entries if name in (entry.column, entry.shown_column)]
    if not found:
        found = [entry for entry in entries if name in (entry.row, entry.shown_row)]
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
    rounded = _rounded(entries, percents, digits)
    texts = []
    for entry, is_percent, shown in zip(entries, percents, rounded, strict=True):
        unit = ""
        if is_percent:
            interval = entry.interval
            values = [np.ravel(each)[entry.output] for each in (interval.estimate, *interval)]
            sign, unit = ("", " points") if is_in_points(entry) else ("%", "")
            shown = [
                _as_percent(text, value, sign) for text, value in zip(shown, values, strict=True)
            ]
        estimate, low, high = shown
        texts.append(f"{estimate}{unit} ({low} to {high})")
    return texts


def is_in_points(entry: Entry) -> bool:
    """Whether it would be, as a percentage."""
    return entry.title.contrast == "difference" and not entry.title.function


def _rounded(
    entries: Sequence[Entry], percents: Sequence[bool], digits: int | None
) -> list[list[str]]:
    """Each entry's estimate and limits."""
    # Each interval is read once, whatever the number of its entries.
    read = cache(lambda interval: (numbers([interval]), places([interval])))
    exactly = cache(lambda interval, decimals: figures([interval], decimals))
    texts: dict[int, list[str]] = {}
    shared = []
    for j, (entry, is_percent) in enumerate(zip(entries, percents, strict=True)):
        if digits is None and not entry.interval._context.naming.whole:
            shared.append(((entry.column, is_percent), j))
        else:
            decimals = digits + 2 if is_percent and digits is not None else digits
            texts[j] = exactly(entry.interval, decimals)[entry.output]
    for own in grouped(shared).values():
        rows = [read(entries[j].interval)[0][entries[j].output] for j in own]
        by_width = [read(entries[j].interval)[1][entries[j].output] for j in own]
        texts |= dict(zip(own, in_one_column(rows, by_width), strict=True))
    return [texts[j] for j in range(len(entries))]


def _as_percent(text: str, value: float, sign: str) -> str:
    """The point moves after rounding, so that what was kept off 0 and 1 stays off 0% and 100%."""
    if not np.isfinite(value):
        return text
    moved = Decimal(text).scaleb(2)
    rounded_to_tens = int(moved.as_tuple().exponent) > 0
    return (to_place(100 * value, 0) if rounded_to_tens else f"{moved:f}") + sign

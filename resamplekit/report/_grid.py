"""Which row and column of a paper's table each output goes in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from resamplekit.ci import Interval, IntervalTable

_LONE_COLUMN = "Estimate"


class Entry(NamedTuple):
    """One output of an interval, at its place in the table."""

    row: str
    column: str
    interval: Interval
    output: int
    source: str = ""  # The user's label for the whole interval, if it has one.

    @property
    def name(self) -> str:
        return self.interval.names[self.output]


def entries_of(rows: Any) -> tuple[Entry, ...]:
    entries = (
        _labelled(rows) if isinstance(rows, Mapping) else _unlabelled(_intervals(rows, "rows"))
    )
    if not entries:
        raise ValueError("rows is empty. Pass at least one interval.")
    (row, column), count = Counter(entry[:2] for entry in entries).most_common(1)[0]
    if count > 1:
        raise ValueError(
            f"{count} intervals belong in row {row!r} and column {column!r}. Give each its own "
            "label: {row: {column: interval}}."
        )
    return tuple(entries)


def label_text(label: Any) -> str:
    return ", ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def _intervals(given: Any, where: str) -> list[Interval]:
    """None stands for a missing one."""
    if isinstance(given, list | tuple):
        return [interval for each in given for interval in _intervals(each, where)]
    if isinstance(given, IntervalTable):
        if len(given) > 1:
            raise ValueError(
                f"{where} has {len(given)} methods or levels, and a cell shows one. Pick it, as in "
                'intervals["bca"], or use rk.ci.auto(result).'
            )
        return list(given)
    if given is not None and not isinstance(given, Interval):
        raise TypeError(
            f"{where} must hold intervals, such as rk.ci.auto(result) or a validation's .interval; "
            f"got {type(given).__name__}."
        )
    return [] if given is None else [given]


def _unlabelled(intervals: Sequence[Interval]) -> list[Entry]:
    """Subgroups by arms if every output has such a place, or else groups by measures."""
    outputs = [(each, j) for each in intervals for j in range(len(each.names))]
    places = [place for each in intervals for place in each._context.splits if place]
    if len(places) < len(outputs):
        places = [place for each in intervals for place in _cells(each)]
    return [
        Entry(row, column or _LONE_COLUMN, *output)
        for (row, column), output in zip(places, outputs, strict=True)
    ]


def _cells(interval: Interval) -> Sequence[tuple[str, str]]:
    return interval._context.grouped_names or [(name, "") for name in interval.names]


def _labelled(rows: Mapping[Any, Any]) -> list[Entry]:
    entries = []
    for label, given in rows.items():
        row = label_text(label)
        for key, own in given.items() if isinstance(given, Mapping) else [("", given)]:
            intervals = _intervals(own, f"Row {row!r}")
            entries += _in_row(row, label_text(key), intervals)
    keyed = any(isinstance(given, Mapping) for given in rows.values())
    if not keyed and len(entries) == len(rows) and len({entry.column for entry in entries}) > 1:
        # With one number a row, a column for each name would leave only a diagonal.
        return [entry._replace(column=_LONE_COLUMN) for entry in entries]
    return entries


def _in_row(row: str, key: str, intervals: Sequence[Interval]) -> list[Entry]:
    own = _unlabelled(intervals)
    if len({e.row for e in own}) > 1 or any(e.column == _LONE_COLUMN for e in own):
        own = [e._replace(column=e.name) for e in own]  # Else the label stands for their one group.
    if key:
        own = [e._replace(column=f"{key}: {e.column}" if len(own) > 1 else key) for e in own]
    return [e._replace(row=row, source=f"{row} ({key})" if key else row) for e in own]

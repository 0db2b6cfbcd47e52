"""Which row and column of a paper's table each output goes in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from resamplekit.ci import Interval, IntervalTable
from resamplekit.result import Title
from resamplekit.text import grouped, label_text

Place = tuple[str, str]  # A row and a column, by their headings.

LONE_COLUMN = "Estimate"


class Entry(NamedTuple):
    """One output of an interval, at its place in the table. A reader sees that as `shown_row` and so on."""

    row: str
    column: str
    interval: Interval
    output: int
    label: str = ""  # The user's label for the whole interval, if it has one.
    shown_row: str = ""
    shown_column: str = ""

    @property
    def place(self) -> Place:
        return self.row, self.column

    @property
    def name(self) -> str:
        return self.interval.names[self.output]

    @property
    def title(self) -> Title:
        return self.interval._context.titles[self.output]


def entries_of(rows: Any) -> tuple[Entry, ...]:
    if isinstance(rows, Mapping):
        entries = _placed_by_labels(rows)
    else:
        entries = _placed_by_names(_intervals_in(rows, "rows"))
    if not entries:
        raise ValueError("rows is empty. Pass at least one interval.")
    entries = _set_apart(entries)
    (row, column), count = Counter(entry.place for entry in entries).most_common(1)[0]
    if count > 1:
        raise ValueError(
            f"{count} intervals belong in row {row!r} and column {column!r}. Give each its own "
            "label: {row: {column: interval}}."
        )
    return tuple(entries)


def _set_apart(entries: list[Entry]) -> list[Entry]:
    """Outputs of one name go by their titles, as do a group "a - b" and the contrast of a and b."""
    shown_rows = grouped((entry.place, entry.shown_row) for entry in entries)
    clashing = {row for (row, _), shown in shown_rows.items() if len(shown) > 1}
    entries = [e._replace(row=e.shown_row) if e.row in clashing else e for e in entries]
    shown_columns = grouped((entry.place, entry.shown_column) for entry in entries)
    clashing = {column for (_, column), shown in shown_columns.items() if len(shown) > 1}
    return [e._replace(column=e.shown_column) if e.column in clashing else e for e in entries]


def by_column(given: Any) -> list[tuple[str, Any]]:
    """What the user gave for a row, after its key for the column, or after "" if it has no keys."""
    if isinstance(given, Mapping):
        return [(label_text(key), each) for key, each in given.items()]
    return [("", given)]


def label_of(row: str, key: str) -> str:
    """What the methods text calls the result under these keys."""
    return f"{row} ({key})" if key else row


def _intervals_in(given: Any, where: str) -> list[Interval]:
    """None stands for a missing one."""
    if given is None:
        return []
    if isinstance(given, Interval):
        return [given]
    if isinstance(given, list | tuple):
        return [interval for each in given for interval in _intervals_in(each, where)]
    if not isinstance(given, IntervalTable):
        raise TypeError(
            f"{where} must hold intervals, such as rk.ci.auto(result) or a validation's .interval; "
            f"got {type(given).__name__}."
        )
    if len(given) > 1:
        raise ValueError(
            f"{where} has {len(given)} methods or levels, and an entry shows one. Pick it, as in "
            'intervals["bca"], or use rk.ci.auto(result).'
        )
    return list(given)


def _placed_by_names(intervals: Sequence[Interval]) -> list[Entry]:
    """Subgroups by arms if every output has such a place, or else groups by measures."""
    outputs = [(interval, j) for interval in intervals for j in range(len(interval.names))]
    places = [split for interval in intervals for split in interval._context.splits if split]
    are_crossed = len(places) == len(outputs)
    if not are_crossed:
        places = [place for interval in intervals for place in _groups_and_measures(interval)]
    entries = [
        Entry(row, column or LONE_COLUMN, interval, j)
        for (row, column), (interval, j) in zip(places, outputs, strict=True)
    ]
    are_places = _are_places_of_one_measure([entry.title for entry in entries])
    return [_shown(entry, are_crossed, are_places) for entry in entries]


def _are_places_of_one_measure(titles: Sequence[Title]) -> bool:
    """Such as a model's coefficients, or the times of a survival curve."""
    measures = {title._replace(place="").column for title in titles}
    return len(measures) == 1 and all(title.place and not title.given for title in titles)


def _shown(entry: Entry, is_crossed: bool, is_place: bool) -> Entry:
    title = entry.title
    if is_crossed:
        row, column = _subgroup_and_arm(entry)
    elif is_place and title.row and entry.interval._context.grouped_names:
        row = title.capitalized(title.row)
        column = _place_heading(title)  # The caption has the measure.
    elif is_place and not title.row:
        row = _place_heading(title)
        column = title.quantity_heading
    elif entry.interval._context.grouped_names and title.row:
        row = title.capitalized(title.row)
        column = title.capitalized(title.column)
    else:
        row = title.capitalized(title.label)
        column = ""
    return entry._replace(shown_row=row, shown_column=column or LONE_COLUMN)


def _subgroup_and_arm(entry: Entry) -> Place:
    title = entry.title
    if title.contrast:
        return title.group or entry.row, title.capitalized(title._replace(group="").row)
    subgroup, _, arm = title.group.rpartition(", ")
    return subgroup or entry.row, arm


def _place_heading(title: Title) -> str:
    if title.link in ("for", "of", "at"):
        return title.place
    return f"{title.link.capitalize()} {title.place}"


def _groups_and_measures(interval: Interval) -> Sequence[Place]:
    if interval._context.grouped_names:
        return interval._context.grouped_names
    return [(name, "") for name in interval.names]


def _placed_by_labels(rows: Mapping[Any, Any]) -> list[Entry]:
    entries = []
    for label, given in rows.items():
        row = label_text(label)
        for key, own in by_column(given):
            entries += _in_row(row, key, _intervals_in(own, f"Row {row!r}"))
    has_column_keys = any(isinstance(given, Mapping) for given in rows.values())
    columns = {entry.column for entry in entries}
    if not has_column_keys and len(entries) == len(rows) and len(columns) > 1:
        # With one number a row, a column for each name would leave only a diagonal.
        return [entry._replace(column=LONE_COLUMN, shown_column=LONE_COLUMN) for entry in entries]
    return entries


def _in_row(row: str, key: str, intervals: Sequence[Interval]) -> list[Entry]:
    own = _placed_by_names(intervals)
    # If all are measures of one group, the row's label stands for that group.
    one_group = len({entry.row for entry in own}) == 1
    by_measure = one_group and all(entry.column != LONE_COLUMN for entry in own)
    entries = []
    for entry in own:
        column = entry.column if by_measure else entry.name
        title = entry.title
        shown = title.capitalized(title.column) if by_measure else title.capitalized(title.label)
        if not title.column and not title.row:
            shown = LONE_COLUMN
        if key:
            column = f"{key}: {column}" if len(own) > 1 else key
            shown = f"{key}: {shown}" if len(own) > 1 else key
        label = label_of(row, key)
        entries.append(Entry(row, column, entry.interval, entry.output, label, row, shown))
    return entries

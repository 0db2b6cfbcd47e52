"""The words that head a table's rows and columns, by the names that placed the entries."""

from collections import Counter
from collections.abc import Iterable, Sequence

from resamplekit.report._table.grid import LONE_COLUMN, Entry
from resamplekit.report._table.p_values import PValue
from resamplekit.text import grouped

Headings = dict[str, str]


def headings(
    entries: Sequence[Entry], p_values: Sequence[PValue], for_programs: bool
) -> tuple[Headings, Headings]:
    """Those of the rows, and those of the columns. A program sees the names, unless `named` replaced them."""
    shown = [entry for entry in entries if entry.title.is_named or not for_programs]
    lone = {entry.shown_column for entry in shown if entry.column == LONE_COLUMN}
    if len(lone) > 1 and not for_programs:  # No heading fits that column, so each row says it all.
        shown = [_with_whole_label(entry) for entry in shown]
    rows = {entry.row: entry.row for entry in entries}
    rows |= _agreed((entry.row, entry.shown_row) for entry in shown)
    columns = {entry.column: entry.column for entry in entries}
    columns |= _agreed((entry.column, entry.shown_column) for entry in shown)
    if for_programs and LONE_COLUMN in columns:
        columns[LONE_COLUMN] = LONE_COLUMN
    is_lone = len({p.column for p in p_values}) == 1 and not for_programs
    for p in p_values:
        concerns = "" if is_lone and p.of in columns else columns.get(p.of, p.of)
        heading = p._replace(of=concerns).column
        columns[p.column] = heading if for_programs else heading.replace("adjusted", "Adjusted", 1)
    return rows, columns


def _with_whole_label(entry: Entry) -> Entry:
    if entry.column != LONE_COLUMN or entry.label:
        return entry
    return entry._replace(shown_row=entry.title.capitalized(entry.title.label))


def _agreed(pairs: Iterable[tuple[str, str]]) -> Headings:
    """Where all of a row's or column's entries have the same words, and no other has those."""
    found = {name: own[0] for name, own in grouped(pairs).items() if len(own) == 1}
    counts = Counter(found.values())
    return {name: text for name, text in found.items() if counts[text] == 1}

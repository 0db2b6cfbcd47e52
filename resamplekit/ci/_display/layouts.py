"""Intervals as a sentence, a wide table or a long table."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from resamplekit.ci._display.digits import figures, numbers, paper_figures
from resamplekit.ci._display.footnotes import ROUGH, Entry, collect_notes, rough_entries
from resamplekit.ci._display.labels import (
    Interval,
    abbreviation,
    facts_on,
    heading,
    label,
    paper_heading,
    title,
)
from resamplekit.errors import check_count
from resamplekit.result import printed_names
from resamplekit.text import Table, percent, with_spec

# Where the wide table's limits start: after its header, and after the names and estimates.
_FIRST_ROW = 1
_FIRST_COLUMN = 2


def sentence(interval: Interval, spec: str) -> str:
    """Such as "0.73 (95% CI 0.60 to 0.82)", on a line per output."""
    if spec:
        rows = [
            [with_spec(t0, spec, False), with_spec(low, spec, True), with_spec(high, spec, True)]
            for t0, low, high in numbers([interval])
        ]
    else:
        rows = figures([interval])
    kind = f"{percent(interval.level)} {abbreviation(interval)}"
    lines = []
    for name, (estimate, low, high) in zip(_names(interval), rows, strict=True):
        line = f"{estimate} ({kind} {low} to {high})"
        lines.append(f"{name}: {line}" if np.ndim(interval.estimate) else line)
    return "\n".join(lines)


def _names(interval: Interval) -> list[str]:
    return printed_names(interval.names, interval._context.titles)


def wide_table(intervals: Sequence[Interval], digits: int | None = None) -> Table:
    """A row per output, and a column per method and level."""
    header = ["", "estimate", *map(heading, intervals)]
    rows = _rows(_names(intervals[0]), figures(intervals, digits))
    marks = {
        note.text: _marks(entries, len(intervals), len(rows))
        for note, entries in collect_notes(intervals, digits)
    }
    return Table(title(intervals), header, rows, list(marks), marks=marks)


def paper_table(intervals: Sequence[Interval], digits: int | None, caption: str | None) -> Table:
    """The wide table in a reader's words."""
    if digits is not None:
        digits = check_count(digits, "digits", 0)
    texts = paper_figures(intervals, digits)
    rows = _rows([each.label for each in intervals[0]._context.titles], texts)
    entries_of = defaultdict(list)
    for i, interval in enumerate(intervals):
        context = interval._context
        for j, (pick, naming) in enumerate(zip(context.picks, context.namings, strict=True)):
            method = [f"By {naming.phrase}."] if pick else []
            if context.first_ranks:
                method = [f"Rank 1 is the {context.first_ranks[j]}."]
            for fact in (*method, *facts_on(interval, j)):
                entries_of[fact].append(Entry(i, j))
    rough = rough_entries(intervals, digits)
    if rough:
        entries_of[ROUGH] = sorted(rough)
    marks = {fact: _marks(own, len(intervals), len(rows)) for fact, own in entries_of.items()}
    header = ["", "estimate", *map(paper_heading, intervals)]
    return Table(
        title(intervals) if caption is None else caption, header, rows, list(marks), marks=marks
    )


def _rows(names: Sequence[str], texts: list[list[str]]) -> list[list[str]]:
    rows = []
    for name, (estimate, *limits) in zip(names, texts, strict=True):
        spans = [f"{low} to {high}" for low, high in zip(limits[::2], limits[1::2], strict=True)]
        rows.append([name, estimate, *spans])
    return rows


def _marks(entries: list[Entry], columns: int, rows: int) -> list[tuple[int, int]]:
    """The rows and columns that get a footnote's letter."""
    intervals = {entry.interval for entry in entries}
    outputs = {entry.output for entry in entries}
    if len(entries) == columns * rows:  # It is on everything.
        return []
    if len(entries) == len(intervals) * rows and rows > 1:  # On whole columns.
        return [(0, _FIRST_COLUMN + i) for i in intervals]
    if len(entries) == columns * len(outputs):  # On whole rows.
        return [(_FIRST_ROW + j, 0) for j in outputs]
    return [(_FIRST_ROW + j, _FIRST_COLUMN + i) for i, j in entries]


def long_table(intervals: Sequence[Interval], digits: int | None = None) -> Table:
    """A row per output, method and level, which fits a narrow screen."""
    header = ["", "estimate", "method", "level", "low", "high"]
    rows = []
    texts = figures(intervals, digits)
    for name, (estimate, *limits) in zip(_names(intervals[0]), texts, strict=True):
        for i, interval in enumerate(intervals):
            lead = [name, estimate] if i == 0 else ["", ""]
            low, high = limits[2 * i : 2 * i + 2]
            rows.append([*lead, label(interval), percent(interval.level), low, high])
    notes = [note.text for note, _ in collect_notes(intervals, digits)]
    return Table(title(intervals), header, rows, notes, 3)

"""One table of text entries, and its layout for a terminal."""

import re
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

MISSING = "\N{EN DASH}"  # An empty entry.
_LINE_WIDTH = 100
_MOST_ROWS = 60
_MOST_NOTES = 12


@dataclass(frozen=True)
class Table:
    """The first `stubs` columns hold names and are set left; the others are set right.

    `marks` says which entries a note concerns, as (row, column) with the header as row 0.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    stubs: int = 1
    marks: Mapping[str, Sequence[tuple[int, int]]] = field(default_factory=dict)

    def alignments(self, left: str, right: str) -> list[str]:
        """The alignment of each column, in a format's own two words."""
        return [left if j < self.stubs else right for j in range(len(self.header))]

    def shortened(self, all_notes: bool = False) -> "Table":
        """A version that suits a screen."""
        notes = list(self.notes)
        if len(notes) > _MOST_NOTES and not all_notes:
            hidden = len(notes) - _MOST_NOTES
            notes[_MOST_NOTES:] = [f"{hidden} more notes are not shown; see .notes."]
        if len(self.rows) <= _MOST_ROWS:
            return replace(self, notes=notes)
        notes.append(f"{len(self.rows) - _MOST_ROWS:,} rows are not shown; see to_frame().")
        half = _MOST_ROWS // 2
        rows = [*self.rows[:half], ["..."] * len(self.header), *self.rows[-half:]]
        return replace(self, rows=rows, notes=notes, marks={})  # The marks' rows have moved.

    def to_text(self) -> str:
        grid = [[one_line(entry) for entry in row] for row in (self.header, *self.rows)]
        widths = [max(map(_terminal_width, column)) for column in zip(*grid, strict=True)]
        lines = [textwrap.fill(self.title, _LINE_WIDTH), ""]
        lines += [self._line(row, widths) for row in grid]
        if self.notes:
            lines.append("")
        for note in self.notes:
            lines.append(textwrap.fill(f"Note: {note}", _LINE_WIDTH, subsequent_indent="  "))
        return "\n".join(lines)

    def _line(self, row: Sequence[str], widths: list[int]) -> str:
        padded = []
        for j, (entry, width) in enumerate(zip(row, widths, strict=True)):
            gap = " " * (width - _terminal_width(entry))
            padded.append(entry + gap if j < self.stubs else gap + entry)
        return "  ".join(padded).rstrip()


def without_repeated_names(rows: Sequence[Sequence[str]], stubs: int) -> list[list[str]]:
    """A name is left blank if it, and all before it, are those of the row above."""
    shown = [list(row) for row in rows]
    for row, above in zip(shown[1:], rows, strict=False):
        for j in range(stubs - 1):
            if row[j] != above[j]:
                break
            row[j] = ""
    return shown


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f\x85\u2028\u2029]+", " ", text)


def _terminal_width(text: str) -> int:
    """An accent takes no room, and a wide East Asian character takes two places."""
    visible = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)

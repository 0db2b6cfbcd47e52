"""A paper's table of intervals and their p-values."""

from collections.abc import Iterator
from dataclasses import dataclass

from resamplekit.ci import Interval
from resamplekit.report._table.estimates import entry_texts
from resamplekit.report._table.footnotes import footnotes, marks
from resamplekit.report._table.grid import Entry, Place
from resamplekit.report._table.headings import headings
from resamplekit.report._table.p_values import PValue
from resamplekit.significance import HypothesisTest
from resamplekit.text import MISSING, Table


@dataclass(frozen=True, eq=False)
class OfIntervals:
    entries: tuple[Entry, ...]
    p_values: tuple[PValue, ...]
    percents: tuple[bool, ...]

    def table(self, digits: int | None, for_programs: bool = False) -> Table:
        texts = self._texts(digits)
        rows = list(dict.fromkeys(row for row, _ in texts))
        columns = self._columns()
        row_headings, column_headings = headings(self.entries, self.p_values, for_programs)
        body = []
        for row in rows:
            body.append(
                [row_headings[row], *(texts.get((row, column), MISSING) for column in columns)]
            )
        notes = footnotes(self.entries, self.p_values, self.percents)
        marked = {note: marks(places, texts, rows, columns) for note, places in notes.items()}
        header = ["", *(column_headings[column] for column in columns)]
        return Table(self._caption(header, body), header, body, list(notes), marks=marked)

    def _caption(self, header: list[str], body: list[list[str]]) -> str:
        """It says what is estimated, if that is one thing and no heading does."""
        titles = {e.title.quantity_heading for e in self.entries}
        headings_text = " ".join([*header, *(row[0] for row in body)]).casefold()
        first = self.entries[0].title
        if len(titles) > 1 or not first.measure or first.heading.casefold() in headings_text:
            return "Estimates and intervals"
        return titles.pop()

    def joined_columns(self) -> list[int]:
        of_p_values = {p.column for p in self.p_values}
        return [1 + j for j, column in enumerate(self._columns()) if column in of_p_values]

    def results(self) -> Iterator[tuple[str, Interval | HypothesisTest]]:
        for entry in self.entries:
            yield entry.label, entry.interval
        for p in self.p_values:
            if p.test is not None:
                yield p.label, p.test

    def _texts(self, digits: int | None) -> dict[Place, str]:
        estimates = entry_texts(self.entries, self.percents, digits)
        texts = {entry.place: text for entry, text in zip(self.entries, estimates, strict=True)}
        return texts | {p.place: p.text for p in self.p_values}

    def _columns(self) -> list[str]:
        """A column of p-values follows the one that it concerns, or else comes last."""
        estimates = list(dict.fromkeys(entry.column for entry in self.entries))
        concerns = {p.column: p.of for p in self.p_values}
        columns = []
        for column in estimates:
            columns.append(column)
            columns += [p_column for p_column, of in concerns.items() if of == column]
        return columns + [p_column for p_column, of in concerns.items() if of not in estimates]

"""The table itself, and the function that makes it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from resamplekit.ci import Interval
from resamplekit.errors import check_count
from resamplekit.report._table.estimates import entry_texts, in_percent
from resamplekit.report._table.footnotes import footnotes, marks
from resamplekit.report._table.grid import Entry, Place, entries_of
from resamplekit.report._table.p_values import PValue, p_values_of
from resamplekit.significance import HypothesisTest
from resamplekit.text import (
    MISSING,
    Table,
    lettered,
    panels_by_width,
    to_document_html,
    to_latex,
    to_markdown,
)

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class PaperTable:
    """What `table` returns. Its methods are described there."""

    _entries: tuple[Entry, ...]
    _p_values: tuple[PValue, ...]
    _percents: tuple[bool, ...]
    _digits: int | None
    _caption: str

    @property
    def notes(self) -> tuple[str, ...]:
        """The footnotes."""
        return tuple(footnotes(self._entries, self._p_values))

    def to_latex(
        self, digits: int | None = None, *, caption: str | None = None, label: str | None = None
    ) -> str:
        """A LaTeX table, which needs booktabs. `label` is for cross-references."""
        laid_out = self._table(digits, caption)
        p_columns = {p.column for p in self._p_values}
        joined = [j for j, name in enumerate(laid_out.header) if name in p_columns]
        return to_latex(laid_out, label, panels_by_width(laid_out, joined))

    def to_markdown(self, digits: int | None = None, *, caption: str | None = None) -> str:
        """The table in GitHub's Markdown."""
        return to_markdown(self._table(digits, caption))

    def to_html(self, digits: int | None = None, *, caption: str | None = None) -> str:
        """A plain table with inline styles, which pastes into a word processor."""
        return to_document_html(self._table(digits, caption))

    def to_frame(self) -> "pd.DataFrame":
        """The entries as text, indexed by the rows' labels, without the footnotes."""
        import pandas as pd

        laid_out = self._table()
        labels = [row[0] for row in laid_out.rows]
        texts = [row[1:] for row in laid_out.rows]
        return pd.DataFrame(texts, index=labels, columns=laid_out.header[1:])

    def __repr__(self) -> str:
        return lettered(self._table()).shortened(all_notes=True).to_text()

    def _repr_html_(self) -> str:
        return self.to_html()

    def _results(self) -> Iterator[tuple[str, Interval | HypothesisTest]]:
        """The intervals and tests that it shows, each after the user's label for it or ""."""
        for entry in self._entries:
            yield entry.label, entry.interval
        for p in self._p_values:
            if p.test is not None:
                yield p.label, p.test

    def _table(self, digits: int | None = None, caption: str | None = None) -> Table:
        digits = self._digits if digits is None else check_count(digits, "digits", 0)
        texts = self._texts(digits)
        rows = list(dict.fromkeys(row for row, _ in texts))
        columns = self._columns()
        body = []
        for row in rows:
            body.append([row, *(texts.get((row, column), MISSING) for column in columns)])
        notes = footnotes(self._entries, self._p_values)
        marked = {note: marks(places, texts, rows, columns) for note, places in notes.items()}
        return Table(caption or self._caption, ["", *columns], body, list(notes), marks=marked)

    def _texts(self, digits: int | None) -> dict[Place, str]:
        estimates = entry_texts(self._entries, self._percents, digits)
        texts = {entry.place: text for entry, text in zip(self._entries, estimates, strict=True)}
        return texts | {p.place: p.text for p in self._p_values}

    def _columns(self) -> list[str]:
        """A column of p-values follows the one that it concerns, or else comes last."""
        estimates = list(dict.fromkeys(entry.column for entry in self._entries))
        concerns = {p.column: p.of for p in self._p_values}
        columns = []
        for column in estimates:
            columns.append(column)
            columns += [p_column for p_column, of in concerns.items() if of == column]
        return columns + [p_column for p_column, of in concerns.items() if of not in estimates]


def table(
    rows: Any,
    *,
    tests: Any = None,
    digits: int | None = None,
    percent: bool | str | Iterable[str] = False,
    caption: str | None = None,
) -> PaperTable:
    """One table for a paper from several analyses, with entries such as "0.73 (0.62 to 0.83)".

    Its footnotes name the methods, the levels and the serious notes.

    Parameters
    ----------
    rows : dict, Interval or list of Interval
        A dict maps each row's label to an interval or a list of them, whose outputs become columns,
        or to a dict of intervals by column. Without labels, groups, models and their contrasts
        become rows, and their outputs columns. For one output with ``by=["subgroup", "arm"]``,
        the subgroups are rows, and the arms and their contrasts within a subgroup are columns.
    tests : HypothesisTest, list or dict, optional
        A test's outputs are matched to entries, or else to rows, by name. A dict maps a row's label
        to a test, a p-value, or a dict of those by column. Adjusted p-values replace raw ones.
    digits : int, optional
        Decimals. By default each entry gets those that its own estimate and limits need.
    percent : bool, str or list of str
        Whether to show percentages, or in which columns or rows. Ratios among them stay ratios.
    caption : str, optional
        Plain text, which is escaped.

    Returns
    -------
    table
        It prints, and `methods_text` takes it. ``to_latex()``, ``to_markdown()`` and ``to_html()``
        give text, with the options of `resamplekit.IntervalTable.to_latex`. ``to_frame()`` gives the
        entries as text, and ``notes`` the footnotes.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> interval = rk.ci.percentile(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1))
    >>> rk.report.table({"Pilot": interval}).to_frame()
                       mean
    Pilot  4.0 (1.8 to 7.2)
    """
    if digits is not None:
        digits = check_count(digits, "digits", 0)
    if not isinstance(caption, str | None):
        raise TypeError(f"caption must be text; got {caption!r}.")
    entries = entries_of(rows)
    p_values = p_values_of(tests, entries)
    percents = in_percent(percent, entries)
    return PaperTable(entries, p_values, percents, digits, caption or "Estimates and intervals")

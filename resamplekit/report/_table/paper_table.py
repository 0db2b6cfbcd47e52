"""The table itself, and the function that makes it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

from resamplekit.errors import check_count
from resamplekit.report._table.estimates import in_percent
from resamplekit.report._table.grid import entries_of
from resamplekit.report._table.of_intervals import OfIntervals
from resamplekit.report._table.of_study import OfStudy
from resamplekit.report._table.p_values import p_values_of
from resamplekit.study import CoverageStudy
from resamplekit.text import (
    Table,
    lettered,
    panels_by_width,
    to_document_html,
    to_latex,
    to_markdown,
    without_repeated_names,
)

if TYPE_CHECKING:
    import pandas as pd


class _Content(Protocol):
    def table(self, digits: int | None, for_programs: bool = False) -> Table: ...

    def joined_columns(self) -> list[int]:
        """Those that stay beside the one before them, if the table is too wide for a page."""

    def results(self) -> Iterator[tuple[str, Any]]:
        """What it shows, each after the user's label for it or ""."""


@dataclass(frozen=True, eq=False, repr=False)
class PaperTable:
    """A table for a paper, from `table`. It prints, and `methods_text` takes it."""

    _content: _Content
    _digits: int | None
    _caption: str | None

    @property
    def notes(self) -> tuple[str, ...]:
        """The footnotes."""
        return tuple(self._table().notes)

    def to_latex(
        self, digits: int | None = None, *, caption: str | None = None, label: str | None = None
    ) -> str:
        """A LaTeX table, which needs booktabs. `label` is for cross-references."""
        laid_out = self._with_all_names(digits, caption)
        joined = self._content.joined_columns()
        return to_latex(laid_out, label, panels_by_width(laid_out, joined))

    def to_markdown(self, digits: int | None = None, *, caption: str | None = None) -> str:
        """The table in GitHub's Markdown."""
        return to_markdown(self._table(digits, caption))

    def to_html(self, digits: int | None = None, *, caption: str | None = None) -> str:
        """A plain table with inline styles, which pastes into a word processor."""
        return to_document_html(self._table(digits, caption))

    def to_frame(self) -> "pd.DataFrame":
        """The entries as plain text, without the footnotes.

        Rows and columns go by the outputs' own names, such as "a - b", unless ``named`` gave others.
        """
        import pandas as pd

        laid_out = self._content.table(self._digits, for_programs=True)
        stubs = laid_out.stubs
        labels: Any = [row[0] for row in laid_out.rows]
        if stubs > 1:
            names = laid_out.header[:stubs]
            labels = pd.MultiIndex.from_tuples(
                [tuple(row[:stubs]) for row in laid_out.rows], names=names
            )
        texts = [row[stubs:] for row in laid_out.rows]
        return pd.DataFrame(texts, index=labels, columns=laid_out.header[stubs:])

    def __repr__(self) -> str:
        return lettered(self._table()).shortened(all_notes=True).to_text()

    def _repr_html_(self) -> str:
        return self.to_html()

    def _table(self, digits: int | None = None, caption: str | None = None) -> Table:
        laid_out = self._with_all_names(digits, caption)
        return replace(laid_out, rows=without_repeated_names(laid_out.rows, laid_out.stubs))

    def _with_all_names(self, digits: int | None = None, caption: str | None = None) -> Table:
        digits = self._digits if digits is None else check_count(digits, "digits", 0)
        laid_out = self._content.table(digits)
        return replace(laid_out, title=caption or self._caption or laid_out.title)


def table(
    rows: Any,
    *,
    tests: Any = None,
    digits: int | None = None,
    percent: bool | str | Iterable[str] = False,
    caption: str | None = None,
) -> PaperTable:
    """One table for a paper from several analyses, with entries such as "0.73 (0.62 to 0.83)".

    Its footnotes name the methods and the levels, and give the facts behind any warnings.

    Parameters
    ----------
    rows : dict, Interval, list of Interval, or CoverageStudy
        A dict maps each row's label to an interval or a list of them, whose outputs become columns,
        or to a dict of intervals by column. Without labels, groups, models and their contrasts
        become rows, and their outputs columns. For one output with ``by=["subgroup", "arm"]``,
        the subgroups are rows, and the arms and their contrasts within a subgroup are columns.
        A study gets a row for each scenario, size and method, and takes no `tests` or `percent`.
    tests : HypothesisTest, list or dict, optional
        A test's outputs are matched to entries, or else to rows, by name. A dict maps a row's label
        to a test, a p-value, or a dict of those by column. Adjusted p-values replace raw ones.
    digits : int, optional
        Decimals. By default a column shares those that its estimates and limits need.
    percent : bool, str or list of str
        Whether to show percentages, or in which columns or rows. Ratios among them stay ratios, and
        differences are in points.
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
    if isinstance(rows, CoverageStudy):
        if tests is not None or percent is not False:
            raise ValueError("A study's table takes no tests= or percent=. Drop them.")
        return PaperTable(OfStudy(rows), digits, caption)
    entries = entries_of(rows)
    content = OfIntervals(entries, p_values_of(tests, entries), in_percent(percent, entries))
    return PaperTable(content, digits, caption)

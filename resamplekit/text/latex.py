"""A table as LaTeX, in which users' text stays text."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from resamplekit.text.footnotes import with_letters
from resamplekit.text.numbers import typeset
from resamplekit.text.table import MISSING, Table, one_line, without_repeated_names

Rows = Sequence[Sequence[str]]
Panels = Sequence[Sequence[int]]  # The columns of each part of a table too wide for the page.

_LEADING_COLUMNS = 2  # The name and the estimate, which every panel repeats.
_INTERVALS_PER_PANEL = 4
_ROWS_PER_PAGE = 44
_LONGEST_NAME = 24  # Longer ones wrap, unless there is room.
_PANEL_WIDTH = 124  # Characters of small type that fit between margins of an inch.
_ESCAPES = str.maketrans(
    {
        **{char: f"\\{char}" for char in "&%$#_{}"},
        **{char: f"{{{char}}}" for char in "[]*"},  # After a row's end these would be arguments.
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "`": r"\textasciigrave{}",
        '"': r"{\char34}",
        "−": "$-$",
        "∞": r"$\infty$",
        "×": r"$\times$",
    }
)


def to_latex(table: Table, label: str | None, panels: Panels = ()) -> str:
    """Without `panels`, the table is taken to be one of intervals, and is split by their count."""
    if label is not None and not re.fullmatch(r"[\w:./-]+", label):
        raise ValueError(f"label must be letters, digits and : . / - _ only; got {label!r}.")
    (header, *body), notes = with_letters(
        table, _escape, _escape_numbers, r"\textsuperscript{{{}}}"
    )
    alignments = table.alignments("l", "r")
    longest = max(len(row[0]) for row in table.rows)
    if longest > _LONGEST_NAME and longest + sum(_widths(table)[1:]) > 0.75 * _PANEL_WIDTH:
        alignments[0] = "p{9em}"
        body = [[rf"\raggedright {name}", *rest] for name, *rest in body]

    size = _type_size(table, panels) + r"\setlength{\tabcolsep}{4pt}"
    panels = panels or _panels_by_count(len(header))
    pages = _pages(table, panels)
    lines = []
    for page in pages:
        lines += [r"\begin{table}", r"\centering", *_caption(table, label, page.start == 0), size]
        for panel in panels:
            rows, columns = _filled(body[page], panel, table.stubs)
            lines += _tabular(
                columns, alignments, [header, *without_repeated_names(rows, table.stubs)]
            )
        if notes and page is pages[-1]:
            lines += [r"\par\smallskip", r"\begin{minipage}{\linewidth}\footnotesize\raggedright"]
            lines += [note + r"\par" for note in notes]
            lines.append(r"\end{minipage}")
        lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"


def _pages(table: Table, panels: Panels) -> list[slice]:
    """A float cannot break. A page that is half full may end where the most names change."""
    rows = table.rows
    lines = sum(len(_filled(rows, columns, table.stubs)[0]) for columns in panels)
    most = max(_ROWS_PER_PAGE * len(rows) // lines, 1)

    def changed_names(j: int) -> list[bool]:
        return [rows[j][stub] != rows[j - 1][stub] for stub in range(table.stubs)]

    starts = [0]
    while starts[-1] + most < len(rows):
        candidates = range(starts[-1] + most, starts[-1] + most // 2, -1)
        starts.append(max(candidates, key=changed_names))
    return [slice(start, stop) for start, stop in pairwise([*starts, len(rows)])]


def _filled(rows: Rows, columns: Sequence[int], stubs: int) -> tuple[Rows, Sequence[int]]:
    """A panel without its blank rows, and without the last names if they only told those apart."""
    kept = [row for row in rows if any(row[j] for j in columns[stubs:])]
    if len(kept) == len(rows):
        return rows, columns
    needed = stubs
    while needed > 1 and len({row[needed - 1] for row in kept}) == 1:
        needed -= 1
    return kept, [*columns[:needed], *columns[stubs:]]


def _caption(table: Table, label: str | None, is_first_page: bool) -> list[str]:
    title = _escape(table.title)
    if not is_first_page:
        return [r"\addtocounter{table}{-1}", rf"\caption[]{{{title} (continued)}}"]
    if label is None:
        return [rf"\caption{{{title}}}"]
    return [rf"\caption{{{title}}}", rf"\label{{{label}}}"]


def panels_by_width(table: Table, joined: Collection[int] = ()) -> list[list[int]]:
    """Each starts with the names. A column in `joined` stays with the one before it."""
    widths = _widths(table)
    stubs = list(range(table.stubs))
    starts = [j for j in range(table.stubs, len(widths)) if j not in joined]
    stops = [*starts[1:], len(widths)]
    panels = [stubs]
    for start, stop in zip(starts, stops, strict=True):
        wider = [*panels[-1], *range(start, stop)]
        if panels[-1] == stubs or sum(widths[j] for j in wider) <= _PANEL_WIDTH:
            panels[-1] = wider
        else:
            panels.append([*stubs, *range(start, stop)])
    return panels


def _panels_by_count(count: int) -> list[list[int]]:
    panels = []
    for start in range(_LEADING_COLUMNS, count, _INTERVALS_PER_PANEL):
        stop = min(start + _INTERVALS_PER_PANEL, count)
        panels.append([*range(_LEADING_COLUMNS), *range(start, stop)])
    return panels


def _type_size(table: Table, panels: Panels) -> str:
    many_columns = len(table.header) >= _LEADING_COLUMNS + _INTERVALS_PER_PANEL
    wide = bool(panels) and sum(_widths(table)) > 0.7 * _PANEL_WIDTH
    return r"\footnotesize" if many_columns or wide else r"\small"


def _widths(table: Table) -> list[int]:
    """In characters, with the gap between columns."""
    columns = zip(table.header, *table.rows, strict=True)
    widths = [max(map(len, column)) for column in columns]
    widths[0] = min(widths[0], _LONGEST_NAME)
    return [width + 1 for width in widths]


def _tabular(columns: Sequence[int], alignments: list[str], rows: list[list[str]]) -> list[str]:
    """One panel. The box centres a table that is a little wider than the text."""
    header, *body = (" & ".join(row[j] for j in columns) + r" \\" for row in rows)
    specification = "".join(alignments[j] for j in columns)
    return [
        r"\par\smallskip\makebox[\linewidth]{%",
        rf"\begin{{tabular}}{{{specification}}}",
        r"\toprule",
        header,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
    ]


def _escape(text: str) -> str:
    escaped = one_line(text).translate(_ESCAPES)
    escaped = re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # Or "--" and its kin become ligatures.
    return escaped.replace(MISSING, "--")


def _escape_numbers(text: str) -> str:
    return _escape(typeset(text))

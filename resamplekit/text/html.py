"""A table as HTML, in which users' text stays text."""

from html import escape

from resamplekit.text.footnotes import with_letters
from resamplekit.text.numbers import typeset
from resamplekit.text.table import Table

# These classes stop MathJax from reading a pair of dollar signs as a formula.
_OPENING = '<div class="tex2jax_ignore mathjax_ignore">'
_MARK = "<sup>{}</sup>"
_PADDING = ";padding:2pt 6pt"
_RULE_ABOVE = ";border-top:1px solid black"
_RULE_BELOW = ";border-bottom:1px solid black"


def to_notebook_html(table: Table) -> str:
    """A notebook brings its own style."""
    (header, *body), notes = with_letters(table, escape, escape, _MARK)
    parts = [
        _OPENING,
        f"<p><strong>{escape(table.title)}</strong></p>",
        f"<table><thead>{_row(table, header, 'th')}</thead><tbody>",
        *(_row(table, row, "td") for row in body),
        "</tbody></table>",
        *(f"<p><small>{note}</small></p>" for note in notes),
        "</div>",
    ]
    return "".join(parts)


def to_document_html(table: Table) -> str:
    """A word processor keeps inline styles, but no style sheet."""
    (header, *body, last), notes = with_letters(table, escape, _escape_numbers, _MARK)
    lines = [
        _OPENING,
        '<table style="border-collapse:collapse">',
        f'<caption style="text-align:left;font-weight:bold">{escape(table.title)}</caption>',
        f"<thead>{_row(table, header, 'th', _PADDING + _RULE_ABOVE + _RULE_BELOW)}</thead>",
        "<tbody>",
        *(_row(table, row, "td", _PADDING) for row in body),
        _row(table, last, "td", _PADDING + _RULE_BELOW),
        "</tbody></table>",
        *(f'<p style="font-size:9pt;margin:2pt 0">{note}</p>' for note in notes),
        "</div>",
    ]
    return "\n".join(lines) + "\n"


def _row(table: Table, entries: list[str], tag: str, style: str = "") -> str:
    elements = [
        f'<{tag} style="text-align:{side}{style}">{entry}</{tag}>'
        for entry, side in zip(entries, table.alignments("left", "right"), strict=True)
    ]
    return f"<tr>{''.join(elements)}</tr>"


def _escape_numbers(text: str) -> str:
    return escape(typeset(text)).encode("ascii", "xmlcharrefreplace").decode()

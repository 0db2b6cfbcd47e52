"""A table in GitHub's Markdown, in which users' text stays text."""

import html
import re

from resamplekit.text.footnotes import with_letters
from resamplekit.text.numbers import typeset
from resamplekit.text.table import Table, one_line


def to_markdown(table: Table) -> str:
    (header, *body), notes = with_letters(table, _escape, _escape_numbers, "<sup>{}</sup>")
    rows = [header, table.alignments(":---", "---:"), *body]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    title = f"**{_escape(table.title).strip()}**"
    return "\n\n".join([title, grid, *notes]) + "\n"


def _escape_numbers(text: str) -> str:
    return _escape(typeset(text))


def _escape(text: str) -> str:
    without_tags = html.escape(one_line(text), quote=False)
    return re.sub(r"([\\`*_\[\]|$~^@])", r"\\\1", without_tags)

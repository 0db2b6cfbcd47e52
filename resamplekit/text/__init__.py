"""Numbers, lists and tables as text. Internal."""

from resamplekit.text.footnotes import lettered
from resamplekit.text.html import to_document_html
from resamplekit.text.latex import panels_by_width, to_latex
from resamplekit.text.lists import grouped, label_text, list_names, listed
from resamplekit.text.markdown import to_markdown
from resamplekit.text.numbers import (
    NULLS,
    last_place,
    off_nulls,
    percent,
    to_place,
    typeset,
    with_separators,
    with_spec,
)
from resamplekit.text.printable import Printable
from resamplekit.text.table import MISSING, Table, without_repeated_names

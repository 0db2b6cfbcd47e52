"""How a result shows itself in a terminal or a notebook."""

from resamplekit.text.html import to_notebook_html
from resamplekit.text.table import Table


class Printable:
    """Gives terminal and notebook output to a class that can lay itself out as a `Table`."""

    def _table(self) -> Table:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._table().shortened().to_text()

    def _repr_html_(self) -> str:
        table = self._table()
        return to_notebook_html(table.shortened(all_notes=bool(table.marks)))

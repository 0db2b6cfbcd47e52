"""Words and tables for a paper."""

from resamplekit.report._arviz import to_arviz
from resamplekit.report._methods.methods_text import methods_text
from resamplekit.report._table.paper_table import table

__all__ = ["methods_text", "table"]

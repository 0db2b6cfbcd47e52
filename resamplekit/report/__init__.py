"""Words for a paper."""

from resamplekit.report._methods_text import methods_text

__all__ = ["methods_text"]

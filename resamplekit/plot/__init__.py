"""Figures fit for a journal. Each function takes ``ax=`` and returns the Matplotlib figure."""

from resamplekit.plot._roc import roc

__all__ = ["roc"]

"""Figures fit for a journal. Each function takes ``ax=`` and returns the Matplotlib figure."""

from resamplekit.plot._coverage import coverage
from resamplekit.plot._jack_after_boot import jack_after_boot
from resamplekit.plot._roc import roc

__all__ = ["coverage", "jack_after_boot", "roc"]

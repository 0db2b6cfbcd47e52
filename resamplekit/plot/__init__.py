"""Figures fit for a journal. Each function takes ``ax=`` and returns the Matplotlib figure."""

from resamplekit.plot._band.band import band
from resamplekit.plot._coverage import coverage
from resamplekit.plot._distribution import distribution
from resamplekit.plot._forest.intervals import intervals
from resamplekit.plot._jack_after_boot import jack_after_boot
from resamplekit.plot._roc import roc

__all__ = ["band", "coverage", "distribution", "intervals", "jack_after_boot", "roc"]

"""Confidence intervals: a `BootResult` in, an `Interval` out."""

from resamplekit.ci._band import band
from resamplekit.ci._methods import basic, bc, bca, normal, percentile

__all__ = ["band", "basic", "bc", "bca", "normal", "percentile"]

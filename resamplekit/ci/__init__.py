"""Confidence intervals: a `BootResult` in, an `Interval` out."""

from resamplekit.ci._band import band
from resamplekit.ci._methods import basic, bc, bca, hdi, normal, percentile
from resamplekit.ci._p_value import p_value
from resamplekit.ci._second_order import abc, calibrated, studentized

__all__ = [
    "abc",
    "band",
    "basic",
    "bc",
    "bca",
    "calibrated",
    "hdi",
    "normal",
    "p_value",
    "percentile",
    "studentized",
]

"""Everyday statistics with compiled fast paths. Each also works alone."""

from resamplekit.stats._statistics import (
    correlation,
    mean,
    median,
    quantile,
    ratio,
    std,
    trimmed_mean,
    var,
)

__all__ = ["correlation", "mean", "median", "quantile", "ratio", "std", "trimmed_mean", "var"]

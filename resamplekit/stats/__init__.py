"""Everyday statistics with compiled fast paths. Each also works alone."""

from resamplekit.stats._statistics import mean

__all__ = ["mean"]

"""Summaries of the data, which some kernels hand to the intervals that need no replicates."""

from dataclasses import dataclass
from typing import Any

from resamplekit._types import Array


@dataclass(frozen=True, eq=False)
class OrderStatistics:
    """The sorted sample of which an output is the quantile at `q`."""

    values: Array
    q: float


@dataclass(frozen=True, eq=False)
class Placements:
    """For each row behind an AUC, the share of the other class that it ranks correctly against."""

    positives: Array
    negatives: Array
    low: float = 0.0  # The output is the AUC, stretched to run from this to 1.


@dataclass(frozen=True)
class Spread:
    """Of the data behind a variance or standard deviation."""

    skewness: float
    kurtosis: float


@dataclass(frozen=True, eq=False)
class Levels:
    """An argument as far as a statistic of cell counts can tell: the values, and each row's code."""

    values: Any
    codes: Array


DataSummary = OrderStatistics | Placements | Spread

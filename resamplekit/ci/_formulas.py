"""Each method's confidence limit at level p: the value that the truth is below with chance p.

A two-sided interval joins the limits at α/2 and 1 − α/2. See docs/intervals.md for the formulas.
"""

import math

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._column import UNDEFINED, Column, Limit, cdf, pdf, ppf


def normal(column: Column, p: float) -> Limit:
    bias, se, skewness, kurtosis = column.moments
    if math.isinf(se):
        return Limit(math.copysign(math.inf, p - 0.5))
    z = ppf(p)
    variance = 1 - z * skewness + z * z * (kurtosis - 1) / 4
    return Limit(column.t0 - bias + z * se, se * math.sqrt(max(variance, 0) / column.size))


def basic(column: Column, p: float) -> Limit:
    opposite = column.limit(1 - p)
    return opposite._replace(value=column.t0 + (column.t0 - opposite.value))


def bca(column: Column, z0: float, a: float, p: float) -> Limit:
    if not math.isfinite(z0 + a):
        return UNDEFINED
    shifted = z0 + ppf(p)
    damping = 1 - a * shifted
    if damping <= 0:  # Past this pole the formula would wrap to the other tail.
        return column.limit(float(shifted > 0))
    adjusted = z0 + shifted / damping
    level, share = cdf(adjusted), cdf(z0)
    # z0 comes from the same replicates as the quantile, so their errors are correlated.
    gain = pdf(adjusted) * (1 + damping**-2) / pdf(z0)
    tie_share = column.below_and_tied[1] / column.size * (column.convention != "r")
    own, joint = share * (1 - share) - tie_share / 4, min(level, share) - level * share
    return column.limit(level, (gain * gain * own - 2 * gain * joint) / column.size)


def bias_correction(column: Column) -> float:
    """z0: the normal quantile of the share of replicates below the estimate."""
    if not column.usable or column.constant:
        return 0.0 if column.usable else math.nan
    below, tied = column.below_and_tied
    share = (below + (0 if column.convention == "r" else tied / 2)) / column.size
    return ppf(share) if 0 < share < 1 else math.copysign(math.inf, share - 0.5)


def acceleration(influence: Array) -> float:
    """``sum(L**3) / (6 * sum(L**2)**1.5)`` for finite values that are not all zero."""
    scaled = influence / np.abs(influence).max()
    squares = scaled * scaled
    total = float(squares.sum())
    squares *= scaled
    return float(squares.sum()) / (6 * total**1.5)


def wilson(share: Array, count: float, tail: float) -> tuple[Array, Array]:
    """Wilson's limits for a binomial share, each with a chance `tail` of a miss."""
    k = ppf(tail) ** 2 / count
    centre, half = share + k / 2, np.sqrt(k * share * (1 - share) + k * k / 4)
    return (centre - half) / (1 + k), (centre + half) / (1 + k)

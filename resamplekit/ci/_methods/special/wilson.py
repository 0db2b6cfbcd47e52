"""Limits for a share that need no resampling."""

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._distribution import ppf


def wilson(share: Array, count: float | Array, tail: float) -> tuple[Array, Array]:
    """Wilson's limits for a binomial share, each with a chance `tail` of a miss."""
    k = ppf(tail) ** 2 / count
    centre, half = share + k / 2, np.sqrt(k * share * (1 - share) + k * k / 4)
    return (centre - half) / (1 + k), (centre + half) / (1 + k)


def widened_to_wilson(
    low: Array, high: Array, share: Array, count: float | Array, tail: float
) -> tuple[Array, Array]:
    """The wider of these limits and Wilson's, which have a width even at a share of 0 or 1."""
    least, most = wilson(share, count, tail)
    # Rounding must not leave an estimate of 0 or 1 outside.
    least, most = np.minimum(least, share).clip(0, 1), np.maximum(most, share).clip(0, 1)
    return np.minimum(low, least), np.maximum(high, most)

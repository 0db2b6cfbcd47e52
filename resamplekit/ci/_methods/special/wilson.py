"""Wilson's limits for a proportion, which bands and plots use."""

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._distribution import ppf


def wilson(share: Array, count: float | Array, tail: float) -> tuple[Array, Array]:
    """Wilson's limits for a binomial proportion, each with a chance `tail` of a miss."""
    k = ppf(tail) ** 2 / count
    centre = share + k / 2
    half = np.sqrt(k * share * (1 - share) + k * k / 4)
    return (centre - half) / (1 + k), (centre + half) / (1 + k)


def widened_to_wilson(
    low: Array, high: Array, share: Array, count: float | Array, tail: float
) -> tuple[Array, Array]:
    """The wider of these limits and Wilson's, which have a width even at a proportion of 0 or 1."""
    least, most = wilson(share, count, tail)
    # Rounding must not leave an estimate of 0 or 1 outside.
    least = np.minimum(least, share).clip(0, 1)
    most = np.maximum(most, share).clip(0, 1)
    return np.minimum(low, least), np.maximum(high, most)

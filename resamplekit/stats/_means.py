"""Means."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.stats._weighted import WeightedKernel


class Mean(WeightedKernel):
    def __init__(self, x: Array, sample_weight: Any) -> None:
        super().__init__(len(x), sample_weight)
        # Centring on a typical value keeps the digits of data with a large offset, and keeps
        # sums of whole numbers exact.
        some = np.sort(x[:: max(1, len(x) // 101)])
        self.centre = some[len(some) // 2]
        self.x = x - self.centre

    def tally(self, weights: Array) -> Array:
        from resamplekit.stats import _kernels

        sums = np.empty((len(weights), 2))
        _kernels.weighted_sums(self.weigh(weights), self.x, sums)
        return sums

    def evaluate(self, tally: Array) -> Array:
        return self.centre + tally[:, 1] / tally[:, 0]

    def jackknife(self, counts: Array) -> Array:
        total, weighted = self.tally(counts).T[:, :, np.newaxis]
        left = total - self.copy_weight
        return (weighted / total - self.x) * (self.copy_weight / np.where(left > 0, left, np.nan))


class Total(Mean):
    def evaluate(self, tally: Array) -> Array:
        return self.centre * tally[:, 0] + tally[:, 1]

    def jackknife(self, counts: Array) -> Array:
        return np.tile(-self.copy_weight * (self.x + self.centre), (len(counts), 1))

"""Weighted sums of features in each resample, which add over disjoint sets of rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from resamplekit._types import Array

Pairs = tuple[tuple[int, int], ...]
_ROUNDING = 1e-13  # The relative error of a sum of products.


@dataclass(frozen=True, eq=False)
class FeatureSums:
    """Each array of sums has a row for the data themselves, and then one for each resample.

    Features are summed about a centre, which keeps the digits of data with a large offset.
    """

    copies: Array  # The number of rows drawn.
    live: Array  # Of those, the number whose weight is not zero.
    weight: Array
    centre: Array
    centred: Array  # A column for each feature.
    pairs: Pairs
    products: Array  # A column for each pair of centred features.
    # The sums of each combination of labels, with and without weight, by one of its example rows.
    by_example: Mapping[int, "FeatureSums"] = field(default_factory=dict)

    def __add__(self, other: "FeatureSums") -> "FeatureSums":
        if len(self.centre) != len(other.centre):
            raise ValueError(
                "features must give the same number of columns for any rows, but gave "
                f"{len(self.centre)} in one partition and {len(other.centre)} in another."
            )
        centre = self.centre if self.weight[0] >= other.weight[0] else other.centre
        centred, products = self._about(centre)
        other_centred, other_products = other._about(centre)
        return FeatureSums(
            self.copies + other.copies,
            self.live + other.live,
            self.weight + other.weight,
            centre,
            centred + other_centred,
            self.pairs,
            products + other_products,
        )

    def _about(self, centre: Array) -> tuple[Array, Array]:
        shift = self.centre - centre
        centred = self.centred + np.outer(self.weight, shift)
        products = self.products.copy()
        for column, (j, k) in enumerate(self.pairs):
            products[:, column] += shift[j] * self.centred[:, k] + shift[k] * centred[:, j]
        return centred, products

    def select(self, start: int, count: int = 1) -> "FeatureSums":
        """Those of some features, numbered from 0."""
        own = range(start, start + count)
        kept = [column for column, (j, k) in enumerate(self.pairs) if j in own and k in own]
        pairs = [self.pairs[column] for column in kept]
        return replace(
            self,
            centre=self.centre[start : own.stop],
            centred=self.centred[:, start : own.stop],
            pairs=tuple((j - start, k - start) for j, k in pairs),
            products=self.products[:, kept],
            by_example={row: sums.select(start, count) for row, sums in self.by_example.items()},
        )

    def total(self, j: int) -> Array:
        """The weighted sum of a feature."""
        return self.centre[j] * self.weight + self.centred[:, j]

    def central(self, j: int, k: int) -> Array:
        """The sum of products about each resample's own means. Mere rounding error is 0."""
        raw = self.products[:, self.pairs.index((j, k))]
        central = raw - self.centred[:, j] * (self.centred[:, k] / self.weight)
        return np.where(np.abs(central) <= _ROUNDING * np.abs(raw), 0.0, central)

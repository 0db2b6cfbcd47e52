"""Weighted sums for every replicate, which add across the partitions of a frame."""

from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array
from resamplekit.stats import typical

Pairs = tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class Tally:
    """Sums of features about a centre, which keeps the digits of data with a large offset.

    Each array of sums has a row for the full data, and then one for each replicate.
    """

    copies: Array
    weight: Array
    live: Array  # The copies of rows whose weight is not zero.
    centre: Array
    sums: Array
    pairs: Pairs  # The features whose products are summed.
    products: Array
    low: Array
    high: Array
    binary: Array  # Whether each feature is always 0 or 1.

    def __add__(self, other: "Tally") -> "Tally":
        if len(self.centre) != len(other.centre):
            raise ValueError("features must give the same number of columns for any rows.")
        heavier = self if self.weight[0] >= other.weight[0] else other
        (sums, products), (more, more_products) = (t._about(heavier.centre) for t in (self, other))
        return Tally(
            self.copies + other.copies,
            self.weight + other.weight,
            self.live + other.live,
            heavier.centre,
            sums + more,
            self.pairs,
            products + more_products,
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
            self.binary & other.binary,
        )

    def _about(self, centre: Array) -> tuple[Array, Array]:
        shift, products = self.centre - centre, self.products.copy()
        sums = self.sums + np.outer(self.weight, shift)
        for column, (j, k) in zip(products.T, self.pairs, strict=True):
            column += shift[j] * self.sums[:, k] + shift[k] * sums[:, j]
        return sums, products

    @property
    def means(self) -> Array:
        return self.centre + self.sums / self.weight[:, np.newaxis]

    def central(self, j: int, k: int) -> Array:
        """The sum of products about each resample's own means. Mere rounding error is 0."""
        raw = self.products[:, self.pairs.index((j, k))]
        left = raw - self.sums[:, j] * (self.sums[:, k] / self.weight)
        return np.where(np.abs(left) <= 1e-13 * np.abs(raw), 0.0, left)

    def examples(self) -> Array:
        """Three values of each feature, from which a kernel states the same facts as from all."""
        between = np.where(self.binary, self.low, self.low / 2 + self.high / 2)
        return np.column_stack([self.low, between, self.high])


class Summands:
    """The columns whose sums make the `Tally` of some rows' features."""

    def __init__(self, features: Array, pairs: Pairs, weights: Array | None) -> None:
        self.features, self.pairs, self.weighted = features, pairs, weights is not None
        counted = features if weights is None or not weights.any() else features[:, weights > 0]
        self.centre = np.array([typical(x) for x in counted])
        centred = features - self.centre[:, np.newaxis]
        self.columns = np.vstack([centred, *(centred[j] * centred[k] for j, k in pairs)])
        if weights is not None:
            self.columns = np.vstack([self.columns * weights, weights, weights > 0])

    def tally(self, copies: Array, sums: Array) -> Tally:
        x, p = self.features, len(self.features)
        weight, live = sums[:, -2:].T if self.weighted else (copies, copies)
        products, binary = sums[:, p : p + len(self.pairs)], ((x == 0) | (x == 1)).all(axis=1)
        low, high = x.min(axis=1), x.max(axis=1)
        return Tally(
            copies, weight, live, self.centre, sums[:, :p], self.pairs, products, low, high, binary
        )

"""A batch of resamples, as the weights of some of the rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from resamplekit._types import Array


@dataclass(frozen=True, eq=False)
class Subset:
    """Some rows of the data, by their numbers."""

    rows: Array
    # Those that were masked to give these. Subsets of one source are in the same order in a resample.
    source: "Subset | None" = None
    is_joined: bool = False  # Whether subsets were put end to end, so that a row may occur twice.

    @cached_property
    def span(self) -> slice | None:
        """The same rows, if they are consecutive."""
        if self.is_joined or not len(self.rows):
            return None
        first, last = int(self.rows[0]), int(self.rows[-1])
        return slice(first, last + 1) if last + 1 - first == len(self.rows) else None

    def of(self, values: Array) -> Array:
        """Along the last axis."""
        if self.span is None:
            return values.take(self.rows, axis=-1)
        return np.ascontiguousarray(values[..., self.span])

    def where(self, keep: Array) -> "Subset":
        return Subset(self.rows[keep], self.source or self, self.is_joined)

    def matches(self, other: "Subset") -> bool:
        """Whether the two line up row by row in every resample."""
        if self is other:
            return True
        if (self.source or self) is not (other.source or other) or self.is_joined:
            return False
        return np.array_equal(self.rows, other.rows)


class Resamples:
    """`doubtful` marks those that plain calls must redo. With weights there are no such calls."""

    def __init__(self, weights: Array, sample_weight: Array | None, is_compiled: bool) -> None:
        self.weights = weights
        self.sample_weight = sample_weight
        self.is_compiled = is_compiled
        self.is_checked = sample_weight is None and weights.dtype.kind != "f"
        self.doubtful = np.zeros(len(weights), bool)
        self._latest: tuple[Subset | None, dict[str, Array]] = (None, {})

    def drawn(self, subset: Subset) -> Array:
        """The counts of its rows, or their replicate weights."""
        kept = self._kept(subset)
        if "drawn" not in kept:
            kept["drawn"] = subset.of(self.weights)
        return kept["drawn"]

    def weighed(self, subset: Subset) -> Array:
        """The total weight of each of its rows, as floats."""
        kept = self._kept(subset)
        if "weighed" not in kept:
            weighed = self.drawn(subset).astype(np.float64, copy=False)
            if self.sample_weight is not None:
                weighed = weighed * subset.of(self.sample_weight)
            kept["weighed"] = weighed
        return kept["weighed"]

    def doubt(self, where: Any, subset: Subset | None = None) -> None:
        """`where` has a row for each resample. Of a subset's rows, only those that were drawn count."""
        if not np.any(where):
            return
        if subset is not None:
            where = where & (self.drawn(subset) > 0)
        self.doubtful |= np.atleast_2d(where).any(axis=1)

    def _kept(self, subset: Subset) -> dict[str, Array]:
        """Steps on one subset tend to follow each other, so only the latest is kept."""
        if self._latest[0] is not subset:
            self._latest = (subset, {})
        return self._latest[1]

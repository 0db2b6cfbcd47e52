"""Rows sorted by score once, for every metric of ranks."""

from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note

ONE_CLASS = Note(
    "{count} resamples held one class only, so the metric is undefined in them. "
    "To keep both classes in every resample, pass the true labels as strata=."
)


@dataclass(frozen=True, eq=False)
class Ranking:
    """See `rank_kernels` for the meaning of `order` and `marks`."""

    order: Array
    marks: Array

    @property
    def positive(self) -> Array:
        return (self.marks & 1).view(bool)

    @property
    def is_new(self) -> Array:
        return (self.marks >> 1).view(bool)


def reverse(score: Array) -> Array:
    """Scores in the opposite order. Negating an unsigned integer would wrap around."""
    return -score if score.dtype.kind == "f" else ~score


def rank(positive: Array, score: Array) -> Ranking:
    order = np.argsort(reverse(score))
    ranked = score[order]
    is_new = np.concatenate([[True], ranked[1:] != ranked[:-1]])
    del ranked
    if not is_new.all():  # Sorting on (group, class, row) is quicker than a stable sort of scores.
        keys = (np.cumsum(is_new) << 1 | ~positive[order]) << 31 | order
        keys.sort()
        order = keys & (2**31 - 1)
    return Ranking(order.astype(np.uint32), positive[order] + 2 * is_new.view(np.uint8))

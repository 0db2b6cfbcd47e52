"""Row weights. They are 0 or more, but for some of a survey's replicate weights."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data.columns import as_numbers, check_lengths

_may_be_negative = ContextVar("weights_may_be_negative", default=False)


@contextmanager
def replicates_with_negative_weights() -> Iterator[None]:
    """Inside, a user's function may hand such weights on to a built-in statistic that takes them."""
    token = _may_be_negative.set(True)
    try:
        yield
    finally:
        _may_be_negative.reset(token)


def as_weights(values: Any, n: int, *, takes_negative: bool = False) -> Array | None:
    """`takes_negative` is whether the statistic is defined for negative replicate weights."""
    if values is None:
        return None
    weights = as_numbers(values, "sample_weight")
    check_lengths(data=n, sample_weight=len(weights))
    if weights.min() < 0 and not (takes_negative and _may_be_negative.get()):
        raise ValueError(
            f"sample_weight has negative values, in {np.count_nonzero(weights < 0):,} of {n:,} rows; "
            f"the lowest is {weights.min():g}. Weights must be 0 or more."
        )
    return weights

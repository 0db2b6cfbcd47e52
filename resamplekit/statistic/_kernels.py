"""A compiled pass over row weights, which sums features."""

from resamplekit._jit import jit_sums
from resamplekit._types import Array


@jit_sums
def feature_sums(weights: Array, columns: Array, out: Array) -> None:
    """Add to `out` the sum of the weights, and of the weights times each column."""
    for start in range(0, weights.shape[1], 2048):  # A stretch of the columns stays in cache.
        for b in range(weights.shape[0]):
            own = weights[b, start : start + 2048]
            total = 0.0
            for i in range(len(own)):
                total += own[i]
            out[b, 0] += total
            for j in range(columns.shape[0]):
                x, total = columns[j, start : start + 2048], 0.0
                for i in range(len(own)):
                    total += own[i] * x[i]
                out[b, j + 1] += total

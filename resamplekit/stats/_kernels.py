"""Compiled passes over row weights for the built-in statistics."""

from resamplekit._jit import jit_sums
from resamplekit._types import Array


@jit_sums
def weighted_sums(weights: Array, x: Array, out: Array) -> None:
    """The sum of the weights, and of the weights times `x`."""
    for b in range(weights.shape[0]):
        total = weighted = 0.0
        for i in range(weights.shape[1]):
            total += weights[b, i]
            weighted += weights[b, i] * x[i]
        out[b, 0], out[b, 1] = total, weighted

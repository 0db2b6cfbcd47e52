"""Compiled passes over rows sorted by score, highest first.

``order`` lists the rows, and ``marks`` flags each as positive and as the first of its tied group.
Within a group the positives come first.
"""

import numpy as np

from resamplekit._jit import jit
from resamplekit._types import Array

POSITIVE, NEW_SCORE = 1, 2


@jit
def count_pairs(weights: Array, order: Array, marks: Array, zero: float, out: Array) -> None:
    """Twice the concordant pairs (ties count half), the positives, and the negatives.

    Sums take the type of `zero`: 64-bit integers are exact for any permitted number of rows.
    """
    for b in range(weights.shape[0]):
        pairs = positives = above = negatives = zero
        for i in range(order.size):
            weight = zero + weights[b, order[i]]
            above = positives if marks[i] & NEW_SCORE else above
            positive = weight * (marks[i] & POSITIVE)
            positives += positive
            negatives += weight - positive
            pairs += (weight - positive) * (above + positives)
        out[b, 0], out[b, 1], out[b, 2] = pairs, positives, negatives


@jit
def place_rows(weights: Array, order: Array, marks: Array, out: Array) -> None:
    """For each sorted row, the weight of the other class that it ranks correctly against."""
    for b in range(weights.shape[0]):
        for positive in (0, 1):
            passed = before_group = 0.0
            for step in range(order.size):  # Negatives are walked from the top, positives upward.
                i = order.size - 1 - step if positive else step
                if step and marks[i + positive] & NEW_SCORE:
                    before_group = passed
                if marks[i] & POSITIVE == positive:
                    out[b, i] = (before_group + passed) / 2
                else:
                    passed += np.float64(weights[b, order[i]])

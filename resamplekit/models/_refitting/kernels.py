"""Compiled weighted least squares, for many small systems."""

import numpy as np

from resamplekit._jit import jit_sums
from resamplekit._types import Array


@jit_sums
def newton_steps(
    basis: Array,
    weights: Array,
    scores: Array,
    floor: float,
    work: tuple[Array, Array],
    steps: Array,
    moves: Array,
) -> None:
    """Solve ``B W B' step = B score`` by Cholesky, and give ``B' step`` too.

    The step is NaN if a pivot is below `floor`.
    """
    p, n = basis.shape
    lower, scaled = work
    for b in range(weights.shape[0]):
        step = steps[b]
        for j in range(p):
            right = 0.0
            for i in range(n):
                scaled[i] = weights[b, i] * basis[j, i]
                right += scores[b, i] * basis[j, i]
            for k in range(j + 1):
                total = 0.0
                for i in range(n):
                    total += scaled[i] * basis[k, i]
                for m in range(k):
                    total -= lower[j, m] * lower[k, m]
                if k < j:
                    lower[j, k] = total / lower[k, k]
                    right -= lower[j, k] * step[k]
                else:
                    lower[j, j] = np.sqrt(total) if total > floor else np.nan
            step[j] = right / lower[j, j]
        for j in range(p - 1, -1, -1):
            for k in range(j + 1, p):
                step[j] -= lower[k, j] * step[k]
            step[j] /= lower[j, j]
            factor = step[j]
            for i in range(n):
                moves[b, i] += factor * basis[j, i]

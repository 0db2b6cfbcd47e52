"""A compiled pass that sorts row weights into groups."""

import numpy as np

from resamplekit._jit import jit
from resamplekit._types import Array


@jit
def gather_groups(weights: Array, order: Array, bounds: Array, out: Array, present: Array) -> None:
    """Lay each group's matrix of weights after the last one's, and mark those that have any."""
    count = np.uint64(weights.shape[0])
    for b in range(count):
        row = weights[b]
        for g in range(len(bounds) - 1):
            start, size = np.uint64(bounds[g]), np.uint64(bounds[g + 1] - bounds[g])
            target, rows = out[start * count + b * size :], order[start:]
            for i in range(size):
                target[i] = row[rows[i]]
            for i in range(size):
                if target[i] != 0:
                    present[b, g] = True
                    break

"""Compiled counting of the cells of a confusion matrix."""

import numpy as np

from resamplekit._jit import jit
from resamplekit._types import Array

_RUN = 256  # So many counts of one byte cannot overflow a 16-bit sum.


@jit
def add_to_cells(weights: Array, cell: Array, out: Array) -> None:
    for b in range(weights.shape[0]):
        for i in range(weights.shape[1]):
            out[b, cell[i]] += weights[b, i]


@jit
def add_to_four_cells(counts: Array, cell: Array, out: Array) -> None:
    """For one-byte counts: three masked sums and a total, which vectorize where a scatter cannot."""
    U16 = np.uint16
    for b in range(counts.shape[0]):
        for start in range(0, counts.shape[1], _RUN):
            total = low = high = both = U16(0)
            for i in range(np.uint64(start), np.uint64(min(start + _RUN, counts.shape[1]))):
                count = U16(counts[b, i])
                low_bit = U16(cell[i] & 1)
                high_bit = U16(cell[i] >> 1)
                total = U16(total + count)
                low = U16(low + count * low_bit)
                high = U16(high + count * high_bit)
                both = U16(both + count * low_bit * high_bit)
            out[b, 0] += float(total) - low - high + both
            out[b, 1] += float(low) - both
            out[b, 2] += float(high) - both
            out[b, 3] += both

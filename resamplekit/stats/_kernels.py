"""Compiled passes over row weights for the built-in statistics."""

import numpy as np

from resamplekit._jit import jit, jit_sums
from resamplekit._types import Array

_LEAP = 64


@jit_sums
def weighted_sums(weights: Array, x: Array, out: Array) -> None:
    """The sum of the weights, and of the weights times `x`."""
    for b in range(weights.shape[0]):
        total = weighted = 0.0
        for i in range(weights.shape[1]):
            total += weights[b, i]
            weighted += weights[b, i] * x[i]
        out[b, 0], out[b, 1] = total, weighted


@jit
def _first_present(weights: Array, b: int) -> int:
    i = 0
    while i < weights.shape[1] - 1 and weights[b, i] == 0:
        i += 1
    return i


@jit_sums
def central_sums(weights: Array, x: Array, out: Array) -> None:
    """The total weight, a value that is present, the mean's offset from it, and the sum of squares.

    Measuring from a value of the resample itself makes a constant resample give exactly zero.
    """
    for b in range(weights.shape[0]):
        origin = x[_first_present(weights, b)]
        total = offset = squares = 0.0
        for i in range(weights.shape[1]):
            total += weights[b, i]
            offset += weights[b, i] * (x[i] - origin)
        offset /= total
        for i in range(weights.shape[1]):
            squares += weights[b, i] * (x[i] - origin - offset) ** 2
        out[b, 0], out[b, 1], out[b, 2], out[b, 3] = total, origin, offset, squares


@jit_sums
def cross_sums(
    weights: Array, x: Array, y: Array, x_mean: Array, y_mean: Array, out: Array
) -> None:
    """The weighted sum of products about each replicate's means."""
    for b in range(weights.shape[0]):
        total = 0.0
        for i in range(weights.shape[1]):
            total += weights[b, i] * (x[i] - x_mean[b]) * (y[i] - y_mean[b])
        out[b] = total


@jit
def count_totals(counts: Array, marked: Array, out: Array) -> None:
    """`weighted_sums` for one-byte inputs, in 16-bit sums, which vectorize four times as wide."""
    for b in range(counts.shape[0]):
        out[b, 0] = out[b, 1] = 0
        for start in range(0, counts.shape[1], 256):
            total = part = np.uint16(0)
            for i in range(np.uint64(start), np.uint64(min(start + 256, counts.shape[1]))):
                total = np.uint16(total + counts[b, i])
                part = np.uint16(part + counts[b, i] * marked[i])
            out[b, 0] += total
            out[b, 1] += part


@jit
def window_means(
    weights: Array,
    order: Array,
    x: Array,
    skip: int,
    skipped: Array,
    lows: Array,
    highs: Array,
    out: Array,
) -> None:
    """The mean of sorted `x` between two cumulative weights. Windows come in ascending order.

    The search starts after `skip` rows, whose weight is `skipped`, unless that overshoots.
    """
    n = order.size
    for b in range(weights.shape[0]):
        i = skip
        passed = skipped[b]
        if passed > lows[b, 0]:
            i = 0
            passed = 0 * skipped[b]  # A zero of the same type.
        for q in range(lows.shape[1]):
            low, high = lows[b, q], highs[b, q]
            while i + _LEAP < n:  # Leap ahead, with no test inside the sum.
                ahead = passed
                for j in range(np.uint64(i), np.uint64(i + _LEAP)):
                    ahead += weights[b, order[j]]
                if ahead > low:
                    break
                i += _LEAP
                passed = ahead
            while i < n - 1 and passed + weights[b, order[i]] <= low:
                passed += weights[b, order[i]]
                i += 1
            # Measured from its first value, a window of equal values gives exactly that value.
            k = i + 1
            reached = passed + weights[b, order[i]]
            total = 0.0
            while k < n and reached < high:
                weight = weights[b, order[k]]
                total += min(weight, high - reached) * (x[k] - x[i])
                reached += weight
                k += 1
            out[b, q] = x[i] + total / (high - low) if total else x[i]


@jit
def net_ranks(weights: Array, codes: Array, levels: int, wanted: Array, out: Array) -> None:
    """For each wanted level, the weight of the rows whose codes are below it, less that above."""
    net = np.empty(levels)
    for b in range(weights.shape[0]):
        net[:] = 0.0
        for i in range(codes.size):
            net[codes[i]] += weights[b, i]
        below = 0.0
        total = net.sum()
        for level in range(levels):
            own = net[level]
            net[level] = below - (total - below - own)
            below += own
        for i in range(wanted.size):
            out[b, i] = net[wanted[i]]

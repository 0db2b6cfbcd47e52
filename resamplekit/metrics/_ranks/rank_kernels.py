"""Compiled passes over rows sorted by score, highest first.

``order`` lists the rows, and ``marks`` flags each as positive and as the first of its tied group.
Within a group the positives come first.
"""

import numpy as np

from resamplekit._jit import jit
from resamplekit._types import Array

POSITIVE = 1
NEW_SCORE = 2
LANES = 128
U32 = np.uint32
U64 = np.uint64


@jit
def count_pairs(
    weights: Array, order: Array, is_positive: Array, is_new: Array | None, zero: float, out: Array
) -> None:
    """The concordant pairs (ties count half), the positives, and the negatives.

    `is_new` may be None if no positive ties with a negative, which is a third faster. Sums take the
    type of `zero`: 64-bit integers are exact for any permitted number of rows.
    """
    for b in range(weights.shape[0]):
        row = weights[b]
        pairs = positives = above = negatives = zero
        for i in range(np.uint64(len(order))):
            weight = zero + row[order[i]]
            positive = weight * (zero + is_positive[i])
            if is_new is None:
                positives += positive
                pairs += (weight - positive) * positives
            else:
                above = positives if is_new[i] else above
                positives += positive
                pairs += (weight - positive) * (above + positives)
            negatives += weight - positive
        out[b, 0] = pairs if is_new is None else pairs / 2
        out[b, 1] = positives
        out[b, 2] = negatives


@jit
def _to_lanes(weights: Array, first: U64, lanes: U64, words: Array) -> None:
    """Column b of `words` gets the bytes of replicate ``first + b``, four to a word."""
    n = U64(weights.shape[1])
    one, two, four = U64(1), U64(2), U64(4)
    whole = n // four
    for b in range(lanes):
        row = weights[first + b]
        for k in range(whole):
            i = k * four
            low = U64(row[i]) | U64(row[i + one]) << U64(8)
            words[k, b] = low | U64(row[i + two]) << U64(16) | U64(row[i + two + one]) << U64(24)
        rest = U64(0)
        for j in range(n - whole * four):
            rest |= U64(row[whole * four + U64(j)]) << U64(8 * j)
        words[whole, b] = rest


@jit
def count_pairs_in_lanes(weights: Array, order: Array, marks: Array, out: Array) -> None:
    """`count_pairs` for few rows and counts of one byte, with many replicates to an instruction."""
    words = np.empty((len(order) // 4 + 1, LANES), U32)
    # `twice` is twice the positives that a negative here ranks below; a tied one counts once.
    pairs, twice = np.empty(LANES, U32), np.empty(LANES, U32)
    positives, negatives = np.empty(LANES, U32), np.empty(LANES, U32)
    for first in range(0, len(weights), LANES):
        lanes = U64(min(LANES, len(weights) - first))
        after_positive = False
        _to_lanes(weights, U64(first), lanes, words)
        for b in range(lanes):
            pairs[b] = twice[b] = positives[b] = negatives[b] = 0
        for i in range(len(order)):
            k = U64(order[i] >> 2)
            shift = U32(order[i] & 3) * U32(8)
            if after_positive and marks[i] & NEW_SCORE:
                after_positive = False
                for b in range(lanes):
                    twice[b] = U32(2) * positives[b]
            if marks[i] & POSITIVE:
                after_positive = True
                for b in range(lanes):
                    weight = U32(words[k, b] >> shift) & U32(255)
                    positives[b] += weight
                    twice[b] += weight
            else:
                for b in range(lanes):
                    weight = U32(words[k, b] >> shift) & U32(255)
                    negatives[b] += weight
                    pairs[b] += weight * twice[b]
        for b in range(lanes):
            r = U64(first) + b
            out[r, 0], out[r, 1], out[r, 2] = pairs[b] / 2, positives[b], negatives[b]


@jit
def gather(weights: Array, rows: Array, out: Array) -> None:
    for b in range(weights.shape[0]):
        row, target = weights[b], out[b]
        for i in range(np.uint64(len(rows))):
            target[i] = row[rows[i]]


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


@jit
def trace(weights: Array, order: Array, marks: Array, tp: Array, fp: Array) -> None:
    """The true and false positives at each distinct score, after a first point at the origin."""
    for b in range(weights.shape[0]):
        positives = negatives = tp[b, 0] = fp[b, 0] = 0.0
        point = np.uint64(0)
        for i in range(order.size):
            weight = np.float64(weights[b, order[i]])
            positive = weight * (marks[i] & POSITIVE)
            positives += positive
            negatives += weight - positive
            point += np.uint64(marks[i] >> 1)
            tp[b, point], fp[b, point] = positives, negatives


@jit
def read_curves(
    tp: Array, fp: Array, rates: Array, deletions: Array, areas: Array, out: Array
) -> None:
    """The height of each curve at each false positive rate, after each deletion.

    A deletion is (point, true positives, false positives): it lowers the curve from that point on.
    If `areas` is not empty it is working space, and the result is the area up to each rate.
    """
    last = tp.shape[1] - 1
    for b in range(tp.shape[0]):
        for j in range(1, areas.size):
            areas[j] = areas[j - 1] + (fp[b, j] - fp[b, j - 1]) * (tp[b, j] + tp[b, j - 1]) / 2
        slack = 1e-12 * fp[b, last]  # A rate such as 0.1 of 70 negatives must reach the seventh.
        for d in range(deletions.shape[0]):
            at = int(deletions[d, 0])
            less_tp, less_fp = deletions[d, 1], deletions[d, 2]
            positives, negatives = tp[b, last] - less_tp, fp[b, last] - less_fp
            for k in range(rates.size):
                x = rates[k] * negatives
                j, beyond = 0, last + 1
                while beyond - j > 1:  # Find the last point that is not right of x.
                    middle = (j + beyond) // 2
                    if fp[b, middle] - less_fp * (middle >= at) <= x + slack:
                        j = middle
                    else:
                        beyond = middle
                x0, y0 = fp[b, j] - less_fp * (j >= at), tp[b, j] - less_tp * (j >= at)
                y = y0
                if j < last and x > x0 + slack:
                    x1 = fp[b, j + 1] - less_fp * (j + 1 >= at)
                    y += (tp[b, j + 1] - less_tp * (j + 1 >= at) - y0) * (x - x0) / (x1 - x0)
                if areas.size:
                    y = areas[j] + (x - x0) * (y0 + y) / 2
                    if j >= at:
                        y -= less_tp * (fp[b, j] - (fp[b, at - 1] + fp[b, at]) / 2)
                        y -= less_fp * (tp[b, at - 1] + tp[b, at]) / 2
                    y /= negatives
                out[b, d, k] = y / positives if positives > 0 and negatives > 0 else np.nan


@jit
def sum_precisions(tp: Array, fp: Array, out: Array) -> None:
    for b in range(tp.shape[0]):
        total = 0.0
        for j in range(1, tp.shape[1]):
            total += (tp[b, j] - tp[b, j - 1]) * tp[b, j] / max(tp[b, j] + fp[b, j], 1e-300)
        out[b] = total / tp[b, -1]


@jit
def first_reaching(tp: Array, shares: Array, out: Array) -> None:
    """The first point at which each curve has at least each share of its positives."""
    for b in range(tp.shape[0]):
        for k in range(shares.size):
            out[b, k] = np.searchsorted(tp[b], shares[k] * tp[b, -1])

"""Multinomial counts by halving, compiled. Published results depend on every bit of it.

The stream is specified in docs/stream.md. It has its own copy of SplitMix64, since a kernel may
call only kernels of its own file.
"""

import math

import numpy as np

from resamplekit._jit import jit
from resamplekit._types import Array

U64 = np.uint64
_BY_INVERSION_BELOW = 10.0


@jit
def _word(key: U64, counter: int) -> U64:
    z = key + (U64(counter) + U64(1)) * U64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> U64(30))) * U64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> U64(27))) * U64(0x94D049BB133111EB)
    return z ^ (z >> U64(31))


@jit
def _uniform(key: U64, counter: int) -> float:
    return (np.int64(_word(key, counter) >> U64(12)) + 0.5) * 2.0**-52


@jit
def _log_ratio(a: float, b: float) -> float:
    """``log(a! / b!)``. For large numbers, Stirling's series keeps the digits that lgamma would lose."""
    if min(a, b) < 1000:
        return math.lgamma(a + 1) - math.lgamma(b + 1)
    rest = (1 / (a + 1) - 1 / (b + 1)) / 12
    return (a + 0.5) * math.log1p((a - b) / (b + 1)) + (a - b) * (math.log(b + 1) - 1) + rest


@jit
def _by_inversion(key: U64, n: int, p: float) -> int:
    u = _uniform(key, 0)
    mass = math.exp(n * math.log1p(-p))
    odds = p / (1 - p)
    k = 0
    while mass > 0 and u > mass and k < n:
        u -= mass
        k += 1
        mass *= odds * (n - k + 1) / k
    return k


@jit
def _by_rejection(key: U64, n: int, p: float) -> int:
    """Hörmann's transformed rejection with a squeeze (BTRS)."""
    spread = math.sqrt(n * p * (1 - p))
    b = 1.15 + 2.53 * spread
    a = -0.0873 + 0.0248 * b + 0.01 * p
    mode = np.floor((n + 1) * p)
    at = 0
    while True:
        u = _uniform(key, at) - 0.5
        v = _uniform(key, at + 1)
        at += 2
        edge = 0.5 - abs(u)
        k = np.floor((2 * a / edge + b) * u + n * p + 0.5)
        if not 0 <= k <= n:
            continue
        if edge >= 0.07 and v <= 0.92 - 4.2 / b:
            return int(k)
        height = (
            _log_ratio(mode, k) + _log_ratio(n - mode, n - k) + (k - mode) * math.log(p / (1 - p))
        )
        if math.log(v * (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b)) <= height:
            return int(k)


@jit
def _left(key: U64, node: int, total: int, edges: Array, low: int, high: int) -> int:
    """How many of a node's `total` fall in the first half of its rows."""
    left = edges[(low + high) // 2] - edges[low]
    mass = edges[high] - edges[low]
    p = min(left, mass - left) / mass
    own = _word(key, node)
    few = total * p < _BY_INVERSION_BELOW
    rarer = _by_inversion(own, total, p) if few else _by_rejection(own, total, p)
    return rarer if 2 * left <= mass else total - rarer


@jit
def draw_counts(
    key: U64, start: int, edges: Array, bounds: Array, order: Array, out: Array
) -> None:
    """`edges` are the cumulative counts of the sorted rows, and `bounds` where each stratum starts."""
    waiting = np.empty((66, 4), np.int64)
    for b in range(out.shape[0]):
        for s in range(len(bounds) - 1):
            own = _word(_word(key, start + b), s)
            low = bounds[s]
            high = bounds[s + 1]
            node = 1
            total = edges[high] - edges[low]
            depth = 0
            while True:
                while total > 0 and high - low > 1:
                    left = _left(own, node, total, edges, low, high)
                    middle = (low + high) // 2
                    # The second half waits on a stack while the first is split further.
                    waiting[depth, 0] = 2 * node + 1
                    waiting[depth, 1] = total - left
                    waiting[depth, 2] = middle
                    waiting[depth, 3] = high
                    node = 2 * node
                    total = left
                    high = middle
                    depth += 1
                out[b, order[low]] = total
                if depth == 0:
                    break
                depth -= 1
                node = waiting[depth, 0]
                total = waiting[depth, 1]
                low = waiting[depth, 2]
                high = waiting[depth, 3]


@jit
def count_before(key: U64, start: int, edges: Array, bounds: Array, place: int, out: Array) -> None:
    """The units drawn from the sorted rows before `place`, by one path down the tree."""
    s = min(int(np.searchsorted(bounds, place, "right")), len(bounds) - 1) - 1
    for b in range(len(out)):
        own = _word(_word(key, start + b), s)
        low = bounds[s]
        high = bounds[s + 1]
        node = 1
        total = edges[high] - edges[low]
        before = edges[low]
        while low < place < high:
            left = _left(own, node, total, edges, low, high)
            middle = (low + high) // 2
            if place < middle:
                node = 2 * node
                total = left
                high = middle
            else:
                node = 2 * node + 1
                total -= left
                low = middle
                before += left
        out[b] = before + total if place >= high else before


@jit
def select_pairs(
    key: U64, start: int, edges: Array, bounds: Array, s: int, ranks: Array, out: Array
) -> None:
    """The sorted rows of the drawn units of rank `ranks[b]` and the next, in stratum s."""
    for b in range(len(ranks)):
        own = _word(_word(key, start + b), s)
        low = bounds[s]
        high = bounds[s + 1]
        node = 1
        total = edges[high] - edges[low]
        rank = ranks[b] - edges[low]
        for side in range(2):
            fork = (0, 0, 0, 0)  # Where the next unit's path leaves this one's.
            while high - low > 1:
                left = _left(own, node, total, edges, low, high)
                middle = (low + high) // 2
                if rank < left:
                    if rank + 1 == left and left < total:
                        fork = (2 * node + 1, total - left, middle, high)
                    node = 2 * node
                    total = left
                    high = middle
                else:
                    node = 2 * node + 1
                    total -= left
                    low = middle
                    rank -= left
            out[b, side] = low
            if fork[0]:
                node, total, low, high = fork
                rank = 0

"""The random stream, compiled. Published results depend on every bit of it: never change it.

The stream is specified in docs/stream.md.
"""

import numpy as np

from resamplekit._jit import jit
from resamplekit._types import Array

U32 = np.uint32
U64 = np.uint64
Work = tuple[Array, Array, Array, Array]  # Random words and draws, each as 64 and as 32 bits.
GAMMA = U64(0x9E3779B97F4A7C15)
CHUNK = 2048  # Draws made at a time: even, and small enough for the first-level cache.
PAGE_BITS = 16
LANES = 64


@jit
def _mix(z: U64) -> U64:
    z = (z ^ (z >> U64(30))) * U64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> U64(27))) * U64(0x94D049BB133111EB)
    return z ^ (z >> U64(31))


@jit
def word(key: U64, counter: U64) -> U64:
    """Output `counter`, from 0, of SplitMix64 seeded with `key`."""
    return _mix(key + (counter + U64(1)) * GAMMA)


@jit
def _words(key: U64, first: int, count: int, out: Array) -> None:
    state = key + U64(first) * GAMMA
    for i in range(U64(count)):  # Unsigned indices let loops vectorize.
        state += GAMMA
        out[i] = _mix(state)


@jit
def _redraw(key: U64, position: U64, size: U64) -> U64:
    """Replace a rejected draw from a side stream, so that no other position is disturbed."""
    side = word(~key, position)
    attempt = U64(0)
    while True:
        product = (word(side, attempt) >> U64(32)) * size
        if U32(product) >= U64(1 << 32) % size:
            return product >> U64(32)
        attempt += U64(1)


@jit
def _draw(key: U64, position: U64, size: U64) -> U64:
    """One draw below `size`. This is the definition; the loops below are faster ways to it."""
    product = U64(U32(word(key, position >> U64(1)) >> U64(32) * (position & U64(1)))) * size
    if U32(product) < size and U32(product) < U64(2**32) % size:
        return _redraw(key, position, size)
    return product >> U64(32)


@jit
def _reject(
    key: U64, first: int, at: int, end: int, base: U32, size: U64, halves: Array, out: Array
) -> None:
    """Lemire's rule: redraw the few values that would make some results likelier than others."""
    threshold = U32(U64(2**32) % size)
    for start in range(at, end, 64):
        stop = min(start + 64, end)
        lowest = threshold
        for j in range(U64(start), U64(stop)):
            lowest = min(lowest, U32(halves[j] * size))
        if lowest < threshold:
            for i in range(start, stop):
                if U32(halves[i] * size) < threshold:
                    out[i] = base + _redraw(key, U64(first + i), size)


@jit
def _fill(key: U64, first: int, bounds: Array, stratum: int, work: Work) -> int:
    """Draw one chunk of positions, each within its stratum; return the stratum reached."""
    words, halves, pairs, out = work
    length = min(CHUNK, bounds[-1] - first)
    _words(key, first // 2, (length + 1) // 2, words)
    at = 0
    while at < length:
        while bounds[stratum + 1] <= first + at:
            stratum += 1
        end = min(length, bounds[stratum + 1] - first)
        base = U32(bounds[stratum])
        size = U64(U32(bounds[stratum + 1] - bounds[stratum]))
        lowest = U32(0xFFFFFFFF)
        if end - at == CHUNK:  # The same as below, two draws at a time.
            for j in range(U64(len(words))):
                low = U64(U32(words[j])) * size
                high = (words[j] >> U64(32)) * size
                pairs[j] = (low >> U64(32) | high >> U64(32) << U64(32)) + base * U64(2**32 + 1)
                lowest = min(lowest, min(U32(low), U32(high)))
        else:
            for j in range(U64(at), U64(end)):
                product = U64(halves[j]) * size
                out[j] = base + U32(product >> U64(32))
                lowest = min(lowest, U32(product))
        if lowest < size:  # Only then can a draw be rejected.
            _reject(key, first, at, end, base, size, halves, out)
        at = end
    return stratum


@jit
def draw_positions(key: U64, start: int, bounds: Array, work: Work, out: Array) -> None:
    """Fill row b of `out` with the draws of replicate ``start + b``."""
    chunk = work[3]
    for b in range(out.shape[0]):
        replicate_key = word(key, U64(start + b))
        stratum = np.int64(0)
        for first in range(0, out.shape[1], CHUNK):
            stratum = _fill(replicate_key, first, bounds, stratum, work)
            for j in range(U64(min(CHUNK, out.shape[1] - first))):
                out[b, U64(first) + j] = chunk[j]


@jit
def count_positions(
    key: U64, start: int, bounds: Array, paged: Array | None, totals: Array, work: Work, out: Array
) -> None:
    """Count the same draws. Those that fall in a page are counted in its total instead."""
    chunk = work[3]
    for b in range(out.shape[0]):
        replicate_key = word(key, U64(start + b))
        stratum = np.int64(0)
        counts = out[b]
        for first in range(0, out.shape[1], CHUNK):
            stratum = _fill(replicate_key, first, bounds, stratum, work)
            for j in range(U64(min(CHUNK, out.shape[1] - first))):
                page = U64(chunk[j]) >> U64(PAGE_BITS)
                if paged is not None and paged[page]:
                    totals[b, page] += 1
                else:
                    counts[chunk[j]] += 1


@jit
def count_one_stratum(key: U64, start: int, pairs: Array, draws: Array, out: Array) -> None:
    """`count_positions` for the commonest case, a third faster.

    Each short block is drawn while the one before it is counted, so that the processor overlaps
    vector arithmetic with scattered writes. `pairs` and `draws` view two blocks of memory.
    """
    n = out.shape[1]
    half = U64(len(pairs) // 2)
    size = U64(U32(n))
    block = U64(2) * half
    threshold = U32(U64(2**32) % size)
    for b in range(out.shape[0]):
        replicate_key = state = word(key, U64(start + b))
        here = ready = U64(0)
        for j in range(size):  # Clearing the row here also brings it into the cache.
            out[b, j] = 0
        for first in range(0, n + len(pairs), len(pairs)):
            if first < n:
                lowest = threshold
                for j in range(half):
                    state += GAMMA
                    bits = _mix(state)
                    low = U64(U32(bits)) * size
                    high = (bits >> U64(32)) * size
                    pairs[here + j] = low >> U64(32) | high >> U64(32) << U64(32)
                    lowest = min(lowest, min(U32(low), U32(high)))
                if lowest < threshold:
                    for j in range(block):
                        draws[U64(2) * here + j] = _draw(replicate_key, U64(first) + j, size)
            here = half - here
            for j in range(ready):
                out[b, draws[U64(2) * here + j]] += 1
            ready = min(block, U64(n - first))


@jit
def count_in_lanes(
    key: U64, start: int, bounds: Array, units: Array, work: Array, out: Array
) -> None:
    """`count_positions` and `fold` for few units, one position of many replicates at a time.

    Strata are then too short to fill a vector loop of their own.
    """
    keys = work[0]
    words = work[1]
    draws = work[2]
    for first in range(0, len(out), LANES):
        lanes = U64(min(LANES, len(out) - first))
        for b in range(lanes):
            keys[b] = word(key, U64(start + first) + b)
        for stratum in range(len(bounds) - 1):
            base = U64(bounds[stratum])
            size = U64(U32(bounds[stratum + 1] - bounds[stratum]))
            for j in range(base, base + size):
                shift = U64(32) * (j & U64(1))
                lowest = U32(0xFFFFFFFF)
                if not shift:
                    for b in range(lanes):
                        words[b] = word(keys[b], j >> U64(1))
                for b in range(lanes):
                    product = U64(U32(words[b] >> shift)) * size
                    draws[b] = base + (product >> U64(32))
                    lowest = min(lowest, U32(product))
                if lowest < size:  # Only then can a draw be rejected.
                    for b in range(lanes):
                        draws[b] = base + _draw(keys[b], j, size)
                for b in range(lanes):
                    out[U64(first) + b, U64(units[draws[b]])] += 1


@jit
def place_in_pages(key: U64, start: int, paged: Array, used: Array, out: Array) -> None:
    """Give each draw that fell in a page the next place from that page's own stream."""
    for b in range(out.shape[0]):
        replicate_key = word(key, U64(start + b))
        for j in range(out.shape[1]):
            page = U64(out[b, j]) >> U64(PAGE_BITS)
            if paged[page]:
                turn = U64(used[b, page])
                bits = word(word(replicate_key, page), turn >> U64(2)) >> U64(16) * (turn & U64(3))
                out[b, j] = page << U64(PAGE_BITS) | bits & U64(0xFFFF)
                used[b, page] += 1


@jit
def count_in_pages(
    key: U64, start: int, totals: Array, words: Array, places: Array, out: Array
) -> None:
    """Count the same places, one page at a time, so that the counts stay in the cache."""
    for b in range(out.shape[0]):
        for page in range(totals.shape[1]):
            page_key = word(word(key, U64(start + b)), U64(page))
            counts = out[b, page << PAGE_BITS :]
            for first in range(0, totals[b, page], len(places)):
                _words(page_key, first // 4, len(words), words)
                for j in range(U64(min(len(places), totals[b, page] - first))):
                    counts[places[j]] += 1


@jit
def fold(counts: Array, pools: Array, pool_of: Array, out: Array) -> None:
    """Add each position's count to that of the unit which its row's pool has there."""
    for b in range(counts.shape[0]):
        pool = U64(pool_of[b])
        for j in range(U64(counts.shape[1])):
            out[b, U64(pools[pool, j])] += counts[b, j]


@jit
def draw_integers(key: U64, start: int, high: U64, out: Array) -> None:
    """The draws of `draw_positions`, for any number of them below one bound."""
    for b in range(out.shape[0]):
        replicate_key = word(key, U64(start + b))
        for j in range(out.shape[1]):
            out[b, j] = _draw(replicate_key, U64(j), high)


@jit
def draw_uniforms(key: U64, start: int, out: Array) -> None:
    """Midpoints of a 52-bit grid, so that neither 0 nor 1 occurs."""
    for b in range(out.shape[0]):
        replicate_key = word(key, U64(start + b))
        for j in range(out.shape[1]):
            out[b, j] = (np.int64(word(replicate_key, U64(j)) >> U64(12)) + 0.5) * 2.0**-52


@jit
def draw_subsets(
    uniforms: Array, bounds: Array, shares: Array, replace: bool, taken: Array, out: Array
) -> None:
    """Each stratum's share of its positions; without replacement, by Floyd's rule."""
    for b in range(out.shape[0]):
        j = 0
        for stratum in range(len(shares)):
            start = bounds[stratum]
            size = bounds[stratum + 1] - bounds[stratum]
            for k in range(shares[stratum]):
                reach = size if replace else size - shares[stratum] + k + 1
                position = start + int(uniforms[b, j] * reach)
                if taken[position]:
                    position = start + reach - 1
                out[b, j] = position
                taken[position] = not replace
                j += 1
        for j in range(out.shape[1]):
            taken[out[b, j]] = False


@jit
def _uniform(key: U64, counter: int) -> float:
    return (np.int64(word(key, U64(counter)) >> U64(12)) + 0.5) * 2.0**-52


@jit
def draw_gammas(key: U64, start: int, shapes: Array, out: Array) -> None:
    """By Marsaglia and Tsang's method. Each draw has its own uniforms, three to an attempt."""
    for b in range(out.shape[0]):
        for j in range(out.shape[1]):
            own = word(word(key, U64(start + b)), U64(j))
            shape = shapes[j]
            # A shape below 1 is raised by 1 here, and lowered again at the end.
            d = (shape + 1 if shape < 1 else shape) - 1 / 3
            at = 1
            while True:
                radius = np.sqrt(-2 * np.log(_uniform(own, at)))
                z = radius * np.cos(2 * np.pi * _uniform(own, at + 1))
                v = (1 + z / np.sqrt(9 * d)) ** 3
                if v > 0 and np.log(_uniform(own, at + 2)) < z * z / 2 + d * (1 - v + np.log(v)):
                    break
                at += 3
            out[b, j] = d * v * (_uniform(own, 0) ** (1 / shape) if shape < 1 else 1.0)

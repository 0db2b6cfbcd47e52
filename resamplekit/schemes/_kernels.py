"""The random stream, compiled. Published results depend on every bit of it: never change it.

The stream is specified in docs/architecture.md.
"""

import numpy as np

from resamplekit._jit import jit
from resamplekit._types import Array

U32 = np.uint32
U64 = np.uint64
CHUNK = 512  # Draws made at a time: even, and small enough for the first-level cache.


@jit
def word(key: U64, counter: U64) -> U64:
    """Output `counter`, from 0, of SplitMix64 seeded with `key`."""
    z = key + (counter + U64(1)) * U64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> U64(30))) * U64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> U64(27))) * U64(0x94D049BB133111EB)
    return z ^ (z >> U64(31))


@jit
def _redraw(key: U64, position: U64, size: U64) -> U64:
    """Replace a rejected draw from a side stream, so that no other position is disturbed."""
    side, attempt = word(~key, position), U64(0)
    while True:
        product = (word(side, attempt) >> U64(32)) * size
        if U32(product) >= U64(1 << 32) % size:
            return product >> U64(32)
        attempt += U64(1)


@jit
def _fill(
    key: U64, first: int, bounds: Array, stratum: int, words: Array, halves: Array, out: Array
) -> int:
    """Draw one chunk of positions, each within its stratum; return the stratum reached."""
    length = min(CHUNK, bounds[-1] - first)
    for i in range((length + 1) // 2):
        words[i] = word(key, U64(first // 2 + i))
    at = 0
    while at < length:
        while bounds[stratum + 1] <= first + at:
            stratum += 1
        end = min(length, bounds[stratum + 1] - first)
        base, size = U32(bounds[stratum]), U32(bounds[stratum + 1] - bounds[stratum])
        lowest = U32(0xFFFFFFFF)
        for j in range(U64(at), U64(end)):  # Unsigned indices let the loop vectorize.
            product = U64(halves[j]) * U64(size)
            out[j] = base + U32(product >> U64(32))
            lowest = min(lowest, U32(product))
        if lowest < size:  # Only then can Lemire's rule reject a draw.
            threshold = U64(1 << 32) % U64(size)
            for i in range(at, end):
                if U32(U64(halves[i]) * U64(size)) < threshold:
                    out[i] = base + _redraw(key, U64(first + i), U64(size))
        at = end
    return stratum


@jit
def draw_positions(
    key: U64, start: int, bounds: Array, words: Array, chunk: Array, out: Array
) -> None:
    """Fill row b of `out` with the draws of replicate ``start + b``."""
    halves = words.view(U32)
    for b in range(out.shape[0]):
        replicate_key, stratum = word(key, U64(start + b)), np.int64(0)
        for first in range(0, out.shape[1], CHUNK):
            stratum = _fill(replicate_key, first, bounds, stratum, words, halves, chunk)
            for j in range(U64(min(CHUNK, out.shape[1] - first))):
                out[b, U64(first) + j] = chunk[j]


@jit
def count_positions(
    key: U64,
    start: int,
    bounds: Array,
    pools: Array | None,
    per_pool: int,
    words: Array,
    chunk: Array,
    out: Array,
) -> None:
    """Add the same draws to counts. A pool names the unit at each position."""
    halves = words.view(U32)
    for b in range(out.shape[0]):
        replicate_key, stratum = word(key, U64(start + b)), np.int64(0)
        pool = U64((start + b) // per_pool - start // per_pool)
        for first in range(0, out.shape[1], CHUNK):
            stratum = _fill(replicate_key, first, bounds, stratum, words, halves, chunk)
            for j in range(U64(min(CHUNK, out.shape[1] - first))):
                if pools is None:
                    out[b, chunk[j]] += 1
                else:
                    out[b, U64(pools[pool, chunk[j]])] += 1


@jit
def draw_integers(key: U64, start: int, high: U64, out: Array) -> None:
    """The draws of `draw_positions`, for any number of them below one bound."""
    threshold = U64(1 << 32) % high
    for b in range(out.shape[0]):
        replicate_key = word(key, U64(start + b))
        for j in range(out.shape[1]):
            product = U64(U32(word(replicate_key, U64(j // 2)) >> U64(32 * (j % 2)))) * high
            accepted = U32(product) >= threshold
            out[b, j] = product >> U64(32) if accepted else _redraw(replicate_key, U64(j), high)


@jit
def draw_uniforms(key: U64, start: int, out: Array) -> None:
    """Midpoints of a 52-bit grid, so that neither 0 nor 1 occurs."""
    for b in range(out.shape[0]):
        replicate_key = word(key, U64(start + b))
        for j in range(out.shape[1]):
            out[b, j] = (np.int64(word(replicate_key, U64(j)) >> U64(12)) + 0.5) * 2.0**-52

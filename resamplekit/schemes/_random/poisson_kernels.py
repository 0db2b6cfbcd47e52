"""Poisson counts, compiled. The stream is specified in docs/stream.md: never change it."""

import math
from fractions import Fraction
from itertools import accumulate

import numpy as np

from resamplekit._jit import jit
from resamplekit._types import Array

U8 = np.uint8
U16 = np.uint16
U64 = np.uint64
_SUMS = list(accumulate(Fraction(1, math.factorial(k)) for k in range(40)))
STEPS = np.array([int(2**64 * part / _SUMS[-1]) for part in _SUMS[:21]], U64)
_TOPS = (STEPS[:8] >> U64(48)).astype(U16)  # All later steps begin as the last of these does.
_CHUNK = 512


@jit
def _word(key: U64, counter: U64) -> U64:
    """A copy of `kernels.word`, which Numba's cache would not watch from here."""
    z = key + (counter + U64(1)) * U64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> U64(30))) * U64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> U64(27))) * U64(0x94D049BB133111EB)
    return z ^ (z >> U64(31))


@jit
def words(keys: Array, counters: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] = _word(keys[i], counters[i])


@jit
def _settle(key: U64, ids: Array, tops: Array, out: Array) -> None:
    """Draw the other 48 bits where the first 16 leave the count open: once in 8,192."""
    for i in range(len(out)):
        if tops[i] == _TOPS[out[i]]:
            uniform = U64(tops[i]) << U64(48) | _word(key, ids[i]) >> U64(16)
            while out[i] < len(STEPS) and uniform >= STEPS[out[i]]:
                out[i] += 1


@jit
def _count(tops: Array, out: Array) -> bool:
    """The steps that the first 16 bits pass, and whether any leave that open."""
    unsettled = False
    for i in range(U64(len(out))):
        count = U8(0)
        tied = False
        for k in range(len(_TOPS)):
            count = U8(count + (tops[i] > _TOPS[k]))
            tied |= tops[i] == _TOPS[k]
        out[i] = count
        unsettled |= tied
    return unsettled


@jit
def draw_counts(key: U64, rest_key: U64, start: int, ids: Array, out: Array) -> None:
    """Fill row b of `out` with the counts of replicate ``start + b``. A word serves four."""
    bits = np.empty(_CHUNK, U64)
    tops = np.empty(_CHUNK, U16)
    stop = start + out.shape[0]
    for first in range(0, len(ids), _CHUNK):
        own = ids[first : first + _CHUNK]
        for r in range(start, stop):
            if r == start or r % 4 == 0:
                shared = _word(key, U64(r // 4))
                for i in range(U64(len(own))):
                    bits[i] = _word(shared, own[i])
            shift = U64(16 * (r % 4))
            for i in range(U64(len(own))):
                tops[i] = U16(bits[i] >> shift)
            counts = out[r - start, first : first + _CHUNK]
            if _count(tops, counts):
                _settle(_word(rest_key, U64(r)), own, tops, counts)

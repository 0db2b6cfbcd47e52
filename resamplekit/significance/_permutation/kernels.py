"""Arrangements, compiled. Published results depend on them: docs/stream.md is their spec."""

import numpy as np

from resamplekit._jit import jit
from resamplekit._types import Array


@jit
def shuffle(uniforms: Array, places: Array, firsts: Array, out: Array) -> None:
    """Step s swaps the label at ``places[s]`` with one from ``firsts[s]`` up to that place."""
    for b in range(out.shape[0]):
        labels, own = out[b], uniforms[b]
        for s in range(np.uint64(len(places))):  # Unsigned indices need no check for wrapping.
            j = places[s]
            i = np.uint32(firsts[s] + np.uint32(own[s] * np.int32(j - firsts[s] + 1)))
            labels[i], labels[j] = labels[j], labels[i]


@jit
def unrank(
    start: int, labels: Array, counts: Array, runs: Array, totals: Array, out: Array
) -> None:
    """Row b is arrangement ``start + b``. Block g has the labels ``runs[g]`` to ``runs[g + 1]``."""
    for b in range(out.shape[0]):
        rest, left, place = start + b, counts.copy(), 0
        for g in range(len(totals)):
            total, size = totals[g], 0
            rank, rest = rest % total, rest // total
            for k in range(runs[g], runs[g + 1]):
                size += counts[k]
            for free in range(size, 0, -1):
                k = runs[g]
                while rank >= total * left[k] // free:
                    rank -= total * left[k] // free
                    k += 1
                total = total * left[k] // free
                out[b, place] = labels[k]
                left[k] -= 1
                place += 1

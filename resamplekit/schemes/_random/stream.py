"""Counter-based random numbers: those of replicate r need none from the replicates before it."""

import math
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from resamplekit._types import Array

MOST_ROWS = 2**31 - 1
_MOST_IN_LANES = 400  # Units whose counts, for all the lanes, stay in the first-level cache.
_PAGED_ABOVE = 2**21  # Part of the stream: above this, counts would not fit in a cache.


@dataclass(frozen=True)
class Stream:
    """The source of randomness that a scheme is handed.

    The same call gives the same numbers again, on any platform. For a second, independent set of
    numbers in the same replicates, use `child`.

    Examples
    --------
    >>> import resamplekit as rk
    >>> stream = rk.schemes.Stream.from_seed(1)
    >>> both = stream.integers(range(2), high=10, size=5)
    >>> bool((both[1] == stream.integers(range(1, 2), high=10, size=5)).all())
    True
    """

    key: int

    @classmethod
    def from_seed(cls, seed: int) -> "Stream":
        """The stream that ``rng=seed`` stands for."""
        return cls(_hash(str(seed)))

    def child(self, purpose: str) -> "Stream":
        """An independent stream, fixed by this one and by `purpose`."""
        return Stream(_hash(f"{self.key}/{purpose}"))

    def integers(self, replicates: range, high: int, size: int) -> Array:
        """A row of `size` integers from 0 to ``high - 1`` for each replicate."""
        from resamplekit.schemes._random import kernels

        if not 1 <= high <= MOST_ROWS:
            raise ValueError(f"high must be between 1 and {MOST_ROWS:,}; got {high}.")
        out = np.empty((len(replicates), size), np.intp)
        kernels.draw_integers(np.uint64(self.key), replicates.start, np.uint64(high), out)
        return out

    def uniforms(self, replicates: range, size: int) -> Array:
        """A row of `size` numbers strictly between 0 and 1 for each replicate."""
        from resamplekit.schemes._random import kernels

        out = np.empty((len(replicates), size))
        kernels.draw_uniforms(np.uint64(self.key), replicates.start, out)
        return out

    def generator(self, replicate: int) -> np.random.Generator:
        """A NumPy generator for one replicate. It is repeatable within a NumPy version only."""
        return np.random.Generator(np.random.PCG64([self.key, replicate]))


def draw_positions(stream: Stream, replicates: range, bounds: Array) -> Array:
    """For each position, one drawn from the same span of `bounds`."""
    from resamplekit.schemes._random import kernels

    out = np.empty((len(replicates), bounds[-1]), np.intp)
    start = replicates.start
    kernels.draw_positions(np.uint64(stream.key), start, bounds, _work(kernels.CHUNK), out)
    paged = _pages(bounds)
    if paged is not None:
        used = np.zeros((len(out), len(paged)), np.int64)
        kernels.place_in_pages(np.uint64(stream.child("pages").key), start, paged, used, out)
    return out


def count_positions(stream: Stream, replicates: range, bounds: Array) -> Array:
    """How often `draw_positions` draws each position."""
    from resamplekit.schemes._random import kernels

    # A count is binomial with mean 1, so it passes 255 with probability below 1e-500; one of an
    # inner resample does so with probability below 1e-150.
    out = np.empty((len(replicates), bounds[-1]), np.uint8)
    start = replicates.start
    paged = _pages(bounds)
    if paged is None and len(bounds) == 2:
        block = min(64, 32 * math.ceil(out.shape[1] / 32))
        _, _, pairs, draws = _work(2 * block)
        kernels.count_one_stratum(np.uint64(stream.key), start, pairs, draws, out)
        return out
    out.fill(0)
    work = _work(kernels.CHUNK)
    totals = np.zeros((len(out), 0 if paged is None else len(paged)), np.int64)
    kernels.count_positions(np.uint64(stream.key), start, bounds, paged, totals, work, out)
    if paged is not None:
        key = np.uint64(stream.child("pages").key)
        kernels.count_in_pages(key, start, totals, work[0], work[0].view(np.uint16), out)
    return out


def count_units(stream: Stream, replicates: range, bounds: Array, order: Array | None) -> Array:
    """How often each unit is drawn, where position j holds the unit ``order[j]``."""
    from resamplekit.schemes._random import kernels

    if order is not None and bounds[-1] <= _MOST_IN_LANES and len(replicates) >= kernels.LANES:
        out = np.zeros((len(replicates), bounds[-1]), np.uint8)
        work = np.empty((3, kernels.LANES), np.uint64)
        kernels.count_in_lanes(np.uint64(stream.key), replicates.start, bounds, order, work, out)
        return out
    counts = count_positions(stream, replicates, bounds)
    if order is None:
        return counts
    return fold(counts, order[np.newaxis], np.zeros(len(counts), np.intp))


def draw_gammas(stream: Stream, replicates: range, shapes: Array) -> Array:
    """A row of gamma variates for each replicate. A shape of 0 gives 0."""
    from resamplekit.schemes._random import kernels

    out = np.empty((len(replicates), len(shapes)))
    kernels.draw_gammas(np.uint64(stream.key), replicates.start, shapes.astype(np.float64), out)
    return out


def fold(counts: Array, pools: Array, pool_of: Array) -> Array:
    """Counts of positions as counts of units. Row b has the units ``pools[pool_of[b]]``."""
    from resamplekit.schemes._random import kernels

    out = np.zeros(counts.shape, np.uint8)
    kernels.fold(counts, pools, pool_of, out)
    return out


def _pages(bounds: Array) -> Array | None:
    """For large data, which runs of 65,536 positions lie wholly within one stratum."""
    if bounds[-1] <= _PAGED_ABOVE:
        return None
    starts = np.arange(0, bounds[-1], 2**16)
    return bounds[bounds.searchsorted(starts, "right")] >= starts + 2**16


def _work(chunk: int) -> tuple[Array, Array, Array, Array]:
    # Allocating here rather than in the kernels shortens their compilation. Numba runs on
    # little-endian machines only, so the low half of a word comes first in the view.
    words, draws = np.empty((2, chunk // 2), np.uint64)
    return words, words.view(np.uint32), draws, draws.view(np.uint32)


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little")

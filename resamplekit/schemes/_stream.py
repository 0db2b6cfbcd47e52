"""Counter-based random numbers: those of replicate r need none from the replicates before it."""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from resamplekit._types import Array

MOST_ROWS = 2**31 - 1
_UNUSED_PER_POOL = 2**62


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
        from resamplekit.schemes import _kernels

        if not 1 <= high <= MOST_ROWS:
            raise ValueError(f"high must be between 1 and {MOST_ROWS:,}; got {high}.")
        out = np.empty((len(replicates), size), np.intp)
        _kernels.draw_integers(np.uint64(self.key), replicates.start, np.uint64(high), out)
        return out

    def uniforms(self, replicates: range, size: int) -> Array:
        """A row of `size` numbers strictly between 0 and 1 for each replicate."""
        from resamplekit.schemes import _kernels

        out = np.empty((len(replicates), size))
        _kernels.draw_uniforms(np.uint64(self.key), replicates.start, out)
        return out

    def generator(self, replicate: int) -> np.random.Generator:
        """A NumPy generator for one replicate. It is repeatable within a NumPy version only."""
        return np.random.Generator(np.random.PCG64([self.key, replicate]))


def draw_positions(stream: Stream, replicates: range, bounds: Array) -> Array:
    """For each position, one drawn from the same span of `bounds`."""
    from resamplekit.schemes import _kernels

    out = np.empty((len(replicates), bounds[-1]), np.intp)
    key = np.uint64(stream.key)
    _kernels.draw_positions(key, replicates.start, bounds, *_scratch(_kernels.CHUNK), out)
    return out


def count_positions(
    stream: Stream,
    replicates: range,
    bounds: Array,
    pools: Array | None,
    per_pool: int = _UNUSED_PER_POOL,
) -> Array:
    """How often `draw_positions` draws each unit; each pool serves `per_pool` replicates."""
    from resamplekit.schemes import _kernels

    # A count is binomial with mean 1, so it passes 255 with probability below 1e-500; one of an
    # inner resample does so with probability below 1e-150.
    out = np.zeros((len(replicates), bounds[-1]), np.uint8)
    key, scratch = np.uint64(stream.key), _scratch(_kernels.CHUNK)
    _kernels.count_positions(key, replicates.start, bounds, pools, per_pool, *scratch, out)
    return out


def _scratch(chunk: int) -> tuple[Array, Array]:
    # Allocating here rather than in the kernels shortens their compilation.
    return np.empty(chunk // 2, np.uint64), np.empty(chunk, np.uint32)


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little")

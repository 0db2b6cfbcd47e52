"""The resamples that R's ``boot`` draws."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, check_memory
from resamplekit.schemes._interface.design import Design
from resamplekit.schemes._random.stream import Stream
from resamplekit.schemes._rows.ordinary import UnitScheme

_MOST_AT_ONCE = 2**20


@dataclass(frozen=True)
class RSeed:
    """A seed that gives the very resamples of ``set.seed(seed); boot(...)`` in R 3.6 or later.

    R fills its R×n index array by column, so such a run holds that array, cannot be extended, and
    serves ordinary resampling only. Strata are taken in the order of a categorical's levels, or
    else sorted by value (text by code point, which may differ from R's locale).

    Parameters
    ----------
    seed : int
        The argument of ``set.seed``.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot(np.mean, np.arange(113), R=5, rng=rk.RSeed(123))
    >>> (result.indices()[:, 0] + 1).tolist()
    [31, 79, 51, 14, 67]
    """

    seed: int

    def __post_init__(self) -> None:
        whole = isinstance(self.seed, Integral) and not isinstance(self.seed, bool)
        if not whole or abs(self.seed) >= 2**31:
            raise ValueError(f"RSeed takes a 32-bit integer, as set.seed does; got {self.seed!r}.")
        object.__setattr__(self, "seed", int(self.seed))

    def __repr__(self) -> str:
        return f"RSeed({self.seed})"


class ROrdinary(UnitScheme):
    """Ordinary resampling, read from R's index array."""

    def __init__(self, seed: RSeed, R: int) -> None:
        self.seed = seed
        self.R = R
        self._array: Array | None = None

    def check(self, design: Design) -> list[Note]:
        self._filled(design)  # Now, so that a refusal comes first and threads share one array.
        return super().check(design)

    def draw_units(self, design: Design, stream: Stream, replicates: range) -> Array:
        columns = self._filled(design)[:, replicates.start : replicates.stop]
        return columns.T.astype(np.intp, order="C")

    def _filled(self, design: Design) -> Array:
        if self._array is None:
            self._array = _index_array(self.seed.seed, design, self.R)
        return self._array


def _index_array(seed: int, design: Design, R: int) -> Array:
    """The transpose of R's array, which it fills by column, one stratum after another."""
    check_memory(
        4 * R * design.n,
        f"R's index array for R={R:,} and n={design.n:,}",
        "Use an integer seed instead of RSeed: it needs no such array.",
    )
    bits = _seeded(seed)
    array = np.empty((design.n, R), np.int32)
    strata = np.zeros(design.n, int) if design.strata is None else design.strata
    order = np.argsort(strata, kind="stable")
    step = max(1, _MOST_AT_ONCE // R)
    for rows in np.split(order, np.cumsum(np.bincount(strata))[:-1]):
        for start in range(0, len(rows), step):
            slots = rows[start : start + step]
            array[slots] = rows[_sample(bits, len(rows), len(slots) * R)].reshape(-1, R)
    return array


def _seeded(seed: int) -> np.random.MT19937:
    """R fills the state from a linear congruential generator, after 51 steps of it."""
    state = []
    for _ in range(51 + 624):
        seed = (69069 * seed + 1) % 2**32
        state.append(seed)
    bits = np.random.MT19937(0)
    key = np.array(state[51:], np.uint32)
    bits.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}
    return bits


def _sample(bits: np.random.MT19937, n: int, size: int) -> Array:
    """``sample.int(n, size, TRUE) - 1``: candidates are built 16 bits at a time, then rejected."""
    if n == 1:  # boot draws nothing for a stratum of one row.
        return np.zeros(size, np.intp)
    width = (n - 1).bit_length()
    pieces = width // 16 + 1
    kept = []
    while size:  # Never draw more than is still needed: the next stratum continues the stream.
        raw = (bits.random_raw((size, pieces)) >> 16).astype(np.int64)
        candidates = (raw @ 65536 ** np.arange(pieces)[::-1]) % 2**width
        kept.append(candidates[candidates < n])
        size -= len(kept[-1])
    return np.concatenate(kept)

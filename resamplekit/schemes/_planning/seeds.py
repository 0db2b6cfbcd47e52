"""The seed that ``rng=`` stands for."""

import secrets
from numbers import Integral
from typing import Any

import numpy as np

from resamplekit.schemes._rows.r_stream import RSeed

Seed = int | RSeed


def as_seed(rng: Any) -> Seed:
    """The seed that repeats a run. A generator is advanced, as by any other draw from it."""
    if isinstance(rng, RSeed):
        return rng
    if rng is None:
        return secrets.randbits(53)
    if isinstance(rng, np.random.Generator):
        return int(rng.bit_generator.random_raw()) % 2**63
    if isinstance(rng, np.random.SeedSequence):
        return int(rng.generate_state(1, np.uint64)[0]) % 2**63
    if not isinstance(rng, Integral) or isinstance(rng, bool):
        raise TypeError(
            "rng must be an integer, a numpy SeedSequence or Generator, rk.RSeed(n) or None; "
            f"got {rng!r}."
        )
    if int(rng) < 0:
        raise ValueError(f"rng must be an integer of 0 or more; got {rng}.")
    return int(rng)

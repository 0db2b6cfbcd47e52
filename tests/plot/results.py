"""Data and results for the tests of figures."""

import numpy as np

import resamplekit as rk
from tests.helpers import lognormal

ODD = r"_$\frac{a$ 5%"  # A name that Matplotlib would hide, or read as mathematics.
X = lognormal(40)
ONE = rk.boot({ODD: np.mean}, X, 999, rng=1)
SEVERAL = rk.boot({ODD: np.mean, "flat": lambda x: 1.0, "nan": lambda x: np.nan}, X, 199, rng=1)

RNG = np.random.default_rng(0)
P = RNG.random(300)
TIME = RNG.exponential(size=300)
ARM = np.tile(["a", "b"], 150)
Y = RNG.random(300) < P
MODELS = {ODD: P, "b": (P + RNG.random(300)) / 2}


def study():
    return rk.coverage(
        np.mean,
        lambda n, rng: rng.exponential(size=n),
        1,
        10,
        {ODD: "basic"},
        R=99,
        trials=60,
        rng=1,
    )

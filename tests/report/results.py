"""Results for the tests of tables and methods texts."""

from dataclasses import replace

import numpy as np
import pandas as pd

import resamplekit as rk

RNG = np.random.default_rng(0)
TRIAL = pd.DataFrame(
    {"y": RNG.normal(5, size=120), "sex": ["F", "M"] * 60, "arm": ["c", "c", "t", "t"] * 30}
)
A = rk.boot(np.mean, RNG.normal(size=40), 199, rng=40)
B = rk.boot(np.mean, RNG.normal(size=50), 199, rng=50)
DASH = "\N{EN DASH}"


def fixed(estimate, low, high):
    return replace(rk.ci.normal(A), estimate=estimate, low=low, high=high)


def by(*keys, statistic=np.mean):
    return rk.boot(statistic, TRIAL, 199, columns="y", by=list(keys), rng=1)


def signs(n):
    return rk.permutation_test(rk.stats.mean, np.arange(n) - 9.0, 99, paired=True, rng=1)

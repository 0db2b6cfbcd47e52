import itertools
import json
from pathlib import Path

import numpy as np

import resamplekit as rk

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests/fixtures"
X5 = np.array([1.0, 2, 3, 4, 10])


def fixture(name):
    return json.loads((FIXTURES / f"{name}.json").read_text())


def all_resamples(x):
    return np.array(list(itertools.product(x, repeat=len(x))))


def exact(statistic, x):
    """The result over every possible resample."""
    t = statistic(all_resamples(x), axis=1)
    return rk.BootResult.from_replicates(statistic(x), t, rk.jackknife(statistic, x).influence)


def plain(statistic):
    """The same function, with its kernel and its axis parameter hidden."""
    return lambda *args, **kwargs: statistic(*args, **kwargs)


def noted(interval, text):
    return any(text in note for note in interval.notes)


def lognormal(n, seed=0):
    return np.random.default_rng(seed).lognormal(size=n)


def close(actual, expected, tolerance=1e-10):
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)

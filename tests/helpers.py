import itertools
import json
from pathlib import Path

import numpy as np

import resamplekit as rk

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests/fixtures"
X5 = np.array([1.0, 2, 3, 4, 10])


def fixture(name):
    return json.loads((FIXTURES / "r" / f"{name}.json").read_text())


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


def check_kernel(statistic, data, oracle, *, weights=None, seed=0, closed_form=True, **kwargs):
    """Hold a kernel equal to an oracle on each resample, and its jackknife to brute force."""

    def expected(rows):
        extra = {} if weights is None else {"sample_weight": weights[rows]}
        return np.asarray(oracle(*(column[rows] for column in data), **extra), dtype=float)

    everything = np.arange(len(data[0]))
    if np.isnan(expected(everything)).all():
        assert np.isnan(statistic(*data, sample_weight=weights, **kwargs)).all()
        return
    result = rk.boot(statistic, data, R=5, rng=seed, sample_weight=weights, kwargs=kwargs)
    close(result.t0, expected(everything), 1e-9)
    close(result.t, [expected(rows) for rows in result.indices()], 1e-9)
    kernel = statistic.bind_kernel(*data, sample_weight=weights, **kwargs)
    assert kernel.closed_form == closed_form
    if closed_form:
        check_jackknife(kernel, np.vstack([np.ones(len(everything), int), result.frequencies()]))


def check_jackknife(kernel, counts):
    with np.errstate(all="ignore"):
        value = lambda counts: kernel.evaluate(kernel.tally(counts))
        for row, changes in zip(counts, kernel.jackknife(counts), strict=True):
            brute = value((row - np.eye(len(row), dtype=int))[row > 0]) - value(row[None])
            close(changes[row > 0], brute, 1e-9)

"""Ties, atoms, and the Monte Carlo error of limits."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import norm

import resamplekit as rk
from resamplekit.ci._distribution import Distribution

EPS32 = float(np.finfo(np.float32).eps)


def test_ties_follow_the_precision_but_spare_real_spread():
    t = np.repeat([0.6, 0.7 - 6e-8, 0.7, 0.8], 25)
    assert Distribution.of(0.7, t, "standard", EPS32).below_and_tied == (25, 50)
    assert Distribution.of(0.7, t, "standard").below_and_tied == (50, 25)
    assert Distribution.of(0.7, t[25:75], "standard", EPS32).constant
    t = np.random.default_rng(0).normal(1e4, 0.016, 999).astype(np.float32).astype(float)
    column = Distribution.of(1e4, t, "standard", EPS32)
    assert column.below_and_tied == ((t < 1e4).sum(), (t == 1e4).sum())
    assert not column.constant


def test_the_number_of_atoms_is_one_over_the_chance_of_a_tie():
    t = np.repeat([0.0, 1, 2, 3], [5, 3, 1, 1])
    tied = [a == b for a, b in combinations(t, 2)]
    assert Distribution.of(1.0, t, "standard").atoms == pytest.approx(1 / np.mean(tied))


@pytest.mark.parametrize(
    "method",
    ["normal", "basic", "percentile", "bc", "bca", "studentized", "calibrated", "hdi", "band"],
)
def test_the_monte_carlo_error_is_the_spread_over_seeds(method):
    x = np.random.default_rng(0).exponential(size=40)
    intervals = [
        getattr(rk.ci, method)(rk.boot(np.mean, x, 999, rng=seed), 0.9) for seed in range(200)
    ]
    claimed = np.mean([interval.mc_error for interval in intervals], axis=0)
    np.testing.assert_allclose(claimed, np.std(intervals, axis=0, ddof=1), rtol=0.25)


@pytest.mark.parametrize(("method", "R"), [("bca", 999), ("percentile", 199), ("percentile", 599)])
def test_it_holds_at_the_outermost_replicates_too(method, R):
    x = np.random.default_rng(0).exponential(size=24)
    intervals = [
        getattr(rk.ci, method)(rk.boot(np.mean, x, R, rng=seed), 0.99) for seed in range(300)
    ]
    claimed = np.mean([interval.mc_error for interval in intervals], axis=0)
    np.testing.assert_allclose(claimed, np.std(intervals, axis=0, ddof=1), rtol=0.25)


@pytest.mark.parametrize("ties", [0, 100_000])
def test_bcas_monte_carlo_error_is_the_delta_methods(ties):
    t = np.append(np.linspace(-1, 1, 100_000), np.zeros(ties))
    density, score = 50_000 / len(t), (t < 0) + (t == 0) / 2
    result = rk.BootResult.from_replicates(0.0, t, np.array([9.0] + [-1.0] * 9))
    interval = rk.ci.bca(result, 0.8)
    for z, limit, error in zip(norm.ppf([0.1, 0.9]), interval, interval.mc_error, strict=True):
        z0 = norm.ppf([0.5 - 1e-6, 0.5 + 1e-6])
        slope = np.diff(norm.cdf(z0 + (z0 + z) / (1 - interval.acceleration * (z0 + z)))) / 2e-6
        expected = np.std(slope * score - (t <= limit)) / np.sqrt(len(t)) / density
        assert error == pytest.approx(expected, rel=0.01)


def test_the_hdis_error_holds_when_many_replicates_lie_outside():
    rng = np.random.default_rng(0)
    t = np.sort(rng.normal(size=(200, 40_000)))
    lows = t[np.arange(200), np.argmin(t[:, 20_000:] - t[:, :20_000], axis=1)]
    claimed = [rk.ci.hdi(rk.BootResult.from_replicates(0.0, row), 0.5).mc_error for row in t[:10]]
    np.testing.assert_allclose(np.mean(claimed), lows.std(ddof=1), rtol=0.25)

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import norm

import resamplekit as rk
from resamplekit.ci._distribution import Distribution
from tests.helpers import noted, plain

NORMAL = np.random.default_rng(1).normal(size=40)


def test_a_few_atoms():
    with pytest.warns(rk.ResampleWarning, match="few values"):
        rk.ci.percentile(rk.boot(np.median, [1, 2, 3, 4, 5] * 9, rng=1))


@pytest.mark.parametrize(
    ("statistic", "method"), [(np.mean, "percentile"), (np.mean, "abc"), (plain(np.mean), "bca")]
)
def test_one_dominant_row(statistic, method):
    with pytest.warns(rk.ResampleWarning, match=r"One row \(number 40,") as caught:
        rk.boot_ci(rk.boot(statistic, [*NORMAL, 30], 1999, rng=1), method)
    assert str(caught[0].message).count("dominates") == 1


def test_a_large_bias_and_a_large_acceleration():
    assert noted(
        rk.ci.percentile(rk.boot(lambda x: len(set(x)), NORMAL, 999, rng=1)), "bias is large"
    )
    assert noted(rk.ci.bca(rk.boot(np.mean, [*NORMAL, 12], rng=1)), "acceleration is large")


def test_ordinary_data_are_left_in_peace():
    statistics = {"mean": np.mean, "sd": np.std, "median": np.median}
    for seed in range(20):
        x = np.random.default_rng(seed).normal(size=100)
        notes = rk.boot_ci(rk.boot(statistics, x, 1999, rng=seed)).notes
        assert [note for note in notes if "Monte Carlo" not in note] == []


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


def test_the_number_of_atoms_is_one_over_the_chance_of_a_tie():
    t = np.repeat([0.0, 1, 2, 3], [5, 3, 1, 1])
    tied = [a == b for a, b in combinations(t, 2)]
    assert Distribution.of(1.0, t, "standard").atoms == pytest.approx(1 / np.mean(tied))


def test_the_monte_carlo_error_comes_back_from_a_scale_by_its_slope():
    result = rk.boot(np.mean, NORMAL + 5, 999, rng=1)
    back, logs = rk.ci.normal(result, transform="log"), rk.ci.normal(result.map(np.log))
    np.testing.assert_allclose(back.mc_error, np.exp(logs) * logs.mc_error, rtol=1e-5)

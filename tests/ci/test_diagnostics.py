import numpy as np
import pytest

import resamplekit as rk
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

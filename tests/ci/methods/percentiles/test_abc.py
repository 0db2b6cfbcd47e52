import numpy as np
import pytest
from scipy.stats import norm

import resamplekit as rk
from tests.ci.methods.test_against_r import as_in_r
from tests.helpers import X5, close, lognormal, noted


@pytest.mark.parametrize("name", ["city_w", "gravity_w"])
def test_it_agrees_with_r(name):
    case, result = as_in_r(name)
    interval = rk.ci.abc(result, 0.9)
    np.testing.assert_allclose(interval, case["abc"], rtol=1e-6)
    assert (interval.mc_error, interval.n_used) == ((0, 0), 0)


def test_a_builtin_and_a_weighted_function_agree_with_r():
    case = as_in_r("city_w")[0]
    data = case["data"]["x"], case["data"]["u"]
    weighted = lambda x, u, sample_weight=1: np.sum(x * sample_weight) / np.sum(u * sample_weight)
    for statistic in (rk.stats.ratio, weighted):
        close(rk.ci.abc(rk.boot(statistic, data, 1, paired=True), 0.9), case["abc"], 1e-6)


@pytest.mark.parametrize(
    "design", [{"strata": np.arange(300) < 40}, {"clusters": np.arange(300) % 70}]
)
def test_it_approximates_bca(design):
    result = rk.boot(np.mean, lognormal(300), 199_999, rng=1, **design)
    assert np.abs(np.subtract(rk.ci.abc(result), rk.ci.bca(result))).max() < 0.03 * result.se


@pytest.mark.parametrize("statistic", [np.median, lambda x: x.mean()])
def test_it_needs_a_smooth_statistic_of_weights(statistic):
    with pytest.raises(ValueError, match="smooth statistic of row weights"):
        rk.ci.abc(rk.boot(statistic, X5, 9))


def test_a_kink_is_found_and_constant_data_are_noted():
    kinked = rk.boot(lambda x, w: np.sum(x * w) / w.max(), X5, 9, stype="w")
    assert noted(rk.ci.abc(kinked), "not smooth")
    flat = rk.ci.abc(rk.boot(np.mean, [7] * 8, 9))
    assert tuple(flat) == (7, 7)
    assert noted(flat, "not certainty")


def test_large_data_are_refused_at_once():
    with pytest.raises(ValueError, match="20,000"):
        rk.ci.abc(rk.boot(np.mean, lognormal(30_000), 9))


def test_a_large_offset_is_survived_or_warned_of():
    z = np.random.default_rng(0).normal(size=500)
    base, moved, lost = (rk.ci.abc(rk.boot(np.mean, z + shift, 1)) for shift in (0, 1e9, 1e12))
    close(np.array(moved) - 1e9, base, 1e-4)
    assert not moved.notes
    assert noted(lost, "rounding")


def test_a_quantile_does_not_spoil_the_other_outputs():
    both = rk.ci.abc(rk.boot({"mean": np.mean, "median": np.median}, lognormal(30), 1))
    close(both["mean"], rk.ci.abc(rk.boot(np.mean, lognormal(30), 1)))
    assert noted(both["median"], "not smooth")


def test_a_limit_is_undefined_where_the_formula_turns_back():
    x = np.array([*range(29), 1000.0])
    result, d = rk.boot(np.mean, x, 1), x - x.mean()
    a = (d**3).sum() / (6 * (d @ d) ** 1.5)  # For a mean this is z0 too.
    limit = lambda w: rk.ci.abc(result, norm.cdf(w - a), alternative="less").high
    close(limit(0.5 / a), x.mean() + (0.5 / a) / 0.5**2 * x.std() / np.sqrt(30), 1e-5)
    assert np.isnan(limit(1.05 / a))

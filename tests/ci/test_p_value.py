import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import resamplekit as rk
from tests.helpers import close, lognormal

METHODS = ["normal", "basic", "percentile", "bc", "bca", "studentized", "calibrated", "abc"]
RESULT = rk.boot(np.mean, lognormal(60), 1999, rng=1)


@pytest.mark.parametrize("method", METHODS)
@given(st.floats(0.02, 0.9), st.sampled_from(["two-sided", "less", "greater"]))
def test_a_limit_has_the_p_value_of_its_level(method, alpha, alternative):
    interval = getattr(rk.ci, method)(RESULT, 1 - alpha, alternative=alternative)
    for limit in filter(np.isfinite, interval):
        close(rk.ci.p_value(RESULT, limit, method, alternative=alternative), alpha, 1e-5)


def test_the_normal_p_value_is_a_z_test():
    z = (RESULT.t0 - RESULT.bias - 0.8) / RESULT.se
    assert rk.ci.p_value(RESULT, 0.8, "normal") == pytest.approx(2 * stats.norm.sf(z))


@pytest.mark.parametrize("method", METHODS)
def test_a_null_at_a_tied_centre_gives_one(method):
    result = rk.boot(np.mean, [-1, -1, 0, 0, 0, 0, 1, 1], rng=1)
    tolerance = {"normal": 0.03, "abc": 1e-6}.get(method, 0)
    assert 1 - tolerance <= rk.ci.p_value(result, 0, method) <= 1


def test_it_stops_at_the_reach_of_the_replicates():
    with pytest.warns(rk.ResampleWarning, match="upper bound"):
        close(rk.ci.p_value(RESULT, -50), 2 / 2000, 1e-8)
    assert all(0 < rk.ci.p_value(RESULT, 1e6, method) < 0.01 for method in METHODS)
    close(rk.ci.p_value(rk.boot(np.mean, [7] * 8, 99), 0), 0.02, 1e-8)


def test_each_output_has_its_own_null_and_a_bad_one_spoils_nothing():
    result = rk.boot({"m": np.mean, "bad": lambda x: np.nan}, lognormal(60), 1999, rng=1)
    close(rk.ci.p_value(result, {"bad": 0, "m": 1.5}), [rk.ci.p_value(RESULT, 1.5), np.nan])
    with pytest.raises(ValueError, match="one for each output"):
        rk.ci.p_value(result, [1, 2, 3])


def test_constant_data_give_abc_no_smaller_p_than_the_replicates_can():
    result = rk.boot(np.mean, np.full(12, 2.0), 99, rng=1)
    assert rk.ci.p_value(result, 0.5, "abc") == pytest.approx(2 / 100)


RARE = rk.boot(np.mean, [1] * 199 + [0], 999, rng=1)


def p_warning(*args, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rk.ci.p_value(*args, **options)
    return " ".join(str(each.message) for each in caught)


@pytest.mark.parametrize("method", ["basic", "percentile", "bc", "bca", "calibrated"])
@pytest.mark.parametrize(("null", "side"), [(0.5, "greater"), (1.5, "less"), (0.5, "two-sided")])
def test_a_p_value_at_the_limit_of_r_is_a_bound(method, null, side):
    assert "bound that R sets" in p_warning(RARE, null, method, alternative=side)
    assert "bound" not in p_warning(RARE, 0.993, method, alternative="less")


def test_the_bound_names_another_method_that_resolves_it():
    assert "a percentile interval resolves" in p_warning(RARE, 0.5, "bca")
    assert rk.ci.p_value(RARE, 0.5) < 0.003 < 0.05 < rk.ci.p_value(RARE, 0.5, "bca")
    assert "percentile" not in p_warning(RARE, 0.5, "percentile")
    assert "raise R" not in p_warning(RARE, 0.5, "normal")
    assert rk.ci.p_value(RARE, 1.5, "calibrated") == pytest.approx(2 / 1000, rel=1e-4)


def test_a_p_value_that_infinite_pivots_set_says_so():
    assert "only the share" in p_warning(RARE, 0.5, "studentized")
    assert "only the share" in p_warning(RARE, 0.5, "studentized", transform="log")
    assert p_warning(rk.boot(np.mean, lognormal(60), 999, rng=1), 1.3, "studentized") == ""

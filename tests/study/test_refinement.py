import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import lognormal, noted

START = rk.boot(np.mean, lognormal(50), 99, rng=1)


@pytest.mark.parametrize("method", ["bca", "percentile", "studentized"])
def test_it_meets_the_tolerance_with_the_replicates_of_one_long_run(method):
    result = rk.refine(START, 0.01, method)
    assert 0.002 < max(getattr(rk.ci, method)(result).mc_error) <= 0.01
    assert (result.t == rk.boot(np.mean, lognormal(50), result.R, rng=1).t).all()
    assert rk.refine(result, 0.01, method) is result


def test_by_default_the_printed_digits_become_stable():
    assert noted(rk.ci.bca(START), "Monte Carlo error reaches")
    assert not noted(rk.ci.bca(rk.refine(START)), "Monte Carlo error reaches")


def test_it_stops_at_max_r_with_one_warning():
    with pytest.warns(rk.ResampleWarning, match="Raise max_R") as caught:
        assert rk.refine(START, 1e-6, max_R=5000).R == 5000
    assert len(caught) == 1


def test_a_tolerance_of_zero_is_refused():
    with pytest.raises(ValueError, match="above 0"):
        rk.refine(START, 0)


def test_it_goes_on_until_the_adjusted_tails_are_in_reach():
    assert noted(rk.ci.bca(START, 0.99), "most extreme")
    assert not noted(rk.ci.bca(rk.refine(START, 100, level=0.99), 0.99), "most extreme")


def test_a_tolerance_beyond_memory_is_refused_before_any_work():
    with pytest.raises(ValueError, match="Raise tol, or lower max_R"):
        rk.refine(START, 1e-9, max_R=10**13)
    assert rk.refine(START, 0.05, max_R=10**13).R == rk.refine(START, 0.05).R


def test_a_float32_median_is_refined_for_the_same_interval_as_a_float64_one():
    start = rk.boot(np.median, lognormal(50).astype(np.float32), 99, rng=1)
    assert rk.ci.auto(start).methods == ("order",)
    assert rk.refine(start, 1e-3, "auto", max_R=500) is start  # That uses no replicates.

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import resamplekit as rk
from tests.helpers import close, lognormal, noted


@given(st.integers(2, 300), st.floats(0.02, 0.98), st.sampled_from([0.8, 0.95, 0.99]))
def test_the_limits_are_scipys(n, q, level):
    interval = rk.ci.order(rk.boot(rk.stats.quantile, x := lognormal(n), 5, kwargs={"q": q}), level)
    low, high = stats.quantile_test(x, p=q).confidence_interval(level)
    close(interval, [np.nan_to_num(low, nan=-np.inf), np.nan_to_num(high, nan=np.inf)])
    assert noted(interval, "cannot bound") == np.isnan([low, high]).any()


def test_its_p_value_is_the_sign_tests():
    x = lognormal(30)
    p = rk.ci.p_value(rk.boot(np.median, x, 5), 0.6, "order")
    close(p, stats.binomtest(int((x < 0.6).sum()), 30).pvalue, 1e-8)


def test_other_statistics_are_refused():
    with pytest.raises(ValueError, match="quantile or median"):
        rk.ci.order(rk.boot(np.median, lognormal(30), 5).map(np.log))

from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from resamplekit.ci._methods.special.wilson import wilson
from tests.helpers import close


@given(st.integers(1, 500), st.floats(0, 1), st.floats(0.001, 0.2))
def test_wilsons_limits_are_scipys(n, share, tail):
    k = round(n * share)
    close(wilson(k / n, n, tail), binomtest(k, n).proportion_ci(1 - 2 * tail, "wilson"))

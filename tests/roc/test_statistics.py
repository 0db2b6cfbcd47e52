import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_curve

from resamplekit.roc import _statistics
from tests.helpers import check_kernel
from tests.metrics.ranks.test_scores import scored


@given(st.integers(0, 10**6), st.sampled_from([0, 0.1, 0.25, 0.5, 1]))
def test_heights_equal_interpolation_on_scikit_learns_curve(seed, rate):
    (y, score), options = scored(seed)

    def oracle(y, score, reverse, **kwargs):
        if y.all() or not y.any():
            return np.nan
        fpr, tpr, _ = roc_curve(y, score, drop_intermediate=False, **kwargs)
        return np.interp(rate - 1e-13, tpr, fpr) if reverse else np.interp(rate + 1e-13, fpr, tpr)

    for statistic, name in [(_statistics.tpr_at, "fpr"), (_statistics.fpr_at, "tpr")]:
        bound = lambda *data, reverse=name == "tpr", **kwargs: oracle(*data, reverse, **kwargs)
        check_kernel(statistic, (y > 0, score), bound, **options, **{name: rate})

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

from resamplekit import metrics
from tests.helpers import check_kernel, close
from tests.metrics.examples import scored

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
seeds = st.integers(0, 10**6)


@settings(max_examples=10)
@given(seeds, st.sampled_from([2, 3]), st.booleans())
def test_losses(seed, classes, flag):
    data, options = scored(seed, classes)
    for ours, theirs, kwargs in [
        (metrics.brier, sk.brier_score_loss, {"scale_by_half": "auto" if flag else False}),
        (metrics.log_loss, sk.log_loss, {"normalize": flag}),
    ]:
        check_kernel(
            ours, data, partial(theirs, labels=range(classes), **kwargs), **options, **kwargs
        )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_log_loss_of_a_sure_mistake(dtype):
    proba = np.array([0, 0.5], dtype)
    close(metrics.log_loss([1, 0], proba), sk.log_loss([1, 0], proba), 1e-6)

"""The metrics of a numeric prediction."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

import resamplekit as rk
from resamplekit.result import run_of
from tests.helpers import check_jackknife, close
from tests.metrics.examples import bound

pytestmark = pytest.mark.filterwarnings("ignore")
M = rk.metrics
TWINS = {
    M.mae: sk.mean_absolute_error,
    M.mse: sk.mean_squared_error,
    M.rmse: sk.root_mean_squared_error,
    M.r2: sk.r2_score,
}


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(3, 30), st.booleans(), st.sampled_from([0, 1e6]))
def test_regression_against_scikit_learn(seed, n, weighted, offset):
    rng = np.random.default_rng(seed)
    y, pred = offset + rng.standard_t(2, (2, n))
    w = rng.random(n) if weighted else None
    for ours, theirs in TWINS.items():
        close(ours(y, pred, sample_weight=w), theirs(y, pred, sample_weight=w), 1e-9)


@pytest.mark.parametrize("weights", [None, np.array([1, 2, 0.5, 3, 1])])
@pytest.mark.parametrize("f", [*TWINS.values(), partial(sk.r2_score, force_finite=False)])
def test_twins_are_the_plain_call_even_for_a_constant_resample(f, weights):
    data = np.array([0.1, 0.1, 0.1, 0.1, 0.7]), np.array([0.1, 0.1, 0.3, 0.1, 0.5])
    plain = lambda y, p, sample_weight=None: f(y, p, sample_weight=sample_weight)
    options = {"paired": True, "sample_weight": weights}
    a, b = (rk.boot(g, data, 20, rng=1, **options) for g in (f, plain))
    assert run_of(a).evaluator.compiled
    np.testing.assert_allclose(a.t, b.t, atol=1e-12)


@pytest.mark.parametrize("data", [np.eye(2, 6, dtype=np.float32), np.arange(24.0).reshape(2, 6, 2)])
def test_other_data_get_the_plain_call(data):
    result = rk.boot(sk.mean_squared_error, tuple(data), 3, paired=True, rng=1)
    assert not run_of(result).evaluator.compiled


@pytest.mark.parametrize("f", TWINS)
def test_deleting_a_huge_error_keeps_the_digits(f):
    y = np.arange(6.0)
    kernel, ones = bound(f, y, y + 1e9 * (y == 5)), np.ones((1, 6), int)
    check_jackknife(kernel, ones)
    assert kernel.evaluate(kernel.tally(np.array([[2, 1, 1, 1, 1, 0]]))) == (f is M.r2)


def test_r2_of_a_constant_outcome():
    assert np.isnan(M.r2([0.1] * 3, [0.1, 0.2, 0.3]))

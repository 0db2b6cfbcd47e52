import functools

import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import X5, close, lognormal


@pytest.mark.parametrize(
    "statistic",
    [
        lambda x, axis=None: np.quantile(x, [0.2, 0.5, 0.8], axis=axis),  # Replicates come last.
        lambda x, axis=None: x.mean(axis) / x.std(),  # Forgets the axis once.
        lambda x, axis=None: x.mean(),
        lambda x, axis=None: float(x.mean(axis)),
    ],
)
def test_an_axis_parameter_that_misleads_is_not_used(statistic):
    result = rk.boot(statistic, lognormal(20), R=30, rng=1)
    close(result.t, [statistic(result.sample(r)) for r in range(30)])


def test_a_sound_axis_parameter_is_used():
    calls = []
    rk.boot(lambda x, axis=None: calls.append(axis) or x.max(axis), X5, R=1000, rng=1)
    assert len(calls) < 20


def test_a_vectorized_statistic_must_put_replicates_first():
    with pytest.raises(ValueError, match="replicates first"):
        rk.boot(lambda x, axis: np.quantile(x, [0.2, 0.8], axis=axis), X5, vectorized=True)


def test_a_wrapper_does_not_inherit_the_kernel():
    @functools.wraps(rk.stats.mean)
    def doubled(x):
        return 2 * rk.stats.mean(x)

    assert rk.boot(doubled, X5, R=9).t0 == 8


def test_a_users_kernel_is_found_through_partial_and_kwargs():
    class Moment(rk.statistic.Kernel):
        def __init__(self, x, power, shift):
            self.n, self.values = len(x), (x - shift) ** power

        def evaluate(self, weights):
            assert weights.dtype == np.int64
            return weights @ self.values / weights.sum(axis=1)

    def moment(x, power, shift):
        raise AssertionError("The kernel should serve.")

    moment.bind_kernel = Moment
    result = rk.boot(functools.partial(moment, power=2), X5, R=20, rng=1, kwargs={"shift": 1})
    squares = (X5 - 1) ** 2
    close(result.t, squares[result.indices()].mean(axis=1))
    close(rk.influence(result), squares - squares.mean())


@pytest.mark.parametrize("end", [np.max, np.min])
def test_a_trial_cannot_pass_by_luck(end):
    x = np.r_[1, 1, 1:20, 20, 20, 20] if end is np.min else np.r_[1:20, 20, 20, 20]
    statistic = lambda v, axis=None: np.mean(v, axis=axis) / end(v)
    for seed in range(5):
        result = rk.boot(statistic, x, R=300, rng=seed)
        close(result.t, [statistic(x[rows]) for rows in result.indices()])

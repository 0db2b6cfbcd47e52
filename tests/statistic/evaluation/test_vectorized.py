"""A function with an axis runs in batches at every entry point, and gives what plain calls do."""

import numba
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.stats

import resamplekit as rk
from tests.helpers import close, lognormal

X, Y = lognormal(40), lognormal(40, 1)
FRAME = pd.DataFrame({"x": X, "y": Y, "g": list("aabc") * 10, "id": np.arange(40) ** 2 // 70})


class Counting:
    """The gap between a mean and the maximum, of one sample or between two."""

    def __init__(self):
        self.calls = 0

    def optional(self, x, axis=0):
        self.calls += 1
        return np.mean(x, axis=axis) - np.max(x, axis=axis)

    def required(self, x, axis):
        return self.optional(x, axis)

    def two(self, x, y, axis):
        return self.optional(x, axis) - np.mean(y, axis=axis)

    def weighted(self, x, weights, axis=0):
        self.calls += 1
        return np.average(x, axis=axis, weights=weights)


BOOT = [
    ("required", X, {}),
    ("optional", pd.Series(X, index=np.arange(40)[::-1]), {}),
    ("optional", pd.Series(X, dtype="Float64"), {}),
    ("optional", pl.Series(X).to_numpy(), {}),
    ("required", FRAME, {"columns": "x"}),
    ("required", FRAME, {"columns": "x", "by": "g", "strata": "g"}),
    ("required", FRAME, {"columns": "x", "by": "g"}),
    ("required", FRAME, {"columns": "x", "clusters": "id"}),
    ("required", FRAME, {"columns": "x", "scheme": rk.schemes.Poisson()}),
    ("weighted", FRAME, {"columns": "x", "by": "g", "sample_weight": "y"}),
    ("two", FRAME, {"columns": ["x", "y"], "by": "g"}),
    ("two", (X, Y[:25]), {"paired": False}),
    ("two", (FRAME.x, FRAME.y), {"paired": True}),
]
PERMUTED = [
    ("two", (X, Y[:25]), {"paired": False}),
    ("two", (FRAME.x, FRAME.y[:25]), {"paired": False}),
    ("two", (X[:20], X[20:]), {"paired": False, "clusters": (FRAME.id[:20], 99 + FRAME.id[20:])}),
    ("two", (X, Y), {"paired": True}),
    ("required", X - 1, {"paired": True}),
    ("two", FRAME, {"columns": ["x", "y"], "shuffle": "y", "strata": "g"}),
]


@pytest.mark.parametrize(("name", "data", "options"), BOOT)
def test_boot_runs_it_in_batches(name, data, options):
    counting = Counting()
    batched = rk.boot(getattr(counting, name), data, R=1500, rng=1, **options)
    assert counting.calls < 200
    plain = rk.boot(getattr(counting, name), data, R=60, rng=1, vectorized=False, **options)
    assert batched.names == plain.names
    close(batched.t[:60], plain.t)
    close(rk.influence(batched), rk.influence(plain))


@pytest.mark.parametrize("vectorized", [None, True])
@pytest.mark.parametrize(("name", "data", "options"), PERMUTED)
def test_a_permutation_test_runs_it_in_batches(name, data, options, vectorized):
    counting = Counting()
    test = lambda R, **more: rk.permutation_test(
        getattr(counting, name), data, R, rng=1, **options, **more
    )
    batched = test(1500, vectorized=vectorized)
    assert counting.calls < 200
    close(batched.null_distribution[:60], test(60, vectorized=False).null_distribution)
    studentized = [test(9, studentize=True, vectorized=each) for each in (vectorized, False)]
    close(*(each.null_distribution for each in studentized), 1e-8)


def test_a_function_written_for_scipy_gives_scipys_exact_p_value():
    gap = lambda x, y, axis: np.mean(x, axis=axis) - np.mean(y, axis=axis)
    data = X[:6], Y[:5] + 1
    expected = scipy.stats.permutation_test(data, gap).pvalue
    close(rk.permutation_test(gap, data, paired=False).pvalue, expected)


def test_a_contrast_has_its_statistics_axis():
    counting = Counting()
    gap = rk.stats.contrast(counting.required)
    result = rk.boot(gap, (X, Y[:25]), R=1500, paired=False, rng=1)
    assert counting.calls < 200
    close(result.t[5], gap(*result.sample(5), axis=0))


def test_an_axis_that_is_fixed_or_filled_by_the_data_is_left_alone():
    assert rk.boot(lambda x, axis: x.sum() + axis.sum(), (X, Y), R=9, paired=True).t0 > 0
    matrix = np.c_[X, Y]
    assert rk.boot(lambda x, axis: x.mean(axis), matrix, R=9, kwargs={"axis": 1}).t0.shape == (40,)


@pytest.mark.parametrize(
    "statistic",
    [
        lambda x, axis=0: x.std(axis=axis),  # pandas divides by n - 1.
        lambda x, axis=0: np.sqrt(x - X.min() - 1e-9).mean(axis=axis),  # pandas skips the NaN.
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_series_keeps_the_rules_of_pandas(statistic):
    result = rk.boot(statistic, pd.Series(X), R=40, rng=1)
    close(result.t, [statistic(result.sample(r)) for r in range(40)])


def test_an_axis_that_misleads_is_not_used_on_groups_or_permutations():
    misleads = lambda x, axis=None: x.mean(axis) / x.max()
    for vectorized_call in (
        lambda **more: rk.boot(misleads, X, 50, by=FRAME.g, strata=FRAME.g, rng=1, **more).t,
        lambda **more: (
            rk.permutation_test(misleads, X - 1, 50, paired=True, rng=1, **more).null_distribution
        ),
    ):
        close(vectorized_call(), vectorized_call(vectorized=False))


def test_a_failure_in_one_group_is_found_by_plain_calls():
    def fragile(x, axis=0):
        if x.shape[axis] < 6:
            raise ArithmeticError
        return x.mean(axis)

    run = lambda **more: rk.boot(fragile, X, 300, by=FRAME.g, rng=1, on_error="nan", **more)
    assert run().n_failed
    close(run().t, run(vectorized=False).t)


def test_a_vectorized_statistic_may_shuffle_a_column_of_a_dict():
    product = lambda d, axis: np.mean(d["x"] * d["y"], axis=axis)
    test = lambda vectorized: rk.permutation_test(
        product, {"x": X, "y": Y}, 50, shuffle="y", rng=1, vectorized=vectorized
    )
    close(test(True).null_distribution, test(False).null_distribution)


@numba.njit
def compiled_gap(x, y):
    return x.max() - y.mean()


@pytest.mark.parametrize(
    "run",
    [
        lambda f: rk.boot(f, FRAME, 1000, columns=["x", "y"], by="g", rng=1).t,
        lambda f: rk.permutation_test(f, (X, Y[:9]), 1000, paired=False, rng=1).null_distribution,
        lambda f: rk.permutation_test(f, (X, Y), 1000, shuffle=1, rng=1).null_distribution,
    ],
)
def test_a_numba_function_runs_in_a_compiled_loop_everywhere(run, monkeypatch):
    expected = run(compiled_gap.py_func)
    monkeypatch.setattr("resamplekit.statistic._evaluation.parts.PlainPart.evaluate", None)
    monkeypatch.setattr("resamplekit.statistic._spot_check.SpotCheck.check", None)
    close(run(compiled_gap), expected)


@pytest.mark.parametrize("held", [np.array, pd.Series])
def test_a_guard_against_zero_spread_is_kept(held):
    def inverse_cv(x, axis=None):
        spread = np.std(x, axis=axis)
        return 0.0 if np.all(spread == 0) else np.mean(x, axis=axis) / spread

    run = lambda **more: rk.boot(inverse_cv, held([1.0, 1, 1, 1, 2, 3, 5, 8]), 999, rng=1, **more).t
    assert (run() == 0).any()
    close(run(), run(vectorized=False))


def test_a_forgotten_axis_that_only_permuting_shows():
    def forgetful(a, b, axis=None):
        return (np.mean(a, axis=axis) - np.mean(b, axis=axis)) * np.mean(a > 0)

    test = lambda **more: rk.permutation_test(forgetful, (X[:6], Y[:6] - 1.5), paired=False, **more)
    close(test().null_distribution, test(vectorized=False).null_distribution)

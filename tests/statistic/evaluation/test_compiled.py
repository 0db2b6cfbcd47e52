"""A Numba function in the compiled loop, against the same function hidden behind a lambda."""

import pickle
from collections import namedtuple
from functools import partial

import numba
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import resamplekit as rk
from resamplekit.result import run_of

pytestmark = pytest.mark.filterwarnings("ignore::resamplekit.ResampleWarning")
RNG, R = np.random.default_rng(15), 3000
X, Y = RNG.lognormal(size=100), RNG.integers(9, size=100)
Pair = namedtuple("Pair", ["total", "rows"])


@numba.njit
def spoiler(x, power=1.0):
    value = x[0] ** power + x[-1] * len(x)
    x[:] = 0  # It must have a copy of its own.
    return value


@numba.njit
def two(x, y):
    return Pair(x[0, 1] - y[-1], len(x) + 1000 * len(y))


@numba.njit
def ragged(x):
    if x[0] == x[1] == X.max():
        raise ValueError("twice")
    return x[: 2 + (x[0] == x[1] == X.min())]


def both(function, data, threaded=True, R=R, **options):
    fast = rk.boot(function, data, R, rng=1, **options)
    plain = rk.boot(lambda *a, **k: function(*a, **k), data, R, rng=1, **options)
    assert run_of(fast).evaluator.threaded == threaded
    assert_array_equal(fast.t, plain.t)
    return fast, plain


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"strata": Y},
        {"clusters": Y},
        {"n_jobs": 2},
        {"kwargs": {"power": 2.0}},
        {"scheme": rk.schemes.Stationary(5)},
    ],
)
def test_the_loop_gives_the_values_of_plain_calls(options):
    fast, plain = both(spoiler, X, **options)
    if "scheme" not in options:
        assert rk.ci.bca(fast).acceleration == rk.ci.bca(plain).acceleration


@pytest.mark.parametrize(
    "options", [{"paired": True}, {"paired": False}, {"paired": False, "clusters": (Y, Y + 9)}]
)
def test_a_matrix_beside_a_vector_with_named_outputs(options):
    fast, _ = both(two, (np.array([X, X**2]).T, Y), **options)
    assert fast.names == ("total", "rows")


def test_an_array_keeps_its_order():
    both(numba.njit(lambda x: x[:3].T), X.reshape(50, 2))


def test_the_jackknife_of_many_rows():
    x = RNG.normal(size=1000)
    assert_array_equal(rk.jackknife(spoiler, x).values, rk.jackknife(spoiler.py_func, x).values)


def test_partials_dicts_and_pickles():
    both(partial(spoiler, power=2.0), X)
    result = rk.boot({"own": spoiler, "mean": rk.stats.mean}, X, R, rng=1)
    run = run_of(result)
    assert run.evaluator.threaded
    assert_array_equal(
        pickle.loads(pickle.dumps(run.evaluator))(run.plan, range(R)).values[:, 0], result.t[:, 0]
    )
    assert_array_equal(result.t[:, 0], both(spoiler, X)[1].t)


def test_groups_run_in_the_loop():
    both(spoiler, X, by=Y % 2)


def test_what_the_loop_does_not_serve():
    both(spoiler, X, threaded=False, R=999)
    both(numba.njit(lambda x, i: x[i[0]]), X, threaded=False, stype="i")
    both(numba.njit(lambda x: [x[0], x[1]]), X, threaded=False)


@pytest.mark.parametrize("on_error", ["raise", "nan"])
def test_an_error_names_the_first_replicate_to_fail(on_error):
    messages = []
    for function in (ragged, lambda x: ragged(x)):
        with pytest.raises(ValueError, match=r"twice|shape") as caught:
            rk.boot(function, X, 100_000, rng=1, on_error=on_error)
        messages.append((str(caught.value), getattr(caught.value, "__notes__", None)))
    assert messages[0] == messages[1]


def test_failures_are_counted():
    fast, plain = both(numba.njit(lambda x: 1 / (x[0] - x[1])), X, on_error="nan")
    assert fast.n_failed > 0
    assert run_of(fast).events == run_of(plain).events


def test_numbas_random_state_stays_with_the_caller():
    seed, noise = numba.njit(lambda s: np.random.seed(s)), numba.njit(lambda: np.random.random())
    noisy, runs = numba.njit(lambda x: x[0] + noise()), []
    for function in (noisy, lambda x: noisy(x)):
        seed(1)
        runs.append(rk.boot(function, X, R, rng=1).t)
    assert_array_equal(*runs)


def test_a_recompiled_function_is_not_stale():
    limit = 100.0
    capped = numba.njit(lambda x: min(x[0], limit))
    both(capped, X)
    limit = X[0]  # The estimate stays as it was.
    capped.recompile()
    assert rk.boot(capped, X, R, rng=1).t.max() == limit


def test_linear_algebra_is_served_but_python_is_not():
    @numba.njit
    def in_python(x):
        with numba.objmode(first="f8"):
            first = float(x[0])
        return first  # noqa: RET504

    both(numba.njit(lambda x: x @ x), X)
    both(in_python, X, threaded=False)


def test_a_pandas_column_reaches_numba_as_an_array():
    x, f = np.arange(30.0) ** 2, numba.njit(lambda x: x.std())
    frame = pd.DataFrame({"x": x, "g": x % 2})
    for by in (None, x % 2):
        expected = rk.boot(np.std, x, 20, by=by, rng=1).t
        np.testing.assert_allclose(rk.boot(f, frame, 20, columns="x", by=by, rng=1).t, expected)

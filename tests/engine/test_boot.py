import functools

import numpy as np
import pandas as pd
import pytest

import resamplekit as rk
from tests.helpers import X5, close, lognormal


def never_called(*args, **kwargs):
    raise AssertionError("The arguments should have been refused first.")


@pytest.mark.parametrize(
    ("data", "options", "text"),
    [
        ([], {}, "empty"),
        (pd.DataFrame({"x": []}), {}, "empty"),
        ([1], {}, "one row"),
        (3.0, {}, "must have rows"),
        ({1, 2}, {}, "must have rows"),
        ((1, 2, 3), {}, "as a list"),
        ((X5, X5), {}, "paired=True"),
        ((X5, X5[:3]), {"paired": True}, r"\[5, 3\]"),
        ({"a": X5, "b": X5[:3]}, {}, "differ in length"),
        (X5, {"strata": [1, 2]}, "strata has 2 rows"),
        (X5, {"strata": "site"}, "not a column"),
        (X5, {"R": 0}, "R must be"),
        (X5, {"R": 9.5}, "R must be"),
        (X5, {"R": True}, "R must be"),
        (X5, {"rng": -1}, "rng must be"),
        (X5, {"rng": np.random.RandomState(1)}, "rng must be"),
        (X5, {"stype": "x"}, "stype must be"),
        (X5, {"on_error": "skip"}, "on_error must be"),
        (X5, {"scheme": "bayes"}, "scheme must be"),
        (X5, {"n_jobs": 0}, "n_jobs must be"),
        (X5, {"sample_weight": -X5}, "negative"),
        (X5, {"kwargs": {"sample_weight": X5}}, "sample_weight="),
        (X5, {"kwargs": {"weights": X5}}, "sample_weight="),
    ],
)
def test_bad_arguments_raise_before_the_statistic_is_called(data, options, text):
    with pytest.raises((TypeError, ValueError), match=text):
        rk.boot(never_called, data, **options)


@pytest.mark.parametrize(
    ("statistic", "data", "text"),
    [
        (X5, np.mean, "R's order"),
        (lambda data, i: 0, X5, 'stype="i"'),
        (np.mean, [1, np.nan, 3], "NaN.*missing values"),
        (lambda x: None, X5, "None"),
        (lambda x: "1.5", X5, "not numeric"),
        (lambda x: 1j, X5, "not numeric"),
        (np.unique, X5, r"shape \(\d,\), but shape \(5,\).*replicate \d+"),
        (functools.partial(rk.stats.mean, sample_weight=X5), X5, "sample_weight="),
    ],
)
def test_bad_statistics(statistic, data, text):
    with pytest.raises((TypeError, ValueError), match=text):
        rk.boot(statistic, data, rng=1)


def test_pairing():
    x = np.array([10, 20, 30, 40])
    difference = lambda x, y: y.mean() - x.mean()
    assert rk.boot(difference, (x, x + 1), paired=True, rng=1).se == 0
    apart = rk.boot(difference, (x, x + 1), R=40_000, paired=False, rng=1)
    assert apart.se == pytest.approx(7.9057, rel=0.015)
    i, j = apart.indices(3)
    assert apart.t[3] == difference(x[i], x[j] + 1) == difference(*apart.sample(3))
    assert [f.tolist() for f in apart.frequencies(3)] == [
        np.bincount(k, minlength=4).tolist() for k in (i, j)
    ]


def test_independent_samples_take_their_own_strata_and_weights():
    x, y = lognormal(30), lognormal(40, 1)
    strata, weights = (np.arange(30) % 2, np.arange(40) % 2), (x + 1, y + 1)

    def statistic(x, y, sample_weight):
        return [*(x + 1 - sample_weight[0]), *(y + 1 - sample_weight[1])]

    result = rk.boot(statistic, (x, y), R=9, paired=False, strata=strata, sample_weight=weights)
    assert not result.t.any()
    assert all((i % 2 == s).all() for i, s in zip(result.indices(), strata, strict=True))


@pytest.mark.parametrize("statistic", [rk.stats.mean, np.average, np.mean])
def test_sampling_weights_travel_with_their_rows(statistic):
    x, w = lognormal(20), lognormal(20, 1)
    result = rk.boot(statistic, x, R=50, rng=1, sample_weight=w)
    close(result.t, [np.average(x[i], weights=w[i]) for i in result.indices()])
    deleted = [np.average(np.delete(x, i), weights=np.delete(w, i)) for i in range(20)]
    close(rk.influence(result), 19 * (np.mean(deleted) - deleted))


def test_kwargs_reach_the_jackknife():
    result = rk.boot(lambda x, k: k * x.mean(), X5, R=9, kwargs={"k": 3})
    close(rk.influence(result), 3 * (X5 - 4))


def test_each_replicate_has_its_own_generator_and_the_jackknife_has_one():
    result = rk.boot(lambda x, rng: rng.random(), X5, R=50, rng=1, pass_rng=True)
    assert len({result.t0, *result.t}) == 51
    assert not rk.influence(result).any()


@pytest.mark.parametrize("vectorized", [False, True])
def test_on_error(vectorized):
    def fragile(x, axis=None):
        if (x.max(axis) < 10).any():
            raise ZeroDivisionError("no ten")
        return x.mean(axis)

    result = rk.boot(fragile, X5, R=200, rng=7, on_error="nan", vectorized=vectorized)
    lacking = result.frequencies()[:, 4] == 0
    assert (np.isnan(result.t) == lacking).all()
    assert result.n_failed == lacking.sum()
    assert f"ZeroDivisionError in {lacking.sum()} replicates" in str(result)
    with pytest.raises(ZeroDivisionError) as caught:
        rk.boot(fragile, X5, R=200, rng=7, vectorized=vectorized)
    assert f"replicate {lacking.argmax()} (seed 7)" in caught.value.__notes__[0]


def test_resamples_are_those_of_boot_with_their_out_of_bag_rows():
    frame = pd.DataFrame({"x": np.arange(30), "g": np.arange(30) % 2})
    drawn = rk.boot(len, frame, R=5, rng=1, strata="g").indices()
    for index, (sample, rest) in zip(drawn, rk.resamples(frame, 5, rng=1, strata="g"), strict=True):
        assert sample.x.tolist() == index.tolist()
        assert rest.x.tolist() == sorted(set(range(30)) - set(index))

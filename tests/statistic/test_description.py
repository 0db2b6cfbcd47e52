"""Facts belong to the statistic, whatever evaluates it."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.stats
from sklearn import metrics

import resamplekit as rk
from resamplekit.result import run_of
from resamplekit.schemes import Bayesian, Parametric
from resamplekit.statistic import Facts
from tests.helpers import X5, close, lognormal

X = lognormal(60)
X32 = X.astype(np.float32)
NARROW = [X32, pd.Series(X32), pd.Series(X32, dtype="Float32"), pl.Series(X32), X32[:, None]]
TWINS = [
    np.mean,
    np.median,
    np.std,
    partial(np.var, ddof=1),
    partial(np.quantile, q=0.95),
    partial(np.percentile, q=[10, 50]),
    partial(scipy.stats.trim_mean, proportiontocut=0.1),
]


def facts(result):
    return run_of(result).outputs.facts


def test_a_float32_quantile_gets_the_order_interval():
    interval = rk.ci.auto(rk.boot(np.quantile, X32, R=199, rng=1, kwargs={"q": 0.95}))
    assert interval.methods == ("order",)
    assert (round(interval.low, 2), interval.high) == (3.73, np.inf)


@pytest.mark.parametrize("statistic", TWINS)
def test_float32_data_are_described_as_float64_and_evaluated_as_they_are(statistic):
    wide, narrow = (rk.boot(statistic, x, R=199, rng=1) for x in (X, X32))
    assert facts(narrow) == facts(wide)
    assert narrow.names == wide.names
    assert rk.ci.auto(narrow).methods == rk.ci.auto(wide).methods
    np.testing.assert_array_equal(narrow.t[7], statistic(narrow.sample(7)))


@pytest.mark.parametrize("data", [*NARROW, X.astype(np.float16), pd.DataFrame({"x": X})])
def test_a_median_is_a_quantile_in_any_container(data):
    interval = rk.ci.auto(rk.boot(np.median, data, R=49, rng=1))
    assert interval.methods == ("order",)
    close(tuple(interval), tuple(rk.ci.order(rk.boot(np.median, X, R=49))), 1e-3)


@pytest.mark.parametrize(
    "options",
    [{"kwargs": {"q": 0.9, "method": "nearest"}}, {"kwargs": {"q": 0.9}, "vectorized": True}],
)
def test_a_quantile_is_one_by_any_rule_and_in_batches(options):
    result = rk.boot(np.quantile, X, R=49, rng=1, **options)
    assert rk.ci.auto(result).methods == ("order",)
    close(result.t[3], np.quantile(result.sample(3), **options["kwargs"]))


def test_float32_in_groups_contrasts_and_metrics():
    frame = pd.DataFrame({"x": X32, "g": np.arange(60) % 2})
    grouped = rk.boot(np.median, frame, R=49, columns="x", by="g", strata="g")
    assert rk.ci.auto(grouped).methods == ("order", "order")
    ratio = rk.stats.contrast(np.mean, "ratio")
    assert facts(rk.boot(ratio, (X32[:30], X32[30:]), R=9, paired=False))[0].transform == "log"
    y, p = np.arange(60) % 2, X / 10
    wide, narrow = (rk.boot(metrics.brier_score_loss, (y, q), R=9) for q in (p, p.astype("f4")))
    assert facts(narrow) == facts(wide) != (Facts(),)


def test_float32_takes_weights_as_float64_does():
    narrow, wide = (rk.boot(np.mean, x, R=20, rng=1, scheme=Bayesian()) for x in (X32, X))
    close(narrow.t, wide.t, 1e-6)


def test_a_twin_that_no_kernel_fits_keeps_what_is_true_of_any_data():
    matrix = np.c_[X, X**2]
    assert {f.smooth for f in facts(rk.boot(partial(np.median, axis=0), matrix, R=9))} == {False}


def bivariate(data, rng):
    return tuple(rng.multivariate_normal([0, 0], np.corrcoef(*data), len(data[0])).T)


def test_a_correlation_keeps_its_scale_when_simulated():
    x = X[:8]
    y = x + 0.1 * X[8:16]
    result = rk.boot(rk.stats.correlation, (x, y), R=299, rng=1, scheme=Parametric(bivariate))
    found = rk.ci.normal(result, transform="auto")
    assert tuple(found) == tuple(rk.ci.normal(result, transform="atanh"))
    assert found.high < 1


def test_simulated_values_can_overrule_a_scale_that_the_data_suggested():
    normal = Parametric(lambda x, rng: rng.normal(x.mean(), 3 * x.std(), len(x)))
    exponential = Parametric(lambda x, rng: rng.exponential(x.mean(), len(x)))
    assert facts(rk.boot(np.mean, X5, R=99, rng=1, scheme=normal))[0].transform is None
    assert facts(rk.boot(np.mean, X5, R=99, rng=1, scheme=exponential))[0].transform == "log"


def test_simulation_keeps_the_names_of_plain_calls():
    scheme = Parametric(lambda x, rng: rng.permutation(x))
    options = {"R": 9, "scheme": scheme, "kwargs": {"q": [0.2, 0.8]}}
    assert rk.boot(rk.stats.quantile, X, **options).names == ("quantile[0]", "quantile[1]")
    grouped = rk.boot(rk.stats.quantile, X, by=np.arange(60) < 30, **options)
    assert grouped.names == ("False[0]", "False[1]", "True[0]", "True[1]")


class Total(rk.statistic.Kernel):
    def __init__(self, x):
        self.n, self.x = len(x), np.asarray(x)

    def evaluate(self, weights):
        return weights @ self.x


def test_a_functions_facts_hold_on_a_kernel_that_states_none():
    total = rk.statistic.from_kernel(lambda x: Total(x))
    total.facts = Facts(range=(0, np.inf), smooth=True)
    assert facts(rk.boot(total, X, R=9)) == (total.facts,)
    assert facts(rk.boot(total, X, R=9, by=np.arange(60) % 2)) == (total.facts,) * 2
    assert facts(rk.boot(rk.stats.contrast(total, "ratio"), (X, X), R=9, paired=True))[0].transform


def test_facts_of_each_output_hold_in_groups_and_contrasts():
    both = lambda x: [x.std(), np.median(x)]
    both.facts = [Facts(transform="log", smooth=True), Facts(smooth=False)]
    assert facts(rk.boot(both, X, R=9, by=np.arange(60) % 2)) == (*both.facts, *both.facts)
    contrasted = rk.boot(rk.stats.contrast(both), (X, X), R=9, paired=False)
    assert [each.smooth for each in facts(contrasted)] == [True, False]


def odds_ratio(a, b):
    a, b = np.asarray(a) == 1, np.asarray(b) == 1
    with np.errstate(all="ignore"):
        return (a & b).sum() * (~a & ~b).sum() / ((a & ~b).sum() * (~a & b).sum())


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, dict, "matrix"])
def test_a_table_of_labels_is_one_as_a_frame_or_a_tuple(table):
    columns = {
        "a": np.repeat([1, 1, 0, 0], [16, 1, 16, 7]),
        "b": np.repeat([1, 0, 1, 0], [16, 1, 16, 7]),
    }
    expected = rk.ci.auto(rk.boot(odds_ratio, tuple(columns.values()), R=99, rng=1, paired=True))
    if table == "matrix":
        result = rk.boot(lambda m: odds_ratio(*m.T), np.c_[*columns.values()], R=99, rng=1)
    else:
        result = rk.boot(lambda d: odds_ratio(d["a"], d["b"]), table(columns), R=99, rng=1)
    found = rk.ci.auto(result)
    assert found.methods == expected.methods == ("jeffreys",)
    assert tuple(found) == tuple(expected)

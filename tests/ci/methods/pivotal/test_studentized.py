import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

import resamplekit as rk
from resamplekit.ci._transform import Scale
from tests.helpers import X5, all_resamples, close, fixture, lognormal, noted, plain

AIRCONDIT = fixture("boot")["aircondit"]


def with_error(x):
    return {"mean": x.mean(), "se": x.std(ddof=1) / np.sqrt(len(x))}


def test_the_exact_interval():
    t = pd.DataFrame(map(with_error, all_resamples(X5)))
    interval = rk.ci.studentized(rk.BootResult.from_replicates(with_error(X5), t), se="se")
    assert np.round(interval, 4).tolist() == [1.0981, 13.4868]
    assert (interval.names, interval.n_used) == (("mean",), 3124)
    assert noted(interval, "1 of 3,125 pivots")


@pytest.mark.parametrize(
    ("scale", "transform"), [("plain", None), ("log", "log"), ("log", (np.log, np.exp))]
)
def test_every_way_to_give_the_variance_agrees_with_r(scale, transform):
    variance = lambda x: x.var(ddof=1) / len(x)
    both = rk.boot({"mean": np.mean, "v": variance}, AIRCONDIT["hours"], 199, rng=rk.RSeed(7))
    alone = rk.boot(plain(np.mean), AIRCONDIT["hours"], 199, rng=rk.RSeed(7))
    fast = rk.boot(np.mean, AIRCONDIT["hours"], 199, rng=rk.RSeed(7))
    cases = [(both, "v"), (both, {"mean": "v"}), (both["mean"], "v"), (alone, variance)]
    for result, var in [*cases, (alone, None), (fast, None)]:
        interval = rk.ci.studentized(result, 0.9, var=var, transform=transform, convention="r")
        close(interval, AIRCONDIT[scale]["student"], 1e-7)


@given(st.integers(0, 99), st.sampled_from(["none", "strata", "clusters", "both"]), st.booleans())
def test_automatic_errors_are_each_resamples_jackknife(seed, design, fast):
    rows = np.arange(18)
    frame = pd.DataFrame({"x": lognormal(18, seed), "s": rows % 3 > 0, "c": rows % 9})
    options = {"strata": frame.s} if design in ("strata", "both") else {}
    options |= {"clusters": frame.c} if design in ("clusters", "both") else {}
    result = rk.boot(rk.stats.std if fast else plain(rk.stats.std), frame.x, 9, rng=seed, **options)

    def error(d):
        return rk.jackknife(rk.stats.std, d.x, **{key: d[key[0]] for key in options}).se

    named = {key: key[0] for key in options}
    oracle = rk.boot({"sd": lambda d: d.x.std(), "se": error}, frame, 9, rng=seed, **named)
    close(rk.ci.studentized(result, 0.6), rk.ci.studentized(oracle, 0.6, se="se"), 1e-8)


def test_independent_samples_get_welchs_error():
    data = lognormal(12), lognormal(20, 1)
    result = rk.boot(
        lambda x, y, axis=None: x.mean(axis) - y.mean(axis), data, 99, rng=1, paired=False
    )
    welch = lambda x, y: x.var(ddof=1) / 12 + y.var(ddof=1) / 20
    close(rk.ci.studentized(result), rk.ci.studentized(result, var=welch))


def test_many_clusters_get_nearly_their_jackknife():
    frame = pd.DataFrame({"x": lognormal(360), "c": np.arange(360) // 3})
    result = rk.boot(np.mean, frame.x, 199, rng=1, clusters=frame.c)
    means = rk.boot(np.mean, frame.groupby("c").x.mean(), 199, rng=1)
    close(rk.ci.studentized(result), rk.ci.studentized(means), 1e-9)


def test_quantiles_get_an_inner_bootstrap_and_their_neighbours_do_not():
    x = lognormal(31)
    both = rk.ci.studentized(rk.boot({"mean": np.mean, "median": np.median}, x, 99, rng=1))
    slow = rk.ci.studentized(rk.boot(plain(np.median), x, 99, rng=1))
    close(both["median"], slow)
    close(both["mean"], rk.ci.studentized(rk.boot(np.mean, x, 99, rng=1)))
    assert noted(slow, "100 inner resamples")
    assert not noted(both["mean"], "inner")


def test_an_inner_bootstrap_approaches_the_plug_in_error():
    result = rk.boot(np.mean, lognormal(40), 499, rng=1)
    close(rk.ci.studentized(result, inner=4000), rk.ci.studentized(result), 0.03)


def test_resamples_without_variance_make_it_unbounded():
    for statistic in (np.mean, plain(np.mean)):
        interval = rk.ci.studentized(rk.boot(statistic, [0.1, 0.2, 0.4], 1999, rng=1))
        assert tuple(interval) == (-np.inf, np.inf)
        assert noted(interval, "unbounded")


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_scale_and_offset_do_not_matter(scale, offset):
    x = lognormal(15)
    for method in (rk.ci.studentized, rk.ci.calibrated, rk.ci.abc):
        moved, base = (method(rk.boot(np.mean, d, 199, rng=1)) for d in (x * scale + offset, x))
        close((np.array(moved) - offset) / scale, base, 1e-2 if offset else 1e-8)


def test_a_table_leaves_out_the_output_that_holds_the_error():
    table = rk.boot_ci(rk.boot(with_error, X5, 99, rng=1), ["bca", "studentized"], se="se")
    assert table.to_frame()["name"].tolist() == ["mean", "mean"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"se": 1}, "never its position"),
        ({"se": "se", "var": "se"}, "Pass one"),
        ({"se": "sd"}, "names are"),
        ({"se": lambda x: x.std()}, "1 standard error"),
        ({"var": lambda x: [-1, 1]}, "negative"),
    ],
)
def test_bad_errors_are_refused(options, message):
    with pytest.raises((TypeError, ValueError, KeyError), match=message):
        rk.ci.studentized(rk.boot(with_error, X5, 9, rng=1), **options)


def test_auto_is_each_statistics_natural_scale():
    x, y = lognormal(30), lognormal(30, 1)
    cases = [(rk.stats.std, x - 9, "log"), (np.mean, x, "log"), (np.mean, x - 1, None)]
    cases += [
        (rk.stats.correlation, (x, y), "atanh"),
        (rk.metrics.roc_auc, (x > 1, x + y), "logit"),
    ]
    for statistic, data, transform in cases:
        result = rk.boot(statistic, data, 199, rng=1)
        for method in (rk.ci.studentized, rk.ci.basic):
            close(method(result, transform="auto"), method(result, transform=transform))
    mixed = rk.boot({"own": plain(np.std), "sd": np.std}, x, 199, rng=1)
    interval = rk.ci.normal(mixed, transform="auto")
    close(interval["own"], rk.ci.normal(mixed["own"]))
    close(interval["sd"], rk.ci.normal(mixed["sd"], transform="log"))
    close(interval["sd"], rk.ci.normal(mixed["sd"], transform="auto"))
    assert noted(interval, "no natural scale")


@pytest.mark.parametrize("method", ["studentized", "calibrated", "abc", "hdi"])
def test_roc_statistics_take_every_method(asah, method):
    roc = rk.roc.boot_roc(asah.outcome, asah.s100b, 199, pos_label="Poor", rng=1)
    results = [roc.auc, roc.partial_auc(0.2), roc.at_threshold(0.22)]
    for result in results + [roc.tpr_at(0.2), roc.best_threshold()] * (method != "abc"):
        assert result.t0 in getattr(rk.ci, method)(result)


def test_a_statistic_may_bring_its_own_standard_error():
    statistic = plain(np.median)
    statistic.standard_error = np.std
    result = rk.boot(statistic, lognormal(30), 99, rng=1)
    close(rk.ci.studentized(result), rk.ci.studentized(result, se=np.std))


@pytest.mark.parametrize("transform", ["logit", (logit, expit)])
def test_the_logit_scale_written_out(transform):
    result = rk.boot(with_error, np.random.default_rng(0).uniform(size=30), 999, rng=1)
    (t0, se0), (t, se) = result.t0, result.t.T
    pivots = np.sort((logit(t) - logit(t0)) * t * (1 - t) / se)
    expected = expit(logit(t0) - se0 / (t0 * (1 - t0)) * pivots[[974, 24]])
    close(np.ravel(rk.ci.studentized(result, se="se", transform=transform)), expected, 1e-8)


def test_a_pair_of_functions_has_its_true_slope():
    x = np.array([0.5, 1, 4])
    close(Scale("log", np.log, np.exp).slope(x, np.array(1.0)), 1 / x, 1e-8)

"""`statistic.traced` makes a plain function like a built-in one."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import resamplekit as rk
from resamplekit.result import run_of
from resamplekit.statistic import traced
from resamplekit.tracing._stand_in import METHODS
from resamplekit.tracing._values.rows import Rows
from tests.tracing.helpers import G, assert_same, plain_boot, trial

D = trial()
Q = {"q": [0.1, 0.75]}
# A function of the frame, and the built-in with its columns and keywords.
NAMESAKES = {
    "mean": (lambda d: d.cost.mean(), rk.stats.mean, "cost", {}),
    "total": (lambda d: np.sum(d["cost"]), rk.stats.total, "cost", {}),
    "var": (lambda d: d.cost.var(), rk.stats.var, "cost", {}),
    "NumPy's SD": (lambda d: np.std(d.cost), rk.stats.std, "cost", {"ddof": 0}),
    "ratio": (lambda d: d.y.sum() / d.cost.sum(), rk.stats.ratio, ["y", "cost"], {}),
    "by len": (lambda d: d.cost.sum() / len(d), rk.stats.mean, "cost", {}),
    "by count": (lambda d: d.cost.sum() / d.cost.count(), rk.stats.mean, "cost", {}),
    "corr": (lambda d: d.x.corr(d.y), rk.stats.correlation, ["x", "y"], {}),
    "cov": (lambda d: d.x.cov(d.y) / d.x.std() / d.y.std(), rk.stats.correlation, ["x", "y"], {}),
    "metric": (lambda d: rk.metrics.mae(d.x, d.y), rk.metrics.mae, ["x", "y"], {}),
    "median": (lambda d: d.cost.median(), rk.stats.median, "cost", {}),
    "quantiles": (lambda d: np.quantile(d.cost, Q["q"]), rk.stats.quantile, "cost", Q),
    "centred": (lambda d: ((d.x - d.x.mean()) ** 2).mean(), rk.stats.var, "x", {"ddof": 0}),
    "varying SD": (lambda d: (d.x - d.y.mean()).std(), rk.stats.std, "x", {}),
    "varying median": (
        lambda d: (d.x - d.y.mean()).median() + d.y.mean(),
        rk.stats.median,
        "x",
        {},
    ),
}
ADDITIVE = list(NAMESAKES)[:10]
DESIGNS = {
    "weights": {"sample_weight": "w"},
    "groups": {"sample_weight": "w", "by": "arm", "strata": "arm"},
    "survey": {
        "scheme": rk.schemes.Survey(),
        "sample_weight": "w",
        "strata": "site",
        "clusters": "clinic",
    },
    "replicate weights": {
        "scheme": rk.schemes.ReplicateWeights(G(1).uniform(0.1, 2, (60, 40)), "bootstrap"),
        "sample_weight": "w",
    },
    "Bayesian": {"scheme": rk.schemes.Bayesian()},
    "counts": {"counts": D.visits + 1},
    "rows": {},
}


def assert_close(result, expected):
    assert_allclose(result.t0, expected.t0, rtol=1e-9)
    assert_allclose(result.t, expected.t, rtol=1e-9)


@pytest.mark.parametrize("design", DESIGNS)
def test_each_reduction_follows_its_built_in(design):
    for function, built_in, columns, kwargs in NAMESAKES.values():
        result = rk.boot(traced(function), D, 40, rng=1, **DESIGNS[design])
        options = {"columns": columns, "kwargs": kwargs, **DESIGNS[design]}
        if design == "counts":  # Equal rows are merged, so both must see the same ones.
            expected = plain_boot(lambda d, f=function: f(d), D, 40, **DESIGNS[design])
        else:
            expected = rk.boot(built_in, D, 40, rng=1, **options)
        assert_close(result, expected)


@pytest.mark.parametrize("options", [{}, {"by": "arm", "clusters": "clinic", "sample_weight": "w"}])
def test_on_a_dask_frame_it_gives_the_built_ins_replicates(options):
    frame = dd.from_pandas(D, npartitions=3)
    options = {"R": 20, "rng": 1, "scheme": rk.schemes.Poisson(), **options}
    functions = {name: traced(NAMESAKES[name][0]) for name in ADDITIVE}
    result = rk.boot(functions, frame, **options)
    for name in ADDITIVE:
        _, built_in, columns, kwargs = NAMESAKES[name]
        expected = rk.boot(built_in, D, columns=columns, kwargs=kwargs, **options)
        own = [each for each in result.names if each == name or each.endswith(f"[{name}]")]
        assert_allclose(result[own].t, np.reshape(expected.t, (20, -1)), rtol=1e-9)


def test_masks_and_missing_values_add_though_a_partition_lacks_their_rows():
    def gap(d):
        west, rest = d[d.site == "west"], d[d.site != "west"]
        return {"gap": west.score.mean() - rest.score.std(), "n": len(west), "r": d.x.corr(d.score)}

    options = {"scheme": rk.schemes.Poisson()}
    result = rk.boot(traced(gap), dd.from_pandas(D, npartitions=4), 30, rng=1, **options)
    assert_close(result, plain_boot(gap, D, 30, **options))


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda d: d.x.median(), "all the rows at once"),
        (lambda d: ((d.x - d.x.mean()) ** 3).mean(), "read once"),
        (lambda d: d.groupby("arm").x.mean(), "by="),
        (lambda d: rk.metrics.roc_auc(d.ill, d.x), "all the rows at once"),
    ],
)
def test_what_does_not_add_is_refused_on_a_dask_frame(function, reason):
    with pytest.raises(TypeError, match=reason):
        rk.boot(traced(function), dd.from_pandas(D, npartitions=2), 9, scheme=rk.schemes.Poisson())


def test_whole_weights_act_as_repeats_in_a_plain_call():
    def several(d):
        by_arm = d.groupby("arm").score.mean()
        z = (d.x - d.x.mean()) / np.std(d.x)
        upper = d.cost[d.cost > d.cost.median()]
        return {"gap": by_arm["new"] - by_arm["old"], "skew": (z**3).mean(), "top": upper.mean()}

    weights = D.visits + 1
    expected = several(D.loc[D.index.repeat(weights)].reset_index(drop=True))
    assert traced(several)(D, sample_weight=weights) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("function", "note"),
    [
        (lambda d: np.average(d.y, weights=d.w), "count twice"),
        (lambda d: (d.y * (d.w / d.w.sum())).sum(), "count twice"),
        (lambda d: rk.stats.mean(d.y, sample_weight=d.w), "count twice"),
        (lambda d: d.y.sem(), "depends on their scale"),
        (lambda d: d.y.std() / np.sqrt(len(d)), "depends on their scale"),
        (lambda d: np.average(d.y, weights=d.cost) + d[d.w > 0].dropna().y.mean(), None),
        (
            lambda d: (len(d[d.ill == 1]), d.y.sum() / (len(d) - 1), d.groupby("arm").size().max()),
            None,
        ),
        (lambda d: np.log(d.groupby("arm").cost.sum()), None),
    ],
)
def test_weights_that_the_function_misreads_get_a_note(function, note):
    notes = run_of(rk.boot(traced(function), D.assign(w=100 * D.w), 9, sample_weight="w")).notes
    assert [note in each.text and each.serious for each in notes] == [True] * (note is not None)


LONE = D.assign(site=["tiny", *D.site[1:]])


def over_sites(d):
    sites = d.groupby("site").cost
    return sites.sum().mean(), sites.mean().std(), sites.size().min(), (sites.sum() / 2).max()


def test_a_group_with_no_weight_is_left_out_of_a_reduction_over_groups():
    weights = np.r_[0, np.ones(59)]
    assert traced(over_sites)(LONE, sample_weight=weights) == pytest.approx(over_sites(LONE[1:]))


def test_deleting_a_groups_only_row_takes_the_group_out():
    assert_allclose(rk.jackknife(traced(over_sites), LONE).se, rk.jackknife(over_sites, LONE).se)


def test_a_weighted_quantile_of_varying_rows_keeps_its_ties():
    def shares(d):
        z = d.tenths[d.x > d.x.mean()]
        return (z == z.max()).mean(), (z <= z.median()).mean() - (z <= z.median() + 1e-12).mean()

    t = rk.boot(traced(shares), D, 300, rng=1, scheme=rk.schemes.Bayesian()).t
    assert (t[:, 0] > 0).all()
    assert (t[:, 1] == 0).all()


def test_the_residuals_of_a_near_perfect_fit_do_not_cancel():
    def rmse(x, y):
        slope, intercept = np.polyfit(x, y, 1)
        return np.sqrt(((y - slope * x - intercept) ** 2).mean())

    x = D.x.to_numpy()
    y = 2 * x + 1e-8 * D.y.to_numpy()
    assert traced(rmse)(x, y, sample_weight=np.ones(60)) == pytest.approx(rmse(x, y), rel=1e-6)


def test_a_rule_that_disagrees_with_the_library_is_caught(monkeypatch):
    monkeypatch.setitem(METHODS, (Rows, "std"), METHODS[Rows, "var"])
    with pytest.raises(TypeError, match="does not give the value of a plain call"):
        rk.boot(traced(cv), D.cost, 9)


def test_two_samples_take_a_pair_of_weights():
    a, b = D.cost[:25].to_numpy(), D.cost[25:].to_numpy()
    options = {"paired": False, "sample_weight": (D.w[:25], D.w[25:]), "rng": 1}
    result = rk.boot(traced(lambda a, b: a.mean() - b.mean()), (a, b), 40, **options)
    assert_close(result, rk.boot(rk.stats.contrast(rk.stats.mean), (a, b), 40, **options))


def test_negative_replicate_weights_suit_sums_but_not_quantiles():
    weights = np.array([[17, 17, 3, 3], [3, 3, 17, 17], [21, -1, 17, 3], [3, 17, 3, 17]])
    scheme = rk.schemes.ReplicateWeights(weights.T.copy(), "sdr", mse=True)
    options = {"data": np.array([1, 3, 10, 14]), "scheme": scheme, "sample_weight": [10] * 4}
    total = rk.boot(traced(lambda x: x.sum()), **options)
    assert total.se == pytest.approx(rk.boot(rk.stats.total, **options).se)
    with pytest.raises(ValueError, match="negative weights"):
        rk.boot(traced(lambda x: np.median(abs(x - x.mean()))), **options)


@pytest.mark.parametrize("name", ["mean", "var", "corr", "median", "quantiles", "metric"])
def test_a_lone_reduction_gets_the_interval_of_its_built_in(name):
    function, built_in, columns, kwargs = NAMESAKES[name]
    interval = rk.ci.auto(rk.boot(traced(function), D, 199, rng=1))
    expected = rk.ci.auto(rk.boot(built_in, D, 199, rng=1, columns=columns, kwargs=kwargs))
    assert interval.methods == expected.methods
    assert_allclose(tuple(interval), tuple(expected), rtol=1e-7)


def test_a_function_of_counts_gets_jeffreys_as_it_does_untraced():
    def risk_ratio(d):
        return d.ill[d.arm == "new"].mean() / d.ill[d.arm == "old"].mean()

    for function in (risk_ratio, lambda d: d.ill.mean()):
        pair = (traced(function), function)
        interval, plain = (rk.ci.auto(rk.boot(each, D, 199, rng=1)) for each in pair)
        assert interval.methods == plain.methods == ("jeffreys",)
        assert_allclose(tuple(interval), tuple(plain), rtol=0.01)
    assert rk.ci.auto(rk.boot(traced(lambda d: d.ill.sum() ** 2), D, 199)).methods != ("jeffreys",)


def test_a_quantile_of_counted_rows_is_that_of_the_functions_own_values():
    median = lambda x: np.median(-np.log(x))
    options = {"counts": [5, 1, 9, 4]}
    x = np.array([1.0, 2, 3, 7])
    assert_close(
        rk.boot(traced(median), x, 50, rng=1, **options), plain_boot(median, x, 50, **options)
    )


def test_nothing_is_assumed_of_a_formula_but_what_the_user_states():
    def ratio(d):
        return d.cost.mean() / d.y.mean()

    assert rk.ci.auto(rk.boot(traced(ratio), D, 199, rng=1)).methods == ("union",)
    gap = traced(lambda d: d.x.median() - d.y.median())
    assert rk.ci.auto(rk.boot(gap, D, 199, rng=1)).methods == ("percentile",)
    ratio.facts = rk.statistic.Facts(range=(0, 50))
    assert run_of(rk.boot(traced(ratio), D, 9)).outputs.facts[0].range == (0, 50)


@pytest.mark.parametrize("options", [{}, {"sample_weight": "w"}, {"by": "arm"}])
def test_the_closed_form_jackknife_is_that_of_deletions(options):
    def several(d):
        west = d[d.site == "west"]
        third = ((d.x - d.x.mean()) ** 3).mean()
        return west.score.mean() / d.cost.std(), third, d.x.cov(d.y), d.y.median(), len(west)

    statistic = traced(several)
    run = run_of(rk.boot(statistic, D, 9, rng=1, **options))
    assert run.evaluator.closed_form
    without = [rk.boot(statistic, D.drop(j), 2, **options).t0.ravel() for j in (0, 31, 59)]
    changes = run.evaluator.jackknife(np.ones((1, 60), np.int64))[0]
    assert_allclose(changes[[0, 31, 59]], without - run.t0, atol=1e-12)


def test_doubtful_replicates_are_those_of_plain_calls_and_so_is_a_doubtful_estimate():
    def above_the_mean(v):
        return (v > v.mean()).mean()

    for v in (G(0).integers(0, 8, 20) / 10, np.array([0.1, 0.2, 0.3] * 4)):
        assert_same(
            rk.boot(traced(above_the_mean), v, 999, rng=1), plain_boot(above_the_mean, v, 999)
        )


def test_later_work_uses_the_constants_of_the_run():
    v = G(0).integers(0, 8, 20) / 10
    results = []
    for shift in (0, 1):
        statistic = traced(lambda v: (v > v.mean()).mean() + shift)  # noqa: B023
        results.append(rk.boot(statistic, v, 9, rng=1))
    assert rk.extend(results[0], 990).t.max() < 1


def cv(x):
    return x.std() / x.mean()


def test_it_can_be_saved_pickled_and_sent_to_workers(tmp_path):
    statistic = traced(cv)
    result = rk.boot(statistic, D.cost, 99, rng=1, sample_weight=D.w)
    result.save(tmp_path / "cv.rk")
    loaded = rk.load(tmp_path / "cv.rk", statistic, D.cost)
    assert tuple(rk.ci.bca(loaded)) == tuple(rk.ci.bca(pickle.loads(pickle.dumps(result))))
    on_workers = rk.boot(statistic, D.cost, 99, rng=1, sample_weight=D.w, n_jobs=2)
    assert (on_workers.t == result.t).all()
    assert result.names == ("cv",)


def test_it_serves_permutations_contrasts_and_simulated_data():
    samples = (D.cost[:25].to_numpy(), D.cost[25:].to_numpy())
    gap = lambda a, b: cv(a) - cv(b)
    tests = [
        rk.permutation_test(each, samples, 199, paired=False, rng=1, vectorized=False).pvalue
        for each in (gap, traced(gap), rk.stats.contrast(traced(cv)))
    ]
    assert tests[0] == tests[1] == tests[2]
    scheme = rk.schemes.Parametric(lambda x, rng: rng.exponential(x.mean(), len(x)))
    simulated = rk.boot(traced(cv), samples[0], 20, rng=1, scheme=scheme)
    assert_same(simulated, plain_boot(cv, samples[0], 20, scheme=scheme))


@pytest.mark.parametrize(
    ("function", "named"),
    [
        (lambda d: np.sort(d.x)[3], r"np\.sort is not in the vocabulary.*line \d+"),
        (lambda d: d.x.mean() if d.y.mean() > 0 else 0, "branches on the data"),
        (lambda d: d.x.rank().mean(), r"\.rank is not"),
        (lambda d: d.x.iloc[:5].mean(), "depends on their order"),
        (lambda d: print(d) or 1, "print is not"),
        (lambda d: d.x.mean() + D.x.mean(), "reads D, a DataFrame"),
        (lambda d: d.x.sum(min_count=3), r"\.sum\(\) with these arguments min_count="),
        (lambda d: d.cots.mean(), "no column 'cots'"),
        (lambda d: d.arm.max(), "values of type"),
        (lambda d: d.x - d.x.mean(), "returns rows"),
    ],
)
def test_the_step_that_cannot_be_traced_is_named(function, named):
    with pytest.raises(TypeError, match=named):
        traced(function)(D)
    with pytest.raises(TypeError, match=named):
        rk.boot(traced(function), D, 9)


def test_the_ids_of_drawn_clusters_cannot_be_read():
    of_clinics = traced(lambda d: d.groupby("clinic").x.mean().mean())
    with pytest.raises(TypeError, match="reads 'clinic'"):
        rk.boot(of_clinics, D, 9, clusters="clinic")


def test_a_plain_call_returns_what_the_function_does():
    means = traced(lambda d: d[["x", "y"]].mean())
    pd.testing.assert_series_equal(means(D), D[["x", "y"]].mean())
    pd.testing.assert_series_equal(means(D, sample_weight=np.ones(60)), means(D))
    assert traced(cv)([1, 3]) == 0.5
    with pytest.raises(TypeError, match="takes a function"):
        traced(3)

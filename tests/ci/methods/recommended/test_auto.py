import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

import resamplekit as rk
from resamplekit.ci import notes_of
from resamplekit.schemes import Bayesian, CircularBlock, Parametric
from tests.helpers import close, lognormal, noted, plain

X = np.log(lognormal(40)) + 5
Y, IDS = np.arange(40) % 2 == 0, np.arange(40) // 4
PICKS = [
    (np.mean, X, {}, "studentized", {"transform": "log"}),
    (np.mean, X - 5, {"sample_weight": X}, "studentized", {}),
    (plain(np.mean), X, {}, "studentized", {"probes": 149}),
    (plain(np.mean), X.round(), {}, "studentized", {"probes": 149}),
    (plain(np.std), X, {}, "union", {"probes": 149}),
    (plain(np.std), X[:7], {}, "union", {}),
    (rk.stats.ratio, (X, X - 4.5), {}, "union", {}),
    (plain(np.std), X, {"scheme": CircularBlock(2)}, "union", {"batches": 10}),
    (rk.stats.correlation, (X, X + lognormal(40, 1)), {}, "studentized", {"transform": "atanh"}),
    (np.mean, X > 5, {"clusters": IDS}, "studentized", {"transform": "log"}),
    (np.mean, X - 5, {"scheme": CircularBlock(2)}, "studentized", {"batches": 10}),
    (np.mean, lognormal(1001), {}, "bca", {}),
    (plain(np.mean), lognormal(1001), {}, "bca", {}),
    (plain(np.std), np.arange(5001.0), {}, "bca", {}),
    (np.mean, np.r_[np.zeros(38), 3, 5], {}, "bca", {}),
    (np.median, X, {}, "order", {}),
    (np.median, X, {"clusters": IDS}, "percentile", {}),
    (plain(np.median), X, {}, "percentile", {}),
    (np.mean, X, {"scheme": Bayesian()}, "percentile", {}),
    (np.mean, X, {"scheme": Parametric(lambda x, rng: rng.normal(x.mean(), 1, 40))}, "bc", {}),
    (rk.metrics.f1, (Y, X > 5), {"strata": Y}, "jeffreys", {}),
    (rk.metrics.roc_auc, (Y, X), {}, "score", {}),
]


@pytest.mark.parametrize(("statistic", "data", "design", "pick", "options"), PICKS)
def test_the_pick_is_a_public_method_and_is_cited(statistic, data, design, pick, options):
    result = rk.boot(statistic, data, 299, rng=1, **design)
    interval, pinned = rk.ci.auto(result), getattr(rk.ci, pick)(result, **options)
    assert (interval.method, interval.methods, tuple(interval)) == ("auto", (pick,), tuple(pinned))
    assert noted(interval, "because")
    source = rk.report.methods_text(pinned).split("computed by ")[1].split(")")[0]
    assert source in rk.report.methods_text(interval)


def test_each_output_has_its_own_pick():
    result = rk.compare(rk.metrics.roc_auc, Y, {"a": X + Y, "b": lognormal(40, 1)}, 299, rng=1)
    interval = rk.ci.auto(result)
    assert interval.methods == ("score", "score", "studentized")
    assert interval["b"].methods == ("score",)
    close(interval["a"], rk.ci.score(rk.boot(rk.metrics.roc_auc, (Y, X + Y), 5)))
    assert "Efron" not in rk.report.methods_text(interval["a"])


def test_a_model_is_studentized_by_its_refits_and_supplied_replicates_get_bc():
    wild = rk.models.boot_model(sm.OLS(X, sm.add_constant(IDS)).fit(), 99, "wild", rng=1)
    close(rk.ci.auto(wild), rk.ci.studentized(wild))
    assert rk.ci.auto(rk.BootResult.from_replicates(0.0, X - 5)).methods == ("bc",)


def test_a_result_without_its_statistic_says_so(tmp_path):
    rk.boot(np.mean, X, 99, rng=1).save(tmp_path / "result")
    assert noted(rk.ci.auto(rk.load(tmp_path / "result")), "rk.load(path, statistic, data)")


@given(
    st.integers(0, 10**6), st.sampled_from(["average_precision", "roc_auc", "brier"]), st.booleans()
)
def test_limits_are_in_range_and_levels_nest(seed, metric, clustered):
    score = 1 / (1 + np.exp(2 - 4 * Y - np.random.default_rng(seed).normal(size=40)))
    design = {"clusters": IDS} if clustered else {"strata": Y}
    result = rk.boot(getattr(rk.metrics, metric), (Y, score), 199, rng=1, **design)
    narrow, wide = rk.boot_ci(result, "auto", [0.9, 0.99])
    assert 0 <= wide.low <= narrow.low < narrow.high <= wide.high <= 1


@pytest.mark.parametrize("skew", [1, -1], ids=["upper", "lower"])
@settings(max_examples=10)
@given(seed=st.integers(0, 10**6), n=st.integers(7, 10), level=st.floats(0.95, 0.99))
def test_a_limit_beyond_the_stated_range_is_clipped_to_it(skew, seed, n, level):
    """The range is none of the usual ones, so no transform keeps the limits inside it."""
    x = skew * lognormal(n, seed) ** 2

    def mean(x, axis=-1):
        return x.mean(axis=axis)

    mean.facts = rk.statistic.Facts(range=(x.min(), x.max()), smooth=True)
    result = rk.boot(mean, x, 199, rng=1)
    free = rk.ci.studentized(result, level)
    assume(free.high > x.max() if skew > 0 else free.low < x.min())

    assert tuple(rk.ci.auto(result, level)) == tuple(np.clip(tuple(free), x.min(), x.max()))
    for side in ("less", "greater"):
        one_sided = rk.ci.studentized(result, (1 + level) / 2, alternative=side)
        clipped = rk.ci.auto(result, (1 + level) / 2, alternative=side)
        assert tuple(clipped) == tuple(np.clip(tuple(one_sided), x.min(), x.max()))


def test_the_jackknife_of_batches_is_the_batch_means_error():
    result = rk.boot(np.mean, X, 99, rng=1, scheme=CircularBlock(3))
    by_hand = rk.ci.studentized(
        result, var=lambda x: x.reshape(10, 4).mean(axis=1).var(ddof=1) / 10
    )
    close(rk.ci.studentized(result, batches=10), by_hand)
    slow = rk.boot(plain(np.mean), X, 99, rng=1, scheme=CircularBlock(3))
    close(rk.ci.studentized(slow, batches=10), by_hand)


def test_the_default_table_points_here_only_where_it_is_weak():
    points = lambda f, data: noted(rk.boot_ci(rk.boot(f, data, 199, rng=1)), "rk.ci.auto")
    assert points(np.mean, X[:15])
    assert points(np.mean, np.arange(200) < 3)
    assert not points(np.mean, lognormal(200))


def test_a_monotone_map_keeps_the_pick_and_any_other_does_not():
    auc = rk.boot(rk.metrics.roc_auc, (Y, 1.0 * Y), 99, rng=1, strata=Y)
    close(rk.ci.auto(auc.map(lambda t: 2 * t - 1)), 2 * np.array(rk.ci.score(auc)) - 1)
    both = rk.boot({"median": np.median, "mean": np.mean}, X - 5, 299, rng=1)
    mapped = rk.extend(both.map(lambda t: {"a": -t[0], "b": np.exp(t[1]), "c": t[1] ** 2}), 100)
    interval, before = rk.ci.auto(mapped), rk.ci.auto(rk.extend(both, 100))
    close(interval["a"], -np.array(before["median"])[::-1])
    close(rk.ci.auto(mapped["b"]), np.exp(before["mean"]))
    assert "transformed" not in rk.report.methods_text(interval["c"])
    assert interval.to_frame()["pick"].tolist()[:2] == ["order", "studentized"]


@pytest.mark.parametrize("n", [100, 1000, 5000])
def test_one_more_row_makes_no_cliff(n):
    def cv(x, axis=None):
        return x.std(axis=axis) / x.mean(axis=axis)

    x = np.random.default_rng(1).lognormal(size=n + 1)
    fewer, more = (rk.ci.auto(rk.boot(cv, rows, 999, rng=1)) for rows in (x[:-1], x))
    assert more.high - more.low > 0.75 * (fewer.high - fewer.low)


def test_a_ratio_of_any_sign_gets_the_union_however_it_is_written():
    a, b = np.random.default_rng(0).normal([[2], [0.5]], 1, (2, 50))
    stacked = rk.boot(np.mean, np.r_[a, b], 299, by=np.arange(100) // 50, rng=1)
    results = [
        rk.boot(rk.stats.contrast(rk.stats.mean, "ratio"), (a, b), 299, paired=False, rng=1),
        rk.boot(lambda a, b: a.mean() / b.mean(), (a, b), 299, paired=False, rng=1),
        stacked.contrasts(kind="ratio"),
        stacked.map(lambda t: t[0] / t[1]),
    ]
    assert [rk.ci.auto(result).methods for result in results] == [("union",)] * 4


def test_a_logit_gets_the_union_from_a_few_of_its_refits():
    fit = sm.Logit(X > 5, sm.add_constant(lognormal(40, 1))).fit(disp=0)
    interval = rk.ci.auto(rk.models.boot_model(fit, 299, rng=1))
    assert interval.methods == ("union", "union")
    assert "each refit in 200 probe resamples" in rk.report.methods_text(interval)


def test_a_hand_written_log_odds_ratio_keeps_jeffreys_with_an_empty_cell():
    def log_odds_ratio(x, y):
        a, b, c, d = np.log(np.maximum(np.bincount(2 * x + y, minlength=4), 1e-8))
        return a - b - c + d

    x, y = np.repeat([[0, 0, 1], [0, 1, 0]], [19, 8, 3], axis=1)
    interval = rk.ci.auto(rk.boot(log_odds_ratio, (x, y), 299, paired=True, rng=1))
    assert interval.methods == ("jeffreys",)
    assert interval.high > 0


@pytest.mark.parametrize(("clusters", "is_serious"), [(6, True), (10, False)])
def test_few_clusters_are_no_threat_to_a_studentized_pick_unless_very_few(clusters, is_serious):
    result = rk.boot(np.mean, X, 999, clusters=np.arange(40) % clusters, rng=1)
    notes = [note for note in notes_of(rk.ci.auto(result)) if "clusters" in note.text]
    assert [note.serious for note in notes] == [is_serious]
    assert any(note.serious for note in notes_of(rk.ci.percentile(result)))


@pytest.mark.parametrize(
    ("statistic", "is_hard"),
    [
        (lambda d: d.x.var(), True),
        (lambda d: d.x.skew(), True),
        (lambda d: d.x.kurt(), True),
        (lambda d: np.log(d.x).std(), False),
        (lambda d: d.x.mean() / d.other.mean(), False),
    ],
)
def test_high_moments_of_a_skewed_column_are_a_hard_case(statistic, is_hard):
    x = np.exp(stats.norm.ppf((np.arange(30) + 0.5) / 30))
    frame = pd.DataFrame({"other": X[:30], "x": x})
    assert noted(rk.ci.auto(rk.boot(statistic, frame, 49, rng=1)), "higher moments") == is_hard

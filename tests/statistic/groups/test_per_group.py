"""columns=, by= and contrasts."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import resamplekit as rk
from tests.helpers import close, lognormal, noted, plain

N = 48
FRAME = pd.DataFrame(
    {
        "x": lognormal(N),
        "z": lognormal(N, 1),
        "event": lognormal(N, 2) > 1.5,
        "arm": list("cab") * 16,
        "site": np.arange(N) % 2,
        "id": np.arange(N) // 3,
    }
)
DESIGNS = [
    {},
    {"strata": "arm"},
    {"clusters": "id"},
    {"sample_weight": "z"},
    {"scheme": rk.schemes.CircularBlock(3)},
]


def by_arm(statistic=rk.stats.mean, data=FRAME, R=30, columns="x", **options):
    return rk.boot(statistic, data, R, **{"columns": columns, "by": "arm", "rng": 1} | options)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("statistic", [rk.stats.mean, rk.stats.median, rk.stats.std])
def test_kernels_plain_calls_and_groupby_agree(statistic, design):
    fast, slow = by_arm(statistic, **design), by_arm(plain(statistic), **design)
    assert fast.names == ("a", "b", "c")
    close(fast.t, slow.t)
    weights = lambda d: d["z"] if "sample_weight" in design else None
    groups = FRAME.iloc[fast.indices(4)].groupby("arm")
    close(fast.t[4], [statistic(d["x"], sample_weight=weights(d)) for _, d in groups])
    if "scheme" not in design:
        close(rk.influence(fast), rk.influence(slow), 1e-9)


@pytest.mark.parametrize(
    "wrap", [pl.DataFrame, lambda d: d.to_dict("list"), lambda d: d.convert_dtypes()]
)
@pytest.mark.parametrize("statistic", [rk.stats.ratio, lambda x, z: x.mean() / z.mean()])
def test_any_frame_gives_the_same(wrap, statistic):
    close(
        by_arm(statistic, wrap(FRAME), columns=["x", "z"]).t,
        by_arm(rk.stats.ratio, columns=["x", "z"]).t,
    )


def test_names_shapes_and_order():
    ordered = FRAME.assign(arm=pd.Categorical(FRAME["arm"], list("cdba")))
    assert by_arm(data=ordered).names == ("c", "b", "a")
    assert by_arm(by=["arm", "site"]).names[:3] == ("a, 0", "a, 1", "b, 0")
    assert by_arm(by=FRAME["site"] + 0.0).names == ("0", "1")
    both = by_arm({"mean": np.mean, "range": lambda x: [x.min(), x.max()]})
    assert both.t0.shape == (3, 3)
    assert both.names[:4] == ("a[mean]", "a[range[0]]", "a[range[1]]", "b[mean]")
    close(both.t[:, :, 0], by_arm().t)
    assert both["b"].names == both[3:6].names
    whole = by_arm(lambda d: {"m": d["x"].mean()}, columns=None)
    assert (whole.names[0], whole.t0.shape) == ("a[m]", (3, 1))


@pytest.mark.parametrize("wrap", [lambda f: f, plain])
def test_a_group_that_a_resample_lacks_is_nan_and_counted(wrap):
    result = by_arm(wrap(rk.stats.mean), by=np.arange(N) == 0)
    assert (np.isnan(result["True"].t) == (result.frequencies()[:, 0] == 0)).all()
    assert noted(rk.ci.percentile(result), f"{result.n_failed} of 30")
    close(
        by_arm(np.sum, by=np.arange(N) == 0)["True"].t, FRAME["x"][0] * result.frequencies()[:, 0]
    )


@pytest.mark.parametrize(
    "wrap", [lambda f: f, lambda f: lambda y, p: pd.Series(f(y, p), sorted(set(y)))]
)
def test_groups_may_lack_a_class(wrap):
    y, recall = [0, 1, 2, 0, 1, 1], lambda y, p: rk.metrics.recall(y, p, average=None)
    statistic = wrap(recall) if wrap(recall) is not recall else rk.metrics.recall
    kwargs = {"average": None} if statistic is rk.metrics.recall else {}
    result = rk.boot(statistic, (y, y), 5, paired=True, by=list("aaabbb"), kwargs=kwargs)
    close(result.t0, [[1, 1, 1], [1, 1, np.nan]])


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"by": [None, *"a" * 47]}, "missing"),
        ({"columns": "y"}, "The columns are"),
        ({"by": "q"}, "not a column"),
        ({"stype": "i"}, "Drop stype"),
    ],
)
def test_refusals(options, text):
    with pytest.raises(ValueError, match=text):
        by_arm(**options)


@given(st.sampled_from(["difference", "ratio", "lift", "odds ratio"]))
def test_contrasts_equal_their_formulas(kind):
    result = by_arm(columns="event", strata="arm")
    formula = rk.stats.contrast(lambda t: t, kind)
    by_hand = result.map(lambda t: [formula(t[0], t[1]), formula(t[2], t[1])])
    effect = result.contrasts(kind, reference="b")
    close(effect.t, by_hand.t)
    close(rk.influence(effect), rk.influence(by_hand), 1e-9)


def test_the_names_of_contrasts():
    assert by_arm().contrasts().names == ("a - b", "a - c", "b - c")
    assert by_arm().contrasts("lift", "a").names == ("b / a - 1", "c / a - 1")
    assert by_arm(by="site", columns="event").contrasts("odds ratio", 0).names == (
        "odds(1) / odds(0)",
    )
    both = {"mean": np.mean, "sd": np.std}
    assert by_arm(both, by="site").contrasts("ratio").names == ("0 / 1[mean]", "0 / 1[sd]")
    assert rk.boot(both, FRAME["x"], 9).contrasts().names == ("mean - sd",)
    with pytest.raises(KeyError, match="not among 'a', 'b', 'c'"):
        by_arm().contrasts(reference="placebo")
    with pytest.raises(ValueError, match="two groups"):
        by_arm()["a"].contrasts()


def test_groups_and_two_samples_get_the_same_intervals():
    arms = FRAME[FRAME["arm"] != "c"].sort_values("arm")
    for column, method in (("x", "studentized"), ("event", "jeffreys")):
        grouped = by_arm(data=arms, R=999, columns=column, strata="arm").contrasts("ratio")
        samples = tuple(d[column] for _, d in arms.groupby("arm"))
        apart = rk.boot(rk.stats.contrast(np.mean, "ratio"), samples, 999, paired=False, rng=1)
        ours, theirs = rk.ci.auto(grouped), rk.ci.auto(apart)
        assert ours.methods == theirs.methods == (method,)
        assert (
            np.abs(np.ravel(ours) - theirs)
            <= 1e-9 + 6 * np.array(theirs.mc_error) * (column != "x")
        ).all()
    medians = rk.ci.auto(by_arm(np.median))
    close(medians["b"], rk.ci.order(rk.boot(np.median, FRAME["x"][FRAME["arm"] == "b"], 5)))


@pytest.mark.parametrize("method", ["bca", "studentized", "calibrated", "abc", "hdi"])
def test_every_interval_works_on_contrasts(method):
    fast, slow = (
        by_arm(f, strata="arm", R=20).contrasts("ratio")
        for f in (np.mean, lambda x, weights=None: np.average(x, weights=weights))
    )
    close(rk.boot_ci(fast, method)[method], rk.boot_ci(slow, method)[method], 1e-6)


@pytest.mark.parametrize("statistic", [np.mean, {"a": rk.stats.mean, "b": lambda x: x.max()}])
def test_files_workers_and_extend_keep_groups_and_contrasts(statistic, tmp_path):
    run = lambda R, **more: by_arm(statistic, R=R, by=["arm", "site"], strata="site", **more)
    for derive in (lambda r: r, lambda r: r.contrasts("ratio", ("b", 1))[1:3]):
        derive(run(20, checkpoint=tmp_path / "run")).save(tmp_path / "result")
        loaded = rk.load(tmp_path / "result", statistic, FRAME)
        close(rk.extend(pickle.loads(pickle.dumps(loaded)), 10).t, derive(run(30)).t)
    run(20).save(tmp_path / "result")
    assert rk.load(tmp_path / "result").contrasts().names == run(20).contrasts().names


def test_bayesian_and_parametric_schemes():
    close(*(by_arm(f, scheme=rk.schemes.Bayesian()).t for f in (np.mean, plain(rk.stats.mean))))
    shifted = by_arm(scheme=rk.schemes.Parametric(lambda x, rng: x + 1))
    close(shifted.t[0], shifted.t0 + 1)


def test_compare_takes_several_metrics_and_a_reference():
    models = {"old": FRAME["x"] > 1, "new": FRAME["z"] > 1, "other": FRAME["z"] > 2}
    metrics = {"f1": rk.metrics.f1, "acc": rk.metrics.accuracy}
    result = rk.compare(metrics, FRAME["event"], models, 20, reference="old", rng=1)
    assert result.names[:2] + result.names[-2:] == (
        "old[f1]",
        "old[acc]",
        "other - old[f1]",
        "other - old[acc]",
    )
    alone = rk.compare(rk.metrics.f1, FRAME["event"], models, 20, rng=1)
    close(result["new - old[f1]"].t, -alone["old - new"].t)
    close(result.contrasts("ratio")["old / new[f1]"].t, alone["old"].t / alone["new"].t)


def test_an_output_with_a_null_of_its_own_is_still_contrasted():
    x, y = np.random.default_rng(1).normal(size=(2, 40))
    both = {"gap": rk.stats.contrast(rk.stats.mean), "r": rk.stats.correlation}
    result = rk.boot(both, (x, y), 20, paired=True, by=np.arange(40) % 2, rng=1)
    assert result.contrasts().names == ("0 - 1[gap]", "0 - 1[r]")


def test_only_the_small_group_is_called_too_small():
    interval = rk.ci.auto(rk.boot(np.mean, FRAME["x"], 199, by=np.arange(N) < 4, rng=1))
    assert noted(interval["True"], "No method is known")
    assert not noted(interval["False"], "No method is known")


def test_a_reference_arm_gives_contrasts_within_subgroups():
    frame = FRAME.assign(site=np.repeat(["a, b", "a"], N // 2), arm=np.arange(N) % 3)
    result = rk.boot(np.mean, frame, 20, columns="x", by=["site", "arm"], rng=1)
    gaps = result.contrasts(reference=0)
    assert gaps.names == ("a, 1 - a, 0", "a, 2 - a, 0", "a, b, 1 - a, b, 0", "a, b, 2 - a, b, 0")
    close(gaps.t[:, 3], result["a, b, 2"].t - result["a, b, 0"].t)

"""Dask frames. The oracle is the Poisson run on the same rows in memory."""

import os
from functools import partial

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st

import resamplekit as rk
from resamplekit.engine.dask import one_pass, summary
from tests.engine.dask.frames import ROWS, N, boot, check, cut
from tests.helpers import close

CV = rk.statistic.from_means(
    lambda x: (x, x**2), lambda m: {"cv": np.sqrt(m[..., 1]) / m[..., 0], "mean": m[..., 0]}
)


STATISTICS = [
    ({"m": np.mean, "t": rk.stats.total, "v": rk.stats.var, "s": np.std, "own": CV}, "x"),
    (partial(rk.stats.std, ddof=2), "far"),
    (rk.stats.mean, "guess"),
    (CV, "y"),
    (rk.stats.ratio, ["x", "y"]),
    (rk.stats.correlation, ["far", "x"]),
    ({"f1": rk.metrics.f1, "mcc": rk.metrics.mcc, "r": rk.stats.ratio}, ["truth", "guess"]),
    (partial(rk.metrics.recall, average=None), ["y", "id"]),
    ({"k": rk.metrics.cohen_kappa, "r": rk.metrics.classification_report}, ["truth", "guess"]),
    (rk.metrics.confusion_matrix, ["truth", "guess"]),
    ({"brier": rk.metrics.brier, "log": rk.metrics.log_loss}, ["truth", "p"]),
]
DESIGNS = [
    {},
    {"by": "arm", "clusters": "user", "sample_weight": "w"},
    {"by": ["site", "day"], "clusters": ["id", "day"]},
]


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("statistic", "columns"), STATISTICS)
def test_it_equals_the_run_in_memory(statistic, columns, design):
    check(statistic, cut(), columns=columns, **design)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, N), max_size=20), st.sampled_from([None, "id"]))
def test_for_any_partitioning(at, clusters):
    with dask.config.set(scheduler="synchronous"):
        check(rk.stats.var, cut(at=sorted(at)), columns="far", by="arm", clusters=clusters)


def test_series_whole_frames_filters_and_unknown_categories():
    check(np.mean, cut()["x"], ROWS["x"])
    check(rk.statistic.from_means(lambda d: [d["x"] * d["p"]], lambda m: m[..., 0]), cut())
    frame = cut()
    frame = frame[frame["x"] > 1].astype({"arm": "category"})
    check(np.mean, frame, frame.compute(), columns="x", by="arm")


@pytest.mark.parametrize("by", [None, "site"])
def test_empty_resamples_and_absent_groups(by):
    statistics = {"mean": np.mean, "total": rk.stats.total, "sd": rk.stats.std}
    got, _ = check(statistics, cut(ROWS[:4], [1]), ROWS[:4], R=300, columns="x", by=by)
    assert "were empty" in repr(got)


def test_what_is_kept_does_not_grow_with_the_rows(monkeypatch):
    kept = []
    summarize = one_pass._summarize

    def spy(frame, reader):
        kept.append(summarize(frame, reader))
        return kept[0]

    monkeypatch.setattr(one_pass, "_summarize", spy)
    rows = pd.DataFrame({"x": np.sqrt(np.arange(12_000)), "w": 2})
    boot(np.mean, cut(rows, range(500, 12_000, 500)), R=5, columns="x", sample_weight="w")
    assert len(kept[0].examples) <= 4
    assert kept[0].kept_rows is None


def test_many_clusters_are_estimated(monkeypatch):
    for module in (one_pass, summary):
        monkeypatch.setattr(module, "COUNTED_CLUSTERS", 4096)
    rows = pd.DataFrame({"x": np.arange(30_000)})
    result = boot(np.mean, cut(rows), R=5, columns="x", clusters="x")
    assert "about" in repr(result)
    assert abs(result._run.plan.size / 30_000 - 1) < 4 / np.sqrt(4096)


def test_later_work(tmp_path):
    got, expected = check(
        rk.stats.ratio, cut(), R=999, columns=["x", "y"], by="arm", clusters="user"
    )
    got.save(tmp_path / "saved")
    for result in (got, rk.load(tmp_path / "saved")):
        lift, same = (each.contrasts("lift", reference="a") for each in (result, expected))
        assert rk.ci.auto(lift).methods == ("bc", "bc")
        close(tuple(rk.ci.auto(lift)), tuple(rk.ci.bc(same)))
        close(rk.boot_test(lift).pvalue, rk.boot_test(same, method="bc").pvalue)
        close(result.map(np.log).se, expected.map(np.log).se)
        assert [each.method for each in rk.boot_ci(result)] == ["normal", "basic", "percentile"]
        assert len({rk.report.methods_text(rk.ci.bc(each)) for each in (lift, same)}) == 1


@pytest.mark.parametrize(
    "work",
    [
        *(rk.ci.bca, rk.ci.studentized, rk.ci.abc, rk.ci.calibrated, rk.influence),
        *(lambda r: r.sample(0), lambda r: r.indices(), lambda r: r.frequencies(0)),
        lambda r: rk.extend(r, 1),
    ],
)
def test_what_needs_the_rows_is_refused(work):
    with pytest.raises(ValueError, match="needs the rows again"):
        work(boot(np.mean, cut()["x"]))


@pytest.mark.parametrize(
    ("statistic", "options", "message"),
    [
        (np.median, {}, "needs all the rows at once"),
        (rk.stats.ratio, {}, "cannot take 1 column"),
        (np.mean, {"strata": "arm"}, "takes no strata="),
        (np.mean, {"by": ROWS["arm"]}, "must name columns"),
        (np.mean, {"clusters": "nobody"}, "not a column"),
    ],
)
def test_bad_arguments_raise_before_any_reading(statistic, options, message):
    frame = dd.from_map(lambda _: 1 / 0, [0], meta=ROWS[:0])
    with pytest.raises((TypeError, ValueError), match=message):
        boot(statistic, frame, columns="x", **options)
    with pytest.raises(TypeError, match="Poisson"):
        rk.boot(np.mean, frame, columns="x")


@pytest.mark.parametrize("column", ["y", "arm", "user", "w"])
def test_missing_values_are_refused(column):
    rows = ROWS.assign(**{column: ROWS[column].mask(ROWS.index == 250)})
    with pytest.raises(ValueError, match="missing value"):
        boot(np.mean, cut(rows), columns="y", by="arm", clusters="user", sample_weight="w")


def test_no_rows_and_features_of_other_rows_are_refused():
    with pytest.raises(ValueError, match="0 row"):
        boot(np.mean, cut(ROWS[:0], [])["x"])
    with pytest.raises(ValueError, match="depend on other rows"):
        boot(rk.statistic.from_means(lambda x: [x - x.mean()], lambda m: m[..., 0]), cut()["x"])


def test_parquet_on_a_cluster_whose_worker_is_killed(tmp_path):
    cut().to_parquet(tmp_path / "rows", write_index=False)
    frame, marker, home = dd.read_parquet(tmp_path / "rows"), tmp_path / "died", os.getpid()

    def features(x, y):
        if os.getpid() != home and not marker.exists():
            marker.touch()
            os._exit(1)
        return x, y

    dying = rk.statistic.from_means(features, lambda m: m[..., 0] / m[..., 1])
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster):
        check(dying, frame, columns=["x", "y"], by="arm")
        assert marker.exists()
        check(rk.stats.ratio, frame, columns=["x", "y"], by="site", clusters="user")


def test_features_that_follow_a_partitions_values_are_refused():
    rows = dd.from_pandas(pd.DataFrame({"g": list("a" * 50 + "b" * 100 + "c" * 50)}), npartitions=2)
    share = rk.statistic.from_means(lambda d: pd.get_dummies(d["g"]), lambda m: m[..., 0])
    with pytest.raises(ValueError, match="get_dummies"):
        rk.boot(share, rows, 9, scheme=rk.schemes.Poisson())

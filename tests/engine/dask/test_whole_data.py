"""What a kernel decides from all the rows, where no one partition shows it."""

import re
from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import resamplekit as rk
from resamplekit.engine.dask import summary
from resamplekit.result import run_of
from tests.engine.dask.frames import ROWS, boot, check, cut, from_pieces
from tests.helpers import close

M = rk.metrics
LEVELS = ["low", "mid", "high"]
QUADRATIC = partial(M.cohen_kappa, weights="quadratic")


def ratings():
    """Sorted, so that the first partitions lack some levels."""
    rng = np.random.default_rng(0)
    first = np.sort(rng.integers(0, 3, 90))
    second = (first + rng.integers(-1, 2, 90)).clip(0, 2)
    return pd.DataFrame({"a": np.take(LEVELS, first), "b": np.take(LEVELS, second)})


def has_note(result, text):
    return any(text in note.text for note in run_of(result).notes)


@pytest.mark.parametrize("levels", [LEVELS, ["low", "mid", "unused", "high"]])
@pytest.mark.parametrize("known", [True, False])
def test_kappa_keeps_the_order_of_a_categorical(levels, known):
    rows = ratings().astype(pd.CategoricalDtype(levels, ordered=True))
    frame = cut(rows, [0, 5, 40])
    if not known:
        frame = frame.assign(a=frame["a"].cat.as_unknown(), b=frame["b"].cat.as_unknown())
    got, _ = check(QUADRATIC, frame, rows, columns=["a", "b"])
    close(got.t0, sk.cohen_kappa_score(rows["a"], rows["b"], labels=levels, weights="quadratic"))
    assert not has_note(got, "alphabetical")


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_kappa_of_words_warns_of_their_order(dtype):
    frame = cut(ratings(), [5, 40]).astype(dtype)
    statistics = {"kappa": QUADRATIC, "matrix": M.confusion_matrix}
    got, _ = check(statistics, frame, frame.compute(), columns=["a", "b"])
    assert has_note(got, "alphabetical")


@pytest.mark.parametrize("metric", [M.brier, M.log_loss, M.ece, M.calibration_curve, M.f1])
@pytest.mark.parametrize(
    ("classes", "pos_label"),
    [([0, 1, 1, 2], None), ([0, 1, 1, 2], 1), ([0, 1, 1, -1], None), (list("aabb"), "c")],
)
def test_classes_across_partitions_get_the_error_of_memory(metric, classes, pos_label):
    rows = pd.DataFrame({"y": classes, "p": classes if metric is M.f1 else [0.2, 0.7, 0.6, 0.9]})
    options = {"columns": ["y", "p"], "kwargs": {"pos_label": pos_label}}
    with pytest.raises(ValueError, match="two classes|does not apply|not among") as in_memory:
        boot(metric, rows, **options)
    with pytest.raises(ValueError, match=re.escape(str(in_memory.value))):
        boot(metric, cut(rows, [2]), **options)


@pytest.mark.parametrize(
    ("classes", "dtype", "options"),
    [
        (["ill", "well"], "string", {"pos_label": "ill"}),
        (["ill", "well"], "category", {"labels": ["well", "ill"]}),
        ([1, 2], "Int64", {"labels": [1, 2]}),
        ([0, 1], float, {"labels": [1, 0]}),
        ([-1, 1], int, {}),
        ([False, True], "boolean", {"pos_label": False}),
    ],
)
def test_losses_where_each_partition_has_one_class(classes, dtype, options):
    rows = pd.DataFrame({"y": np.repeat(classes, 20), "p": np.linspace(0, 0.9, 40, dtype="f4")})
    losses = {
        "brier": M.brier,
        "whole": partial(M.brier, scale_by_half=False),
        "log": M.log_loss,
        "sum": partial(M.log_loss, normalize=False),
    }
    frame = cut(rows, [20]).astype({"y": dtype})
    check(losses, frame, frame.compute(), columns=["y", "p"], kwargs=options)


def test_a_class_that_only_a_row_of_no_weight_has():
    rows = ratings().assign(w=0.5)
    rows.loc[60, ["a", "w"]] = "rare", 0.0
    statistics = {"report": M.classification_report, "kappa": QUADRATIC}
    got, _ = check(statistics, cut(rows, [50]), rows, columns=["a", "b"], sample_weight="w")
    assert any("rare" in name for name in got.names)


def test_options_that_only_all_the_classes_fit():
    report = partial(M.classification_report, target_names=["H", "L", "M"])
    check(report, cut(ratings(), [2]), ratings(), columns=["a", "b"])


@pytest.mark.parametrize("odd", [1.0, 0.5, 2.0, -1.0])
def test_one_value_settles_the_facts_of_a_mean(odd):
    rows = pd.DataFrame({"x": np.arange(60) % 2.0})
    rows.loc[45, "x"] = odd
    got, _ = check(rk.stats.mean, cut(rows, range(5, 60, 5)), rows, columns="x")
    assert run_of(got).outputs.facts[0].cells == (odd == 1)


@pytest.mark.parametrize("shift", [0.0, 0.7])
def test_the_sign_of_a_denominator_is_that_of_all_the_rows(shift):
    bottom = np.ones(200)
    bottom[:2] = -60 + 80 * shift, -1  # The extremes alone have a negative mean.
    rows = pd.DataFrame({"top": 1.0, "bottom": bottom})
    got, _ = check(rk.stats.ratio, cut(rows), rows, R=999, columns=["top", "bottom"])
    assert has_note(got, "changed sign") == (shift == 0)


@pytest.mark.parametrize(("power", "by_chance"), [(1, True), (4, False)])
def test_the_ece_is_set_against_chance(power, by_chance):
    rng = np.random.default_rng(0)
    p = rng.random(2000).round(1).astype("f4")  # On the edges of the bins.
    rows = pd.DataFrame({"y": rng.random(2000) < p**power, "p": p, "w": rng.random(2000)})
    got, _ = check(M.ece, cut(rows), rows, columns=["y", "p"], sample_weight="w")
    assert has_note(got, "biased upward") == by_chance


def test_an_empty_bin_of_a_calibration_curve():
    rows = ROWS.assign(p=ROWS["p"] / 2)
    got, _ = check(M.calibration_curve, cut(rows), rows, columns=["truth", "p"])
    assert has_note(got, "Bins with no rows")


def test_regression_errors_are_scikit_learns_and_may_be_exactly_zero():
    theirs = [
        sk.mean_absolute_error,
        sk.mean_squared_error,
        sk.root_mean_squared_error,
        sk.r2_score,
    ]
    ours = {"mae": M.mae, "mse": M.mse, "rmse": M.rmse, "r2": M.r2}
    rows = pd.DataFrame({"y": [0.1, 0.1, 0.7, 0.3, 0.9], "pred": [0.1, 0.1, 0.4, 0.7, 0.2]})
    got, expected = check(ours, cut(rows, [1, 3]), rows, R=300, columns=["y", "pred"])
    close(got.t0, [metric(rows["y"], rows["pred"]) for metric in theirs])
    assert (expected["rmse"].t == 0).any()
    assert ((got["rmse"].t == 0) == (expected["rmse"].t == 0)).all()


def test_g_is_asked_only_about_the_means_of_the_data_and_of_resamples():
    def g(m):
        if (m > 100).any():
            raise ValueError("Only the extreme rows have such a mean.")
        return m[..., 0]

    rows = pd.DataFrame({"x": np.r_[np.zeros(299), 1000]})
    check(rk.statistic.from_means(lambda x: [x], g), cut(rows), rows, columns="x")


def test_groups_follow_levels_that_differ_between_partitions():
    pieces = [ROWS[:0], ROWS[:40], ROWS[40:]]
    frame = from_pieces([piece.astype({"arm": "category"}) for piece in pieces])
    got, _ = check(np.mean, frame, frame.compute(), columns="x", by="arm")
    assert got.names == ("c", "a", "b")


@pytest.mark.parametrize(("weights", "are_counts"), [([40, 9, 12, 90], True), ([0.4] * 4, False)])
def test_weights_that_look_like_counts(weights, are_counts):
    rows = pd.DataFrame({"y": [1, 1, 0, 0], "pred": [1, 0, 1, 0], "n": weights})
    frame = dd.from_pandas(rows, npartitions=2)
    got, _ = check(M.accuracy, frame, rows, columns=["y", "pred"], sample_weight="n")
    assert has_note(got, "look like counts") == are_counts


@pytest.mark.parametrize("nested", [True, False])
@pytest.mark.parametrize("kept", [0, 10_000])
def test_cluster_columns_are_nested_only_if_they_are_so_in_all_the_rows(nested, kept, monkeypatch):
    monkeypatch.setattr(summary, "MOST_KEPT_ROWS", kept)
    rows = pd.DataFrame(
        {"x": ROWS["x"], "school": np.arange(300) // 10, "room": np.arange(300) // 5}
    )
    if not nested:  # Within each partition they still are.
        rows["room"] %= 40
    got, _ = check(np.mean, cut(rows, [200]), rows, columns="x", clusters=["school", "room"])
    assert has_note(got, 'clusters="school"')
    assert has_note(got, "are nested") == nested


def test_scores_in_place_of_labels_are_refused():
    with pytest.raises(ValueError, match="threshold them first"):
        boot(M.f1, cut(), columns=["truth", "p"])

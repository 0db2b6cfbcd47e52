from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

import resamplekit as rk
from resamplekit import metrics
from resamplekit.metrics._confusion.kernel import Confusion
from tests.helpers import check_kernel, close, noted

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
seeds = st.integers(0, 10**6)
RATES = [
    (metrics.precision, sk.precision_score, {}),
    (metrics.recall, sk.recall_score, {}),
    (metrics.f1, sk.f1_score, {}),
    (metrics.fbeta, sk.fbeta_score, {"beta": 0.5}),
]


def labelled(seed, shares=(0.5, 0.1, 0.3, 0.1), columns=()):
    """Small data with rare classes, and weights that may be absent or hold zeros."""
    rng = np.random.default_rng(seed)
    n = rng.integers(6, 16)
    y, other = rng.choice(len(shares), (2, n, *columns), p=shares)
    weights = [None, rng.lognormal(size=n), rng.lognormal(size=n) * (np.arange(n) != 2)][seed % 3]
    return (y, np.where(rng.random(y.shape) < 0.5, y, other)), {"weights": weights, "seed": seed}


@settings(max_examples=15)
@pytest.mark.parametrize("average", [None, "binary", "micro", "macro", "weighted"])
@given(seeds, st.sampled_from(RATES), st.sampled_from([None, 0, 1, np.nan]), st.booleans())
def test_rates_equal_scikit_learns(average, seed, rate, zero_division, choose):
    (ours, theirs, kwargs), binary = rate, average == "binary"
    data, options = labelled(seed, (0.8, 0.2)) if binary else labelled(seed)
    labels = [3, 0, 7] if choose and not binary else None
    default = np.nan if average in (None, "binary") else 0
    oracle = partial(
        theirs,
        average=average,
        labels=labels or (np.union1d(*data) if average is None else None),
        zero_division=default if zero_division is None else zero_division,
        **kwargs,
    )
    kwargs = {**kwargs, "average": average, "labels": labels, "zero_division": zero_division}
    check_kernel(ours, data, oracle, **options, **kwargs)


@settings(max_examples=10)
@pytest.mark.parametrize("average", [None, "micro", "macro", "weighted", "samples"])
@given(
    seeds, st.sampled_from(RATES), st.sampled_from([0, 1, np.nan]), st.sampled_from([None, [2, 0]])
)
def test_multilabel_rates_equal_scikit_learns(average, seed, rate, zero_division, labels):
    ours, theirs, kwargs = rate
    data, options = labelled(seed, (0.7, 0.3), (3,))
    kwargs = {**kwargs, "average": average, "labels": labels, "zero_division": zero_division}
    check_kernel(ours, data, partial(theirs, **kwargs), **options, **kwargs)
    check_kernel(metrics.accuracy, data, sk.accuracy_score, **options)


@given(seeds, st.sampled_from([(metrics.specificity, (0, 1)), (metrics.npv, (1, 0))]))
def test_specificity_and_npv_follow_scikit_learns_counts(seed, case):
    (ours, other), (data, options) = case, labelled(seed)

    def oracle(y, pred, micro, **kwargs):
        labels = None if micro else np.union1d(*data)
        counts = sk.multilabel_confusion_matrix(y, pred, labels=labels, **kwargs).round(12)
        counts = counts.sum(axis=0) if micro else counts.transpose(1, 2, 0)
        value = counts[0, 0] / (counts[0, 0] + counts[other])
        return np.nan_to_num(value) if micro else value

    for average in (None, "micro"):
        check_kernel(ours, data, partial(oracle, micro=bool(average)), **options, average=average)


@settings(max_examples=15)
@pytest.mark.parametrize(
    ("ours", "theirs", "kwargs"),
    [
        (metrics.accuracy, sk.accuracy_score, {}),
        (metrics.accuracy, sk.accuracy_score, {"normalize": False}),
        (metrics.balanced_accuracy, sk.balanced_accuracy_score, {}),
        (partial(metrics.mcc, zero_division=0), sk.matthews_corrcoef, {}),
        *[
            (metrics.cohen_kappa, sk.cohen_kappa_score, {"weights": weights, "labels": labels})
            for weights in (None, "linear", "quadratic")
            for labels in (None, [2, 0, 5, 1])
        ],
        *[
            (
                partial(metrics.confusion_matrix, zero_division=0),
                sk.confusion_matrix,
                {"normalize": normalize, "labels": [2, 0, 1]},
            )
            for normalize in (None, "true", "pred", "all")
        ],
    ],
)
@given(seed=seeds)
def test_whole_matrix_metrics_equal_scikit_learns(ours, theirs, kwargs, seed):
    data, options = labelled(seed)
    bound = partial(
        getattr(ours, "func", ours).bind_kernel, **getattr(ours, "keywords", {}), **kwargs
    )
    statistic = rk.statistic.from_kernel(lambda y, pred, **more: bound(y, pred, **more))
    check_kernel(statistic, data, partial(theirs, **kwargs), **options)


@pytest.mark.parametrize("columns", [(), (3,)])
def test_the_report_equals_scikit_learns(columns):
    (y, pred), _ = labelled(3, (0.6, 0.4), columns)
    ours = metrics.classification_report(y, pred, zero_division=0)
    theirs = sk.classification_report(y, pred, output_dict=True, zero_division=0)
    expected = {"accuracy": theirs.pop("accuracy", sk.accuracy_score(y, pred))}
    for row, values in theirs.items():
        for name in ("precision", "recall", "f1-score"):
            expected[f"{name.removesuffix('-score')}[{row}]"] = values[name]
    assert ours == pytest.approx(expected)
    oracle = lambda y, pred: list(metrics.classification_report(y, pred, labels=[0, 1]).values())
    check_kernel(metrics.classification_report, (y, pred), oracle, labels=[0, 1])
    assert rk.boot(metrics.classification_report, (y, pred), R=2).names == tuple(ours)


def test_known_values():
    data = [0, 1, 2, 0, 1, 2], [0, 2, 1, 0, 0, 1]
    for metric, averages, by_class in [
        (metrics.precision, [2 / 9, 1 / 3, 2 / 9], [2 / 3, 0, 0]),
        (metrics.recall, [1 / 3] * 3, [1, 0, 0]),
        (metrics.f1, [4 / 15, 1 / 3, 4 / 15], [0.8, 0, 0]),
    ]:
        close([metric(*data, average=a) for a in ("macro", "micro", "weighted")], averages)
        close(metric(*data, average=None), by_class)
    close(
        metrics.balanced_accuracy(*data, adjusted=True),
        sk.balanced_accuracy_score(*data, adjusted=True),
    )
    assert metrics.f1([1, 1, 0, 0], [0, 0, 1, 0], zero_division=1) == 0
    assert np.isnan(metrics.mcc([0, 1], [1, 1]))


def test_a_published_confusion_matrix():
    rows = metrics.rows_from_confusion([[16, 4], [2, 3]], labels=["a", "b"])
    close(metrics.precision(*rows, average=None), [8 / 9, 3 / 7])
    close(metrics.recall(*rows, average=None), [0.8, 0.6])
    close(metrics.f1(*rows, average="macro"), (32 / 38 + 6 / 12) / 2)
    assert rk.boot(metrics.confusion_matrix, rows, R=2)["a", "b"].t0 == 4
    with pytest.raises(ValueError, match="counts"):
        metrics.rows_from_confusion([[0.8, 0.2], [0.4, 0.6]])


def test_metrics_do_not_stratify_by_default():
    result = rk.boot(metrics.precision, ([1] * 3 + [0] * 7, [1] * 10), rng=1)
    close(rk.ci.percentile(result), [0, 0.6])


def test_undefined_precision_is_dropped_and_counted():
    y = np.arange(100) < 3
    result = rk.boot(metrics.precision, (y, y), rng=1)
    assert result.n_failed / result.R == pytest.approx(0.0476, abs=0.007)
    assert rk.ci.percentile(result).low == 1


def test_a_class_absent_from_a_resample():
    y = [0, 0, 0, 1, 1, 1, 1, 2]
    both = {
        "macro": partial(metrics.f1, average="macro"),
        "each": partial(metrics.f1, average=None),
    }
    result = rk.boot(both, (y, y), R=500, rng=1)
    lost = sum(len(set(result.sample(r)[0])) < 3 for r in range(500))
    assert (result["macro"].t == 1).all()
    assert result["each"].t.shape == (500, 3)
    assert noted(rk.ci.percentile(result["macro"]), f"{lost} resamples lacked a class")


def test_a_dict_of_metrics_counts_the_matrix_once(monkeypatch):
    batches, tally = [], Confusion.tally
    monkeypatch.setattr(
        Confusion, "tally", lambda self, w: batches.append(len(w)) or tally(self, w)
    )
    rk.boot(
        {"a": metrics.f1, "b": metrics.mcc, "c": metrics.accuracy},
        ([0, 1] * 9, [1, 1, 0] * 6),
        R=50,
    )
    assert batches.count(50) == 1


def test_a_thousand_classes_cost_no_more_cells_than_rows():
    rng = np.random.default_rng(0)
    y, other = rng.integers(1000, size=(2, 3000))
    pred = np.where(rng.random(3000) < 0.7, y, other)
    kernel = metrics.f1.bind_kernel(y, pred, average="macro")
    assert kernel.tally(np.ones((1, 3000), np.uint8)).size <= 3000
    result = rk.boot(metrics.f1, (y, pred), R=3, rng=1, kwargs={"average": "macro"})
    close(result.t[2], sk.f1_score(*result.sample(2), average="macro"))


def test_long_runs_of_one_cell_do_not_overflow():
    y = np.arange(300_000) > 5
    result = rk.boot(metrics.confusion_matrix, (y, np.roll(y, 3)), R=2, rng=1)
    assert (result.t[1] == sk.confusion_matrix(*result.sample(1))).all()


TEXT = [list("abbabaabbb"), list("abaabbabbb")]


@pytest.mark.parametrize(
    ("wrap", "pos_label"),
    [
        (list, "b"),
        (np.array, "b"),
        (lambda v: pd.Series(v, dtype="string", index=range(10, 0, -1)), "b"),
        (lambda v: pd.Categorical(v, categories=["z", "b", "a"]), "b"),
        (lambda v: pd.DataFrame({"y": v}), "b"),
        (pl.Series, "b"),
        (lambda v: pl.Series(v, dtype=pl.Categorical), "b"),
        (lambda v: pl.DataFrame({"y": v}, schema={"y": pl.Enum(["b", "a"])}), "b"),
        (lambda v: pd.array([x == "b" for x in v], dtype="boolean"), None),
        (lambda v: pd.Series([x == "b" for x in v], dtype="Int8"), None),
        (lambda v: np.array([x == "b" for x in v], dtype=object), None),
        (lambda v: [1.0 if x == "b" else -1.0 for x in v], None),
    ],
)
def test_labels_as_people_hold_them(wrap, pos_label):
    expected = rk.boot(metrics.f1, tuple(np.array(TEXT) == "b"), R=30, rng=1).t
    result = rk.boot(
        metrics.f1, tuple(map(wrap, TEXT)), R=30, rng=1, kwargs={"pos_label": pos_label}
    )
    close(result.t, expected)
    close(metrics.f1(*result.sample(3), pos_label=pos_label), expected[3])


def test_weighted_kappa_follows_the_levels_of_an_ordered_categorical():
    levels, a, b = np.array(["low", "mid", "high"]), [0, 1, 2, 2, 0], [0, 2, 2, 1, 2]
    rated = [pd.Categorical(levels[x], levels, ordered=True) for x in (a, b)]
    close(
        metrics.cohen_kappa(*rated, weights="linear"), sk.cohen_kappa_score(a, b, weights="linear")
    )
    with pytest.warns(rk.ResampleWarning, match="alphabetical"):
        rk.boot(metrics.cohen_kappa, (levels[a], levels[b]), R=2, kwargs={"weights": "linear"})


@pytest.mark.parametrize(
    ("y", "pred", "kwargs", "text"),
    [
        ([0, 1], [0.2, 0.9], {}, "threshold them"),
        ([0, 1], ["0", "1"], {}, "mixed types"),
        ([1, 2], [1, 2], {}, "pos_label="),
        (["a", "b"], ["a", "b"], {"pos_label": "c"}, "'a', 'b'"),
        ([0, 1, 2], [0, 1, 2], {}, 'average="macro"'),
        ([0, 1], [0, 1, 1], {}, "y_pred has 3 rows"),
        ([0, 1], pl.Series([0, None]), {}, "y_pred has 1 missing"),
        ([0, 1], [[0.9, 0.1], [0.2, 0.8]], {}, "argmax"),
        ([0, 1], [0, 1], {"average": "mean"}, "average must be"),
        ([0, 1], [0, 1], {"zero_division": 2}, "zero_division must be"),
        ([0, 1], [0, 1], {"average": None, "labels": ["0"]}, "another type"),
    ],
)
def test_refusals(y, pred, kwargs, text):
    with pytest.raises((TypeError, ValueError), match=text):
        metrics.f1(y, pred, **kwargs)

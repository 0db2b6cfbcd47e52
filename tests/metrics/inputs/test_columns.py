from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import metrics as sk

import resamplekit as rk
from resamplekit import metrics

pytestmark = pytest.mark.filterwarnings("error::resamplekit.ResampleWarning")

CODES = np.array([0] * 6 + [1] * 5 + [2])
PROBA = np.random.default_rng(0).dirichlet([1, 1, 1], 12)
TRUTH = np.random.default_rng(1).integers(2, size=(12, 3))
ORDER = [2, 0, 1]
OVR = partial(metrics.roc_auc, multi_class="ovr")
OVO = partial(metrics.roc_auc, multi_class="ovo")
OF_SCORES = [OVR, OVO, metrics.average_precision, metrics.brier, metrics.log_loss]


def shuffled(matrix, names, library=pd):
    return library.DataFrame({names[k]: matrix[:, k] for k in ORDER})


@pytest.mark.parametrize("metric", OF_SCORES)
@pytest.mark.parametrize(
    ("classes", "names", "library"),
    [("abc", "abc", pd), ("abc", "abc", pl), ([0, 1, 2], [0, 1, 2], pd), ([0.0, 1, 2], "012", pl)],
)
def test_columns_named_after_classes_are_matched_by_name(metric, classes, names, library):
    classes = np.array(list(classes))
    for labels in (None, classes, classes[::-1]):
        found = metric(classes[CODES], shuffled(PROBA, names, library), labels=labels)
        assert found == pytest.approx(metric(CODES, PROBA))


@pytest.mark.parametrize("names", [None, ["0", "1", "2"], ["z", "y", "x"]])
def test_other_columns_are_matched_by_position(names):
    assert OVR(CODES + 1, pd.DataFrame(PROBA, columns=names)) == OVR(CODES, PROBA)


def test_labels_order_the_columns_that_pandas_numbered():
    found = OVR(CODES, pd.DataFrame(PROBA[:, ORDER]), labels=ORDER)
    assert found == pytest.approx(OVR(CODES, PROBA))


def test_names_that_match_in_part_are_refused_unless_in_place():
    y = np.array(list("abc"))[CODES]
    with pytest.raises(ValueError, match="only in part"):
        OVR(y, shuffled(PROBA, "abC"))
    assert OVR(y, pd.DataFrame(PROBA, columns=list("abC"))) == OVR(y, PROBA)


@pytest.mark.parametrize("container", [pd, pl, sparse])
@pytest.mark.parametrize("metric", [metrics.f1, metrics.roc_auc, metrics.average_precision])
def test_multilabel_frames_and_sparse_matrices(metric, container):
    pred = (PROBA > 0.3).astype(int)
    if container is sparse:
        data = sparse.csr_matrix(TRUTH), sparse.csc_array(pred)
    else:
        true = container.DataFrame(dict(zip("abc", TRUTH.T, strict=True)))
        data = true, shuffled(pred, "abc", container)
    found, right = (
        rk.boot(partial(metric, average=None), d, 20, rng=1) for d in (data, (TRUTH, pred))
    )
    np.testing.assert_array_equal(found.t, right.t)


@pytest.mark.parametrize("labels", [["ill", "well"], ["well", "ill"]])
def test_a_labelled_confusion_matrix_is_matched_by_name(labels):
    table = pd.DataFrame([[16, 4], [2, 3]], index=["well", "ill"], columns=["well", "ill"])
    for matrix in (
        table,
        table[::-1],
        table.add_prefix("said "),
        pl.DataFrame(table.to_dict("list")),
    ):
        assert metrics.recall(*metrics.rows_from_confusion(matrix, labels), pos_label="ill") == 0.6


def test_an_unlabelled_confusion_matrix_follows_labels():
    rows = metrics.rows_from_confusion(pd.DataFrame([[16, 4], [2, 3]]), [1, 0])
    assert metrics.recall(*rows) == 0.8
    rows = metrics.rows_from_confusion(pd.DataFrame([[16, 4], [2, 3]], columns=["1", "0"]))
    assert metrics.recall(*rows, pos_label="1") == 0.8


@pytest.mark.parametrize(
    ("ours", "theirs"), [(metrics.brier, sk.brier_score_loss), (metrics.log_loss, sk.log_loss)]
)
def test_unsorted_labels_in_the_losses(ours, theirs):
    y, p = np.array([1, 0, 0, 1]), np.array([0.9, 0.1, 0.2, 0.8])
    right, words = pytest.approx(theirs(y, p)), np.where(y, "ill", "well")
    assert ours(y, p, labels=[1, 0]) == right
    assert ours(y, np.column_stack([1 - p, p]), labels=[0, 1]) == right
    assert ours(words, p, labels=["well", "ill"], pos_label="ill") == right
    for data, labels in [((y, np.column_stack([p, 1 - p])), [1, 0]), ((words, p), ["well", "ill"])]:
        for call in (partial(ours, *data), lambda d=data, **k: rk.boot(ours, d, 9, kwargs=k).t0):
            with pytest.warns(rk.ResampleWarning, match="scikit-learn sorts") as caught:
                assert call(labels=labels) == right
            assert len(caught) == 1


@pytest.mark.parametrize("metric", OF_SCORES)
@pytest.mark.parametrize("told_by", ["names", "levels", "labels"])
def test_plain_calls_on_resamples_that_lack_a_class(metric, told_by):
    y = pd.Series(CODES, dtype="category") if told_by == "levels" else CODES
    data = y, shuffled(PROBA, "012") if told_by == "names" else PROBA
    metric = partial(metric, labels=[0, 1, 2]) if told_by == "labels" else metric
    result = rk.boot(metric, data, 20, rng=1)
    samples = [result.sample(r) for r in range(20)]
    assert any(len(set(y)) < 3 for y, _ in samples)
    np.testing.assert_allclose([metric(*sample) for sample in samples], result.t)


@pytest.mark.parametrize("scores", [PROBA, pd.DataFrame(PROBA, columns=list("012"))])
def test_a_lost_class_is_never_guessed(scores):
    with pytest.raises(ValueError, match="lack a rare class.*labels="):
        OVR(CODES[:-1] + 1, scores[:-1])


@pytest.mark.parametrize("average", ["macro", "micro"])
def test_large_whole_scores_are_ranked_exactly(average):
    small = (PROBA * 100).astype(np.uint64)
    auc = partial(metrics.roc_auc, average=average)
    found, right = (auc.func.bind_kernel(TRUTH, s, average=average) for s in (small + 2**63, small))
    counts = np.ones((1, 12), np.uint8)
    assert auc(TRUTH, small + 2**63) == auc(TRUTH, small)
    np.testing.assert_array_equal(found.jackknife(counts), right.jackknife(counts))


def test_the_report_takes_output_dict():
    report = partial(metrics.classification_report, [0, 1, 1], [0, 1, 0])
    assert report(output_dict=True)["recall[1]"] == 0.5
    with pytest.raises(ValueError, match="always a dict"):
        report(output_dict=False)

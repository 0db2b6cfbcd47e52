from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

from resamplekit import metrics
from tests.helpers import check_kernel
from tests.metrics.examples import scored

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
seeds = st.integers(0, 10**6)


@given(seeds, st.sampled_from([None, 0.2, 0.5, 1]))
def test_binary_auc(seed, max_fpr):
    data, options = scored(seed)
    oracle = partial(sk.roc_auc_score, max_fpr=max_fpr)
    check_kernel(metrics.roc_auc, data, oracle, **options, max_fpr=max_fpr)
    check_kernel(metrics.partial_auc, data, oracle, **options, max_fpr=max_fpr or 1)


@given(seeds)
def test_binary_average_precision(seed):
    data, options = scored(seed)
    oracle = lambda y, *args, **kwargs: (
        sk.average_precision_score(y, *args, **kwargs) if y.any() else np.nan
    )
    check_kernel(metrics.average_precision, data, oracle, **options, closed_form=seed % 2 == 0)


@settings(max_examples=8)
@pytest.mark.parametrize(
    ("multi_class", "average"),
    [
        *[("ovr", a) for a in (None, "micro", "macro", "weighted")],
        ("ovo", "macro"),
        ("ovo", "weighted"),
    ],
)
@given(seeds)
def test_multiclass_auc(multi_class, average, seed):
    data, options = scored(seed, 4)
    if multi_class == "ovo":
        options["weights"] = None  # scikit-learn takes none.
    kwargs = {"multi_class": multi_class, "average": average, "labels": [0, 1, 2, 3]}

    def oracle(y, score, **weights):
        if multi_class == "ovo" and len(set(y)) == 1:
            return np.nan  # scikit-learn raises.
        return sk.roc_auc_score(y, score, **weights, **kwargs)

    check_kernel(metrics.roc_auc, data, oracle, **options, **kwargs)


@settings(max_examples=8)
@given(seeds)
def test_multiclass_averages_run_over_the_classes_present(seed):
    data, options = scored(2 * seed, 4)
    for ours, theirs, kwargs in [
        (metrics.roc_auc, sk.roc_auc_score, {"multi_class": "ovr"}),
        (metrics.average_precision, sk.average_precision_score, {}),
    ]:
        oracle = lambda y, p, f=theirs: np.mean([f(y == k, p[:, k]) for k in np.unique(y)])
        check_kernel(ours, data, oracle, **options, **kwargs)


@settings(max_examples=6)
@pytest.mark.parametrize("average", ["micro", "macro", "weighted", "samples"])
@given(seeds)
def test_multilabel_scores(average, seed):
    (y, score), options = scored(seed, 2, (3,))
    if average == "samples":
        y[:, 0] = 1 - y[:, 1]
    oracle = partial(sk.roc_auc_score, average=average)
    check_kernel(metrics.roc_auc, (y, score), oracle, **options, average=average)
    closed = average == "samples" or (average != "micro" and seed % 2 == 0)
    oracle = partial(sk.average_precision_score, average=average)
    check_kernel(
        metrics.average_precision,
        (y, score),
        oracle,
        **options,
        closed_form=closed,
        average=average,
    )


def test_ordered_categorical_scores():
    y, levels, grades = [0, 0, 1, 1], ["low", "mid", "high"], ["low", "mid", "mid", "high"]
    for score in (
        pd.Categorical(grades, levels, ordered=True),
        pl.Series(grades, dtype=pl.Enum(levels)),
    ):
        assert metrics.roc_auc(y, score) == 0.875
    with pytest.raises(TypeError, match="ordered categorical"):
        metrics.roc_auc(y, pd.Categorical(grades))


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda: metrics.roc_auc([0, 1], np.eye(2)), "positive class's column"),
        (lambda: metrics.roc_auc([0.2, 0.7], [0, 1]), "labels come first"),
        (lambda: metrics.roc_auc([0, 1, 1], np.eye(3), multi_class="ovr"), "labels="),
        (lambda: metrics.roc_auc(range(101), np.eye(101), multi_class="ovo"), "limit of 100"),
        (lambda: metrics.partial_auc([0, 1], [0, 1]), "Give one of"),
        (lambda: metrics.partial_auc([0, 1], [0, 1], max_fpr=20), "between 0 and 1"),
        (lambda: metrics.brier([0, 1], [20, 80]), "probabilities"),
        (lambda: metrics.log_loss(["a", "b"], [0.2, 0.8]), "pos_label="),
    ],
)
def test_refusals(call, text):
    with pytest.raises(ValueError, match=text):
        call()

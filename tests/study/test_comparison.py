import warnings
from functools import partial

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

import resamplekit as rk
from tests.helpers import close


@pytest.mark.parametrize("metric", [rk.metrics.roc_auc, roc_auc_score])
def test_models_share_their_resamples(asah, metric):
    y, markers = asah.outcome == "Poor", asah[["s100b", "ndka", "wfns"]]
    result = rk.compare(metric, y, markers, 49, rng=1, strata=y)
    assert result.names[2:] == ("wfns", "s100b - ndka", "s100b - wfns", "ndka - wfns")
    difference = lambda y, a, b: rk.metrics.roc_auc(y, a) - rk.metrics.roc_auc(y, b)
    direct = rk.boot(difference, (y, asah.ndka, asah.wfns), 49, rng=1, strata=y, paired=True)
    close(result["ndka - wfns"].t, direct.t)
    close(rk.ci.bca(result)["ndka - wfns"], rk.ci.bca(direct))


def test_per_class_metrics():
    y, a, b = np.random.default_rng(0).choice(list("xyz"), (3, 60))
    recall = partial(rk.metrics.recall, average=None)
    result = rk.compare(recall, y, {"a": a, "b": b}, 9, rng=1)
    close(result["a - b"].t0, recall(y, a) - recall(y, b))
    close(result["b"].t, rk.boot(recall, (y, b), 9, rng=1).t)
    with pytest.raises(ValueError, match="labels"):
        rk.compare(recall, y, {"a": a, "b": np.where(b == "x", "w", b)}, 9)
    with pytest.raises(TypeError, match="two or more"):
        rk.compare(recall, y, {"a": a})


def test_a_metric_keeps_the_facts_that_it_states():
    def median_error(y, prediction):
        return np.median(np.abs(y - prediction))

    y, a, b = np.random.default_rng(0).normal(size=(3, 40))
    median_error.facts = rk.statistic.Facts(range=(0, np.inf), smooth=True)
    smooth = rk.ci.auto(rk.compare(median_error, y, {"a": a, "b": b}, 99, rng=1)["a"])
    median_error.facts = rk.statistic.Facts(range=(0, np.inf), smooth=False)
    rough = rk.ci.auto(rk.compare(median_error, y, {"a": a, "b": b}, 99, rng=1)["a"])
    alone = rk.ci.auto(rk.boot(median_error, (y, a), 99, rng=1, paired=True))
    assert rough.methods == alone.methods != smooth.methods
    close(rough, alone)


@pytest.mark.parametrize("metric", [rk.metrics.roc_auc, roc_auc_score, brier_score_loss])
def test_float32_predictions_get_the_intervals_of_float64(metric):
    rng = np.random.default_rng(0)
    risks = rng.random((2, 40), np.float32)
    y = rng.random(40) < risks[0]
    narrow, wide = (
        rk.ci.auto(rk.compare(metric, y, {"a": a, "b": b}, 19, rng=1)["a"])
        for a, b in (risks, risks.astype(np.float64))
    )
    assert narrow.methods == wide.methods
    close(narrow, wide, 1e-4)


def test_a_metrics_default_with_a_value_for_each_row_warns_as_in_boot():
    y, a, b, costs = np.random.default_rng(0).random((4, 40))

    def by_row(y, prediction, costs=costs):
        return np.mean(costs * np.abs(y - prediction))

    def overall(y, prediction, costs=(1, 2)):
        return np.mean(np.where(y > prediction, *costs) * np.abs(y - prediction))

    with pytest.warns(rk.ResampleWarning, match="costs"):
        rk.compare(by_row, y, {"a": a, "b": b}, 19, rng=1)
    with warnings.catch_warnings(action="error"):
        rk.compare(overall, y, {"a": a, "b": b}, 19, rng=1)

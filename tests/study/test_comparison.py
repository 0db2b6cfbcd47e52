from functools import partial

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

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

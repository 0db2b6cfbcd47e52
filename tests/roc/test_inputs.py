from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest

import resamplekit as rk

pytestmark = pytest.mark.filterwarnings("error::resamplekit.ResampleWarning")
unstratified = partial(rk.roc.boot_roc, R=9, stratified=False, rng=1)  # Small strata would warn.

Y = [0] * 5 + [1] * 5
SCORE = [0.1, 0.2, 0.3, 0.7, 0.5, 0.7, 0.7, 0.8, 0.9, 0.4]
ROWS = pd.DataFrame({"y": Y * 8, "score": SCORE * 8, "strata": 0, "sample_weight": 1.0})
ROWS["clusters"], ROWS["other"] = range(80), np.sin(range(80))


def warned_once(call, *args, **kwargs):
    with pytest.warns(rk.ResampleWarning, match="another order") as caught:
        result = call(*args, **kwargs)
    assert len(caught) == 1
    return result


@pytest.mark.parametrize(
    ("call", "name"),
    [(rk.roc.boot_roc, name) for name in ("score", "strata", "clusters", "sample_weight")]
    + [(rk.roc.curve, "score"), (rk.roc.curve, "sample_weight"), (rk.roc.delong, "other")],
)
def test_indexes_in_another_order_warn(call, name):
    inputs, turned = {"y": ROWS["y"], "score": ROWS["score"]}, ROWS[name][::-1]
    assert "another order" in " ".join(str(warned_once(call, **{**inputs, name: turned})).split())
    call(**{**inputs, name: turned.set_axis(range(100, 180))})


def test_the_note_on_indexes_reaches_every_statistic():
    roc = warned_once(rk.roc.boot_roc, ROWS["y"], ROWS["score"].sort_values(), 99, rng=1)
    results = [warned_once(f, 0.5) for f in (roc.tpr_at, roc.fpr_at, roc.at_threshold, roc.band)]
    for result in (*results, warned_once(roc.best_threshold), roc.curve):
        assert " ".join(str(result).split()).count("another order") == 1


@pytest.mark.parametrize(
    "score",
    [
        SCORE,
        np.float32(SCORE),
        np.float16(SCORE),
        list(np.float32(SCORE)),
        pd.Series(SCORE, dtype="Float32"),
        pl.Series(SCORE, dtype=pl.Float32),
    ],
)
def test_thresholds_compare_as_in_numpy(score):
    roc, values = unstratified(Y, score), np.asarray(score)
    assert roc.at_threshold(0.7).t0[:2].tolist() == [0.8, 0.8]
    for threshold in (*SCORE, *np.float64(SCORE), *roc.curve.thresholds):
        called = values >= threshold
        assert roc.at_threshold(threshold).t0[:2].tolist() == [
            called[5:].mean(),
            (~called[:5]).mean(),
        ]
    best = roc.best_threshold().t0
    assert roc.at_threshold(float(best[0])).t0.tolist() == best[1:].tolist()


def test_float32_rates_reach_their_step():
    roc = unstratified([0] * 7 + [1] + [0] * 3, range(11, 0, -1))
    assert (roc.tpr_at(np.float32(0.7)).t0, roc.tpr_at(np.float32(0.69)).t0) == (1, 0)


@pytest.mark.parametrize("offset", [2**60, -(2**63), 2**63 - 5, 2**70])
def test_large_whole_scores_stay_distinct(offset):
    small = [round(10 * s) - 1 for s in SCORE]
    with pytest.warns(rk.ResampleWarning, match="thresholds are rounded"):
        roc = unstratified(Y, [offset + s for s in small])
    right = unstratified(Y, small)
    assert roc.auc.t.tolist() == right.auc.t.tolist()
    assert roc.fpr_at(0.5).t.tolist() == right.fpr_at(0.5).t.tolist()
    assert roc.at_threshold(offset + 6).t0[:2].tolist() == [0.8, 0.8]


def test_large_scores_far_apart_stay_quiet():
    assert rk.roc.curve([0, 1], [2**60, 2**61]).thresholds.tolist() == [np.inf, 2**61, 2**60]


def test_a_position_that_could_pass_for_a_level_warns():
    def best(levels):
        score = pd.Categorical(levels * 20, ordered=True)
        return unstratified([0, 0, 1] * 20, score).best_threshold()["threshold"].t0

    with pytest.warns(rk.ResampleWarning, match="a position, counted from 0"):
        assert best([1, 2, 3]) == 2
    assert best([0, 1, 2]) == best(["a", "b", "c"]) == 2

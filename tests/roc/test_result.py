import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_curve

import resamplekit as rk
from tests.helpers import close, fixture, noted


@pytest.mark.parametrize("marker", ["s100b", "ndka", "wfns"])
def test_against_proc(asah, marker):
    proc = fixture("proc")
    expected = proc["markers"][marker]
    score = pd.Categorical(asah.wfns, ordered=True) if marker == "wfns" else asah[marker]
    roc = rk.roc.boot_roc(asah.outcome, score, 2, pos_label="Poor", stratified=False)
    close([roc.curve.fpr, roc.curve.tpr], [expected["fpr"], expected["tpr"]])
    close(roc.tpr_at(proc["rates"]).t0, expected["tpr_at"])
    close(roc.fpr_at(proc["rates"]).t0, expected["fpr_at"])
    close([roc.partial_auc(fpr=(0.05, 0.3), corrected=c).t0 for c in (0, 1)], expected["by_fpr"])
    close([roc.partial_auc(tpr=(0.7, 0.95), corrected=c).t0 for c in (0, 1)], expected["by_tpr"])
    close(roc.best_threshold().t0[1:], expected["best"])
    close(rk.roc.delong(asah.outcome, score, pos_label="Poor"), expected["delong"])
    if marker in proc["paired"]:
        paired = rk.roc.delong(asah.outcome, asah.s100b, score, pos_label="Poor")
        close(paired, proc["paired"][marker])


def test_asah(roc):
    assert len(roc.curve.fpr) == 51
    assert roc.auc.se == pytest.approx(0.052, abs=0.002)
    assert tuple(rk.ci.percentile(roc.auc)) == pytest.approx((0.625, 0.824), abs=0.006)
    assert round(roc.partial_auc(0.2, corrected=False).t0, 7) == 0.0805894
    best = roc.best_threshold()
    assert best.t0.round(5).tolist() == [0.22, 0.63415, 0.80556]
    assert noted(rk.ci.percentile(best), "only approximate for a maximiser")
    close(roc.at_threshold(0.22).t0, best.t0[1:])


def test_the_best_threshold_of_each_resample_is_the_highest_of_the_tied(roc):
    best = roc.best_threshold()
    for r in range(100):
        fpr, tpr, thresholds = roc_curve(*roc.auc.sample(r), drop_intermediate=False)
        j = np.argmax((tpr - fpr).round(12))
        close(best.t[r], [thresholds[j], tpr[j], 1 - fpr[j]])


def test_predictive_values_need_a_prevalence_under_strata(asah, roc):
    assert roc.at_threshold(0.22).names == ("sensitivity", "specificity")
    assert noted(rk.ci.bca(roc.at_threshold(0.22)), "prevalence=")
    free = rk.roc.boot_roc(asah.outcome, asah.s100b, pos_label="Poor", stratified=False, rng=1)
    fixed = roc.at_threshold(0.22, prevalence=41 / 113)
    close(fixed.t0, free.at_threshold(0.22).t0)
    assert fixed["npv"].se < free.at_threshold(0.22)["npv"].se
    by_hand = rk.roc.boot_roc(
        asah.outcome, asah.s100b, 9, pos_label="Poor", stratified=False, strata=asah.outcome
    )
    assert "ppv" not in by_hand.at_threshold(0.22).names


def test_a_threshold_of_an_ordered_categorical_is_a_level(asah):
    roc = rk.roc.boot_roc(asah.outcome == "Poor", pd.Categorical(asah.wfns, ordered=True), 9)
    close(roc.at_threshold(4).t0[0], (asah.wfns[asah.outcome == "Poor"] >= 4).mean())


def test_bca_works_on_every_statistic(roc):
    for result in (roc.tpr_at(0.2), roc.fpr_at(0.7), roc.partial_auc(0.3), roc.best_threshold()):
        assert result.t0 in rk.ci.bca(result)

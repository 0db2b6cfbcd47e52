import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.metrics import roc_curve

import resamplekit as rk
from resamplekit.roc import _statistics
from tests.helpers import check_kernel, close, fixture, noted
from tests.metrics.test_scores import scored

PROC = fixture("proc")


@pytest.fixture
def roc(asah):
    return rk.roc.boot_roc(asah.outcome, asah.s100b, pos_label="Poor", rng=1)


@pytest.mark.parametrize("marker", PROC["markers"])
def test_against_proc(asah, marker):
    expected = PROC["markers"][marker]
    score = pd.Categorical(asah.wfns, ordered=True) if marker == "wfns" else asah[marker]
    roc = rk.roc.boot_roc(asah.outcome, score, 2, pos_label="Poor", stratified=False)
    close([roc.curve.fpr, roc.curve.tpr], [expected["fpr"], expected["tpr"]])
    close(roc.tpr_at(PROC["rates"]).t0, expected["tpr_at"])
    close(roc.fpr_at(PROC["rates"]).t0, expected["fpr_at"])
    close([roc.partial_auc(fpr=(0.05, 0.3), corrected=c).t0 for c in (0, 1)], expected["by_fpr"])
    close([roc.partial_auc(tpr=(0.7, 0.95), corrected=c).t0 for c in (0, 1)], expected["by_tpr"])
    close(roc.best_threshold().t0[1:], expected["best"])
    close(rk.roc.delong(asah.outcome, score, pos_label="Poor"), expected["delong"])
    if marker in PROC["paired"]:
        paired = rk.roc.delong(asah.outcome, asah.s100b, score, pos_label="Poor")
        close(paired, PROC["paired"][marker])


def test_asah(roc):
    assert len(roc.curve.fpr) == 51
    assert roc.auc.se == pytest.approx(0.052, abs=0.002)
    assert tuple(rk.ci.percentile(roc.auc)) == pytest.approx((0.625, 0.824), abs=0.006)
    assert round(roc.partial_auc(0.2, corrected=False).t0, 7) == 0.0805894
    best = roc.best_threshold()
    assert best.t0.round(5).tolist() == [0.22, 0.63415, 0.80556]
    assert noted(rk.ci.percentile(best), "only approximate for a maximiser")
    close(roc.at_threshold(0.22).t0, best.t0[1:])


@given(st.integers(0, 10**6), st.sampled_from([0, 0.1, 0.25, 0.5, 1]))
def test_heights_equal_interpolation_on_scikit_learns_curve(seed, rate):
    (y, score), options = scored(seed)

    def oracle(y, score, reverse, **kwargs):
        if y.all() or not y.any():
            return np.nan
        fpr, tpr, _ = roc_curve(y, score, drop_intermediate=False, **kwargs)
        return np.interp(rate - 1e-13, tpr, fpr) if reverse else np.interp(rate + 1e-13, fpr, tpr)

    for statistic, name in [(_statistics.tpr_at, "fpr"), (_statistics.fpr_at, "tpr")]:
        bound = lambda *data, reverse=name == "tpr", **kwargs: oracle(*data, reverse, **kwargs)
        check_kernel(statistic, (y > 0, score), bound, **options, **{name: rate})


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


def test_bands_hold_the_true_curve():
    y, grid = np.arange(100) % 2, np.arange(1, 20) / 20
    truth, held = norm.cdf(1.5 + norm.ppf(grid)), []
    for seed in range(150):
        roc = rk.roc.boot_roc(
            y, 1.5 * y + np.random.default_rng(seed).normal(size=100), 999, rng=seed
        )
        bands = [roc.band(fpr=grid, simultaneous=flag) for flag in (False, True)]
        held.append([((b.low <= truth) & (truth <= b.high)).all() for b in bands])
    pointwise, simultaneous = np.mean(held, axis=0)
    assert pointwise < simultaneous
    assert simultaneous > 0.9


def test_an_ordinary_band_does_not_warn(roc):
    with warnings.catch_warnings(action="error"):
        band = roc.band(simultaneous=True)
    assert (band.low[0], band.low[-1], band.high[-1]) == (0, 1, 1)


def test_delong_is_honest_about_its_limits():
    with pytest.warns(rk.ResampleWarning, match="not certainty"):
        rk.roc.delong([0, 0, 1, 1], [1, 2, 3, 4])
    assert noted(rk.roc.delong([0, 0, 1, 0, 1, 1], range(6)), "not clipped")
    with pytest.raises(ValueError, match="one class only"):
        rk.roc.delong([1, 1], [1, 2])

"""How often 95% bands hold a whole true curve. Prints Markdown tables.

Usage: python benchmarks/accuracy/bands.py [trials] [roc | shares | curves]
"""

import sys
import warnings
from functools import partial

import numpy as np
from scipy.stats import beta, norm

import resamplekit as rk
from resamplekit.ci import Request, curve_limits
from resamplekit.result import run_of

R = 1999
FPR = np.arange(1, 100) / 100
SHARE = rk.statistic.Facts(range=(0, 1))


def binormal(n, auc, seed):
    shift, y = np.sqrt(2) * norm.ppf(auc), np.arange(n) % 2
    score = shift * y + np.random.default_rng(seed).normal(size=n)
    return rk.roc.boot_roc(y, score, R, rng=seed), norm.cdf(shift + norm.ppf(FPR))


def heights(n, auc, seed):
    roc, truth = binormal(n, auc, seed)
    return roc.tpr_at(FPR), truth


def kaplan_meier(n, last, facts, seed):
    """Exponential times, 30% censored, at 20 even steps up to `last` mean lifetimes."""
    grid, rng = np.linspace(last / 20, last, 20), np.random.default_rng(seed)
    death, loss = rng.exponential(size=n), rng.exponential(7 / 3, n)
    at_risk = np.arange(n, 0, -1)

    def survival(time, event):
        order = time.argsort()
        steps = np.concatenate([[1], (1 - event[order] / at_risk).cumprod()])
        return steps[time[order].searchsorted(grid, "right")]

    if facts:
        survival.facts = facts
    data = np.minimum(death, loss), 1.0 * (death < loss)
    return rk.boot(survival, data, R, paired=True, rng=seed), np.exp(-grid)


def calibration(n, seed):
    """The share of events in ten bins of a uniform, calibrated risk."""
    rng = np.random.default_rng(seed)
    risk = rng.random(n)

    def observed(y, bins):
        with np.errstate(invalid="ignore"):
            return np.bincount(bins, y, 10) / np.bincount(bins, minlength=10)

    observed.facts = SHARE
    data = 1.0 * (rng.random(n) < risk), (10 * risk).astype(int)
    return rk.boot(observed, data, R, paired=True, rng=seed), np.arange(0.05, 1, 0.1)


def calibration_curve(n, a, b, seed):
    """Ten bins of a calibrated, beta risk. The truth is each bin's mean risk."""
    rng, edges = np.random.default_rng(seed), np.linspace(0, 1, 11)
    risk = rng.beta(a, b, n)
    truth = a / (a + b) * np.diff(beta.sf(edges, a + 1, b)) / np.diff(beta.sf(edges, a, b))
    result = rk.boot(rk.metrics.calibration_curve, (rng.random(n) < risk, risk), R, rng=seed)
    filled = np.isfinite(result.t0)
    return result[np.array(result.names)[filled].tolist()], truth[filled]


def precision_curve(n, auc, prevalence, seed):
    """Binormal scores, at the recalls 0.1, 0.15, ..., 0.9."""
    rng, shift = np.random.default_rng(seed), np.sqrt(2) * norm.ppf(auc)
    y, recall = rng.random(n) < prevalence, np.linspace(0.1, 0.9, 17)
    tp, fp = prevalence * recall, (1 - prevalence) * norm.cdf(norm.ppf(recall) - shift)
    data = y, shift * y + rng.normal(size=n)
    result = rk.boot(rk.metrics.precision_at, data, R, rng=seed, kwargs={"recall": recall})
    return result, tp / (tp + fp)


BUILT_IN = {
    "Calibration, n = 200, uniform risk": partial(calibration_curve, 200, 1, 1),
    "Calibration, n = 1,000, uniform risk": partial(calibration_curve, 1000, 1, 1),
    "Calibration, n = 500, beta(1, 4) risk": partial(calibration_curve, 500, 1, 4),
    "Precision, n = 200, AUC 0.75, 30% positive": partial(precision_curve, 200, 0.75, 0.3),
    "Precision, n = 200, AUC 0.9, 30% positive": partial(precision_curve, 200, 0.9, 0.3),
    "Precision, n = 1,000, AUC 0.9, 10% positive": partial(precision_curve, 1000, 0.9, 0.1),
}
ROCS = [(n, auc) for n in (100, 1000) for auc in (0.75, 0.9)]
CURVES = {
    **{f"ROC, n = {n:,}, AUC {auc}": partial(heights, n, auc) for n, auc in ROCS},
    "Kaplan–Meier to time 2, n = 60, no stated range": partial(kaplan_meier, 60, 2, None),
    "Kaplan–Meier to time 3, n = 100": partial(kaplan_meier, 100, 3, SHARE),
    "Calibration, n = 200": partial(calibration, 200),
}


def held(band, truth):
    return (band.low <= truth) & (truth <= band.high)


def roc_trial(n, auc, seed):
    roc, truth = binormal(n, auc, seed)
    pointwise = held(roc.band(fpr=FPR), truth)
    return (
        pointwise.mean(),
        pointwise.all(),
        held(roc.band(fpr=FPR, simultaneous=True), truth).all(),
    )


def share_trial(make, seed):
    result, truth = make(seed)
    plain = curve_limits(run_of(result), Request(0.95), simultaneous=True)[0]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", rk.ResampleWarning)
        covered = held(rk.ci.band(result), truth).all()
    return held(plain, truth).all(), covered, bool(caught), not covered and not caught


def table(heads, rows, trials):
    print(f"| {' | '.join(heads)} |\n|---|{'---:|' * (len(heads) - 1)}")
    for name, trial in rows.items():
        shares = np.mean([trial(seed) for seed in range(trials)], axis=0)
        print(f"| {name} | {' | '.join(f'{x:.1%}' for x in shares)} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", rk.ResampleWarning)
    trials = int(sys.argv[1]) if sys.argv[1:] else 1000
    parts = sys.argv[2:] or ["roc", "shares", "curves"]
    if "roc" in parts:
        heads = ["n", "AUC", "Pointwise, at one FPR", "Pointwise, whole curve", "Simultaneous"]
        table(heads, {f"{n:,} | {auc}": partial(roc_trial, n, auc) for n, auc in ROCS}, trials)
    heads = ["Curve", "Not widened", "`ci.band`", "Warns", "Misses with no warning"]
    for part, curves in {"shares": CURVES, "curves": BUILT_IN}.items():
        if part in parts:
            table(heads, {name: partial(share_trial, f) for name, f in curves.items()}, trials)

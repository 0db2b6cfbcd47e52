"""How often 95% ROC bands hold the true curve of a binormal model. Prints a Markdown table."""

import warnings

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import norm

import resamplekit as rk

TRIALS, R = 1000, 1999
GRID = np.arange(1, 100) / 100


def trial(n, auc, seed):
    warnings.simplefilter("ignore", rk.ResampleWarning)
    shift, y = np.sqrt(2) * norm.ppf(auc), np.arange(n) % 2
    score = shift * y + np.random.default_rng(seed).normal(size=n)
    truth = norm.cdf(shift + norm.ppf(GRID))
    roc = rk.roc.boot_roc(y, score, R, rng=seed)
    bands = roc.band(fpr=GRID), roc.band(fpr=GRID, simultaneous=True), rk.ci.band(roc.tpr_at(GRID))
    held = [(band.low <= truth) & (truth <= band.high) for band in bands]
    return held[0].mean(), *(each.all() for each in held)


if __name__ == "__main__":
    print(
        "| n | AUC | Pointwise, at one FPR | Pointwise, whole curve | Simultaneous | `ci.band` alone |"
    )
    print("|---:|---:|---:|---:|---:|---:|")
    for n in (100, 1000):
        for auc in (0.75, 0.9):
            held = Parallel(-1)(delayed(trial)(n, auc, seed) for seed in range(TRIALS))
            print(f"| {n:,} | {auc} | {' | '.join(f'{x:.1%}' for x in np.mean(held, axis=0))} |")

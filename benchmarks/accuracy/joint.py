"""How often 95% simultaneous intervals, and intervals of ranks, hold for all 10 outputs.

Usage: python benchmarks/accuracy/joint.py [trials] [intervals | ranks]
"""

import sys
import warnings
from collections import defaultdict

import numpy as np
from scipy.stats import norm, rankdata

import resamplekit as rk

K, N = 10, 500
SPREAD, NEAR = np.linspace(0.75, 0.93, K), 0.85 + 1e-4 * np.arange(K)


def models(metric, truth, shared, R, seed):
    """Ten models on 500 cases, whose errors have the correlation `shared`."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=N)
    noise = shared**0.5 * rng.normal(size=N) + (1 - shared) ** 0.5 * rng.normal(size=(K, N))
    edge = norm.ppf(truth)[:, np.newaxis]
    made = np.where(noise < edge, y, 1 - y) if metric == "accuracy" else 2**0.5 * edge * y + noise
    named = {f"m{j}": each for j, each in enumerate(made)}
    result = rk.compare(getattr(rk.metrics, metric), y, named, R, reference="m0", rng=seed)
    return result[list(named)]


def small_groups(truth, R, seed):
    """Ten groups of 10 normal values."""
    group = np.arange(10 * K) % K
    x = np.random.default_rng(seed).normal(truth[group])
    return rk.boot(rk.stats.mean, x, R, by=group, rng=seed)


def intervals(result, truth):
    methods = ["normal", "basic", "percentile", "bca"]
    held = {i.method: truth in i for i in rk.boot_ci(result, methods, simultaneous=True)}
    return held | {"band": truth in rk.ci.band(result), "pointwise": truth in rk.ci.bca(result)}


def ranks(result, truth):
    true = rankdata(-truth)
    low, high = np.quantile(rankdata(-result.t, axis=1), [0.025, 0.975], axis=0, method="nearest")
    each = (low <= true) & (true <= high)
    return {
        "ranks": true in rk.ci.ranks(result),
        "percentiles, all": each.all(),
        "percentiles, the best": each[truth.argmax()],
    }


STUDIES = {
    intervals: [
        (models, "accuracy", SPREAD, 0.5, 1999),
        (models, "roc_auc", SPREAD, 0.5, 1999),
        (models, "accuracy", SPREAD, 0.5, 199),
        (models, "roc_auc", SPREAD, 0.5, 199),
    ],
    ranks: [
        (models, "accuracy", SPREAD, 0.5, 499),
        (models, "accuracy", NEAR, 0.5, 499),
        (models, "roc_auc", NEAR, 0.5, 499),
        (small_groups, NEAR, 499),
    ],
}


def main(trials=1000, only=None):
    warnings.simplefilter("ignore", rk.ResampleWarning)
    for study, settings in STUDIES.items():
        for make, *setting in settings if only in (None, study.__name__) else []:
            truth, held = next(s for s in setting if np.ndim(s)), defaultdict(int)
            for seed in range(int(trials)):
                for name, hit in study(make(*setting, seed), truth).items():
                    held[name] += hit / int(trials)
            label = [("near ties" if s is NEAR else "spread") if np.ndim(s) else s for s in setting]
            shares = ", ".join(f"{name} {share:.1%}" for name, share in held.items())
            print(make.__name__, *label, "|", shares, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

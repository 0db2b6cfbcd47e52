"""Size, power and speed of permutation tests.

Usage: python benchmarks/accuracy/permutation.py [size|family|speed]
"""

import sys
import time
import warnings

import numpy as np
from scipy import stats

import resamplekit as rk

TRIALS, R = 4000, 199
GAP = rk.stats.contrast(rk.stats.mean)


class ColumnMeans(rk.statistic.Kernel):
    def __init__(self, x):
        self.n, self.x = len(x), x

    def evaluate(self, weights):
        return weights @ self.x / weights.sum(axis=1, keepdims=True)


def settings(g):
    """The statistic, data and options of each setting, under a true null."""
    x, y = g.lognormal(size=(2, 30))
    site, ids = np.arange(30) % 3, np.arange(30) % 10
    a, b = x + 2 * g.normal(size=10)[ids], y + 2 * g.normal(size=10)[ids]
    unequal = 3 * g.normal(size=20), g.normal(size=80)
    return {
        "independent": (GAP, (x[:12], y), {"paired": False}),
        "strata": (GAP, (x + 3 * site, y + 3 * site), {"paired": False, "strata": (site, site)}),
        "clusters": (GAP, (a, b), {"paired": False, "clusters": (ids, ids + 10)}),
        "paired": (GAP, (x, y), {"paired": True}),
        "signs": (rk.stats.mean, x - y, {"paired": True}),
        "shuffle": (rk.metrics.roc_auc, (site == 0, y), {"shuffle": 0}),
        "unequal spreads, raw": (GAP, unequal, {"paired": False}),
        "unequal spreads, studentized": (GAP, unequal, {"paired": False, "studentize": True}),
    }


def size():
    g, rejected = np.random.default_rng(1), {}
    for trial in range(TRIALS):
        for name, (f, data, options) in settings(g).items():
            p = rk.permutation_test(f, data, R, rng=trial, **options).pvalue
            rejected.setdefault(name, []).append(p <= 0.05)
    for name, each in rejected.items():
        print(f"{name}: {np.mean(each):.2%}", flush=True)


def family():
    """20 outcomes correlated at 0.7, with 30 rows an arm. For power, five are shifted by 0.8 SD."""
    g, gaps = np.random.default_rng(2), rk.stats.contrast(rk.statistic.from_kernel(ColumnMeans))
    errors, power = [], []
    for trial in range(TRIALS):
        a, b = 0.7**0.5 * g.normal(size=(2, 30, 1)) + 0.3**0.5 * g.normal(size=(2, 30, 20))
        options = {"paired": False, "adjust": "max-t", "rng": trial}
        errors.append(rk.permutation_test(gaps, (a, b), R, **options).adjusted.min() <= 0.05)
        # Holm needs p <= 0.0025, so R must be larger for it to have a chance.
        test = rk.permutation_test(
            gaps, (a + 0.8 * (np.arange(20) < 5), b), 999, two_sided="absolute", **options
        )
        order = np.argsort(test.pvalue)
        holm = np.maximum.accumulate(test.pvalue[order] * np.arange(20, 0, -1))[np.argsort(order)]
        power.append([np.mean(p[:5] <= 0.05) for p in (test.adjusted, holm)])
    print(f"family-wise error: {np.mean(errors):.2%}; power, max-T and Holm:", np.mean(power, 0))


def seconds(f, *args, **options):
    began = time.perf_counter()
    f(*args, **options)
    return time.perf_counter() - began


def speed(count=1999):
    data = tuple(np.random.default_rng(3).normal(size=(2, 5000)))
    cases = {
        "means": (GAP, lambda a, b, axis: a.mean(axis) - b.mean(axis)),
        "medians": (
            rk.stats.contrast(np.median),
            lambda a, b, axis: np.median(a, axis) - np.median(b, axis),
        ),
        "lambda": (lambda a, b: a.mean() - b.mean(),) * 2,
    }
    for name, (ours, theirs) in cases.items():
        rk.permutation_test(ours, data, 200, paired=False)
        own = seconds(rk.permutation_test, ours, data, count, paired=False)
        peer = seconds(stats.permutation_test, data, theirs, n_resamples=count, batch=200)
        print(f"{name}: {peer / own:.1f}x SciPy ({own:.3f} s)")


if __name__ == "__main__":
    warnings.simplefilter("ignore", rk.ResampleWarning)
    for study in (size, family, speed):
        if study.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            study()

"""The size of boot_test at 5%, and max-T beside Holm.

Usage: python benchmarks/accuracy/boot_test_size.py [trials]
"""

import sys
import warnings

import numpy as np

import resamplekit as rk

R, OUTCOMES, ROWS, CORRELATION, SHIFT = 499, 20, 100, 0.7, 0.3
GAP = rk.stats.contrast(rk.stats.mean)
PAIRS = {
    "means, n = 20 with SD 3 against 80 with SD 1": lambda g: (
        g.normal(0, 3, 20),
        g.normal(size=80),
    ),
    "risks of 3%, n = 100 each": lambda g: tuple(1.0 * (g.random((2, 100)) < 0.03)),
}


def size(simulate, trials):
    def rejects(seed):
        data = simulate(np.random.default_rng(seed))
        return rk.boot_test(rk.boot(GAP, data, R, paired=False, rng=seed)).pvalue <= 0.05

    return np.mean([rejects(seed) for seed in range(trials)])


class ColumnMeans(rk.statistic.Kernel):
    def __init__(self, x):
        self.n, self.x = len(x), x

    def evaluate(self, counts):
        return counts @ self.x / counts.sum(axis=1, keepdims=True)

    def jackknife(self, counts):
        return (self.evaluate(counts)[:, np.newaxis] - self.x) / (self.n - 1)


def family(seed, shift, R):
    """What max-T and Holm reject, where the first five means are `shift`."""
    g = np.random.default_rng(seed)
    shared, own = g.normal(size=(ROWS, 1)), g.normal(size=(ROWS, OUTCOMES))
    x = np.sqrt(CORRELATION) * shared + np.sqrt(1 - CORRELATION) * own
    x[:, :5] += shift
    means = rk.statistic.from_kernel(lambda x: ColumnMeans(x))
    test = rk.boot_test(rk.boot(means, x, R, rng=seed), 0, adjust="max-t")
    return test.adjusted <= 0.05, holm(test.pvalue) <= 0.05


def holm(p):
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted


if __name__ == "__main__":
    warnings.simplefilter("ignore", rk.ResampleWarning)
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
    for name, simulate in PAIRS.items():
        print(f"{name}: size {size(simulate, trials):.1%}", flush=True)
    errors = np.mean([np.any(family(seed, 0, R), axis=1) for seed in range(trials)], axis=0)
    print("family-wise error: max-T {:.1%}, Holm {:.1%}".format(*errors), flush=True)
    for count in (R, 1999):  # At 499, Holm cannot reject: 20 times the least p-value is 0.08.
        found = np.array([family(seed, SHIFT, count) for seed in range(trials // 20)])
        print(
            "power at R = {}: max-T {:.1%}, Holm {:.1%}".format(count, *found[..., :5].mean((0, 2)))
        )

"""scikit-learn's metrics, passed as they are, beside the built-in ones. The target is 1.5."""

from functools import partial

import numpy as np
from counts import best
from sklearn.metrics import f1_score, roc_auc_score

import resamplekit as rk

N = 10_000


def interval(statistic, data, R):
    return rk.ci.bca(rk.boot(statistic, data, R, rng=1))


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    y = (rng.random(N) < 0.3).astype(int)
    score = y + rng.normal(size=N)
    print("| Metric, n = 10,000, with BCa | R | Twin | Built-in | Ratio |\n|---|---|---|---|---|")
    for twin, own, data in [
        (roc_auc_score, rk.metrics.roc_auc, (y, score)),
        (f1_score, rk.metrics.f1, (y, (score > 0.5).astype(int))),
    ]:
        for R in (1999, 9999):
            a, b = (best(partial(interval, f, data, R), 5) for f in (twin, own))
            print(
                f"| {twin.__name__} | {R:,} | {a * 1e3:.0f} ms | {b * 1e3:.0f} ms | {a / b:.2f} |"
            )

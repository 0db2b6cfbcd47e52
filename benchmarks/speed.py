"""The AUC at n=100,000 and R=1,000, beside SciPy with scikit-learn."""

import time

import numpy as np
from scipy import stats
from sklearn.metrics import roc_auc_score

import resamplekit as rk

rng = np.random.default_rng(0)
y = rng.random(100_000) < 0.3
data = y, y + rng.normal(size=len(y))
rk.boot(rk.metrics.roc_auc, data, R=10)

start = time.perf_counter()
rk.ci.percentile(rk.boot(rk.metrics.roc_auc, data, R=1000))
middle = time.perf_counter()
stats.bootstrap(data, roc_auc_score, n_resamples=1000, paired=True, method="percentile", batch=10)
print(f"{(time.perf_counter() - middle) / (middle - start):.0f} times as fast as SciPy")

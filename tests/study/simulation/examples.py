import numpy as np
from scipy import stats

import resamplekit as rk

SCENARIOS = {
    "normal": lambda n, rng: rng.normal(1, size=n),
    "skewed": lambda n, rng: rng.exponential(2, size=n),
}
TRUTH = {"normal": 1, "skewed": 2}


def student(result, level):
    x = result.data
    half = stats.t.ppf((1 + level) / 2, len(x) - 1) * x.std(ddof=1) / len(x) ** 0.5
    return x.mean() - half, x.mean() + half


def study(simulate=SCENARIOS, truth=TRUTH, n=(10, 20), statistic=np.mean, **options):
    usual = {"methods": {"t": student, "bca": "bca"}, "R": 99, "trials": 12, "rng": 1}
    return rk.coverage(statistic, simulate, truth, n, **usual | options)

"""Size and speed of models.wild_test: python benchmarks/accuracy/wild_test.py [size] [speed]."""

import sys
import time
import warnings

import numpy as np
import statsmodels.api as sm

import resamplekit as rk

TRIALS = 4000
SLOW_TRIALS = 200


def simulate(rng, sizes, k=1):
    """Half of the variance of each regressor and of the error is the cluster's. Slopes are 0."""
    g = np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(size=(len(g), k + 1)) + rng.normal(size=(len(sizes), k + 1))[g]
    return sm.OLS(values[:, 0], sm.add_constant(values[:, 1:])), g


def size():
    rng = np.random.default_rng(1)
    rejections = {}
    for trial in range(TRIALS):
        model, g = simulate(rng, np.arange(5, 41, 5))
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": g})
        found = {
            "wild_test": rk.models.wild_test(fit, "x1").pvalue <= 0.05,
            "clustered t, normal": fit.pvalues[1] <= 0.05,
            "clustered t, 7 df": fit.t_test("x1", use_t=True).pvalue <= 0.05,
        }
        if trial < SLOW_TRIALS:
            result = rk.models.boot_model(fit, 199, "wild", rng=trial)["x1"]
            found["boot_model wild, percentile"] = 0 not in rk.ci.percentile(result)
            found["boot_model wild, studentized"] = 0 not in rk.ci.studentized(result)
        for name, rejected in found.items():
            rejections.setdefault(name, []).append(rejected)
    print("Size at 5%, 8 clusters of 5 to 40 rows (target for wild_test: at most 7%)")
    for name, each in rejections.items():
        error = np.std(each) / len(each) ** 0.5
        print(f"  {name}: {np.mean(each):.1%} (SE {error:.1%}, {len(each):,} trials)")


def speed():
    from wildboottest.wildboottest import wildboottest

    model, g = simulate(np.random.default_rng(1), [2000] * 50, k=4)
    fit = model.fit()
    calls = {
        "wild_test": lambda: rk.models.wild_test(fit, "x1", 9999, clusters=g, rng=1),
        "wildboottest": lambda: wildboottest(model, 9999, g, "x1", seed=1, show=False),
    }
    times = {name: [] for name in calls}
    for _ in range(3):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            times[name].append(time.perf_counter() - start)
    ours, peer = map(min, times.values())
    print(f"n = 100,000, 50 clusters, R = 9,999, best of 3: {ours:.2f} s with the interval;")
    print(f"  wildboottest {peer:.2f} s; ratio {ours / peer:.2f} (target: at most 1)")


if __name__ == "__main__":
    warnings.simplefilter("ignore", rk.ResampleWarning)
    for part in sys.argv[1:] or ["size", "speed"]:
        {"size": size, "speed": speed}[part]()

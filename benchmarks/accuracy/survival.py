"""Coverage of the survival statistics at n = 60 with 30% censored, and speed against R's censboot.

python benchmarks/accuracy/survival.py [trials]
"""

import subprocess
import sys
import tempfile
import timeit
import warnings
from collections import defaultdict
from functools import partial

import numpy as np

import resamplekit as rk

N, R, TAU, GRID = 60, 999, 1.5, np.linspace(0.1, 1.5, 15)
CENSORING = 3 / 7  # Against a hazard of 1, this rate censors 30%.
# A short arm is carried forward, so that no trial is left out.
RMST = partial(rk.stats.rmst, tau=TAU, extend=True)
CENSBOOT = """
library(boot); library(survival); d <- read.csv(commandArgs(TRUE)[1])
fit <- function(d) survfit(Surv(time, event) ~ 1, d)
each <- list(function(d) summary(fit(d), times = 1)$surv, function(d) summary(fit(d))$table[["median"]],
  function(d) summary(fit(d), rmean = 1.5)$table[["rmean"]],
  function(d) concordance(Surv(time, event) ~ risk, d, reverse = TRUE)$concordance)
for (f in each) { f(d); cat(system.time(censboot(d, f, R = 199))[["elapsed"]] / 199, "") }
"""
STATISTICS = {
    "survival": partial(rk.stats.survival, at=1.0, extend=True),
    "median": rk.stats.median_survival,
    "rmst": RMST,
    "concordance": rk.metrics.concordance,
}


def draw(rng, n, hazard=1.0):
    life, end = rng.exponential(1, n) / hazard, rng.exponential(1 / CENSORING, n) / hazard
    risk = rng.normal(size=n) - np.log(life)
    return np.minimum(life, end), life <= end, risk


def arguments(name, data):
    return data if name == "concordance" else data[:2]


def area(hazard):
    return (1 - np.exp(-hazard * TAU)) / hazard


def coverage(trials):
    rng, hits = np.random.default_rng(1), defaultdict(list)
    truths = {"survival": np.exp(-1), "median": np.log(2), "rmst": area(1)}
    truths["concordance"] = rk.metrics.concordance(*draw(rng, 500_000))
    truths["rmst difference"] = area(1) - area(0.7)
    arm = np.arange(N) // (N // 2)
    for _ in range(trials):
        data, two = draw(rng, N), draw(rng, N, np.where(arm, 0.7, 1))[:2]
        results = {k: rk.boot(f, arguments(k, data), R, rng=rng) for k, f in STATISTICS.items()}
        results["rmst difference"] = rk.boot(RMST, two, R, rng=rng, by=arm, strata=arm).contrasts()
        for name, result in results.items():
            for method in (rk.ci.auto, rk.ci.bca):
                low, high = method(result)
                hits[name, method.__name__].append(
                    np.all((low <= truths[name]) & (truths[name] <= high))
                )
        grid = {"at": GRID, "extend": True}
        low, high = rk.ci.band(
            rk.boot(rk.stats.survival, data[:2], 2 * R + 1, rng=rng, kwargs=grid)
        )
        hits["curve", "band"].append(np.all((low <= np.exp(-GRID)) & (np.exp(-GRID) <= high)))
    for (name, method), each in hits.items():
        print(f"{name:16} {method:5} {np.mean(each):.1%} ± {np.std(each) / trials**0.5:.1%}")


def speed():
    data = draw(np.random.default_rng(2), 1000)
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/rows.csv"
        np.savetxt(path, np.transpose(data), delimiter=",", header="time,event,risk", comments="")
        peer = subprocess.check_output(["Rscript", "-e", CENSBOOT.strip(), path], text=True).split()
    for (name, f), theirs in zip(STATISTICS.items(), peer, strict=True):
        run = partial(rk.boot, f, arguments(name, data), 9999, rng=1, n_jobs=1)
        ours = min(timeit.repeat(run, number=1, repeat=3)) / 9999
        print(f"{name:16} {float(theirs) / ours:.0f} times censboot, per replicate on one core")


if __name__ == "__main__":
    warnings.simplefilter("ignore", rk.ResampleWarning)
    coverage(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
    speed()

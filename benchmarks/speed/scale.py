"""Large data, whole processes and workers. Each measurement has a new process."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import resamplekit as rk

EXAMPLE = Path(__file__).parents[2] / "docs/examples/asah_auc.py"
WITH_SCIPY = f"""
import csv
from scipy import stats
from sklearn.metrics import roc_auc_score
rows = list(csv.DictReader(open({str(EXAMPLE.with_name("asah.csv"))!r})))
data = [row["outcome"] == "Poor" for row in rows], [float(row["s100b"]) for row in rows]
print(stats.bootstrap(data, roc_auc_score, n_resamples=1000, paired=True, rng=1))
"""


def seconds_of(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def process(*arguments, **environment):
    command, env = [sys.executable, *arguments], os.environ | environment
    return seconds_of(
        lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=env)
    )


def peak_mib():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def large(n, R=2000):
    rng = np.random.default_rng(0)
    rk.ci.bca(rk.boot(rk.metrics.roc_auc, (np.arange(99) % 2, rng.normal(size=99)), 999))
    base = peak_mib()
    y = rng.random(n) < 0.3
    data, results = (y, y + rng.normal(size=n)), []
    boot = seconds_of(lambda: results.append(rk.boot(rk.metrics.roc_auc, data, R, rng=1)))
    bca = seconds_of(lambda: rk.ci.bca(results[0]))
    memory = f"{peak_mib():,.0f} | {peak_mib() - base:,.0f}"
    print(f"| {n:,} | {boot:.2f} | {boot / n / R * 1e9:.2f} | {bca / boot:.1%} | {memory} |")


def slow_mean(x):
    return sum(x[i % len(x)] for i in range(500_000)) / 500_000


def main():
    print("\n### Scale: BCa of the AUC, R = 2,000\n")
    print("| n | Resampling, s | ns a row | BCa adds | Peak, MiB | Above start-up, MiB |")
    print("|" + "---:|" * 6, flush=True)
    for n in (10**5, 10**6, 10**7):
        subprocess.run([sys.executable, __file__, str(n)], check=True)
    print("\n### Whole processes\n\n| Job | Seconds | Against | Ratio |\n|---|---:|---|---:|")
    ours, theirs = (min(process(*job) for _ in range(5)) for job in ([EXAMPLE], ["-c", WITH_SCIPY]))
    print(
        f"| aSAH example, kernels cached | {ours:.2f} | SciPy with scikit-learn | {theirs / ours:.1f}× |"
    )
    with tempfile.TemporaryDirectory() as empty:
        first = process(EXAMPLE, NUMBA_CACHE_DIR=empty)
    print(
        f"| aSAH example, first call ever | {first:.2f} | SciPy with scikit-learn | {theirs / first:.1f}× |"
    )
    one, two = (
        seconds_of(lambda n_jobs=n_jobs: rk.boot(slow_mean, np.arange(50.0), 600, n_jobs=n_jobs))
        for n_jobs in (1, 2)
    )
    print(f"| A slow statistic on two new workers | {two:.2f} | one process | {one / two:.2f}× |")


if __name__ == "__main__":
    large(int(sys.argv[1])) if len(sys.argv) > 1 else main()

"""What groups cost, beside the one-sample statistic on the same rows."""

import time
import warnings
from functools import partial

import numpy as np

import resamplekit as rk

N, R = 1_000_000, 2000


def seconds(statistic, data, R, **options):
    start = time.perf_counter()
    result = rk.boot(statistic, data, R, rng=1, **options)
    two_arms = "by" in options and len(result.names) == 2
    rk.ci.bca(result.contrasts("lift", 0) if two_arms else result)
    return time.perf_counter() - start


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    arm, many = rng.integers(2, size=N), rng.integers(100, size=N)
    revenue, visits = rng.lognormal(size=N), 1.0 + rng.poisson(3, N)
    designs = {"two arms": {"by": arm}, "two arms as strata": {"by": arm, "strata": arm}}
    designs["100 groups"] = {"by": many}
    print(f"| n = {N:,}, R = {R:,}, with BCa | One sample, s | {' | '.join(designs)} |")
    print(f"|---|{'---:|' * (1 + len(designs))}")
    for name, *problem in (
        ("ratio of means", rk.stats.ratio, (revenue, visits)),
        ("95th percentile", partial(rk.stats.quantile, q=0.95), revenue),
    ):
        for options in ({}, designs["two arms as strata"]):
            seconds(*problem, 9, **options)
        alone = seconds(*problem, R)
        ratios = (f"{seconds(*problem, R, **options) / alone:.1f}×" for options in designs.values())
        print(f"| {name} | {alone:.2f} | {' | '.join(ratios)} |", flush=True)

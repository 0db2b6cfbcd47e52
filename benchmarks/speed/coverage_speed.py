"""A coverage study beside the loop that a SciPy user would write."""

import time
import warnings

import numpy as np
from scipy import stats

import resamplekit as rk

N, R, TRIALS = 30, 1999, 2000


def simulate(n, rng):
    return rng.exponential(size=n)


def ours(statistic, truth, trials):
    frame = rk.coverage(statistic, simulate, truth, N, R=R, trials=trials, rng=1).to_frame()
    return frame["coverage"].to_numpy()[1:]


def theirs(statistic, truth, trials):
    rng, covered = np.random.default_rng(1), np.zeros(3)
    for _ in range(trials):
        x = simulate(N, rng)
        for j, method in enumerate(("basic", "percentile", "BCa")):
            run = stats.bootstrap((x,), statistic, n_resamples=R, method=method, rng=rng)
            covered[j] += run.confidence_interval.low <= truth <= run.confidence_interval.high
    return covered / trials


def timed(study, *problem):
    study(*problem, 20)
    start = time.perf_counter()
    return study(*problem, TRIALS), time.perf_counter() - start


def scaled(trials, scenarios):
    """Milliseconds a trial."""
    populations = {f"scenario {j}": simulate for j in range(scenarios)}
    start = time.perf_counter()
    rk.coverage(np.mean, populations, 1, N, R=R, trials=trials, rng=1, progress=False).to_frame()
    return 1000 * (time.perf_counter() - start) / (trials * scenarios)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(f"\n### {TRIALS:,} coverage trials at n = {N}, R = {R:,}, in one process\n")
    print("| Statistic | Ours, four methods, s | SciPy, three methods |\n|---|---:|---:|")
    for problem in ((np.mean, 1), (np.std, 1), (np.median, np.log(2))):
        (mine, seconds), (other, slower) = timed(ours, *problem), timed(theirs, *problem)
        if np.abs(mine - other).max() > 0.05:
            raise SystemExit(f"Our coverage is {mine}, but SciPy's is {other}.")
        print(f"| np.{problem[0].__name__} | {seconds:.2f} | {slower / seconds:.1f}× |")
    print("\n| Trials | Scenarios | Milliseconds a trial |\n|---:|---:|---:|")
    for shape in ((250, 1), (4000, 1), (250, 16), (25, 160)):
        print(f"| {shape[0]:,} | {shape[1]} | {scaled(*shape):.2f} |")

"""Warm timings of a percentile interval beside the peers, on the cores open to this process."""

import sys
import warnings

import numpy as np
from peers import BUILT_IN, CORES, OURS, PEERS, make_data, ours
from scipy import stats

import resamplekit as rk

SECONDS = 1.0  # A peer that would take longer is timed on fewer replicates.
GRID = [(work, n, 1000) for work in BUILT_IN for n in (100, 10_000, 100_000, 1_000_000)]
GRID += [("Python mean", 100, 20_000), ("Python mean", 100_000, 1000), ("pandas ratio", 1000, 1000)]


def best_of(run, R):
    outcomes = [run(R)]
    while len(outcomes) < 5 and sum(seconds for seconds, _, _ in outcomes) < SECONDS / 2:
        outcomes.append(run(R))
    return min(outcomes)


def measure(run, R):
    """The seconds for R replicates, the replicates that were run, and their interval."""
    few = 4
    short = min(run(few), run(few))[0]
    used = int(np.clip(few * SECONDS / short, 3 * few, R))
    seconds, *limits = best_of(run, used)
    if used < R and seconds < SECONDS / 4:  # The first guess was mostly fixed cost.
        used = min(R, int(used * SECONDS / seconds))
        seconds, *limits = best_of(run, used)
    # Only the cost per replicate is scaled up, not the fixed cost.
    return seconds + max(0, seconds - short) / (used - few) * (R - used), used, limits


def check_agreement(peer, limits, used, result):
    """A peer's limits must be plausible order statistics of `used` draws like our replicates."""
    for limit, p in zip(limits, (0.025, 0.975), strict=True):
        rank = int(1 + (used - 1) * p)
        tails = stats.beta.ppf([1e-5, 1 - 1e-5], [rank, rank + 1], [used + 1 - rank, used - rank])
        low, high = result.t0 + result.se * (stats.norm.ppf(tails) + np.array([-0.5, 0.5]))
        if not low <= limit <= high:
            raise SystemExit(f"{peer} gives {limits}, but we give {rk.ci.percentile(result)}.")


def row(work, n, R):
    data = make_data(work, n)
    (run,) = ours(work, data)
    run(R)
    seconds, result = min(best_of(run, R)[0] for _ in range(2)), rk.boot(OURS[work], data, R, rng=1)
    cells = []
    for peer, (variants, able, installed) in PEERS.items():
        if work in able and installed:
            theirs, used, limits = min(measure(run, R) for run in variants(work, data))
            check_agreement(peer, limits, used, result)
            ratio = theirs / seconds
            cells.append(f"{ratio:,.{int(ratio < 20)}f}×" + "†" * (used < R))
        else:
            cells.append("")
    return f"| {work} | {n:,} | {R:,} | {1000 * seconds:,.1f} | {' | '.join(cells)} |"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(f"\n### On {CORES} core{'s' * (CORES > 1)}\n")
    print(f"| Work | n | R | Ours, ms | {' | '.join(PEERS)} |\n|---|{'---:|' * (3 + len(PEERS))}")
    for case in GRID:
        if len(sys.argv) == 1 or str(case[1]) in sys.argv[1:]:
            print(row(*case), flush=True)

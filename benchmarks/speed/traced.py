"""What tracing gains on the forty functions of plain_functions.py, and what it costs.

Usage: traced.py [gains | overhead | memory]. Each time is the least of several, after a warm-up. Plain
calls, arch and SciPy are timed on fewer replicates, and scaled up.
"""

import sys
import time
import tracemalloc
import warnings
from functools import partial

import numpy as np
import pandas as pd
import plain_functions as functions
from arch.bootstrap import IIDBootstrap, IndependentSamplesBootstrap
from scipy import stats

import resamplekit as rk
from resamplekit.result import run_of
from resamplekit.statistic import Arguments, Tracer

SECONDS = 0.15  # For each timing that is scaled up.
PANDAS = (functions.series, functions.frame)
ON_A_MILLION_ROWS = (functions.icer, functions.correlation, functions.guarded_mean)


def problems(n):
    for make, statistics in functions.FUNCTIONS.items():
        data, options = make(n, np.random.default_rng(0))
        for statistic in statistics:
            yield "pandas" if make in PANDAS else "NumPy", statistic, data, options


def seconds(job, repeats=3):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def scaled_seconds(run, R):
    """The fixed cost is not scaled."""
    few = 4
    short = seconds(partial(run, few))
    used = int(np.clip(few * SECONDS / short, 4 * few, R))
    long = seconds(partial(run, used), 2)
    if long < SECONDS / 3:
        used = min(R, int(used * SECONDS / long))
        long = seconds(partial(run, used), 2)
    return long + (long - short) / (used - few) * (R - used)


def ours(statistic, data, options, vectorized, R):
    return rk.boot(statistic, data, R, rng=1, vectorized=vectorized, progress=False, **options)


def by_arch(statistic, data, options, R):
    kind = IndependentSamplesBootstrap if options.get("paired") is False else IIDBootstrap
    numbers = lambda *drawn: as_numbers(statistic(*drawn))
    kind(*(data if isinstance(data, tuple) else [data]), seed=1).apply(numbers, R)


def by_scipy(statistic, data, options, R):
    """It resamples vectors, so anything else goes by its row numbers."""
    numbers = lambda *drawn: as_numbers(statistic(*drawn))
    if isinstance(data, tuple):
        samples = data
    elif isinstance(data, np.ndarray) and data.ndim == 1:
        samples = (data,)
    else:
        samples = (np.arange(len(data)),)
        numbers = lambda rows: as_numbers(statistic(data.take(rows, axis=0)))
    stats.bootstrap(
        samples, numbers, n_resamples=R, vectorized=False, method="percentile", rng=1, **options
    )


def as_numbers(output):
    if isinstance(output, float):
        return output
    return np.array(list(output.values()) if isinstance(output, dict) else output)


def is_traced(result):
    return type(run_of(result).evaluator.parts[0]).__name__ == "TracedPart"


def gain_row(library, statistic, data, options, R, peers):
    problem = statistic, data, options
    result = ours(*problem, None, R)
    plain = ours(*problem, False, 40)
    np.testing.assert_allclose(result.t[:40], plain.t, rtol=1e-8)
    row = {"library": library, "function": statistic.__name__, "traced": is_traced(result)}
    if not row["traced"]:
        return row
    own = seconds(partial(ours, *problem, None, R))
    others = {"plain": partial(ours, *problem, False)}
    others |= {name: partial(peer, *problem) for name, peer in peers.items()}
    return (
        row
        | {"ms": 1000 * own}
        | {name: scaled_seconds(run, R) / own for name, run in others.items()}
    )


def gains():
    for n, R, peers in ((100, 9999, {"arch": by_arch, "SciPy": by_scipy}), (10_000, 999, {})):
        frame = pd.DataFrame(gain_row(*problem, R, peers) for problem in problems(n))
        if peers:
            frame["faster peer"] = frame[list(peers)].min(axis=1)
        print(f"\nn = {n:,}, R = {R:,}: {frame['traced'].sum()} of {len(frame)} are traced")
        print(frame.round(1).to_string(index=False))
        ratios = frame.drop(columns=["function", "traced"]).groupby("library")
        print(ratios.agg(["median", "min"]).round(1).to_string(), flush=True)


def overhead_row(statistic, data, options, R, repeats):
    problem = statistic, data, options
    runs = [partial(ours, *problem, vectorized, R) for vectorized in (None, False)]
    default, plain = np.min([[seconds(run, 1) for run in runs] for _ in range(repeats)], axis=0)
    each = data if isinstance(data, tuple) else (data,)
    arguments = Arguments(each, {}, options.get("paired") is False)
    attempt = partial(Tracer.installed.shortcut, statistic, arguments, R, 1)
    failed = seconds(attempt) if attempt() is None else np.nan
    return {
        "function": statistic.__name__,
        "over plain": default / plain,
        "failed, ms": 1000 * failed,
    }


def overhead():
    """At the fewest replicates for which a trace is tried, where it costs the most."""
    for n, repeats in ((100, 7), (10_000, 5), (1_000_000, 2)):
        rows = []
        for library, statistic, data, options in problems(n):
            is_frame = isinstance(data, pd.DataFrame)
            if n > 10_000 and is_frame and statistic not in ON_A_MILLION_ROWS:
                continue
            R = 400 if library == "NumPy" and n <= 10_000 else 50
            rows.append(overhead_row(statistic, data, options, R, repeats))
        frame = pd.DataFrame(rows)
        print(f"\nn = {n:,}: the slowest beside plain calls, and the dearest failed attempts")
        print(frame.nlargest(4, "over plain").round(2).to_string(index=False))
        print(frame.nlargest(3, "failed, ms").round(2).to_string(index=False), flush=True)


def memory():
    chosen = (functions.icer, functions.skewness, functions.winsorized_mean)
    for _, statistic, data, options in problems(100_000):
        if statistic not in chosen:
            continue
        peaks = []
        for R in (200, 200, 2000):  # The first is a warm-up.
            tracemalloc.start()
            ours(statistic, data, options, None, R)
            peaks.append(tracemalloc.get_traced_memory()[1] / 2**20)
            tracemalloc.stop()
        print(f"{statistic.__name__}: {peaks[1]:.0f} MiB at R = 200, and {peaks[2]:.0f} at 2,000")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in (gains, overhead, memory):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()

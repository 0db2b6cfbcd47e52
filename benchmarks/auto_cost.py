"""What ci.auto costs beside boot: in time, and in calls of a user's function.

The jackknife of the data, which BCa needs too, is timed apart. Each time is the least of three.
"""

import time
import warnings

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

import resamplekit as rk

CALLS = []


def correlation(frame):
    CALLS.append(None)
    return frame.a.corr(frame.b)


def pandas_function(n, rng):
    frame = pd.DataFrame(rng.normal(size=(n, 2)), columns=["a", "b"])
    return lambda: rk.boot(correlation, frame, 999, rng=1, progress=False)


def logit(n, rng):
    frame = pd.DataFrame({"x": rng.normal(size=n), "y": rng.integers(2, size=n)})
    fit = smf.logit("y ~ x", frame).fit(disp=0)
    return lambda: rk.models.boot_model(fit, 999, rng=1, progress=False)


def mixed_model(schools, rng):
    """Pupils in classes in schools."""
    school, room = np.arange(12 * schools) // 12, np.arange(12 * schools) // 4
    x = rng.normal(size=len(school))
    y = rng.normal(x + rng.normal(size=schools)[school] + rng.normal(size=3 * schools)[room])
    frame = pd.DataFrame({"x": x, "y": y, "school": school, "room": room % 3})
    rooms = {"room": "0 + C(room)"}
    fit = smf.mixedlm("y ~ x", frame, groups="school", re_formula="1", vc_formula=rooms).fit()
    return lambda: rk.models.boot_model(fit, 79, rng=1, progress=False)


def groups(count, rng):
    x, by = rng.normal(size=20 * count), np.arange(20 * count) % count
    return lambda: rk.boot(rk.stats.mean, x, 999, by=by, rng=1, progress=False)


def seconds(work, *arguments):
    began = time.perf_counter()
    returned = work(*arguments)
    return time.perf_counter() - began, returned


def measure(problem, size, repeats):
    run = problem(size, np.random.default_rng(0))
    times = []
    for _ in range(repeats):
        of_boot, result = seconds(run)
        of_jackknife, _ = seconds(rk.ci.bca, result)
        CALLS.clear()
        of_auto, interval = seconds(rk.ci.auto, result)
        times.append([of_boot, of_jackknife, of_auto])
    boot, jackknife, auto = np.min(times, axis=0)
    return {
        "problem": f"{problem.__name__}, {size}",
        "pick": interval.methods[0],
        "boot": boot,
        "jackknife": jackknife,
        "auto": auto,
        "auto / boot": auto / boot,
        "calls": len(CALLS) or "",
    }


if __name__ == "__main__":
    problems = [(pandas_function, 100), (pandas_function, 2000), (logit, 190), (mixed_model, 20)]
    problems += [(groups, count) for count in (25, 100, 400)]
    with warnings.catch_warnings(action="ignore"):
        rows = [measure(problem, size, 3) for problem, size in problems]
    print(pd.DataFrame(rows).round(2).to_string(index=False))

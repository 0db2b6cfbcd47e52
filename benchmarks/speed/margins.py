"""boot_margins against refitting the formula in a loop, and its memory at 100,000 rows."""

import timeit
import tracemalloc

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy.special import expit

import resamplekit as rk

FORMULA = "y ~ treated * age + sex"


def patients(n):
    rng = np.random.default_rng(0)
    d = pd.DataFrame({"age": rng.normal(size=n), "sex": rng.choice(["f", "m"], n)})
    d["treated"] = 1 * (rng.random(n) < expit(d.age))
    return d.assign(y=1 * (rng.random(n) < expit(d.age + d.treated - 1)))


def by_hand(d):
    fit = smf.logit(FORMULA, d).fit(disp=False)
    return [fit.predict(d.assign(treated=value)).mean() for value in (0, 1)]


def speed(R=9999, looped=100):
    data = patients(200)
    fit = smf.logit(FORMULA, data).fit(disp=False)
    rows = rk.models.boot_margins(fit, "treated", looped, rng=1).indices()
    loop = lambda: [by_hand(data.iloc[each].reset_index(drop=True)) for each in rows]
    theirs = min(timeit.repeat(loop, number=1, repeat=2)) * R / looped
    for cores, n_jobs in (("one core", 1), ("all cores", None)):
        run = lambda n_jobs=n_jobs: rk.models.boot_margins(fit, "treated", R, rng=1, n_jobs=n_jobs)
        ours = min(timeit.repeat(run, number=1, repeat=3))
        print(f"{cores}: {ours:.2f} s, {theirs / ours:.0f} times the loop")
    print(f"largest difference: {np.abs(run().t[:looped] - loop()).max():.0e}")


def memory():
    fit = smf.logit(FORMULA, patients(100_000)).fit(disp=False)
    for R in (50, 500):
        tracemalloc.start()
        rk.models.boot_margins(fit, "treated", R, rng=1)
        print(f"R = {R}: {tracemalloc.get_traced_memory()[1] / 2**20:.0f} MiB at the peak")
        tracemalloc.stop()


if __name__ == "__main__":
    speed()
    memory()

"""boot_model of AutoReg and VAR, with the bias correction, against statsmodels' fits in a loop.

The loop is given the series ready made, and its time is scaled up from 300 of them.
"""

import timeit

import numpy as np
from scipy.signal import lfilter
from statsmodels.tsa.api import VAR, AutoReg

import resamplekit as rk

R, LOOPED = 9999, 300
MODELS = {
    "AutoReg(2)": (1, lambda y: AutoReg(y, 2).fit()),
    "VAR(2) of 2": (2, lambda y: VAR(y).fit(2)),
    "VAR(4) of 3": (3, lambda y: VAR(y).fit(4)),
}


def compare(name, n):
    variables, fitted = MODELS[name]
    shocks = np.random.default_rng(0).normal(size=(n, variables))
    fit = fitted(lfilter([1], [1, -0.5], shocks, axis=0).squeeze())
    run = lambda: rk.models.boot_model(fit, R, rng=1)
    result = run()
    samples = [result.sample(r) for r in range(LOOPED)]
    loop = lambda: [fitted(y).params for y in samples]
    theirs = min(timeit.repeat(loop, number=1, repeat=3)) * R / LOOPED
    ours = min(timeit.repeat(run, number=1, repeat=5))
    print(f"{name}, n = {n}: {1000 * ours:.0f} ms, {theirs / ours:.1f} times the loop")


if __name__ == "__main__":
    for name in MODELS:
        for n in (100, 200):
            compare(name, n)

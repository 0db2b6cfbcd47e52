"""Coverage of 95% intervals for an exponential mean, under Poisson() and the ordinary bootstrap."""

import warnings

import numpy as np

import resamplekit as rk

if __name__ == "__main__":
    warnings.simplefilter("ignore", rk.ResampleWarning)
    simulate = lambda n, rng: rng.exponential(size=n)
    for scheme in (rk.schemes.Poisson(), rk.schemes.Ordinary()):
        options = {"trials": 2000, "R": 999, "scheme": scheme, "rng": 1}
        print(scheme, rk.coverage(np.mean, simulate, 1, [30, 1000], ["auto", "bc"], **options))

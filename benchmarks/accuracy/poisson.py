"""Coverage of 95% intervals for an exponential mean, under Poisson() and the ordinary bootstrap."""

import warnings

import numpy as np

import resamplekit as rk

if __name__ == "__main__":
    warnings.simplefilter("ignore", rk.ResampleWarning)
    for n in (30, 1000):
        for scheme in (rk.schemes.Poisson(), rk.schemes.Ordinary()):
            study = rk.coverage(
                np.mean,
                lambda n, rng: rng.exponential(size=n),
                truth=1,
                n=n,
                methods=["auto", "bc"],
                trials=2000,
                R=999,
                scheme=scheme,
                rng=1,
            )
            print(n, scheme, study.to_frame()[["method", "coverage"]].to_numpy().tolist())

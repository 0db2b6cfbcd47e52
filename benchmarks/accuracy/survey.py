"""Coverage of 95% intervals with 15 strata of two primary units.

Usage: python benchmarks/accuracy/survey.py [trials]
"""

import sys
import warnings
from collections import Counter

import numpy as np
from scipy.stats import norm

import resamplekit as rk

STRATA, ROWS, R = 15, 10, 499
STRATUM = np.repeat(np.arange(STRATA), 2 * ROWS)
UNIT = np.repeat(np.arange(2 * STRATA), ROWS)
WEIGHT = 1.0 + np.minimum(STRATUM, STRATA - 1 - STRATUM) % 3  # Symmetric, so the median is 0.
CENTRE = np.linspace(-1, 1, STRATA)[STRATUM]
CUT = 1.5
SHARE = np.average(norm.sf(CUT, CENTRE, np.sqrt(1.25)), weights=WEIGHT)


def main(trials: int) -> None:
    rng, hits = np.random.default_rng(0), Counter[str]()
    design = {"strata": STRATUM, "clusters": UNIT, "sample_weight": WEIGHT}
    for seed in range(trials):
        y = CENTRE + rng.normal(0, 0.5, 2 * STRATA)[UNIT] + rng.normal(size=len(UNIT))
        cases = {
            "mean": (np.mean, y, 0),
            "share": (np.mean, y > CUT, SHARE),
            "median": (np.median, y, 0),
        }
        for name, (statistic, x, truth) in cases.items():
            result = rk.boot(statistic, x, R, rng=seed, scheme=rk.schemes.Survey(), **design)
            for method in (rk.ci.auto, rk.ci.percentile):
                low, high = method(result)
                hits[f"{name}, Survey, {method.__name__}"] += low <= truth <= high
            if name == "share":
                low, high = rk.ci.normal(result, transform="logit")
                hits["share, Survey, logit"] += low <= truth <= high
        low, high = rk.ci.percentile(rk.boot(np.mean, y, R, rng=seed, **design))
        hits["mean, Ordinary, percentile"] += low <= 0 <= high
    print(f"{trials:,} trials; the share is {SHARE:.2f}")
    for name, count in hits.items():
        print(f"{name:30}{count / trials:.1%}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", rk.ResampleWarning)
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)

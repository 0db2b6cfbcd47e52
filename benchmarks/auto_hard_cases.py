"""Problems on which the studentized interval alone fails, and larger ones, where auto turns to BCa.

It prints the coverage of auto, and the size of the test that inverts it on ten users' functions.
Usage: auto_hard_cases.py [trials [coverage | large | size]]
"""

import sys
import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
import user_settings as user
from auto_coverage import R, measure
from auto_settings import Setting
from joblib import Parallel, delayed

import resamplekit as rk

COLUMNS = ["setting", "auto", "percentile", "BCa", "serious", "width", "pick"]
TESTED = [
    user.noisy_ratio(30),
    user.instrument(0.2, 100),
    user.instrument(1, 30),
    user.mediation(0.14, 0.14, 30),
    user.mediation(0.39, 0.59, 30),
    user.gini(100),
    user.correlation(30),
    user.alpha(30),
    user.cohens_d(30),
    user.variance_ratio(30),
]


def built_in_ratio():
    simulate = lambda n, rng: (rng.normal(1, 1, n), rng.normal(0.4, 1, n))
    return user.setting("", "stats.ratio, N(1, 1) to N(0.4, 1)", rk.stats.ratio, simulate, 2.5, 25)


def ratio_of_samples(standard_errors):
    mean = standard_errors / np.sqrt(50)
    simulate = lambda n, rng: (rng.normal(2, 1, n // 2), rng.normal(mean, 1, n // 2))
    statistic = rk.stats.contrast(rk.stats.mean, "ratio")
    name = f"contrast, denominator {standard_errors} SE from 0"
    return user.two_samples(name, statistic, simulate, 2 / mean, 100)


def hard_settings():
    ratios = [built_in_ratio(), ratio_of_samples(1), ratio_of_samples(4)]
    return [*ratios, user.instrument(0.2, 80), user.mediation(0.14, 0.14, 50), user.rare_logit(190)]


def large_settings():
    problems = [user.spending_per_visit, user.correlation, user.coefficient_of_variation]
    draw = lambda rng, n: rng.lognormal(size=n)
    mean = user.one_sample("", "mean of lognormal(1)", np.mean, draw, np.exp(0.5), 1001)
    return [mean, *(problem(5001) for problem in problems)]


def logit_row(trials):
    """A model's coefficient, with 15 of 190 exposed and a continuous covariate."""
    exposed = np.arange(190) < 15
    covered = []
    for trial in range(trials):
        rng = np.random.default_rng([4100, trial])
        design = np.column_stack([np.ones(190), exposed, rng.normal(size=190)])
        y = rng.random(190) < 1 / (1 + np.exp(-design @ [-0.85, 0.7, 0.5]))
        with warnings.catch_warnings(action="ignore"):
            fit = sm.Logit(y, design).fit(disp=0)
            if not fit.mle_retvals["converged"]:
                continue
            result = rk.models.boot_model(fit, R, rng=trial)["x1"]
            intervals = [rk.ci.auto(result), rk.ci.percentile(result)]
        covered.append([each.low <= 0.7 <= each.high for each in intervals])
    auto, percentile = 100 * np.mean(covered, axis=0)
    return {
        "setting": "boot_model, logit, 15 of 190 exposed",
        "auto": auto,
        "percentile": percentile,
    }


def size_row(setting: Setting, trials, seed):
    rejected, disagreements = [], 0
    for trial in range(trials):
        data = setting.simulate(setting.n, np.random.default_rng([seed, trial]))
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            result = rk.boot(setting.statistic, data, R, rng=trial, **setting.options)
            low, high = rk.ci.auto(result)
            rejects = rk.boot_test(result, null=setting.truth, method="auto").pvalue < 0.05
        rejected.append(rejects)
        disagreements += rejects == (low <= setting.truth <= high)
    size = 100 * np.mean(rejected)
    return {"setting": setting.name, "size": size, "disagreements": disagreements}


def jobs_of(part, trials):
    if part == "size":
        return [delayed(size_row)(each, trials, seed) for seed, each in enumerate(TESTED, 4200)]
    if part == "large":
        seeded = enumerate(large_settings(), 4300)
        return [delayed(measure)(part, each, trials, seed) for seed, each in seeded]
    seeded = enumerate(hard_settings(), 4000)
    jobs = [delayed(measure)(part, each, trials, seed) for seed, each in seeded]
    return [delayed(logit_row)(trials // 2), *jobs]


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 400
    for part in sys.argv[2:] or ["coverage", "large", "size"]:
        frame = pd.DataFrame(Parallel(-1, batch_size=1)(jobs_of(part, trials)))
        shown = frame if part == "size" else frame[COLUMNS]
        print(f"\n{shown.round(2).to_string(index=False)}", flush=True)

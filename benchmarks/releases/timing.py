"""The jobs of side_by_side.py. It prints their names, and then times each name that it reads."""

import gc
import json
import sys
import time
import warnings
from functools import partial

import dask.dataframe as dd
import numba
import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score

import resamplekit as rk

from . import check_origin
from .cases.data import trial

TURN = 0.1  # Seconds for which a quick job is repeated.
TINY, SMALL, MEDIUM, LARGE = (trial(np.random.default_rng(1), n) for n in (20, 100, 1000, 100_000))


def interval(statistic, data, R, method="percentile", **options):
    return lambda: getattr(rk.ci, method)(rk.boot(statistic, data, R, rng=1, **options))


def arrays(frame, *names):
    return tuple(frame[name].to_numpy() for name in names)


def cv(x):
    return x.std() / x.mean()


def cv_along(x, axis=-1):
    return x.std(axis=axis) / x.mean(axis=axis)


def kernels():
    tiny = TINY.cost.to_numpy()
    large = LARGE.cost.to_numpy()
    moments = rk.statistic.from_means(lambda x: (x, x * x), lambda m: m[..., 1] / m[..., 0] ** 2)
    several = {"mean": np.mean, "SD": rk.stats.std, "median": np.median}
    return {
        "tiny mean": interval(np.mean, tiny, 199),
        "tiny median": interval(np.median, tiny, 999),
        "tiny dict, BCa": interval(several, tiny, 999, "bca"),
        "small AUC": interval(rk.metrics.roc_auc, arrays(SMALL, "ill", "risk"), 9999),
        "large mean": interval(np.mean, large, 999),
        "large median": interval(np.median, large, 499),
        "large AUC, BCa": interval(rk.metrics.roc_auc, arrays(LARGE, "ill", "risk"), 199, "bca"),
        "large F1": interval(rk.metrics.f1, arrays(LARGE, "ill", "flagged"), 499),
        "twin of the AUC": interval(roc_auc_score, arrays(MEDIUM, "ill", "risk"), 1999),
        "from_means, BCa": interval(moments, large, 499, "bca"),
        "survival RMST": interval(
            partial(rk.stats.rmst, tau=20), arrays(MEDIUM, "time", "event"), 1999, "bca"
        ),
        "survival concordance": interval(
            rk.metrics.concordance, arrays(MEDIUM, "time", "event", "risk"), 499
        ),
    }


def functions():
    x = SMALL.cost.to_numpy()
    return {
        "tiny lambda": interval(lambda x: x.mean(), TINY.cost.to_numpy(), 99),
        "lambda": interval(cv, x, 1999),
        "lambda of two samples": interval(
            lambda a, b: a.mean() - b.mean(), (x, x), 1999, paired=False
        ),
        "lambda of indices": interval(lambda x, i: x[i].mean(), x, 1999, stype="i"),
        "pandas Series": interval(lambda s: s.std(), SMALL.cost, 499),
        "pandas frame": interval(lambda d: d.cost.mean() / d.y.mean(), MEDIUM, 199),
        "axis": interval(cv_along, x, 9999),
        "Numba": interval(numba.njit(cv), x, 9999),
    }


def designs():
    mean = partial(interval, np.mean, MEDIUM, 1999, columns="cost")
    units = {"strata": "site", "clusters": "clinic", "sample_weight": "w"}
    factors = np.random.default_rng(1).choice([0.5, 1.5], size=(len(MEDIUM), 80))
    fay = rk.schemes.ReplicateWeights(factors * MEDIUM[["w"]].to_numpy(), "fay", rho=0.5)
    by_arm = {"columns": ["cost", "y"], "by": "arm"}
    partitions = dd.from_pandas(LARGE[["cost", "y", "arm", "ill", "flagged"]], npartitions=4)
    on_dask = partial(interval, data=partitions, R=199, scheme=rk.schemes.Poisson())
    table = ([1, 1, 0, 0], [1, 0, 1, 0])
    return {
        "clusters, BCa": mean("bca", clusters="clinic"),
        "blocks": mean(scheme=rk.schemes.Stationary(10)),
        "Bayesian": mean(scheme=rk.schemes.Bayesian()),
        "Subsample": mean("basic", scheme=rk.schemes.Subsample(100)),
        "Crossed": mean("auto", scheme=rk.schemes.Crossed("clinic", "week")),
        "survey": mean("auto", scheme=rk.schemes.Survey(), **units),
        "survey, replicate weights": interval(
            np.mean, MEDIUM, None, "normal", columns="cost", sample_weight="w", scheme=fay
        ),
        "groups, tiny": interval(np.mean, TINY, 199, columns="cost", by="arm"),
        "groups, lift": lambda: rk.ci.bca(
            rk.boot(rk.stats.ratio, LARGE, 199, rng=1, **by_arm).contrasts("lift")
        ),
        "groups, 100": interval(np.median, MEDIUM.cost, 999, by=np.arange(1000) % 100),
        "groups, lambda": interval(cv, SMALL.cost.to_numpy(), 499, by=SMALL.arm),
        "counts": interval(rk.metrics.f1, table, 9999, counts=[2e8, 1e8, 5e7, 6e8]),
        "counts, collapsed median": interval(np.median, LARGE.cost, 9999, collapse=True),
        "Dask ratio": on_dask(rk.stats.ratio, **by_arm),
        "Dask F1": on_dask(rk.metrics.f1, columns=["ill", "flagged"]),
    }


def tests():
    test = partial(rk.permutation_test, rng=1)
    gap = rk.stats.contrast(np.mean)
    small = arrays(SMALL, "cost", "y")
    medium = arrays(MEDIUM, "cost", "y")
    tiny = arrays(TINY[:5], "cost", "y")
    own = lambda a, b: a.mean() - b.mean()
    fit = smf.ols("y ~ x + z", LARGE).fit()
    states = LARGE.clinic % 50
    means = rk.boot(np.mean, SMALL, 1999, columns="y", by="week", rng=1)
    return {
        "permutation, tiny and exact": partial(test, gap, tiny, paired=False),
        "permutation, kernel": partial(test, gap, medium, 4999, paired=False),
        "permutation, paired": partial(test, gap, medium, 999, paired=True),
        "permutation, shuffle": partial(test, rk.stats.correlation, small, 999, shuffle=0),
        "permutation, lambda": partial(test, own, small, 1999, paired=False),
        "permutation, lambda of many rows": partial(test, own, medium, 999, paired=False),
        "permutation, studentized": partial(test, gap, small, 4999, paired=False, studentize=True),
        "permutation, studentized lambda": partial(
            test, own, tiny, paired=False, studentize=True, null=0
        ),
        "boot_test, max-t": lambda: rk.boot_test(means.contrasts(), adjust="max-t"),
        "wild_test": partial(rk.models.wild_test, fit, "x = 1", clusters=states, rng=1),
    }


def models():
    rows = MEDIUM[:300]
    fits = {  # Each with its R, without and with a statistic.
        "OLS": (smf.ols("y ~ x + z", rows).fit(), 1999, 99),
        "Logit": (smf.logit("ill ~ x + z", rows).fit(disp=0), 499, 49),
        "GLM": (smf.glm("visits ~ x + z", rows, family=sm.families.Poisson()).fit(), 499, 29),
        "RLM": (smf.rlm("y ~ x + z", rows).fit(), 19, 19),
        "QuantReg": (smf.quantreg("y ~ x + z", rows).fit(), 5, 5),
        "Cox": (smf.phreg("time ~ x + z", rows, status="event").fit(), 49, 4),
        "mixed": (smf.mixedlm("y ~ x", rows, groups="clinic").fit(), 9, 4),
        "GEE": (smf.gee("y ~ x", "clinic", rows).fit(), 9, 9),
        "NB": (smf.negativebinomial("visits ~ x", rows).fit(disp=0), 19, 19),
    }
    boot = partial(rk.models.boot_model, rng=1)
    slope = lambda refit: np.asarray(refit.params)[1]
    jobs = {}
    for name, (fit, plain, with_statistic) in fits.items():
        jobs[f"model {name}"] = partial(boot, fit, plain)
        jobs[f"model {name}, statistic"] = partial(boot, fit, with_statistic, statistic=slope)
    ols = fits["OLS"][0]
    fit_line = lambda d: np.polyfit(*d, 1)
    error = lambda line, d: np.std(d[1] - np.polyval(line, d[0]))
    return jobs | {
        "model OLS, tiny": partial(boot, smf.ols("y ~ x", TINY).fit(), 99),
        "model OLS, wild and studentized": lambda: rk.ci.studentized(boot(ols, 199, "wild")),
        "model OLS, wild, statistic": partial(boot, ols, 99, "wild", statistic=slope),
        "model Logit, parametric": partial(boot, fits["Logit"][0], 499, "parametric"),
        "model mixed, parametric": partial(boot, fits["mixed"][0], 9, "parametric"),
        "validate": partial(
            rk.models.validate, fit_line, error, arrays(SMALL, "x", "y"), 199, rng=1
        ),
    }


def analyses():
    x = SMALL.cost.to_numpy()
    tiny = TINY.cost.to_numpy()
    sample = lambda n, rng: rng.gamma(3, size=n)
    scores = {"risk": MEDIUM.risk, "y": MEDIUM.y}
    return {
        "BCa, lambda": interval(cv, MEDIUM.cost.to_numpy(), 499, "bca"),
        "studentized, mean": interval(np.mean, x, 9999, "studentized"),
        "studentized, lambda": interval(cv, tiny, 199, "studentized"),
        "auto, tiny mean": interval(np.mean, tiny, 999, "auto"),
        "auto, median": interval(np.median, x, 1999, "auto"),
        "auto, F1": interval(rk.metrics.f1, arrays(SMALL, "ill", "flagged"), 1999, "auto"),
        "auto, lambda": interval(cv, tiny, 199, "auto"),
        "compare, simultaneous": lambda: rk.boot_ci(
            rk.compare(rk.metrics.roc_auc, MEDIUM.ill, scores, 999, rng=1), simultaneous=True
        ),
        "ROC band": lambda: rk.roc.boot_roc(SMALL.ill, SMALL.risk, 1999, rng=1).band(),
        "coverage study": partial(rk.coverage, np.mean, sample, 3, 20, R=999, trials=30, rng=1),
    }


def least_seconds(job):
    gc.collect()
    times = []
    while sum(times) < TURN:
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def main():
    check_origin(rk)
    warnings.simplefilter("ignore")
    jobs = kernels() | functions() | designs() | tests() | models() | analyses()
    gc.freeze()  # So that a collection does not walk through every library that is loaded.
    print(json.dumps(list(jobs)), flush=True)
    warm = set()
    for line in sys.stdin:
        name = line.strip()
        if name not in warm:
            jobs[name]()
            warm.add(name)
        print(json.dumps(least_seconds(jobs[name])), flush=True)


if __name__ == "__main__":
    main()

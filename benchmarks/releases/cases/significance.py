"""Permutation tests of every kind, bootstrap tests, and the wild cluster test."""

from functools import partial
from itertools import product

import numba
import numpy as np
import scipy.stats
import statsmodels.formula.api as smf

import resamplekit as rk

from .. import SECOND
from ..answers import printed
from . import case
from .data import CLUSTERS, LABEL, NEW, OLD, SCORE, STRATA, TRIAL, R, X, Y

OPTIONS = {
    "plain": {},
    "less": {"alternative": "less"},
    "greater": {"alternative": "greater"},
    "absolute": {"two_sided": "absolute"},
    "studentized": {"studentize": True, "R": 19},
    "studentized about 0": {"studentize": True, "null": 0, "R": 9},
}


def permute(answers, key, statistic, data, **options):
    options = {"R": R, "rng": 1, **options}
    test = answers.record(key, rk.permutation_test, statistic, data, **options)
    if test is not None:
        answers.record(f"{key} / text", printed, test)


def gap_along(x, y, axis=-1):
    return np.mean(x, axis=axis) - np.mean(y, axis=axis)


@case(SECOND)
def permuted_samples(answers):
    contrast = rk.stats.contrast
    statistics = {
        "mean": contrast(np.mean),
        "ratio of means": contrast(rk.stats.mean, "ratio"),
        "median": contrast(np.median),
        "trimmed mean": contrast(rk.stats.trimmed_mean),
        "Hedges": rk.stats.hedges_g,
        "Cliff": rk.stats.cliffs_delta,
        "own contrast": contrast(lambda x: x.std()),
        "lambda": lambda x, y: x.mean() - y.mean(),
        "axis": gap_along,
        "Numba": numba.njit(lambda x, y: x.mean() - y.mean()),
    }
    designs = {
        "independent": ((X, Y[:15] - 2), {"paired": False}),
        "exact, with ties": ((X[:4].round(), Y[:4].round()), {"paired": False}),
        "paired": ((X, Y - 2.5), {"paired": True}),
        "exact pairs": ((X[:6], Y[:6] - 2), {"paired": True}),
        "strata": ((X, Y - 2), {"paired": False, "strata": (STRATA, STRATA)}),
        "clusters": ((X, Y - 2), {"paired": False, "clusters": (CLUSTERS, CLUSTERS + 12)}),
        "paired clusters": ((X, Y - 2.5), {"paired": True, "clusters": CLUSTERS}),
    }
    for name, label, way in product(designs, statistics, OPTIONS):
        if way.startswith(("plain", "studentized")) or name == "independent":
            data, design = designs[name]
            key = f"{name} / {label} / {way}"
            permute(answers, key, statistics[label], data, **design, **OPTIONS[way])


@case(SECOND)
def permuted_otherwise(answers):
    arms = (NEW, OLD)
    independent = {"paired": False}
    survival = (NEW[["time", "event"]], OLD[["time", "event"]])
    rmst = rk.stats.contrast(partial(rk.stats.rmst, tau=15))
    by_name = {"columns": ["x", "y"], "shuffle": "x"}
    tests = {
        "signs": (np.mean, X - 2.5, {"paired": True}),
        "exact signs": (lambda x: x.sum(), X[:6] - 2, {"paired": True}),
        "three samples": (lambda *s: np.var([x.mean() for x in s]), (X, Y, X[:9] + 1), independent),
        "three paired": (lambda x, y, z: (y - x - z).mean(), (X, Y, X[::-1]), {"paired": True}),
        "SciPy's t": (lambda x, y: scipy.stats.ttest_ind(x, y)[0], (X[:5], Y[:5]), independent),
        "shuffle": (rk.stats.correlation, (X, Y), {"shuffle": 0}),
        "shuffle labels": (rk.metrics.roc_auc, (LABEL, SCORE), {"shuffle": 0}),
        "shuffle, axis": (gap_along, (X, Y), {"shuffle": 1, "strata": STRATA}),
        "shuffle by name": (rk.stats.correlation, TRIAL, {"strata": ["site", "arm"], **by_name}),
        "shuffle a frame": (lambda d: d.x.cov(d.y), TRIAL[["x", "y"]][:9], {"shuffle": "x"}),
        "shuffle clusters": (
            lambda site, y: np.asarray(y)[np.asarray(site) == "west"].mean(),
            (TRIAL.site.to_numpy(), TRIAL.y.to_numpy()),
            {"shuffle": 0, "clusters": TRIAL.clinic},
        ),
        "columns": (
            rk.stats.contrast(np.mean),
            arms,
            {"columns": "y", "strata": "site", **independent},
        ),
        "Series": (lambda a, b: a.std() - b.std(), (NEW.y[:6], OLD.y[:6]), independent),
        "frames": (lambda a, b: a.y.mean() - b.y.mean(), (NEW[:6], OLD[:6]), independent),
        "survival": (rmst, survival, independent),
        "keywords": (rk.stats.contrast(np.quantile), (X, Y), {"kwargs": {"q": 0.7}, **independent}),
    }
    for name, way in product(tests, ("plain", "greater", "studentized")):
        statistic, data, design = tests[name]
        permute(answers, f"{name} / {way}", statistic, data, **design, **OPTIONS[way])
    outcomes = tuple(arm[["x", "y", "cost"]].to_numpy() for arm in arms)
    families = {
        "columns": (rk.stats.contrast(lambda m: m.mean(axis=0)), outcomes),
        "dict": ({"mean": rk.stats.contrast(np.mean), "g": rk.stats.hedges_g}, (X, Y - 2)),
    }
    for name, adjust in product(families, (None, "max-t", "holm", "fdr")):
        permute(answers, f"several {name} / {adjust}", *families[name], adjust=adjust, paired=False)


@case(SECOND)
def boot_test(answers):
    boot = partial(rk.boot, R=299, rng=1)
    results = {
        "means": boot(np.mean, TRIAL, columns="y", by="site").contrasts(),
        "shares": boot(np.mean, TRIAL, columns="ill", by="site").contrasts("ratio"),
        "own": boot(lambda x: x.mean(), X - 2.5),
    }
    requests = [{"method": name} for name in ("auto", "percentile", "bca", "studentized", "normal")]
    requests += [{"adjust": name} for name in ("max-t", "holm", "fdr")]
    requests += [{"alternative": "less"}, {"alternative": "greater", "adjust": "max-t"}]
    for (name, result), options in product(results.items(), requests):
        null = 0 if name == "own" else None
        key = f"{name} / {options}"
        test = answers.record(key, rk.boot_test, result, null, **options)
        answers.record(f"{key} / text", printed, test)
    poisson = rk.schemes.Parametric(lambda x, rng: rng.poisson(x.mean(), len(x)), null=True)
    simulated = boot(lambda x: x.var() / x.mean(), TRIAL.visits.to_numpy(), scheme=poisson)
    for side in (None, "greater"):
        answers.record(f"simulated null / {side}", rk.boot_test, simulated, alternative=side)


@case(SECOND)
def wild_test(answers):
    formula = "y ~ x + z + arm"
    fits = {
        "OLS": smf.ols(formula, TRIAL).fit(),
        "WLS": smf.wls(formula, TRIAL, weights=TRIAL.w).fit(),
        "robust": smf.ols(formula, TRIAL).fit(
            cov_type="cluster", cov_kwds={"groups": TRIAL.clinic}
        ),
        "missing row": smf.ols(formula, TRIAL.assign(z=TRIAL.z.mask(TRIAL.index == 2))).fit(),
    }
    ways = {
        "default": {},
        "clusters": {"clusters": "clinic"},
        "enumerated": {"clusters": "week"},
        "Webb": {"clusters": "week", "weights": "webb", "level": 0.9},
        "two-way": {"clusters": ["clinic", "week"]},
        "greater": {"clusters": "clinic", "alternative": "greater"},
    }
    for name, way in product(fits, ways):
        key = f"{name} / {way}"
        run = partial(rk.models.wild_test, fits[name], "x = 1, x = z", 199, rng=1, **ways[way])
        answers.record(f"{key} / text", printed, answers.record(key, run))

"""Each model family by each method, with and without a statistic of the refit."""

from functools import cache, partial
from itertools import product

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

import resamplekit as rk

from .. import RELEASES, SECOND
from . import case
from .data import CLUSTERS, TRIAL, R, X, Y

METHODS = {name: {"method": name} for name in ("cases", "residuals", "wild", "parametric")}
CLUSTERED = {"cov_type": "cluster", "cov_kwds": {"groups": TRIAL.clinic}}
SLOW = ("RLM", "QuantReg", "mixed", "GEE", "NB")
FEW = 3  # Replicates, where a refit is slow.


def array_fits():
    design = sm.add_constant(X)
    return {"OLS": sm.OLS(Y, design).fit(), "Poisson": sm.Poisson(Y.round(), design).fit(disp=0)}


@cache
def regression_fits():
    families = sm.families
    missing = TRIAL.assign(x=TRIAL.x.mask(TRIAL.index == 2))
    return {
        "OLS": smf.ols("y ~ x + arm", TRIAL).fit(),
        "OLS HC3": smf.ols("y ~ x", TRIAL).fit(cov_type="HC3"),
        "OLS clustered": smf.ols("y ~ x", TRIAL).fit(**CLUSTERED),
        "OLS missing row": smf.ols("y ~ x", missing).fit(),
        "WLS": smf.wls("y ~ x", TRIAL, weights=TRIAL.w).fit(),
        "Logit": smf.logit("ill ~ x", TRIAL).fit(disp=0),
        "Probit": smf.probit("ill ~ x", TRIAL).fit(disp=0),
        "Poisson": smf.poisson("visits ~ x", TRIAL, exposure=TRIAL.w).fit(disp=0),
        "GLM Gaussian": smf.glm("y ~ x", TRIAL).fit(),
        "GLM binomial": smf.glm("ill ~ x", TRIAL, family=families.Binomial()).fit(),
        "GLM gamma": smf.glm(
            "cost ~ x", TRIAL, family=families.Gamma(families.links.Log()), var_weights=TRIAL.w
        ).fit(),
        "RLM": smf.rlm("y ~ x", TRIAL).fit(),
        "QuantReg": smf.quantreg("y ~ x", TRIAL).fit(q=0.6),
    }


@cache
def family_fits():
    cox = partial(smf.phreg, "time ~ x + z", TRIAL, status="event")
    mixed = partial(smf.mixedlm, "y ~ x", TRIAL, groups="clinic")
    exchangeable = sm.cov_struct.Exchangeable()
    counts = partial(smf.negativebinomial, "visits ~ x", TRIAL)
    return {
        "Cox": cox().fit(),
        "Cox strata": cox(strata=TRIAL.site.to_numpy(), ties="efron").fit(),
        "Cox groups": cox().fit(groups=TRIAL.clinic.to_numpy()),
        "mixed": mixed().fit(),
        "mixed ML, slopes": mixed(re_formula="~z").fit(reml=False, method="powell"),
        "GEE": smf.gee("y ~ x", "clinic", TRIAL, cov_struct=exchangeable).fit(),
        "GEE Poisson": smf.gee("visits ~ x", "clinic", TRIAL, family=sm.families.Poisson()).fit(),
        "NB2": counts().fit(disp=0),
        "NB1": counts(loglike_method="nb1", exposure=TRIAL.w).fit(disp=0),
    }


def estimates_and_errors(refit):
    return np.r_[np.asarray(refit.params)[:2], np.asarray(refit.bse)[:2]]


def by_each_method(answers, fits, ways):
    for (name, fit), (way, options) in product(fits.items(), ways.items()):
        key = f"{name} / {way}"
        run = partial(rk.models.boot_model, fit, rng=1, **options)
        if name.startswith(SLOW):
            answers.record(key, run, FEW)
        elif name in ("OLS", "Poisson"):
            answers.examine(key, partial(run, 39))
        else:
            answers.glance(key, partial(run, 39), nested=name != "Cox groups")
        answers.record(f"{key} / statistic", run, FEW, statistic=estimates_and_errors)


@case(*RELEASES)
def arrays(answers):
    ways = METHODS | {
        "clusters": {"clusters": CLUSTERS},
        "Webb": {"method": "wild", "weights": "webb", "clusters": CLUSTERS},
        "blocks": {"scheme": rk.schemes.CircularBlock(3)},
        "Bayesian": {"scheme": rk.schemes.Bayesian()},
    }
    fits = array_fits()
    by_each_method(answers, fits, ways)
    run = partial(rk.models.boot_model, fits["OLS"], R, rng=1, statistic=lambda refit: refit.bse)
    answers.examine("OLS / standard errors", run, nested=False)


@case(*RELEASES)
def regressions(answers):
    clusters = {"clusters": {"clusters": TRIAL.clinic}}
    by_each_method(answers, regression_fits(), METHODS | clusters)


@case(SECOND)
def families(answers):
    fits = family_fits()
    by_each_method(answers, fits, METHODS)
    plainest = {name: fits[name] for name in ("Cox", "mixed", "GEE", "NB2")}
    sites = {"sites": {"clusters": TRIAL.site}, "strata": {"strata": TRIAL.site}}
    by_each_method(answers, plainest, sites)
    slow = {name: fits[name] for name in ("mixed", "GEE", "NB2")}
    slow["RLM"] = regression_fits()["RLM"]
    for name, fit in slow.items():
        run = partial(rk.models.boot_model, fit, 19, clusters=TRIAL.clinic, rng=1)
        answers.glance(f"{name} / clinics", run, nested=name == "GEE")


@case(SECOND)
def designs(answers):
    fits = regression_fits()
    units = {"strata": "site", "clusters": "clinic"}
    ways = {
        "Survey": {"scheme": rk.schemes.Survey(), **units},
        "Poisson": {"scheme": rk.schemes.Poisson()},
        "Subsample": {"scheme": rk.schemes.Subsample(30)},
        "Crossed": {"scheme": rk.schemes.Crossed(TRIAL.clinic, TRIAL.week)},
        "named columns": units,
    }
    by_each_method(answers, {name: fits[name] for name in ("WLS", "GLM gamma", "Logit")}, ways)
    odds = rk.models.boot_model(fits["Logit"], R, rng=1)
    answers.examine("odds ratios", partial(odds.map, np.exp))


@case(*RELEASES)
def statistics(answers):
    fits = regression_fits()
    new = pd.DataFrame({"x": [0.5], "arm": ["new"]})
    readers = {
        "named": lambda refit: refit.params,
        "prediction": lambda refit: refit.predict(new)[0],
        "first fitted value": lambda refit: refit.fittedvalues[0],
        "tenth fitted value": lambda refit: refit.fittedvalues[10],
        "likelihood": lambda refit: {"llf": refit.llf, "n": refit.nobs},
        "limits": lambda refit: refit.conf_int().to_numpy(),
    }
    for name, way, label in product(("OLS", "OLS missing row", "Logit"), METHODS, readers):
        run = partial(rk.models.boot_model, fits[name], 5, way, rng=1, statistic=readers[label])
        answers.record(f"{name} / {way} / {label}", run)

"""Coverage of ci.auto for margins, mediation, imputation, competing risks and net benefit.

python benchmarks/accuracy/effects.py [trials] [words in the settings' names]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy import integrate, stats
from scipy.special import expit
from simulating import report

import resamplekit as rk

R = 999


def risk(x, treated, intercept):
    return expit(intercept + 0.7 * treated + 0.8 * x + 0.3 * treated * x)


def margins(n, intercept, rng):
    """x confounds the treatment, and modifies its effect."""
    x = rng.normal(size=n)
    treated = 1 * (rng.random(n) < expit(0.6 * x))
    y = 1 * (rng.random(n) < risk(x, treated, intercept))
    data = pd.DataFrame({"x": x, "treated": treated, "y": y})
    fit = smf.logit("y ~ treated * x", data).fit(disp=False)
    risks = rk.models.boot_margins(fit, "treated", R, rng=rng, n_jobs=1)
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    without, under = (np.average(risk(nodes, t, intercept), weights=weights) for t in (0, 1))
    return {
        "difference": (rk.ci.auto(risks.contrasts(reference=0)), under - without),
        "ratio": (rk.ci.auto(risks.contrasts("ratio", reference=0)), under / without),
    }


def mediation(n, a, b, rng):
    data = pd.DataFrame({"x": rng.normal(size=n)})
    data["m"] = a * data.x + rng.normal(size=n)
    data["y"] = b * data.m + 0.2 * data.x + rng.normal(size=n)
    seed = int(rng.integers(2**31))
    path = lambda formula: rk.models.boot_model(smf.ols(formula, data).fit(), R, rng=seed, n_jobs=1)
    paths = rk.combine({"a": path("m ~ x")["x"], "b": path("y ~ m + x")["m"]})
    return {"a × b": (rk.ci.auto(paths.map(lambda v: v[0] * v[1])), a * b)}


def impute(data, seed):
    x, y = data
    seen = ~np.isnan(y)
    slope = np.cov(x[seen], y[seen])[0, 1] / x[seen].var(ddof=1)
    fitted = y[seen].mean() + slope * (x - x[seen].mean())
    spread = (y - fitted)[seen].std(ddof=2)
    return x, np.where(seen, y, np.random.default_rng(seed).normal(fitted, spread))


def mean_and_slope(x, y):
    return {"mean": y.mean(), "slope": (x - x.mean()) @ y / (len(x) * x.var())}


def imputation(n, rng):
    """40% of y is missing, mostly where x is large."""
    x = rng.normal(size=n)
    y = 0.6 * x + 0.8 * rng.normal(size=n)
    y[rng.random(n) < expit(x - 0.49)] = np.nan
    result = rk.boot_imputed(mean_and_slope, (x, y), impute, 199, paired=True, rng=rng)
    interval = rk.ci.auto(result)
    return {"mean": (interval["mean"], 0), "slope": (interval["slope"], 0.6)}


def competing_risks(n, enters_late, rng):
    """The hazards are 0.5 and 0.3, and that of censoring 0.3. Half of late entrants start at 0."""
    entry = rng.uniform(-1, 1, 9 * n).clip(0) * enters_late
    life = rng.exponential(1 / 0.8, 9 * n)
    entry, life = np.array([entry, life])[:, life > entry][:, :n]
    end = entry + rng.exponential(1 / 0.3, n)
    status = np.where(life <= end, 1 + (rng.random(n) < 3 / 8), 0)
    data = (np.minimum(life, end), status, entry)
    options = {"cause": 1, "at": [0.5, 1.5], "extend": True}
    result = rk.boot(rk.stats.cumulative_incidence, data, R, kwargs=options, rng=rng, n_jobs=1)
    interval = rk.ci.auto(result)
    return {f"at {t}": (interval[str(t)], 5 / 8 * (1 - np.exp(-0.8 * t))) for t in options["at"]}


def decision_curve(n, rng):
    p = rng.beta(2, 5, n)
    thresholds = [0.2, 0.5]
    data = (rng.random(n) < p, p)
    result = rk.boot(rk.metrics.net_benefit, data, R, kwargs={"thresholds": thresholds}, rng=rng)
    interval = rk.ci.auto(result)
    gain = lambda p, t: (p - (1 - p) * t / (1 - t)) * stats.beta.pdf(p, 2, 5)
    return {f"at {t}": (interval[str(t)], integrate.quad(gain, t, 1, t)[0]) for t in thresholds}


SETTINGS = {
    "margins, n = 150": partial(margins, 150, -1),
    "margins, n = 150, rarer outcome": partial(margins, 150, -2.3),
    "margins, n = 1,000": partial(margins, 1000, -1),
    "mediation, n = 50, a = b = 0.14": partial(mediation, 50, 0.14, 0.14),
    "mediation, n = 100, a = b = 0.39": partial(mediation, 100, 0.39, 0.39),
    "mediation, n = 100, a = 0, b = 0.39": partial(mediation, 100, 0, 0.39),
    "imputation, n = 50": partial(imputation, 50),
    "imputation, n = 200": partial(imputation, 200),
    "incidence, n = 60": partial(competing_risks, 60, False),
    "incidence, n = 200, delayed entry": partial(competing_risks, 200, True),
    "net benefit, n = 200": partial(decision_curve, 200),
}

if __name__ == "__main__":
    report(SETTINGS, sys.argv[1:])

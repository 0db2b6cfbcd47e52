"""Coverage of ci.auto for models of series and for predictions, beside statsmodels' own intervals.

python benchmarks/accuracy/time_series.py [trials] [words in the settings' names]

A prediction interval is tried on 1,000 futures of each trial.
"""

import sys
from functools import partial

import numpy as np
import statsmodels.api as sm
from scipy.signal import lfilter
from simulating import report
from statsmodels.tsa.api import ARIMA, VAR, AutoReg

import resamplekit as rk

R, FUTURES, BURN_IN = 999, 1000, 100
SHOCKS = {
    "normal": lambda rng, size: rng.normal(size=size),
    "skewed": lambda rng, size: rng.exponential(size=size) - 1,
    "heavy-tailed": lambda rng, size: rng.standard_t(3, size) / 3**0.5,
}
DYNAMICS = np.array([[0.7, 0.0], [0.4, 0.5]])
IMPACT = np.array([[1.0, 0.0], [0.3, 0.95]])


def series(phi, n, shocks, rng):
    return lfilter([1], [1, -phi], SHOCKS[shocks](rng, BURN_IN + n))[BURN_IN:]


def coefficient(phi, n, rng):
    fit = AutoReg(series(phi, n, "normal", rng), 1).fit()
    ours = rk.ci.auto(rk.models.boot_model(fit, R, rng=rng)["y.L1"])
    return {"ours": (ours, phi), "statsmodels": (fit.conf_int()[1], phi)}


def futures(y, phi, shocks, rng):
    """Twelve steps of each."""
    innovations = lfilter([1], [1, -phi], SHOCKS[shocks](rng, (FUTURES, 12)))
    return y[-1] * phi ** np.arange(1, 13) + innovations


def at_horizons(result, theirs, paths):
    ours = np.transpose(rk.ci.auto(result))
    found = {f"{h} ahead": (ours[h - 1], paths[:, h - 1]) for h in (1, 4, 12)}
    return found | {f"{h} ahead, statsmodels": (theirs[h - 1], paths[:, h - 1]) for h in (1, 4, 12)}


def forecasts(phi, n, shocks, rng):
    y = series(phi, n, shocks, rng)
    fit = AutoReg(y, 1).fit()
    result = rk.models.boot_predict(fit, R=R, steps=12, rng=rng)
    theirs = fit.get_prediction(n, n + 11).conf_int()
    return at_horizons(result, theirs, futures(y, phi, shocks, rng))


def integrated(n, rng):
    steps = series(0.5, n, "skewed", rng)
    fit = ARIMA(steps.cumsum(), order=(1, 1, 0)).fit()
    result = rk.models.boot_predict(fit, R=79, steps=12, rng=rng)
    paths = steps.sum() + futures(steps, 0.5, "skewed", rng).cumsum(axis=1)
    return at_horizons(result, fit.get_forecast(12).conf_int(), paths)


def impulse_responses(n, rng):
    """Of the second variable to the first one's shock, and the other three at the same horizons."""
    y = rng.normal(size=(BURN_IN + n, 2)) @ IMPACT.T
    for t in range(1, len(y)):
        y[t] += DYNAMICS @ y[t - 1]
    fit = VAR(y[BURN_IN:]).fit(1)
    result = rk.models.boot_model(fit, 399, statistic=lambda refit: refit.orth_ma_rep(8), rng=rng)
    interval = rk.ci.auto(result)
    found = {}
    for h in range(1, 9):
        truth = np.linalg.matrix_power(DYNAMICS, h) @ IMPACT
        found |= {f"{h}: {i} to {j}": (interval[h, i, j], truth[i, j]) for i, j in np.ndindex(2, 2)}
    return found


def impacts(n, rng):
    """Of three independent series, in a model with many lags to spare."""
    y = np.column_stack([series(0.5, n + 4, "normal", rng) for _ in range(3)])
    result = rk.models.boot_model(
        VAR(y).fit(4), 199, statistic=lambda refit: np.diag(refit.orth_ma_rep(0)[0]), rng=rng
    )
    limits = np.transpose(rk.ci.auto(result))
    return {f"variable {j}": (limits[j], 1.0) for j in range(3)}


def regression(n, rng):
    x = sm.add_constant(rng.normal(size=(n + 1, 2)))
    means = x.sum(axis=1)
    fit = sm.OLS(means[:n] + SHOCKS["skewed"](rng, n), x[:n]).fit()
    new = means[n] + SHOCKS["skewed"](rng, FUTURES)
    ours = rk.ci.auto(rk.models.boot_predict(fit, x[n:], R, rng=rng))
    theirs = fit.get_prediction(x[n:]).conf_int(obs=True)[0]
    mean = rk.ci.auto(rk.models.boot_predict(fit, x[n:], 399, kind="mean", rng=rng))
    return {"observation": (ours, new), "statsmodels": (theirs, new), "mean": (mean, means[n])}


def counts(n, rng):
    x = sm.add_constant(rng.normal(size=n + 1))
    means = np.exp(x @ [2, 0.5])
    fit = sm.Poisson(rng.poisson(means[:n]), x[:n]).fit(disp=False)
    ours = rk.ci.auto(rk.models.boot_predict(fit, x[n:], R, rng=rng))
    return {"observation": (ours, rng.poisson(means[n], FUTURES))}


SETTINGS = {
    f"coefficient {phi}, n = {n}": partial(coefficient, phi, n)
    for phi in (0.5, 0.9)
    for n in (60, 200)
}
SETTINGS |= {
    f"forecasts, AR({phi}), n = {n}, {shocks}": partial(forecasts, phi, n, shocks)
    for phi in (0.5, 0.9)
    for n in (50, 200)
    for shocks in SHOCKS
}
SETTINGS |= {
    "regression, n = 30, skewed": partial(regression, 30),
    "Poisson regression, n = 30": partial(counts, 30),
    "impulse responses, n = 100": partial(impulse_responses, 100),
    "impacts of a VAR(4), n = 80": partial(impacts, 80),
    "ARIMA(1, 1, 0), n = 100, skewed": partial(integrated, 100),
}

if __name__ == "__main__":
    report(SETTINGS, sys.argv[1:])

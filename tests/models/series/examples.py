"""Dated series, and fits with every kind of term."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from statsmodels.tsa.api import ARIMA, SARIMAX, VAR, AutoReg
from statsmodels.tsa.deterministic import DeterministicProcess

N = 80
DATES = pd.date_range("2000-01-01", periods=N + 6, freq="QS")
rng = np.random.default_rng(0)
ALL_X = pd.DataFrame({"price": rng.normal(size=N + 6)}, DATES)
X, FUTURE_X = ALL_X[:N], ALL_X[N:]


def autoregressive(phi, n=N, seed=0):
    return lfilter([1], [1, -phi], np.random.default_rng(seed).normal(size=n + 100))[100:]


Y = pd.Series(5 + autoregressive(0.5), DATES[:N], name="sales")
BOTH = pd.DataFrame({"sales": Y, "costs": Y.shift(1, fill_value=5) + autoregressive(0.3, seed=1)})
LEVELS = (Y - 4.8).cumsum()
GAPS = Y.mask(np.isin(np.arange(N), [0, 10, 11, N - 1]))
WAVES = DeterministicProcess(Y.index, constant=True, period=4, fourier=1)

FITS = {
    "AR": lambda: AutoReg(Y, 2).fit(),
    "AR of an array": lambda: AutoReg(Y.to_numpy(), 1, trend="n").fit(),
    "AR with everything": lambda: AutoReg(Y, [1, 4], "ct", True, X, hold_back=6).fit(),
    "AR with waves": lambda: AutoReg(Y, 1, "n", deterministic=WAVES).fit(),
    "AR of no lags": lambda: AutoReg(Y, 0).fit(),
    "VAR": lambda: VAR(BOTH).fit(2),
    "VAR of an array": lambda: VAR(BOTH.to_numpy()).fit(1, trend="n"),
    "VAR with everything": lambda: VAR(BOTH, X).fit(2, trend="ctt"),
    "ARMA": lambda: ARIMA(Y, order=(1, 0, 1)).fit(),
    "ARMA by Burg": lambda: ARIMA(Y, order=(2, 0, 0)).fit(method="burg"),
    "ARIMA with drift": lambda: ARIMA(LEVELS, X, order=(1, 1, 0), trend="t").fit(),
    "ARMA with gaps": lambda: ARIMA(GAPS, order=(1, 0, 0)).fit(),
    "ARIMA with gaps": lambda: ARIMA(GAPS + LEVELS, order=(0, 1, 1)).fit(),
    "seasonal": lambda: SARIMAX(LEVELS, X, (1, 1, 0), (0, 1, 1, 4)).fit(disp=False),
    "exact diffuse": lambda: SARIMAX(
        LEVELS, order=(1, 1, 0), trend="c", use_exact_diffuse=True
    ).fit(disp=False, method="powell"),
}


def future_of(fit):
    """The exogenous columns that a forecast needs."""
    return (
        FUTURE_X
        if "price" in str(fit.params.index if hasattr(fit.params, "index") else "")
        else None
    )

"""How often validate's 95% interval holds the fitted model's true score on new data.

Beside it stands the location-shifted interval of Noma et al. (2021), from the same refits.

Usage: python benchmarks/accuracy/validation.py [trials]
"""

import sys
import warnings

import numpy as np
from scipy.special import expit, ndtr, ndtri

import resamplekit as rk

R = 100
GRID = ndtri((np.arange(200) + 0.5) / 200)


class Linear:
    """The mean squared error of least squares. Only the first predictor matters."""

    def outcome(x, rng):
        return x + rng.normal(size=len(x))

    def fit(train):
        X, y = train
        return np.linalg.solve(X.T @ X, X.T @ y)

    def score(b, data):
        errors = data[0] @ b - data[1]
        return errors @ errors / len(errors)

    def truth(b):
        return 1 + b @ b - 2 * b[1] + 1


class Logistic:
    """The AUC of a logistic model, with a trace of ridge in case of separation."""

    def outcome(x, rng):
        return 1.0 * (rng.random(len(x)) < expit(x))

    def fit(train):
        X, y = train
        b = np.zeros(X.shape[1])
        ridge = 0.01 * np.eye(X.shape[1])
        for _ in range(4):
            p = expit(X @ b)
            b += np.linalg.solve((X.T * (p * (1 - p))) @ X + ridge, X.T @ (y - p) - ridge @ b)
        return b

    def score(b, data):
        y = data[1][(data[0] @ b).argsort()]
        return y @ (1 - y).cumsum() / (y.sum() * (1 - y).sum())

    def truth(b):
        case, control = expit(GRID), expit(-GRID)
        wins = ndtr(b[1] * (GRID[:, np.newaxis] - GRID) / np.sqrt(2 * b[2:] @ b[2:]))
        return case @ wins @ control / (case.sum() * control.sum())


def trial(kind, n, predictors, seed):
    rng = np.random.default_rng(seed)
    own = []  # Each refit's score on its own resample.
    X = np.column_stack([np.ones(n), rng.normal(size=(n, predictors))])
    y = kind.outcome(X[:, 1], rng)

    def fit(train):
        b = kind.fit(train)
        own.append(kind.score(b, train))
        return b

    found = rk.models.validate(fit, kind.score, (X, y), R, rng=seed)
    truth = kind.truth(kind.fit((X, y)))
    low, high = np.quantile(own[1:], [0.025, 0.975], method="weibull") - found.optimism
    held = truth in found.interval
    noted = any("overfitting" in note for note in found.notes)
    return held, low <= truth <= high, noted, not (held or noted)


def main(trials=500):
    warnings.simplefilter("ignore", rk.ResampleWarning)
    print(
        "| Model | Rows | Predictors | Covers | Location-shifted | Noted | Missed, with no note |"
    )
    for kind in Logistic, Linear:
        for n, predictors in (300, 5), (100, 5), (100, 15):
            shares = np.mean([trial(kind, n, predictors, s) for s in range(int(trials))], axis=0)
            entries = kind.__name__, n, predictors, *(f"{share:.1%}" for share in shares)
            print("|", " | ".join(map(str, entries)), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The data of every case: 24 rows as arrays, and 60 as a frame."""

import numpy as np
import pandas as pd

R = 99
N = 24

_rng = np.random.default_rng(1)
X = _rng.gamma(3, size=N)
Y = X + _rng.gamma(3, size=N)
WEIGHT = _rng.uniform(0.5, 2, N)
STRATA = np.arange(N) // 12
CLUSTERS = np.arange(N) // 2
LABEL = np.arange(N) % 2
SCORE, OTHER = 1 / (1 + np.exp(0.5 - LABEL - _rng.normal(size=(2, N))))


def trial(rng, n):
    """Labels first appear out of their sorted order, so that a mix-up of the two shows."""
    row = np.arange(n)
    x = rng.normal(size=n)
    clinic = (7 * (row // 5) + 3) % (n // 5)
    effect = rng.normal(size=n // 5)[clinic]
    risk = 1 / (1 + np.exp(-x))
    columns = {
        "x": x,
        "z": rng.normal(size=n),
        "y": 5 + x + effect + rng.normal(size=n),
        "cost": rng.gamma(3, size=n),
        "visits": rng.negative_binomial(2, 2 / (2 + np.exp(1 + x / 2))),
        "risk": risk,
        "ill": (rng.random(n) < risk).astype(int),
        "flagged": (x > 0.2).astype(int),
        "grade": rng.integers(3, size=n),
        "time": np.ceil(rng.exponential(20 * np.exp(-x / 2))),
        "event": (rng.random(n) < 0.75).astype(int),
        "w": rng.uniform(0.5, 2, n),
        "arm": np.where(row % 2, "new", "old"),
        "site": np.array(["west", "east", "north"])[3 * row // n],
        "clinic": clinic,
        "week": row % 5,
    }
    columns["rated"] = np.where(rng.random(n) < 0.6, columns["grade"], rng.integers(3, size=n))
    return pd.DataFrame(columns)


TRIAL = trial(np.random.default_rng(2), 60)
NEW = TRIAL[TRIAL.arm == "new"]
OLD = TRIAL[TRIAL.arm == "old"]

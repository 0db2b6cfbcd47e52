"""Small data sets for the metrics."""

import numpy as np
from scipy.special import expit


def scored(seed, classes=2, columns=()):
    """Small data with rare classes and tied scores."""
    rng = np.random.default_rng(seed)
    n = rng.integers(7, 18)
    y = rng.choice(classes, (n, *columns), p=np.arange(classes, 0, -1) / sum(range(classes + 1)))
    y.T[..., :classes] = np.arange(classes)
    score = rng.integers(1, 5, (n, *(columns or ((classes,) if classes > 2 else ())))) / 5
    score = score / score.sum(axis=1, keepdims=True) if classes > 2 else score
    return (y, score), {"weights": rng.lognormal(size=n) if seed % 2 else None, "seed": seed}


def risks(n, a=0.0, b=1.0, spread=1.5, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(-0.5, spread, n)
    return (rng.random(n) < expit(a + b * x)).astype(int), expit(x)


def bound(f, *data, **options):
    return getattr(f, "func", f).bind_kernel(*data, **getattr(f, "keywords", {}), **options)

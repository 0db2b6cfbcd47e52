import warnings

import numpy as np
from scipy.stats import norm

import resamplekit as rk


def test_bands_hold_the_true_curve():
    y, grid = np.arange(100) % 2, np.arange(1, 20) / 20
    truth, held = norm.cdf(1.5 + norm.ppf(grid)), []
    for seed in range(150):
        roc = rk.roc.boot_roc(
            y, 1.5 * y + np.random.default_rng(seed).normal(size=100), 999, rng=seed
        )
        bands = [roc.band(fpr=grid, simultaneous=flag) for flag in (False, True)]
        held.append([((b.low <= truth) & (truth <= b.high)).all() for b in bands])
    pointwise, simultaneous = np.mean(held, axis=0)
    assert pointwise < simultaneous
    assert simultaneous > 0.9


def test_an_ordinary_band_does_not_warn(roc):
    with warnings.catch_warnings(action="error"):
        band = roc.band(simultaneous=True)
    assert (band.low[0], band.low[-1], band.high[-1]) == (0, 1, 1)

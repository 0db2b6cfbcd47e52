import numpy as np
import pytest
from scipy import optimize, stats

import resamplekit as rk
from tests.helpers import close, lognormal

Z = stats.norm.ppf(0.975)


def newcombe(auc, m, n):
    k = (m + n) / 2 - 1
    return auc * (1 - auc) * (1 + k * (1 - auc) / (2 - auc) + k * auc / (1 + auc)) / (m * n)


def score(y, x):
    return rk.ci.score(rk.boot(rk.metrics.roc_auc, (y, x), 5, rng=1, strata=y))


def test_a_perfect_auc_gets_newcombes_limit():
    low = optimize.brentq(lambda a: 1 - a - Z * np.sqrt(newcombe(a, 10, 10)), 0.5, 0.999)
    close(score(np.arange(20) > 9, np.arange(20)), [low, 1], 1e-9)


def test_a_spread_class_brings_in_delongs_variance():
    y = np.arange(60) < 30
    x = np.where(y, 20 * np.log(lognormal(60)) + 10, np.log(lognormal(60, 1)))
    interval, delong = score(y, x), rk.roc.delong(y, x)
    factor = ((delong.high - delong.low) / (2 * Z)) ** 2 / newcombe(interval.estimate, 30, 30)
    assert factor > 1
    for limit in interval:
        close(abs(limit - interval.estimate), Z * np.sqrt(factor * newcombe(limit, 30, 30)), 1e-9)


def test_it_does_not_matter_which_class_is_called_positive():
    y, x = np.arange(70) < 10, lognormal(70) + (np.arange(70) < 10)
    close(score(y, x), 1 - np.array(score(~y, x))[::-1])
    with pytest.raises(ValueError, match="AUC of two classes"):
        rk.ci.score(rk.boot(rk.metrics.average_precision, (y, x), 5))

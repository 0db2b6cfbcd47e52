"""Replicates that were dropped."""

import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import noted


def log_odds_ratio(d):
    a, b = (d[d[:, 0] == arm, 1].mean() for arm in (0, 1))
    return np.log(b / (1 - b) * (1 - a) / a) if 0 < a < 1 and 0 < b < 1 else np.nan


@pytest.mark.parametrize(
    ("sign", "text"), [(1, "upper limit is too low"), (-1, "lower limit is too high")]
)
def test_failures_from_one_tail_name_the_short_limit(sign, text):
    data = np.c_[np.repeat([0, 1], 20), [0, 1] * 10 + [1] * 19 + [0]]
    both = lambda d: [sign * log_odds_ratio(d), d[d[:, 0] == 0, 1].mean() + 0 * log_odds_ratio(d)]
    interval = rk.ci.percentile(rk.boot(both, data, 999, rng=1))
    assert noted(interval[interval.names[0]], text)
    assert not noted(interval[interval.names[1]], "limit is too")
    assert not noted(interval, "strata=")


def test_failures_from_no_tail_get_strata_where_it_can_help():
    data = np.c_[np.arange(40) < 2, np.random.default_rng(0).normal(size=40)]
    mean = lambda d: d[d[:, 0] == 0, 1].mean() if d[:, 0].any() else np.nan
    plain = rk.ci.percentile(rk.boot(mean, data, 999, rng=1))
    assert noted(plain, "strata=")
    assert not noted(plain, "limit is too")
    for design in ({"strata": np.arange(40) % 2}, {"scheme": rk.schemes.CircularBlock(2)}):
        interval = rk.ci.percentile(rk.boot(mean, data, 999, rng=1, **design))
        assert noted(interval, "were dropped")
        assert not noted(interval, "strata=")

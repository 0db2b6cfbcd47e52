"""Where auto says that no method is known to cover, beside the nearest inputs where it does not."""

import numpy as np
import pytest

import resamplekit as rk
from resamplekit.schemes import CircularBlock
from tests.helpers import lognormal, noted

X = np.log(lognormal(40)) + 5
Y = np.arange(40) % 2 == 0


@pytest.mark.parametrize(
    ("statistic", "data", "hard"),
    [
        (np.max, X, True),
        (np.std, lognormal(20) ** 2, True),
        (np.mean, np.r_[np.zeros(38), 3, 5], True),
        (np.mean, X[:4], True),
        (rk.metrics.average_precision, (Y, 1.0 * Y), True),
        (np.std, X, False),
        (np.mean, lognormal(20), False),
    ],
)
def test_hard_cases_are_said(statistic, data, hard):
    interval = rk.ci.auto(rk.boot(statistic, data, 299, rng=1))
    assert noted(interval, "No method is known to cover") == hard
    assert interval.low < interval.high


@pytest.mark.parametrize(
    ("design", "innocent", "text"),
    [
        (
            {"scheme": CircularBlock(10)},
            {"scheme": CircularBlock(6)},
            "only 4 blocks (n = 40, block length 10)",
        ),
        ({"clusters": np.arange(40) % 5}, {"clusters": np.arange(40) % 6}, "only 5 clusters"),
    ],
)
def test_too_little_data_is_counted(design, innocent, text):
    assert noted(rk.ci.auto(rk.boot(np.mean, X, 299, rng=1, **design)), text)
    assert not noted(rk.ci.auto(rk.boot(np.mean, X, 299, rng=1, **innocent)), "No method")


def test_the_smaller_sample_is_counted():
    def interval(n):
        difference = rk.stats.contrast(rk.stats.mean)
        return rk.ci.auto(rk.boot(difference, (X[:n], X[n:]), 299, paired=False, rng=1))

    assert noted(interval(5), "only 5 rows")
    assert not noted(interval(6), "No method")

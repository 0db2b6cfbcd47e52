"""A dominant row, and a large acceleration."""

import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import noted, plain

NORMAL = np.random.default_rng(1).normal(size=40)


@pytest.mark.parametrize(
    ("statistic", "method"), [(np.mean, "percentile"), (np.mean, "abc"), (plain(np.mean), "bca")]
)
def test_one_dominant_row(statistic, method):
    with pytest.warns(rk.ResampleWarning, match=r"One row \(number 40,") as caught:
        rk.boot_ci(rk.boot(statistic, [*NORMAL, 30], 1999, rng=1), method)
    assert str(caught[0].message).count("dominates") == 1


def test_a_large_acceleration():
    assert noted(rk.ci.bca(rk.boot(np.mean, [*NORMAL, 12], rng=1)), "acceleration is large")

"""Limits that are computed on another scale."""

import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import close, lognormal, noted

NORMAL = np.random.default_rng(1).normal(size=40)
SKEWED = rk.boot(np.mean, [0.1, 0.2, 0.3, 0.4, 5], 1999, rng=1)
RECIPROCAL = (lambda x: 1 / x, lambda x: 1 / x)
ROOT = (np.sqrt, np.square)


@pytest.mark.parametrize(
    ("transform", "level", "side", "edge"),
    [
        (RECIPROCAL, 0.95, 1, np.inf),
        (ROOT, 0.999, 0, 0),
        ((np.square, np.sqrt), 0.95, 0, 0),
        ((lambda x: 1 - np.exp(-x), lambda u: -np.log(1 - u)), 0.95, 1, np.inf),
        ((lambda x: np.arcsin(np.sqrt(x / 5)), lambda u: 5 * np.sin(u) ** 2), 1 - 1e-9, 1, 5),
    ],
)
def test_a_limit_that_leaves_the_range_is_its_edge(transform, level, side, edge):
    interval = rk.ci.normal(SKEWED, level, transform=transform)
    assert tuple(interval)[side] == edge
    assert noted(interval, "edge of that range")
    assert not noted(interval, "replicates are infinite")


@pytest.mark.parametrize("method", ["normal", "basic", "studentized"])
@pytest.mark.parametrize("transform", [RECIPROCAL, ROOT])
def test_limits_are_nested_and_p_values_invert_them(method, transform):
    table = rk.boot_ci(SKEWED, method, [0.5, 0.8, 0.95, 0.999], transform=transform)
    lows, highs = np.transpose([tuple(each) for each in table]).tolist()
    assert [0, *lows[::-1], *highs] == sorted([0, *lows, *highs])
    result = rk.boot(np.mean, lognormal(12), 1999, rng=1)
    low = getattr(rk.ci, method)(result, 0.8, transform=transform).low
    close(rk.ci.p_value(result, low, method, transform=transform), 0.2, 1e-5)


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("method", ["normal", "basic"])
def test_a_limit_inside_the_range_is_left_alone(method, offset):
    result = rk.boot(np.mean, offset + lognormal(50), 999, rng=1)
    own = getattr(rk.ci, method)(result, transform=(np.log, np.exp))
    named = getattr(rk.ci, method)(result, transform="log")
    assert (*own, own.notes) == (*named, named.notes)


def test_the_monte_carlo_error_comes_back_from_a_scale_by_its_slope():
    result = rk.boot(np.mean, NORMAL + 5, 999, rng=1)
    back, logs = rk.ci.normal(result, transform="log"), rk.ci.normal(result.map(np.log))
    np.testing.assert_allclose(back.mc_error, np.exp(logs) * logs.mc_error, rtol=1e-5)

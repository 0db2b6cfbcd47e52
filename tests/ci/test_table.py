import dataclasses

import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import close, lognormal


@pytest.fixture(scope="module")
def result():
    return rk.boot({"mean": np.mean, "<sd>": np.std}, lognormal(40), R=999, rng=1)


def test_lookup_and_frame(result):
    table = rk.boot_ci(result, level=[0.9, 0.95])
    close(table["bca", 0.9]["mean"], rk.ci.bca(result["mean"], 0.9))
    frame = table.to_frame()
    assert list(frame.columns[:6]) == ["name", "method", "level", "estimate", "low", "high"]
    row = frame.set_index(["name", "method", "level"]).loc["<sd>", "basic", 0.95]
    close([row.low, row.high], rk.ci.basic(result)["<sd>"])
    with pytest.raises(KeyError, match="several levels"):
        table["bca"]


def test_a_users_own_method(result):
    table = rk.boot_ci(result, {"best": "bca", "mine": lambda r, level: (r.t0 - level, r.t0 + 1)})
    close(table["best"], rk.ci.bca(result))
    close(table["mine"]["mean"], result.t0[0] + np.array([-0.95, 1]))
    with pytest.raises(ValueError, match=r"\(low, high\)"):
        rk.boot_ci(result, {"mine": lambda r, level: (r.t0 + 1, r.t0)})


def test_unknown_methods_and_unused_options_raise(result):
    with pytest.raises(ValueError, match="'percentile'"):
        rk.boot_ci(result, ["perc"])
    with pytest.raises(TypeError, match="transform="):
        rk.boot_ci(result, "bca", transform="log")


def test_printouts(result):
    table = rk.boot_ci(result)
    assert f"{table['bca']['mean'].low:.4f}" in f"{table:.4f}"
    assert max(map(len, str(table).splitlines())) <= 100
    for shown in (table, table["bca"], result):
        assert "<sd>" in repr(shown)
        assert "&lt;sd&gt;" in shown._repr_html_()
        assert "<sd>" not in shown._repr_html_()


def test_an_interval_is_frozen_and_shaped_like_the_estimate():
    result = rk.boot(np.cov, lognormal(60).reshape(30, 2), R=99, rng=1, kwargs={"rowvar": False})
    interval = rk.ci.bca(result)
    assert interval.low.shape == interval.z0.shape == interval.n_used.shape == (2, 2)
    assert isinstance(interval["cov[0, 1]"].low, float)
    assert result.t0 in interval
    with pytest.raises(dataclasses.FrozenInstanceError):
        interval.low = 0
    with pytest.raises(ValueError, match="read-only"):
        interval.low[0, 0] = 0

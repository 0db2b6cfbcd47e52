import dataclasses

import numpy as np
import pandas as pd
import pytest

import resamplekit as rk
from tests.helpers import X5, close, lognormal


@pytest.fixture(scope="module")
def result():
    return rk.boot({"mean": np.mean, "sd": np.std}, lognormal(25), R=499, rng=1)


def test_summaries(result):
    close(result.bias, result.t.mean(axis=0) - result.t0)
    close(result.se, result.t.std(axis=0, ddof=1))
    close(result.cov, np.cov(result.t.T))
    close(result.to_frame().se, result.se)


def test_summaries_skip_nan_pair_by_pair():
    t = pd.DataFrame(lognormal(60).reshape(30, 2), columns=["b", "a"])
    t.loc[:4, "a"] = np.nan
    result = rk.BootResult.from_replicates({"a": 1, "b": 1}, t)
    close(result.se, t[["a", "b"]].std())
    close(result.cov, t[["a", "b"]].cov())
    assert (result.n_failed, result["b"].n_failed) == (5, 0)


def test_map_gives_the_bca_of_the_composed_statistic(result):
    direct = rk.boot(lambda x: x.std() / x.mean(), lognormal(25), R=499, rng=1)
    close(rk.ci.bca(result.map(lambda t: t["sd"] / t["mean"])), rk.ci.bca(direct))


def test_names_survive_elementwise_maps_only(result):
    assert result.map(np.exp).names == result.map(lambda t: 2 * t).names == ("mean", "sd")
    for shuffle in (lambda t: t[::-1], np.sort, np.cumsum, lambda t: np.eye(2)[::-1] @ t):
        assert "mean" not in result.map(shuffle).names


def test_it_is_frozen(result):
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.t0 = 1
    with pytest.raises(ValueError, match="read-only"):
        result.t[0] = 1


def test_refusals(result):
    with pytest.raises(KeyError, match="'mean', 'sd'"):
        result["median"]
    with pytest.raises(IndexError, match="0 to 498"):
        result.sample(499)
    with pytest.raises(ValueError, match="replicates alone"):
        rk.BootResult.from_replicates(1, X5).indices()
    with pytest.raises(ValueError, match="shape"):
        rk.BootResult.from_replicates([1, 2], X5)


def test_very_many_outputs_can_be_picked_but_have_no_covariance():
    result = rk.BootResult.from_replicates(np.arange(1e6), np.zeros((2, 10**6)))
    assert result[list(result.names[::-10])].t0[1] == 999_989
    with pytest.raises(MemoryError, match="Pick some"):
        _ = result.cov


def test_data_is_a_copy_of_what_was_given(tmp_path):
    frame = pd.DataFrame({"y": [1.0, 2, 4, 8], "arm": list("abab")})
    result = rk.boot(rk.stats.mean, frame, 9, columns="y", rng=1)
    copy = result.data
    copy["y"] = 0
    pd.testing.assert_frame_equal(result.map(np.exp).data, frame)
    first, second = rk.boot(
        lambda a, b: a.mean() - b.mean(), ([1, 2], [3, 5, 9]), 9, paired=False
    ).data
    assert (first.tolist(), second.tolist()) == ([1, 2], [3, 5, 9])
    result.save(tmp_path / "r.npz")
    assert rk.load(tmp_path / "r.npz").data is None
    pd.testing.assert_frame_equal(rk.load(tmp_path / "r.npz", data=frame).data, frame)

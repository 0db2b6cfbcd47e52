import numpy as np

import resamplekit as rk


def test_an_output_can_be_picked_where_only_some_picks_have_constants():
    x = np.random.default_rng(0).normal(size=2000)
    interval = rk.ci.auto(rk.boot({"mean": np.mean, "median": np.median}, x, 199, rng=1))
    assert interval.methods == ("bca", "order")
    assert np.isnan(interval["median"].z0)
    assert interval["mean"].z0 == interval.z0[0]

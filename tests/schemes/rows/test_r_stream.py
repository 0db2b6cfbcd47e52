import numpy as np
import pandas as pd
import pytest

import resamplekit as rk
from tests.helpers import X5, fixture

R = fixture("boot")


@pytest.mark.parametrize("case", R["draws"], ids=lambda case: str(case["n"]))
def test_draws_are_those_of_sample_int(case):
    result = rk.boot(np.mean, np.arange(case["n"]), R=6, rng=rk.RSeed(case["seed"]))
    assert (result.indices()[:, 0] + 1).tolist() == case["first"]


@pytest.mark.parametrize(
    "strata",
    [[3, 1, 3, 2, 1, 3], list("cacbac"), pd.Categorical(list("azamza"), categories=list("zqma"))],
)
def test_strata_are_filled_in_the_order_of_their_levels(strata):
    result = rk.boot(np.mean, np.arange(6), R=4, rng=rk.RSeed(5), strata=strata)
    assert (result.indices() + 1).tolist() == R["lone_stratum"]


def test_refusals():
    with pytest.raises(ValueError, match="ordinary resampling"):
        rk.boot(np.mean, X5, rng=rk.RSeed(1), clusters=[1, 1, 2, 2, 3])
    with pytest.raises(MemoryError, match=r"GiB.*integer seed"):
        rk.boot(np.mean, np.arange(10**6), R=10**7, rng=rk.RSeed(1))
    with pytest.raises(ValueError, match="32-bit"):
        rk.RSeed(2**31)

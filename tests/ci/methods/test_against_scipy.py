from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import resamplekit as rk
from tests.helpers import close, lognormal

CASES = {
    "one sample": (np.std, (lognormal(25),)),
    "unequal samples": (
        lambda x, y, axis=None: x.mean(axis) / y.mean(axis),
        (lognormal(9), lognormal(60, 1)),
    ),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("method", ["percentile", "basic", "bca"])
@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
def test_on_shared_replicates(case, method, alternative):
    statistic, data = CASES[case]
    result = rk.boot(statistic, data, R=999, rng=1, paired=len(data) == 1)
    theirs = stats.bootstrap(
        data,
        statistic,
        n_resamples=0,
        bootstrap_result=SimpleNamespace(bootstrap_distribution=result.t),
        method=method,
        alternative=alternative,
        confidence_level=0.9,
    )
    ours = getattr(rk.ci, method)(result, 0.9, alternative=alternative, convention="scipy")
    close(ours, theirs.confidence_interval)
    close(result.se, theirs.standard_error)

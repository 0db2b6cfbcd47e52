import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest

import resamplekit as rk
from tests.helpers import lognormal, noted


def test_small_strata_keep_their_sizes_and_their_places():
    strata = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [2, 3, 45]))
    with warnings.catch_warnings(action="error"):
        result = rk.boot(np.mean, lognormal(50), R=200, rng=1, strata=strata)
    assert (strata[result.indices()] == strata).all()


def test_the_spelling_of_strata_changes_nothing():
    x, letters = lognormal(40), list("ba" * 20)
    forms = [
        [0, 1] * 20,
        [True, False] * 20,
        pd.Series(letters, dtype="string"),
        pd.Categorical(letters, categories=["c", "b", "a"]),
        pl.Series(letters, dtype=pl.Categorical),
        pd.Series([7, 3] * 20, dtype="Int64"),
        pd.to_datetime(["2021-01-01", "2020-01-01"] * 20),
    ]
    expected = rk.boot(np.mean, x, R=20, rng=1, strata=letters).t
    for strata in forms:
        assert (rk.boot(np.mean, x, R=20, rng=1, strata=strata).t == expected).all()


@pytest.mark.parametrize(
    ("strata", "text"), [([0] + [1] * 99, "have one row"), (np.arange(100) // 2, "about 50%")]
)
def test_strata_that_understate_the_variance_warn(strata, text):
    with pytest.warns(rk.ResampleWarning, match=text):
        result = rk.boot(np.mean, lognormal(100), R=999, rng=1, strata=strata)
    assert noted(rk.ci.bca(result), text)
    assert np.isfinite(rk.ci.bca(result)).all()


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_missing_stratum_raises(missing):
    with pytest.raises(ValueError, match="strata has 1 missing"):
        rk.boot(np.mean, [1, 2, 3], strata=["a", missing, "a"])

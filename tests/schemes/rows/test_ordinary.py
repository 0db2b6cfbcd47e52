import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import resamplekit as rk
from tests.helpers import close, lognormal, noted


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


def test_clusters_in_compare_and_roc_equal_resampling_whole_clusters_by_hand():
    rng = np.random.default_rng(1)
    clusters = np.sort(rng.integers(25, size=90))
    y = rng.random(90) < 0.4
    a, b = y + rng.normal(size=(2, 90))
    members = [np.flatnonzero(clusters == c) for c in np.unique(clusters)]

    def auc(score):
        return lambda ids: roc_auc_score(
            *(v[np.concatenate([members[i] for i in ids])] for v in (y, score))
        )

    by_hand = rk.boot({"a": auc(a), "b": auc(b)}, range(len(members)), 99, rng=1)
    compared = rk.compare(rk.metrics.roc_auc, y, {"a": a, "b": b}, 99, rng=1, clusters=clusters)
    close(rk.ci.bca(compared["a - b"]), rk.ci.bca(by_hand.map(lambda t: t["a"] - t["b"])))
    close(
        rk.ci.bca(rk.roc.boot_roc(y, a, 99, rng=1, clusters=clusters).auc), rk.ci.bca(by_hand["a"])
    )

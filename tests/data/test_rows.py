import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import resamplekit as rk
from tests.helpers import X5, close

FORMS = {
    "list": (X5.tolist(), np.ndarray, np.mean),
    "masked": (np.ma.masked_array(X5), np.ma.MaskedArray, np.mean),
    "matrix": (np.column_stack([X5, X5]), np.ndarray, np.mean),
    "sparse": (sparse.csr_array(X5[:, None]), sparse.csr_array, lambda x: x.mean()),
    "series": (pd.Series(X5, index=list("edcba")), pd.Series, np.mean),
    "nullable": (pd.array(X5, dtype="Int64"), pd.arrays.IntegerArray, lambda x: x.mean()),
    "twin columns": (
        pd.DataFrame(np.c_[X5, X5], columns=["x", "x"]),
        pd.DataFrame,
        lambda d: d.to_numpy().mean(),
    ),
    "polars series": (pl.Series(X5), pl.Series, lambda x: x.mean()),
    "polars frame": (pl.DataFrame({"x": X5}), pl.DataFrame, lambda d: d["x"].mean()),
    "columns": ({"x": X5.tolist(), "y": pd.Series(X5)}, dict, lambda d: d["x"].mean()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_container_comes_back_as_itself_with_the_same_rows(form):
    data, kind, statistic = FORMS[form]
    result = rk.boot(statistic, data, R=30, rng=1)
    assert type(result.sample(0)) is kind
    close(result.t, rk.boot(np.mean, X5, R=30, rng=1).t)
    close(rk.influence(result), X5 - 4)


def test_masks_and_dtypes_survive():
    masked = np.ma.masked_array([*X5, 1e9], mask=[0] * 5 + [1])
    assert np.nanmax(rk.boot(np.mean, masked, R=99, rng=1).t) <= 10
    frame = pd.DataFrame({"c": pd.Categorical(list("aabbc")), "n": pd.array([1, None, 3, 4, 5])})
    assert rk.boot(len, frame, R=1).sample(0).dtypes.equals(frame.dtypes)
    assert set(rk.boot(len, ["a", 1] * 9, R=1, rng=1).sample(0)) == {"a", 1}


def test_a_default_index_is_renumbered_and_any_other_is_kept():
    frame = pd.DataFrame({"x": X5})
    assert (rk.boot(lambda d: len(d.join(d.x.rename("y"))), frame, R=20, rng=1).t == 5).all()
    result = rk.boot(len, frame.set_axis(list("abcde")), R=1, rng=1)
    assert result.sample(0).index.tolist() == ["abcde"[i] for i in result.indices(0)]


@pytest.mark.parametrize("stype", ["data", "i"])
@pytest.mark.parametrize("wrap", [np.array, pd.Series])
def test_changes_to_the_data_harm_nothing(stype, wrap):
    def vandal(x, i=slice(None)):
        mean = np.asarray(x)[i].mean()
        x[:] = 0
        return mean

    data = wrap(X5.copy())
    result = rk.boot({"a": vandal, "b": vandal}, data, R=20, rng=1, stype=stype)
    assert (data == X5).all()
    data[:] = -1
    close(result["b"].t, rk.boot(np.mean, X5, R=20, rng=1).t)
    close(rk.influence(result["b"]), X5 - 4)

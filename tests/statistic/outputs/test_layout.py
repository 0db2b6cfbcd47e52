from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pytest

import resamplekit as rk
from tests.helpers import X5, close, noted

Pair = namedtuple("Pair", "low high")


@pytest.mark.parametrize(
    "statistic",
    [
        lambda x: {"low": x.min(), "high": x.max()},
        lambda x: dict(sorted({"low": x.min(), "high": x.max()}.items(), reverse=bool(x[0] < 3))),
        lambda x: pd.Series({"low": x.min(), "high": x.max()}, dtype="Float64"),
        lambda x: pl.DataFrame({"low": [x.min()], "high": [x.max()]}),
        lambda x: Pair(x.min(), x.max()),
        {"low": np.min, "high": np.max},
    ],
)
def test_labelled_output(statistic):
    result = rk.boot(statistic, X5, R=30, rng=1)
    assert result.names == ("low", "high")
    close(result["high"].t, X5[result.indices()].max(axis=1))


def test_an_absent_group_is_nan_for_that_group_alone():
    frame = pd.DataFrame({"x": range(1, 8), "g": list("aaabbbc")})
    result = rk.boot(lambda d: d.groupby("g").x.mean(), frame, R=600, rng=1)
    absent = result.frequencies()[:, 6] == 0
    assert absent.mean() == pytest.approx(0.34, abs=0.06)
    assert (np.isnan(result["c"].t) == absent).all()
    interval = rk.ci.percentile(result)
    assert interval["c"].n_used == 600 - absent.sum() < interval["a"].n_used


def test_labels_that_the_estimate_lacks_are_noted():
    result = rk.boot(lambda x: {"mean": x.mean(), f"top {x.max()}": 1.0}, X5, R=99, rng=1)
    count = (result.frequencies()[:, 4] == 0).sum()
    assert noted(rk.ci.percentile(result), f"{count} replicates had labels")


def test_nested_names_and_groups():
    result = rk.boot({"q": lambda x: np.quantile(x, [0.2, 0.8]), "m": np.mean}, X5, R=9)
    assert result.names == ("q[0]", "q[1]", "m")
    assert result["q"].t.shape == (9, 2)
    with pytest.raises(ValueError, match="share the name"):
        rk.boot(lambda x: pd.Series([1, 2], index=["a", "a"]), X5)


def test_integer_labels_are_never_taken_for_positions():
    result = rk.boot(lambda x: {1: x.min(), 2: x.max()}, X5, R=9)
    assert result[1].t0 == 1
    with pytest.raises(KeyError):
        result[0]


def test_scikit_learns_report_is_aligned_where_a_resample_lacks_a_class():
    from sklearn.metrics import classification_report

    y, options = [0, 1] * 5 + [2], {"output_dict": True, "zero_division": 0}
    result = rk.boot(classification_report, (y, y), 20, rng=1, paired=True, kwargs=options)
    assert (np.isnan(result["2[recall]"].t) == (result.frequencies()[:, -1] == 0)).all()

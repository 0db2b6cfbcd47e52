"""Replicate weights below 0, as the American Community Survey has, against the variance formula."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import resamplekit as rk
from resamplekit.result import run_of
from resamplekit.schemes import ReplicateWeights
from tests.helpers import close

Y = np.array([1.0, 3, 10, 14])
W = np.array(
    [[17, 17, 3, 3], [3, 3, 17, 17], [21, -1, 17, 3], [3, 17, 3, 17]]
)  # A row for each person.


def run(statistic=rk.stats.total, weights=W, **more):
    scheme = ReplicateWeights(weights, "sdr", mse=True)
    return rk.boot(statistic, Y, sample_weight=[10] * 4, scheme=scheme, **more)


def sdr_error(t0, t):
    return np.sqrt(4 / len(t) * np.square(t - t0).sum(axis=0))


def test_a_total_and_its_interval():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        result = run()
    close(result.t, Y @ W)
    close(result.se, sdr_error(280, Y @ W))
    assert round(result.se, 2) == 51.38
    half = stats.t.ppf(0.975, np.linalg.matrix_rank(W) - 1) * result.se
    close(tuple(rk.ci.normal(result)), (280 - half, 280 + half))


def test_the_trait_is_stated_only_when_a_weight_is_negative():
    assert run_of(run()).traits.negative_weights
    assert not run_of(run(weights=np.maximum(W, 0))).traits.negative_weights


def test_a_mean_and_a_function_of_ones_own():
    def weighted_mean(y, sample_weight):
        return y @ sample_weight / sample_weight.sum()

    for statistic in (rk.stats.mean, np.mean, weighted_mean):
        close(run(statistic).t, Y @ W / W.sum(axis=0))


@pytest.mark.parametrize("statistic", [rk.stats.total, rk.stats.mean])
def test_domains_even_one_whose_weight_is_negative(statistic):
    domain = np.array(["a", "c", "b", "a"])
    result = run(statistic, by=domain)
    for name in "abc":
        inside = domain == name
        expected = Y[inside] @ W[inside]
        if statistic is rk.stats.mean:
            expected = expected / W[inside].sum(axis=0)
        close(result[name].t, expected)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_named_columns_and_files(frame, tmp_path):
    columns = {f"w{j}": W[:, j] for j in range(4)}
    data = frame({"y": Y, "w": [10] * 4, **columns})
    scheme = ReplicateWeights(list(columns), "sdr", mse=True)
    rk.boot(rk.stats.total, data, columns="y", sample_weight="w", scheme=scheme).save(
        tmp_path / "r"
    )
    loaded = rk.load(tmp_path / "r", rk.stats.total, data)
    close(loaded.se, run().se)
    close(loaded.sample(2)[-1], W[:, 2])
    assert run_of(loaded).traits.negative_weights


def test_factors_in_place_of_weights_still_warn():
    with pytest.warns(rk.ResampleWarning, match="average 0.1 times"):
        run(weights=W / 10)


@pytest.mark.parametrize("statistic", [rk.stats.total, rk.stats.mean, rk.stats.std])
def test_a_function_may_hand_them_to_a_built_in_that_takes_them(statistic):
    wrapped = run(lambda y, sample_weight: statistic(y, sample_weight=sample_weight))
    close(wrapped.t, run(statistic).t)
    with pytest.raises(ValueError, match="0 or more"):
        statistic(Y, sample_weight=W[:, 1])


def test_a_wrapped_metric_takes_them_too():
    accuracy = lambda y, sample_weight: rk.metrics.accuracy(
        y > 2, y > 0, sample_weight=sample_weight
    )
    close(run(accuracy).t, (Y > 2) @ W / W.sum(axis=0))


@pytest.mark.parametrize("options", [{}, {"by": [0, 0, 1, 1]}])
@pytest.mark.parametrize(
    "statistic", [rk.stats.median, np.median, {"mean": np.mean, "median": rk.stats.median}]
)
def test_a_quantile_is_refused(statistic, options):
    with pytest.raises(ValueError, match="negative weights, with which .* not defined"):
        run(statistic, **options)
    assert run(statistic, np.maximum(W, 0), **options).R == 4


def test_a_wrapped_quantile_refuses_them_itself():
    with pytest.raises(ValueError, match="negative values"):
        run(lambda y, sample_weight: rk.stats.median(y, sample_weight=sample_weight))

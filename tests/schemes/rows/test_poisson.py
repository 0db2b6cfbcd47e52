"""The Poisson scheme in memory. test_contract.py covers files, extend and map."""

from decimal import Decimal
from hashlib import blake2b
from math import factorial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import resamplekit as rk
from tests.helpers import close, lognormal

POISSON, X = rk.schemes.Poisson(), lognormal(60)
STEPS = [
    int(2**64 * sum(1 / Decimal(factorial(j)) for j in range(k + 1)) / Decimal(1).exp())
    for k in range(21)
]


def boot(statistic, data, R=200, **more):
    return rk.boot(statistic, data, R, rng=1, scheme=POISSON, **more)


def hashed(text):
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little")


def word(key, c):
    z = (key + (c + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


P, Q = (hashed(f"{hashed('1')}/{name}") for name in ("poisson", "poisson rest"))


def uniform(r, unit):
    top = word(word(P, r // 4), unit) >> 16 * (r % 4) & 0xFFFF
    return top << 48 | word(word(Q, r), unit) >> 16


def count(r, unit):
    u = uniform(r, unit)
    return sum(u >= step for step in STEPS)


def test_rows_follow_the_specification():
    result = boot(np.mean, np.arange(9000), R=10)
    expected = [[count(r, i) for i in range(9000)] for r in range(10)]
    assert (result.frequencies() == expected).all()
    assert (result.frequencies(7) == expected[7]).all()
    tops = {step >> 48 for step in STEPS}  # Some counts must have needed all 64 bits.
    assert sum(uniform(r, i) >> 48 in tops for r in range(10) for i in range(9000)) > 3


@pytest.mark.parametrize(
    ("labels", "values"),
    [
        (np.array([5, -3, 0], np.int8), [5, -3, 0]),
        ([5.0, -3.0, 0.5], [5, -3, hashed("0.5")]),
        (pd.array([5, -3, 0], "Int64"), [5, -3, 0]),
        (pd.Categorical([5, -3, 0]), [5, -3, 0]),
        (np.array([2**64 - 1, 2**63, 1], np.uint64), [2**64 - 1, 2**63, 1]),
        (["é", "5", ""], list(map(hashed, ["é", "5", ""]))),
        (pl.Series(["é", "5", ""]), list(map(hashed, ["é", "5", ""]))),
    ],
)
def test_clusters_follow_the_specification(labels, values):
    expected = [[count(r, word(0, v % 2**64)) for v in values] for r in range(30)]
    assert (boot(np.mean, [1, 2, 3], R=30, clusters=labels).frequencies() == expected).all()


def test_several_cluster_columns_follow_the_specification():
    data = {"x": [1, 2, 3], "a": [1, 1, 2], "b": [1, 2, 1]}
    result = boot(np.mean, data, R=30, columns="x", clusters=["a", "b"])
    ids = [word(word(0, a), word(0, b)) for a, b in zip(data["a"], data["b"], strict=True)]
    assert (result.frequencies() == [[count(r, i) for i in ids] for r in range(30)]).all()


def test_the_law():
    close(np.array(STEPS, float) / 2**64, stats.poisson.cdf(range(21), 1), 1e-14)
    counts = boot(np.mean, np.arange(500_000), R=8).frequencies()
    expected = np.append(stats.poisson.pmf(range(8), 1), stats.poisson.sf(7, 1)) * counts.size
    assert stats.chisquare(np.bincount(counts.ravel().clip(0, 8)), expected).pvalue > 1e-3
    neighbours = np.corrcoef(np.vstack([counts[:, 1:], counts[:, :-1]]))
    assert np.abs(neighbours - np.eye(16)).max() < 4.5 / np.sqrt(500_000)


def test_groups_clusters_weights_and_workers(tmp_path):
    frame = pd.DataFrame({"x": X, "g": ["a", "b"] * 30, "c": np.arange(60) // 2, "w": X + 1})
    options = {"columns": "x", "by": "g", "clusters": "c", "sample_weight": "w"}
    result = boot(rk.stats.mean, frame, **options)
    weights = result.frequencies() * (X + 1)
    close(result.t[:, 0], weights[:, ::2] @ X[::2] / weights[:, ::2].sum(axis=1))
    plain = lambda x, weights: np.average(x, weights=weights)
    close(boot(plain, frame, n_jobs=2, **options).t, result.t)
    close(boot(rk.stats.mean, frame[::-1], **options).t, result.t)
    result.save(tmp_path / "saved")
    longer = rk.extend(rk.load(tmp_path / "saved", rk.stats.mean, frame), 5)
    close(longer.t, boot(rk.stats.mean, frame, R=205, **options).t)
    assert rk.ci.auto(result.contrasts()).methods == ("bca",)
    assert "Hanley and MacGibbon 2006" in rk.report.methods_text(rk.ci.bca(result))


def test_each_copy_of_a_cluster_has_its_own_id():
    frame = pd.DataFrame({"x": X, "c": [f"c{i // 2}" for i in range(60)]})
    result = boot(lambda d: d.groupby("c")["x"].mean().mean(), frame, R=30, clusters="c")
    close(result.t, boot(np.mean, X, R=30, clusters=frame["c"]).t)
    sample, _ = next(rk.resamples(frame, rng=1, clusters="c", scheme=POISSON))
    assert sample.equals(result.sample(0))


def test_influence_values_are_those_of_a_mean():
    result = boot(rk.stats.total, X, R=500)
    close(rk.influence(result, "regression"), 60 * (X - X.mean()), 1e-7)
    close(rk.ci.bca(boot(np.mean, X)).acceleration, rk.ci.bca(rk.boot(np.mean, X)).acceleration)


@pytest.mark.parametrize("statistic", [np.max, np.median, np.mean, np.sum, rk.stats.total])
def test_an_empty_resample(statistic):
    result = boot(statistic, [1.0, 2.0, 5.0])
    empty = result.frequencies().sum(axis=1) == 0
    assert f"{empty.sum()} resamples were empty" in repr(result)
    close(result.t[empty], 0 if statistic in (np.sum, rk.stats.total) else np.nan)
    close(result.t[~empty], [statistic(result.sample(r)) for r in np.flatnonzero(~empty)])
    close(rk.extend(boot(statistic, [1.0, 2.0, 5.0], R=50), 150).t, result.t)
    rk.ci.auto(result)


@pytest.mark.parametrize("statistic", [rk.stats.total, np.sum, lambda x: x @ x])
def test_a_total_warns(statistic):
    with pytest.warns(rk.ResampleWarning, match="number of units varies"):
        boot(statistic, X)


@pytest.mark.filterwarnings("error")
def test_other_statistics_do_not():
    boot({"mean": np.mean, "var": rk.stats.var, "max": np.max, "zero": lambda x: 0.0}, X)


def test_refusals():
    with pytest.raises(ValueError, match="cannot keep the sizes of strata"):
        boot(np.mean, X, strata=[0, 1] * 30)
    with pytest.raises(ValueError, match="vary in size"):
        rk.ci.calibrated(boot(np.mean, X))


@pytest.mark.parametrize(
    ("labels", "released"),
    [
        (np.array([1, 2, 3, 4], "m8[D]").astype("m8[us]"), [6, 9, 1, 8, 9, 6, 2, 8]),
        (np.array([1, 2, 3, 4], "M8[D]").astype("M8[us]"), [9, 9, 9, 10, 14, 8, 0, 16]),
        (np.array([1e30, 2.5, 3, 4]), [0, 7, 2, 2, 0, 7, 8, 7]),
    ],
)
def test_ids_do_not_follow_the_names_of_groups(labels, released):
    result = rk.boot(np.sum, np.arange(4.0), 8, rng=1, clusters=labels, scheme=rk.schemes.Poisson())
    assert result.t.tolist() == released

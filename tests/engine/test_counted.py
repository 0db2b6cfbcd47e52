"""counts= and collapse=."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import resamplekit as rk
from tests.helpers import close, lognormal, noted, plain

X, COUNTS = np.array([3.0, 1, 10, 2, 7, 4]), np.array([4, 9, 1, 0, 12, 6])
ARM = np.array(list("abbaab"))
CELLS = ([1, 1, 0, 0], [1, 0, 1, 0])


def drawn(counts, R):
    return rk.boot(rk.stats.mean, np.arange(len(counts)), R, counts=counts, rng=1).frequencies()


@pytest.mark.parametrize(
    ("ones", "total"), [(1, 2), (3, 7), (9, 40), (11, 40), (30, 45), (200, 1000), (1500, 4000)]
)
def test_the_binomial_has_its_exact_law(ones, total):
    draws, law = drawn([ones, total - ones], 200_000)[:, 0], stats.binom(total, ones / total)
    low, high = law.ppf([1e-4, 1 - 1e-4]).astype(int)
    expected = np.diff([0, *law.cdf(np.arange(low, high)), 1]) * len(draws)
    assert stats.chisquare(np.bincount(draws.clip(low, high) - low), expected).pvalue > 0.001


@pytest.mark.parametrize("share", [5e-12, 1e-9, 0.3, 0.5])
def test_its_moments_hold_for_a_trillion(share):
    ones, R = round(1e12 * share), 200_000
    variance = ones * (1 - share)
    z = (drawn([ones, 10**12 - ones], R)[:, 0] - ones) / np.sqrt(variance)
    assert abs(z.mean()) < 4 / np.sqrt(R)
    assert abs(z.var() - 1) < 4 * np.sqrt((2 + 1 / variance) / R)
    assert abs(stats.skew(z) - (1 - 2 * share) / np.sqrt(variance)) < 5 * np.sqrt(6 / R)


def test_the_tree_gives_the_multinomial_covariance():
    counts, share = drawn(COUNTS, 100_000), COUNTS / COUNTS.sum()
    assert (counts.sum(axis=1) == COUNTS.sum()).all()
    assert (
        np.abs(np.cov(counts.T) - 32 * (np.diag(share) - np.outer(share, share))).max() < 0.14
    )  # 4 SE.


def test_the_stream_is_as_specified():
    def word(key, counter):
        z = (key + (counter + 1) * 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    key = rk.schemes.Stream.from_seed(1).child("counts").key
    uniforms = [((word(word(word(word(key, r), 0), 1), 0) >> 12) + 0.5) / 2**52 for r in range(50)]
    close(drawn([9, 3], 50)[:, 1], stats.binom.ppf(uniforms, 12, 0.25))


@pytest.mark.parametrize("statistic", [np.mean, rk.stats.std, np.median, rk.stats.trimmed_mean])
@pytest.mark.parametrize("design", [{}, {"strata": ARM}, {"by": ARM}, {"by": ARM, "strata": ARM}])
def test_each_value_is_that_of_the_repeated_rows(statistic, design):
    fast, slow = (
        rk.boot(f, X, 40, counts=COUNTS, rng=1, **design) for f in (statistic, plain(statistic))
    )
    close(fast.t, slow.t)
    close(fast.sample(3), X[fast.indices(3)])
    rows = np.repeat(np.arange(6), COUNTS)
    repeated = rk.boot(statistic, X[rows], 200, rng=1, **dict.fromkeys(design, ARM[rows]))
    close(fast.t0, repeated.t0)
    for result in (fast, slow):
        close(rk.influence(result)[rows], rk.influence(repeated), 1e-9)
    close(rk.ci.bca(fast).acceleration, rk.ci.bca(repeated).acceleration, 1e-9)


@given(st.lists(st.integers(0, 30), min_size=2, max_size=60), st.floats(0, 1))
def test_a_quantiles_path_agrees_with_the_whole_tree(x, q):
    result = rk.boot(rk.stats.quantile, x, 10, collapse=True, rng=1, kwargs={"q": q})
    close(result.t, [np.quantile(result.sample(r), q) for r in range(10)])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])
def test_collapsing_finds_the_counts_whatever_the_order(frame):
    rows = np.random.default_rng(1).permutation(np.repeat(np.arange(6), COUNTS))
    options = {"columns": "x", "by": "arm", "strata": "arm", "rng": 1}
    table = rk.boot(np.mean, frame({"x": X, "arm": ARM, "n": COUNTS}), 20, counts="n", **options)
    close(
        rk.boot(np.mean, frame({"x": X[rows], "arm": ARM[rows]}), 20, collapse=True, **options).t,
        table.t,
    )


def test_r_forms_get_the_counts_and_weights_travel():
    expected = rk.boot(np.mean, X, 20, counts=COUNTS * 10**9, rng=1)
    for stype in "fw":
        result = rk.boot(
            lambda x, f: x @ f / f.sum(), X, 20, counts=COUNTS * 10**9, rng=1, stype=stype
        )
        close(result.t, expected.t)
    weighted = rk.boot(rk.stats.mean, X, 20, counts=COUNTS, sample_weight=X, rng=1)
    close(weighted.t, weighted.frequencies() @ X**2 / (weighted.frequencies() @ X))


def test_a_billion_cases():
    counts = np.array([2, 1, 1, 6]) * 10**8
    result = rk.boot(rk.metrics.accuracy, CELLS, counts=counts, rng=1)
    half = stats.norm.ppf(0.975) * np.sqrt(0.16 / 1e9)
    for interval in (rk.ci.bca(result), rk.ci.auto(result)):
        assert np.abs(np.array(interval) - [0.8 - half, 0.8 + half]).max() < 4 * max(
            interval.mc_error
        )
    close(rk.boot(rk.metrics.roc_auc, CELLS, 5, counts=counts * 1000).t0, (2 / 3 + 6 / 7) / 2)
    with pytest.raises(MemoryError, match='stype="f"'):
        rk.boot(lambda y, p: np.mean(y == p), CELLS, paired=True, counts=counts * 1000)
    with pytest.raises(MemoryError, match="one by one"):
        rk.ci.studentized(result)


@pytest.mark.parametrize(
    ("statistic", "data", "method"),
    [
        (np.median, (X,), "order"),
        (rk.metrics.roc_auc, (ARM == "a", X), "score"),
        (rk.metrics.f1, (ARM == "a", X > 3), "jeffreys"),
        (np.mean, (X,), "abc"),
    ],
)
def test_intervals_that_need_no_replicates_equal_those_of_the_rows(statistic, data, method):
    rows = np.repeat(np.arange(6), COUNTS)
    counted, repeated = (
        rk.boot(statistic, data, 99, counts=COUNTS, rng=1),
        rk.boot(statistic, tuple(d[rows] for d in data), 99, rng=1),
    )
    close(rk.boot_ci(counted, method)[method], rk.boot_ci(repeated, method)[method], 1e-7)


def test_the_studentized_interval_sees_the_units():
    result = rk.boot(np.mean, X, 199, counts=COUNTS, rng=1)
    se = np.array([stats.sem(result.sample(r)) for r in range(199)])
    pivots = np.sort((result.t - result.t0) / se)[[194, 4]]
    close(rk.ci.studentized(result), result.t0 - stats.sem(np.repeat(X, COUNTS)) * pivots)
    assert rk.ci.auto(result).methods == ("studentized",)
    assert "32 observations" in rk.report.methods_text(rk.ci.auto(result))


@pytest.mark.parametrize(
    "options", [{"counts": COUNTS}, {"collapse": True}, {"collapse": True, "by": ARM}]
)
def test_files_checkpoints_and_extend(options, tmp_path):
    run = lambda R, **more: rk.boot(np.mean, X.round(-1) + X % 2, R, rng=1, **options, **more)
    run(20, checkpoint=tmp_path / "run").save(tmp_path / "result")
    close(rk.ci.bca(rk.load(tmp_path / "result")), rk.ci.bca(run(20)))
    close(rk.extend(rk.load(tmp_path / "result", np.mean, X.round(-1) + X % 2), 10).t, run(30).t)
    close(run(30, checkpoint=tmp_path / "run").t, run(30).t)


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"counts": COUNTS / 2}, "whole numbers"),
        ({"counts": -COUNTS}, "0 or more"),
        ({"counts": COUNTS[1:]}, "lengths differ"),
        ({"counts": COUNTS, "clusters": ARM}, "no clusters"),
        ({"collapse": True, "scheme": rk.schemes.Bayesian()}, "other scheme"),
        ({"collapse": True, "rng": rk.RSeed(1)}, "integer seed"),
    ],
)
def test_refusals(options, text):
    with pytest.raises(ValueError, match=text):
        rk.boot(np.mean, X, **options)


def test_a_dominant_unit_is_one_with_a_count_of_one():
    x = np.append(lognormal(30), 500)
    dominates = lambda last: noted(
        rk.ci.bca(rk.boot(np.mean, x, 99, counts=[2] * 30 + [last])), "dominates"
    )
    assert dominates(1)
    assert not dominates(20)


@pytest.mark.parametrize("statistic", [rk.stats.median_survival, rk.metrics.concordance])
def test_counted_survival_data_are_the_repeated_rows(statistic):
    data = (X, X != 7, X[::-1])[: 2 + (statistic is rk.metrics.concordance)]
    result = rk.boot(statistic, data, 20, counts=COUNTS * 100, rng=1)
    close(result.t[3], statistic(*result.sample(3)))


@pytest.mark.parametrize("holder", [pd.DataFrame, dict])
def test_reading_the_counts_again_is_a_doubt(holder):
    table = holder({"x": X, "n": COUNTS})

    def doubted(statistic, data, counts):
        return noted(
            rk.ci.normal(rk.boot(statistic, data, 20, counts=counts, rng=1)), "count twice"
        )

    assert doubted(lambda d: np.average(d["x"], weights=d["n"]), table, "n")
    assert not doubted(lambda d: d["x"].mean(), table, "n")
    assert doubted(np.mean, COUNTS, COUNTS)


@pytest.mark.parametrize("collapse", [False, True])
def test_a_group_of_no_units_does_not_occur(collapse, tmp_path):
    result = rk.boot(np.mean, X, 20, counts=COUNTS, by=list("aabcdd"), collapse=collapse, rng=1)
    assert result.names == ("a", "b", "d")
    close(result.t0, [21 / 13, 10, 6])
    result.save(tmp_path / "r.npz")
    close(rk.extend(rk.load(tmp_path / "r.npz", np.mean, X), by=5).t[:20], result.t)

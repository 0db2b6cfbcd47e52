"""Each sign in the replicates' shape, beside its nearest innocent input."""

import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import lognormal, noted

wrap = rk.BootResult.from_replicates
NORMAL = np.random.default_rng(1).normal(size=40)


def test_a_few_atoms():
    with pytest.warns(rk.ResampleWarning, match="few values"):
        rk.ci.percentile(rk.boot(np.median, [1, 2, 3, 4, 5] * 9, rng=1))


def test_ordinary_data_are_left_in_peace():
    statistics = {"mean": np.mean, "sd": np.std, "median": np.median}
    for seed in range(20):
        x = np.random.default_rng(seed).normal(size=100)
        notes = rk.boot_ci(rk.boot(statistics, x, 1999, rng=seed)).notes
        assert [note for note in notes if "Monte Carlo" not in note] == []


def gap(seed, p):
    rng = np.random.default_rng(seed)
    shares = rng.binomial(200, p, 5) / 200
    return wrap(np.ptp(shares), np.ptp(rng.binomial(200, shares, (999, 5)) / 200, axis=1))


def test_a_gap_between_extremes_is_named_at_ties_only():
    def rate(results):
        return np.mean([noted(rk.ci.percentile(each), "not smooth at ties") for each in results])

    assert rate(gap(seed, 0.5) for seed in range(100)) > 0.9
    assert rate(gap(seed, 0.5).map(np.negative) for seed in range(30)) > 0.8
    assert rate(gap(seed, [0.2, 0.4, 0.5, 0.6, 0.8]) for seed in range(30)) == 0
    ratios = (wrap(2, 2 * lognormal(999, seed) ** 0.3) for seed in range(30))
    assert rate(ratios) == 0
    samples = np.random.default_rng(0).normal(size=(30, 12))
    assert rate(rk.boot(np.var, x, 999, rng=1).map(np.reciprocal) for x in samples) == 0


def test_sign_flips_are_named_and_the_cure_works():
    x = np.random.default_rng(0).multivariate_normal([0] * 3, 0.6 + 0.4 * np.eye(3), 100)
    first = lambda x: np.linalg.svd(x - x.mean(axis=0), full_matrices=False)[2][0]
    result = rk.boot(first, x, 999, rng=1)
    for flipping in (result, result[0]):
        interval = rk.ci.percentile(flipping)
        assert noted(interval, "sign flips")
        assert not noted(interval, "bias")
    aligned = result.map(lambda v: v * np.sign(v @ result.t0))
    assert not noted(rk.ci.percentile(aligned), "sign")


@pytest.mark.parametrize("centre", [0.01, 0.3, 0.6, 1, 2])
def test_statistics_that_merely_take_both_signs_are_not_flips(centre):
    t = np.random.default_rng(0).normal(centre, 1, 999)
    for f in (np.positive, np.reciprocal, np.sign):
        assert not noted(rk.ci.percentile(wrap(f(float(centre)), f(t))), "sign flips")


def test_a_large_bias():
    result = rk.boot(lambda x: len(set(x)), NORMAL, 999, rng=1)
    assert noted(rk.ci.percentile(result), "bias is large")


def test_a_modest_r_squared_is_no_gap_but_a_distance_from_the_truth_is():
    def r_squared(x):
        return 1 - 1 / np.linalg.inv(np.corrcoef(x.T))[0, 0]

    def rate(statistic, mixing):
        samples = np.random.default_rng(0).normal(size=(20, 100, 4)) @ mixing
        results = [rk.boot(statistic, x, 299, rng=1) for x in samples]
        return np.mean([noted(rk.ci.percentile(each), "not smooth at ties") for each in results])

    mixing = np.eye(4)
    mixing[1, 0] = 0.42
    assert rate(r_squared, mixing) <= 0.15
    assert rate(lambda x: np.linalg.norm(x.mean(axis=0)), 10 * np.eye(4)) >= 0.7

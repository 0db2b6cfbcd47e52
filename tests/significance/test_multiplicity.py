"""Adjusted p-values. Running maxima matter only near ties, so the inputs here are near ties."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

import resamplekit as rk
from resamplekit.significance._multiplicity import by_rank

SEEDS = st.integers(0, 10**6)
SIDES = st.sampled_from(["two-sided", "less", "greater"])
ANY_P = st.lists(st.floats(0, 1), min_size=1, max_size=8)
CLOSE_P = st.lists(st.floats(0.02, 0.03), min_size=2, max_size=8)


@pytest.mark.parametrize(("ours", "theirs"), [("holm", "holm"), ("fdr", "fdr_bh")])
@pytest.mark.parametrize("values", [ANY_P, CLOSE_P], ids=["any", "close"])
@settings(max_examples=6)
@given(data=st.data())
def test_by_rank_agrees_with_statsmodels_and_skips_nan(ours, theirs, values, data):
    p = data.draw(values)
    adjusted = by_rank(np.array([np.nan, *p]), ours)
    assert np.isnan(adjusted[0])
    assert adjusted[1:] == pytest.approx(multipletests(p, method=theirs)[1])


def assert_keeps_the_order(test):
    """A smaller p-value never gets a larger adjusted one, and none is made smaller."""
    order = np.argsort(test.pvalue)
    assert (np.diff(test.adjusted[order]) >= 0).all()
    assert (test.adjusted >= test.pvalue).all()
    assert test.adjusted[order[0]] > test.pvalue[order[0]]


@pytest.mark.parametrize("adjust", ["holm", "fdr", "max-t"])
@settings(max_examples=10)
@given(seed=SEEDS, side=SIDES)
def test_inverted_p_values_keep_their_order(adjust, seed, side):
    rng = np.random.default_rng(seed)
    result = rk.BootResult.from_replicates(np.zeros(4), rng.normal(size=(499, 4)))
    tails = rng.uniform(0.04, 0.05, 4)
    levels = 1 - tails if side == "less" else tails
    nulls = np.quantile(result.t, levels, axis=0).diagonal()
    test = rk.boot_test(result, nulls, method="percentile", alternative=side, adjust=adjust)
    assert_keeps_the_order(test)


@pytest.mark.parametrize("adjust", ["holm", "fdr", "max-t"])
@settings(max_examples=10)
@given(seed=SEEDS, side=SIDES)
def test_counted_p_values_keep_their_order(adjust, seed, side):
    observed = np.random.default_rng(seed).uniform(1.5, 1.6, (2, 4))
    if side == "less":
        observed = -observed
    null = rk.schemes.Parametric(lambda x, rng: rng.normal(size=x.shape), null=True)
    result = rk.boot(lambda x: x[0], observed, 299, rng=seed, scheme=null)
    assert_keeps_the_order(rk.boot_test(result, alternative=side, adjust=adjust))


def max_t_steps(observed, null, exact):
    """The outputs from the most extreme down, and each one's tail among it and those after it."""
    order = np.argsort(-observed)
    draws = null if exact else np.vstack([null, observed])
    tails = [
        np.mean(draws[:, order[step:]].max(axis=1) >= observed[j] - 1e-9)
        for step, j in enumerate(order)
    ]
    return order, tails


@pytest.mark.parametrize("R", [49, 70], ids=["random", "exact"])
@settings(max_examples=6)
@given(seed=SEEDS, side=SIDES)
def test_permuted_max_t_is_westfall_and_youngs(R, seed, side):
    noise = np.random.default_rng(seed).normal(size=(2, 4, 3))
    a, b = (noise - noise.mean(axis=1, keepdims=True)) / noise.std(axis=1, keepdims=True)
    shifts = np.array([1.2, 1.25, 1.3])
    a += -shifts if side == "less" else shifts
    test = rk.permutation_test(
        lambda a, b: a.mean(axis=0) - b.mean(axis=0),
        (a, b),
        R,
        paired=False,
        alternative=side,
        studentize=True,
        null=0,
        adjust="max-t",
        rng=1,
    )
    extreme = {"greater": np.positive, "less": np.negative, "two-sided": np.abs}[side]
    order, tails = max_t_steps(extreme(test.statistic), extreme(test.null_distribution), test.exact)
    assume(tails != sorted(tails))
    expected = [max(*tails[: step + 1], test.pvalue[j]) for step, j in enumerate(order)]
    assert test.adjusted[order] == pytest.approx(expected)

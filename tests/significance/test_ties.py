"""Values that are equal on paper tie, whatever the data's type and size."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import resamplekit as rk
from tests.helpers import close

A = np.array([373, 364, 369, 369, 366])
B = np.array([366, 367, 363, 366, 362])
GAP = rk.stats.contrast(rk.stats.mean)
HELD = [
    lambda tenths: np.float32(tenths / 10),
    lambda tenths: pd.Series(tenths / 10, dtype="float32"),
    lambda tenths: np.float32(tenths / 10).astype(float),
    lambda tenths: tenths / 10 + 1e6,
    lambda tenths: tenths / 10 + 1e9,
]


def gap(a, b):
    return a.mean() - b.mean()


def t_ratio(a, b):
    return gap(a, b) / np.sqrt(a.var() + b.var())


def exact_tails(a, b):
    """Upper, and by distance from the centre, in whole numbers."""
    pooled = np.r_[a, b]
    sums = np.array([sum(each) for each in combinations(pooled, len(a))])
    distances = np.abs(np.r_[sums, a.sum()] * len(pooled) - pooled.sum() * len(a))
    return (sums >= a.sum()).mean(), (distances[:-1] >= distances[-1]).mean()


@pytest.mark.parametrize("statistic", [GAP, gap, t_ratio, rk.stats.contrast(np.mean)])
@pytest.mark.parametrize("held", HELD)
def test_temperatures_in_tenths(statistic, held):
    test = rk.permutation_test(statistic, (held(A), held(B)), paired=False, alternative="greater")
    close(test.pvalue, 17 / 252)


@given(
    st.lists(st.integers(355, 380), min_size=8, max_size=9),
    st.sampled_from(HELD),
    st.sampled_from([GAP, gap]),
)
def test_any_tenths_give_the_p_of_whole_numbers(values, held, statistic):
    a, b = np.array(values[:4]), np.array(values[4:])
    test = lambda **more: rk.permutation_test(statistic, (held(a), held(b)), paired=False, **more)
    found = test(alternative="greater").pvalue, test(two_sided="absolute").pvalue
    close(found, exact_tails(a, b))


@pytest.mark.parametrize("held", HELD)
def test_small_differences_between_pairs_that_lie_far_apart(held):
    before = np.array([812, 1533, 655, 2904, 1210, 990, 1777, 431])
    differences = np.array([1, 3, -1, 2, 2, -3, 1, 4])
    sums = np.array(list(product([1, -1], repeat=8))) @ differences
    data = held(before + differences), held(before)
    test = rk.permutation_test(gap, data, paired=True, alternative="greater")
    close(test.pvalue, (sums >= differences.sum()).mean())


def test_studentized_and_max_t_keep_their_ties():
    both = {"first": GAP, "second": gap}
    for options in ({"studentize": True}, {"adjust": "max-t"}):
        whole, narrow = (
            rk.permutation_test(both, data, paired=False, alternative="greater", **options)
            for data in ((A, B), (np.float32(A / 10), np.float32(B / 10)))
        )
        close(narrow.pvalue, whole.pvalue)
    close(narrow.adjusted, whole.adjusted)


def test_distinct_values_do_not_tie():
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 9, 6), rng.integers(0, 9, 6)
    exactly_held = np.float32(a + 10**6), np.float32(b + 10**6)
    test = rk.permutation_test(GAP, exactly_held, paired=False, alternative="greater")
    close(test.pvalue, exact_tails(a, b)[0])
    x, y = np.float32(rng.normal(size=(2, 30)))
    test = rk.permutation_test(GAP, (x, y), paired=False, alternative="greater", rng=1)
    close(test.pvalue, (1 + (test.null_distribution >= test.statistic).sum()) / 10_000)


def test_differences_that_were_taken_in_float32():
    tenths = np.array([382, 380, 380, 375, 383, 372, 378, 380, 382, 377])
    sums = np.array(list(product([1, -1], repeat=10))) @ (tenths - 376)
    differences = np.float32(tenths / 10) - np.float32(37.6)
    test = rk.permutation_test(np.mean, differences, paired=True, alternative="greater")
    close(test.pvalue, (sums >= (tenths - 376).sum()).mean())


@pytest.mark.parametrize(
    "unread",
    [np.float32(51.5 + np.arange(12) * 1e-4), [0.1 + 0.2, 0.3] * 6, 1e6 + np.arange(12) / 3],
)
def test_a_column_that_is_not_read_makes_no_ties(unread):
    y = [9000, 5, 6, 7, 8, 9, 1, 2, 3, 4, 0.5, 1.5]
    frame = pd.DataFrame({"y": y, "arm": np.float32([1] * 6 + [0] * 6), "unread": unread})
    statistic = lambda d: gap(d.y.to_numpy()[d.arm == 1], d.y.to_numpy()[d.arm == 0])
    test = rk.permutation_test(statistic, frame, shuffle="arm", alternative="greater")
    close(test.pvalue, 1 / 924)

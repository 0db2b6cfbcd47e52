"""Doubts about the statistic itself, which hold whatever the pick."""

import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import close, noted, plain

pytestmark = pytest.mark.filterwarnings("ignore:divide by zero")

POLE = "denominator changes sign"
NEGATIVE = "reference is negative"


def sample(mean, n=50, seed=0):
    x = np.random.default_rng(seed).normal(size=n)
    return mean + (x - x.mean()) / x.std()


def by_group(*samples, R=999):
    groups = np.repeat(list("abcd")[: len(samples)], [len(each) for each in samples])
    return rk.boot(np.mean, np.concatenate(samples), R, by=groups, rng=1)


def shares(*successes):
    return by_group(*(np.arange(100) < x for x in successes), R=1999)


@pytest.mark.parametrize(("mean", "expected"), [(0.01, 1), (0.12, 1), (1.0, 0)])
def test_a_pole_gets_one_note_however_the_ratio_is_written(mean, expected):
    a, b = sample(2), sample(mean, seed=1)
    results = [
        by_group(a, b).contrasts("ratio"),
        by_group(a, b).contrasts("ratio").map(lambda v: 100 * v),
        by_group(a, b).map(lambda v: v[0] / v[1]),
        rk.boot(rk.stats.contrast(np.mean, "ratio"), (a, b), 999, paired=False, rng=1),
        rk.boot(lambda a, b: a.mean() / b.mean(), (a, b), 999, paired=False, rng=1),
        rk.boot(rk.stats.ratio, (a, b), 999, rng=1),
    ]
    for result in results:
        notes = rk.ci.percentile(result).notes
        assert not any("sign flips" in note for note in notes)
        if result is not results[1]:
            assert sum("denominator" in note for note in notes) == expected
    assert sum(POLE in note for note in rk.ci.auto(results[1]).notes) == expected


def test_empty_cells_and_one_heavy_tail_are_no_pole():
    log_odds = shares(2, 3).contrasts("odds ratio").map(np.log)
    assert not noted(rk.ci.percentile(log_odds), POLE)
    heavy = 1 / np.random.default_rng(0).uniform(size=999)
    assert not noted(rk.ci.percentile(rk.BootResult.from_replicates(2.0, heavy)), POLE)


def test_the_reciprocal_of_a_difference_is_unbounded_just_where_that_crosses_zero():
    difference = shares(30, 20).contrasts()
    needed = difference.map(lambda v: 1 / v)
    with pytest.warns(rk.ResampleWarning, match="crosses 0"):
        interval = rk.ci.auto(needed)
    assert np.ravel(interval).tolist() == [-np.inf, np.inf]
    assert sum(POLE in note for note in interval.notes) == 1
    close(rk.ci.auto(needed, 0.7), 1 / np.array(rk.ci.auto(difference, 0.7))[::-1])
    close(rk.ci.p_value(needed, 0, "auto"), rk.ci.p_value(difference, 0, "auto"), 1e-6)
    assert not noted(rk.ci.auto(shares(50, 20).contrasts().map(lambda v: 1 / v)), POLE)


def test_a_map_that_turns_or_jumps_beyond_the_replicates_is_right_at_any_level():
    median = rk.boot(np.median, np.r_[-3.0, -2, 10 + np.arange(28)], 199, rng=1)
    level = 1 - 1e-8
    assert rk.ci.auto(median, level).low < 0 < rk.ci.auto(median, 0.99).low
    assert 0 <= rk.ci.auto(median.map(np.square), level).low < 1e-6
    assert tuple(rk.ci.auto(median.map(np.reciprocal), level)) == (-np.inf, np.inf)


def test_a_gap_and_a_boundary_are_named_under_jeffreys():
    gap = shares(34, 36, 32, 41).map(np.ptp)
    assert rk.ci.auto(gap).methods == ("jeffreys",)
    assert noted(rk.ci.auto(gap), "not smooth at ties")
    assert noted(rk.ci.auto(gap.map(np.exp)), "not smooth at ties")
    with pytest.warns(rk.ResampleWarning, match="not smooth at ties"):
        rk.boot_test(gap, 0, method="auto")
    assert not noted(rk.ci.auto(shares(20, 40, 60, 80).map(np.ptp)), "not smooth at ties")
    assert noted(rk.ci.auto(shares(30, 35).map(lambda v: max(0.0, v[0] - v[1]))), "edge of its")
    assert not noted(rk.ci.auto(shares(0, 35).map(lambda v: v[0] - v[1])), "edge of its")


@pytest.mark.parametrize("mean", [np.mean, plain(np.mean)])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_lift_over_a_negative_reference(mean, sign):
    a, b = sample(-4), sample(8 * sign)
    result = rk.boot(rk.stats.contrast(mean, "lift"), (a, b), 99, paired=False, rng=1)
    assert noted(rk.ci.percentile(result), NEGATIVE) == (sign < 0)
    assert noted(rk.ci.percentile(by_group(a, b).contrasts("lift")), NEGATIVE) == (sign < 0)


def test_only_the_lifts_concerned_are_noted():
    with pytest.warns(rk.ResampleWarning, match=NEGATIVE):
        lifts = by_group(sample(4), sample(-8), sample(8)).contrasts("lift")
    assert [noted(rk.ci.percentile(lifts[j]), NEGATIVE) for j in range(3)] == [True, False, False]


def test_a_tiny_group_concerns_only_the_outputs_that_depend_on_it():
    result = by_group(sample(1, 100), sample(2, 100, 1), np.array([1.5]), R=199)
    tiny = lambda result: noted(rk.ci.auto(result), "No method is known")
    assert not tiny(result.contrasts()["a - b"])
    assert not tiny(result.map(lambda v: v[0] - v[1]))
    assert tiny(result.contrasts()["a - c"])
    assert tiny(result.map(lambda v: v[0] - v[2]))

"""Each doubt beside its nearest innocent input, and advice that fits the call."""

import warnings

import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import lognormal, noted

wrap = rk.BootResult.from_replicates
RARE = rk.boot(np.mean, [1] * 199 + [0], 999, rng=1)


def p_warning(*args, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rk.ci.p_value(*args, **options)
    return " ".join(str(each.message) for each in caught)


@pytest.mark.parametrize("method", ["basic", "percentile", "bc", "bca", "calibrated"])
@pytest.mark.parametrize(("null", "side"), [(0.5, "greater"), (1.5, "less"), (0.5, "two-sided")])
def test_a_p_value_at_the_limit_of_r_is_a_bound(method, null, side):
    assert "bound that R sets" in p_warning(RARE, null, method, alternative=side)
    assert "bound" not in p_warning(RARE, 0.993, method, alternative="less")


def test_the_bound_names_another_method_that_resolves_it():
    assert "a percentile interval resolves" in p_warning(RARE, 0.5, "bca")
    assert rk.ci.p_value(RARE, 0.5) < 0.003 < 0.05 < rk.ci.p_value(RARE, 0.5, "bca")
    assert "percentile" not in p_warning(RARE, 0.5, "percentile")
    assert "raise R" not in p_warning(RARE, 0.5, "normal")
    assert rk.ci.p_value(RARE, 1.5, "calibrated") == pytest.approx(2 / 1000, rel=1e-4)


def test_a_p_value_that_infinite_pivots_set_says_so():
    assert "only the share" in p_warning(RARE, 0.5, "studentized")
    assert "only the share" in p_warning(RARE, 0.5, "studentized", transform="log")
    assert p_warning(rk.boot(np.mean, lognormal(60), 999, rng=1), 1.3, "studentized") == ""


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


def log_odds_ratio(d):
    a, b = (d[d[:, 0] == arm, 1].mean() for arm in (0, 1))
    return np.log(b / (1 - b) * (1 - a) / a) if 0 < a < 1 and 0 < b < 1 else np.nan


@pytest.mark.parametrize(
    ("sign", "text"), [(1, "upper limit is too low"), (-1, "lower limit is too high")]
)
def test_failures_from_one_tail_name_the_short_limit(sign, text):
    data = np.c_[np.repeat([0, 1], 20), [0, 1] * 10 + [1] * 19 + [0]]
    both = lambda d: [sign * log_odds_ratio(d), d[d[:, 0] == 0, 1].mean() + 0 * log_odds_ratio(d)]
    interval = rk.ci.percentile(rk.boot(both, data, 999, rng=1))
    assert noted(interval[interval.names[0]], text)
    assert not noted(interval[interval.names[1]], "limit is too")
    assert not noted(interval, "strata=")


def test_failures_from_no_tail_get_strata_where_it_can_help():
    data = np.c_[np.arange(40) < 2, np.random.default_rng(0).normal(size=40)]
    mean = lambda d: d[d[:, 0] == 0, 1].mean() if d[:, 0].any() else np.nan
    plain = rk.ci.percentile(rk.boot(mean, data, 999, rng=1))
    assert noted(plain, "strata=")
    assert not noted(plain, "limit is too")
    for design in ({"strata": np.arange(40) % 2}, {"scheme": rk.schemes.CircularBlock(2)}):
        interval = rk.ci.percentile(rk.boot(mean, data, 999, rng=1, **design))
        assert noted(interval, "were dropped")
        assert not noted(interval, "strata=")


def test_advice_leaves_out_what_is_in_use_or_refused():
    x = [1] * 9 + [0]
    moved = rk.ci.normal(rk.boot(np.mean, x, 999, rng=1), transform="log")
    assert noted(moved, "in range, use BCa.")
    blocks = rk.ci.normal(rk.boot(np.mean, x, 999, rng=1, scheme=rk.schemes.CircularBlock(1)))
    assert noted(blocks, "in range, use transform=.")
    infinite = rk.ci.bca(wrap(500, [*range(900), *[np.inf] * 99], [-1, 0, 1]))
    assert noted(infinite, "unbounded")
    assert not any(noted(infinite, cure) for cure in ("BCa", "rk.refine"))

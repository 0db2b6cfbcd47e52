import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import resamplekit as rk
from tests.helpers import X5, close, exact, lognormal, noted, plain

from_replicates = rk.BootResult.from_replicates
METHODS = ["normal", "basic", "percentile", "bc", "bca"]


def test_exact_values_for_a_mean():
    result = exact(np.mean, X5)
    close(result.se * np.sqrt(3124 / 3125), 1.414214, 1e-6)
    close(rk.ci.percentile(result), [1.8, 7.2])
    close(rk.ci.basic(result), [0.8, 6.2])
    close(rk.ci.bca(result).acceleration, 0.0848528, 1e-7)
    assert np.round(rk.ci.bca(result), 4).tolist() == [2.0, 8.2291]
    close(rk.ci.bca(result, convention="r"), [2.0, 7.6])


def test_the_quantile_rule():
    result = from_replicates(500, np.arange(1, 1000))
    assert tuple(rk.ci.percentile(result)) == (25, 975)
    assert tuple(rk.ci.percentile(result, 0.9)) == (50, 950)
    assert tuple(rk.ci.percentile(result, alternative="less")) == (-np.inf, 950)
    assert tuple(rk.ci.basic(result, alternative="greater")) == (50, np.inf)
    close(rk.ci.percentile(from_replicates(99, np.arange(1, 20) ** 2), 0.85).low, 2.69546648, 1e-8)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("value", [7, -7, 0, 0.1])
@pytest.mark.parametrize("statistic", [np.mean, plain(np.mean)])
def test_constant_replicates_give_a_point_and_a_warning(method, value, statistic):
    result = rk.boot(statistic, [value] * 8, R=99, rng=1)
    with pytest.warns(rk.ResampleWarning, match="not certainty"):
        assert tuple(getattr(rk.ci, method)(result)) == (result.t0, result.t0)


@pytest.mark.parametrize("scale", [1e-200, 1e-12, 1e12, 1e200])
@pytest.mark.parametrize("statistic", [np.mean, plain(np.mean)])
def test_scale_changes_nothing(scale, statistic):
    base, scaled = (rk.boot(statistic, X5 * s, R=999, rng=1) for s in (1, scale))
    close(scaled.se / scale, base.se)
    for one, other in zip(rk.boot_ci(base, METHODS), rk.boot_ci(scaled, METHODS), strict=True):
        close(np.array(other) / scale, one)
        close(np.array(other.mc_error) / scale, one.mc_error)


@pytest.mark.parametrize("x", [X5, lognormal(2000)])
def test_a_large_offset_changes_nothing(x):
    base, moved = (rk.ci.bca(rk.boot(np.mean, x + c, R=999, rng=1)) for c in (0, 1e9))
    close(np.array(moved) - 1e9, base, 1e-5)
    close(moved.acceleration, base.acceleration, 1e-7)


def test_a_flat_jackknife_gives_no_acceleration():
    for statistic in (np.median, plain(np.median)):
        interval = rk.ci.bca(rk.boot(statistic, [1, 2, 5, 5, 5, 8, 13], rng=1))
        assert interval.acceleration == 0
        assert noted(interval, "taken as 0")
        assert np.isfinite(interval).all()


def test_an_extreme_statistic_warns():
    result = exact(np.min, np.array([2, 3, 5, 8, 13]))
    with pytest.warns(rk.ResampleWarning, match="unreliable for extremes"):
        assert round(rk.ci.bca(result).z0, 5) == -0.42297
    with pytest.warns(rk.ResampleWarning, match="bias correction is infinite"):
        assert np.isnan(rk.ci.bca(result, convention="r")).all()


@pytest.mark.parametrize("convention", ["standard", "r"])
def test_r_below_n(convention):
    interval = rk.ci.bca(rk.boot(np.mean, np.tile(X5, 40), R=99, rng=1), convention=convention)
    assert round(interval.acceleration, 7) == 0.0134164
    assert noted(interval, "jackknife stood in") == (convention == "r")


def test_bca_needs_influence_values():
    result = from_replicates(1.0, lognormal(999))
    with pytest.raises(ValueError, match="use the bc interval"):
        rk.ci.bca(result)
    assert "bca" not in rk.boot_ci(result)
    assert noted(rk.boot_ci(result), "BCa is left out")


def test_too_few_replicates_name_the_number_needed():
    with pytest.warns(rk.ResampleWarning, match="at least 39,"):
        rk.ci.percentile(rk.boot(np.mean, lognormal(30), R=19, rng=1))
    skewed = from_replicates(75, np.arange(1, 100), influence=X5 - 4)
    assert not noted(rk.ci.percentile(skewed), "most extreme")
    with pytest.warns(rk.ResampleWarning, match=r"at least [\d,]{5,}"):
        rk.ci.bca(skewed)


def test_a_misread_level():
    result = rk.boot(np.mean, X5, R=99, rng=1)
    with pytest.raises(ValueError, match=r"level=0\.95"):
        rk.ci.bca(result, 95)
    with pytest.warns(rk.ResampleWarning, match=r"level=0\.95"):
        rk.ci.percentile(result, 0.05)
    for bad in (0, 1, -0.5, np.nan, "0.95", None, True):
        with pytest.raises(ValueError, match="between 0 and 1"):
            rk.boot_ci(result, level=bad)


def test_a_limit_outside_the_range_is_noted_and_not_clipped():
    interval = rk.ci.normal(rk.boot(np.mean, [1] * 9 + [0], R=200_000, rng=1))
    assert interval.high == pytest.approx(1.086, abs=0.002)
    assert noted(interval, "BCa or transform=")


def test_infinite_replicates_follow_the_convention():
    t = np.concatenate([np.arange(1, 960), [np.inf] * 40])
    result = from_replicates(500, t)
    assert tuple(rk.ci.percentile(result)) == (25, np.inf)
    assert tuple(rk.ci.basic(result)) == (-np.inf, 975)
    assert tuple(rk.ci.normal(result)) == (-np.inf, np.inf)
    assert tuple(rk.ci.percentile(result, convention="r")) == (24, 936)


def test_one_bad_output_never_spoils_the_others():
    x = lognormal(30)
    mixed = rk.boot(lambda x: {"good": x.mean(), "nan": np.nan, "flat": 1.0}, x, R=999, rng=1)
    alone = rk.boot(np.mean, x, R=999, rng=1)
    for convention in ("standard", "r"):
        for method in METHODS:
            interval = getattr(rk.ci, method)(mixed, convention=convention)
            expected = getattr(rk.ci, method)(alone, convention=convention)
            close(interval["good"], expected)
            assert interval["good"].notes == expected.notes
            assert np.isnan(interval["nan"]).all()


def test_transforms_that_cannot_work():
    result = rk.boot(np.mean, -X5, R=99, rng=1)
    with pytest.warns(rk.ResampleWarning, match="not finite on the log scale"):
        assert np.isnan(rk.ci.normal(result, transform="log")).all()
    with pytest.raises(ValueError, match="does not undo"):
        rk.ci.basic(result, transform=(np.exp, np.sqrt))
    with pytest.raises(ValueError, match="pair"):
        rk.ci.basic(result, transform=np.log)


@pytest.mark.parametrize("name", ["logit", "atanh"])
def test_named_transforms(name):
    from scipy.special import expit, logit

    forward, inverse = (logit, expit) if name == "logit" else (np.arctanh, np.tanh)
    result = rk.boot(np.mean, np.linspace(0.1, 0.99, 20), R=999, rng=1)
    close(
        rk.ci.normal(result, transform=name), inverse(np.array(rk.ci.normal(result.map(forward))))
    )


@given(st.integers(0, 1000), st.sampled_from(METHODS), st.floats(0.5, 0.98))
def test_intervals_nest_and_mirror(seed, method, level):
    x, interval = lognormal(15, seed), getattr(rk.ci, method)
    result, mirrored = (rk.boot(np.mean, sign * x, R=499, rng=seed) for sign in (1, -1))
    (low, high), (lower, higher) = interval(result, level), interval(result, level + 0.01)
    assert lower <= low <= high <= higher
    close(interval(mirrored, level), [-high, -low])


def test_ordinary_data_raise_no_doubts():
    with warnings.catch_warnings(action="error"):
        table = rk.boot_ci(rk.boot(np.mean, np.random.default_rng(0).normal(size=50), rng=1))
    assert table.notes == ()


def test_ties_in_float32_are_ties():
    x = np.tile([0.1, 0.2, 0.7], 5)
    single, double = (rk.boot(np.mean, x.astype(kind), 999, rng=1) for kind in ("f4", "f8"))
    close(rk.ci.bc(single).z0, rk.ci.bc(double).z0)


@pytest.mark.parametrize("sign", [1, -1])
def test_bca_stays_in_its_own_tail_past_the_pole(sign):
    influence = sign * np.array([99.0] + [-1.0] * 99)  # |a| = 0.164, so the pole is at |z| = 6.1.
    result = from_replicates(0.0, np.linspace(-1, 1, 999), influence)
    interval = rk.ci.bca(result, 1 - 1e-11)
    assert (interval.high if sign > 0 else interval.low) == sign


def test_the_hdi_is_the_shortest_window_that_spans_its_level():
    t = np.sort(lognormal(200))
    windows = [(t[i], t[i + 150]) for i in range(50)]
    close(rk.ci.hdi(from_replicates(1.0, t), 0.75), min(windows, key=lambda w: w[1] - w[0]))

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import resamplekit as rk


def cv(x, axis=None):
    return x.std(axis=axis) / x.mean(axis=axis)


@pytest.fixture(scope="module")
def result():
    return rk.boot(cv, np.random.default_rng(0).lognormal(size=25), R=499, rng=1)


@given(
    level=st.floats(0.1, 0.99),
    alternative=st.sampled_from(["two-sided", "less", "greater"]),
    options=st.sampled_from([{}, {"probes": 60}, {"transform": "log"}, {"inner": 20}]),
    convention=st.sampled_from(["standard", "r", "scipy"]),
)
def test_its_limits_are_the_outer_ones(result, level, alternative, options, convention):
    shared = {"alternative": alternative, "convention": convention}
    parts = [
        rk.ci.studentized(result, level, **shared, **options),
        rk.ci.percentile(result, level, **shared),
    ]
    joined = rk.ci.union(result, level, **shared, **options)
    assert joined.low == min(part.low for part in parts)
    assert joined.high == max(part.high for part in parts)


@given(null=st.floats(0.5, 1.5))
def test_its_p_values_are_the_larger_of_the_parts(result, null):
    larger = {
        side: max(
            rk.ci.p_value(result, null, part, alternative=side)
            for part in ("studentized", "percentile")
        )
        for side in ("less", "greater")
    }
    for side, expected in larger.items():
        assert rk.ci.p_value(result, null, "union", alternative=side) == pytest.approx(expected)
    two_sided = min(1, 2 * min(larger.values()))
    assert rk.ci.p_value(result, null, "union") == pytest.approx(two_sided)


@pytest.mark.parametrize("method", ["union", "auto"])
def test_a_test_agrees_with_the_interval(result, method):
    low, high = getattr(rk.ci, method)(result)
    for null, is_outside in [(low - 1e-3, 1), (low + 1e-3, 0), (high - 1e-3, 0), (high + 1e-3, 1)]:
        assert (rk.boot_test(result, null=null, method=method).pvalue < 0.05) == is_outside


@pytest.mark.parametrize("alternative", ["less", "greater"])
def test_a_falling_map_swaps_the_sides_at_any_level(result, alternative):
    opposite = "less" if alternative == "greater" else "greater"
    low, high = rk.ci.auto(result, 0.3, alternative=opposite)
    assert tuple(rk.ci.auto(result.map(np.negative), 0.3, alternative=alternative)) == (-high, -low)


def test_the_methods_text_names_both_parts_and_whose_rule_joins_them(result):
    text = rk.report.methods_text(rk.ci.union(result, probes=60))
    for words in ("studentized", "percentile", "resamplekit's own rule", "60 probe resamples"):
        assert words in text


def test_it_takes_named_errors_and_stands_in_a_table():
    def with_error(x):
        return {"mean": x.mean(), "se": x.std() / np.sqrt(len(x))}

    result = rk.boot(with_error, np.arange(20.0) ** 2, R=199, rng=1)
    table = rk.boot_ci(result, ["union", "studentized"], se="se")
    assert table["union"].names == ("mean",)
    assert table["union"].low <= table["studentized"].low


def test_it_is_refused_where_a_part_is():
    result = rk.boot(rk.stats.mean, np.arange(20.0), scheme=rk.schemes.Bayesian(), rng=1)
    with pytest.raises(ValueError, match="union interval is not valid"):
        rk.ci.union(result)

from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

import resamplekit as rk
from resamplekit.errors import TooLargeError
from resamplekit.models import wild_test

WEBB = [-(1.5**0.5), -1, -(0.5**0.5), 0.5**0.5, 1, 1.5**0.5]


def sample(G=6, n=60, seed=0):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame({"g": np.arange(n) % G, "h": rng.integers(9, size=n)})
    d["x"], d["z"] = rng.normal(size=(2, n)) + rng.normal(size=(2, G))[:, d.g]
    d["y"] = 0.3 * d.x + rng.normal(size=n) + rng.normal(size=G)[d.g]
    return d.assign(w=rng.uniform(0.5, 3, n))


def ols(d):
    return smf.ols("y ~ x + z", d).fit()


def refits(d, patterns, unit, covariance):
    """statsmodels' t for x - z = 0.2, in the data and in each draw."""
    X = sm.add_constant(d[["x", "z"]].to_numpy())

    def t(y):
        fit = sm.WLS(y, X, d.w.to_numpy()).fit(**covariance)
        row = np.array([0, 1, -1])
        variance = row @ fit.cov_params() @ row
        return (row @ fit.params - 0.2) / variance**0.5 if variance > 0 else np.nan

    y = d.y.to_numpy()
    u = sm.WLS(y - 0.2 * X[:, 1], sm.add_constant(X[:, 1] + X[:, 2]), d.w.to_numpy()).fit().resid
    return t(y), np.array([t(y - u + np.array(v)[unit] * u) for v in patterns])


@pytest.mark.parametrize(
    ("G", "n", "clusters", "weights"),
    [
        (6, 60, ["g"], None),
        (3, 30, ["g"], "webb"),
        (7, 7, None, None),
        (6, 60, ["h", "g"], None),
        (2, 90, ["g", "h"], None),
    ],
)
def test_enumeration_agrees_with_refits(G, n, clusters, weights):
    d = sample(G, n)
    covariance = {"cov_type": "HC1"}
    if clusters:
        covariance = {
            "cov_type": "cluster",
            "cov_kwds": {"groups": d[clusters].to_numpy().squeeze()},
        }
    t, null = refits(d, product(WEBB if weights else [-1, 1], repeat=G), d.g, covariance)
    fit, kept = smf.wls("y ~ x + z", d, weights=d.w).fit(), null[~np.isnan(null)]
    tails = {"two-sided": abs(kept) - abs(t), "greater": kept - t, "less": t - kept}
    for side, excess in tails.items():
        test = wild_test(fit, "x - z = 0.2", clusters=clusters, weights=weights, alternative=side)
        assert test.exact
        assert test.mc_error == 0
        assert test.statistic == pytest.approx(t)
        np.testing.assert_allclose(test.null_distribution, null, 1e-7)
        assert test.pvalue == np.mean(excess > -1e-8)


def test_a_seed_gives_the_specified_weights():
    d = sample(20)
    picks = rk.schemes.Stream.from_seed(3).integers(range(39), 6, 20)
    covariance = {"cov_type": "cluster", "cov_kwds": {"groups": d.g.to_numpy()}}
    t, null = refits(d, np.array(WEBB)[picks], d.g, covariance)
    fit = smf.wls("y ~ x + z", d, weights=d.w).fit()
    test = wild_test(fit, "x = z + 0.2", 39, clusters=-d.g, weights="webb", rng=3)
    np.testing.assert_allclose(test.null_distribution, null, 1e-7)
    assert test.pvalue == (1 + np.sum(abs(null) >= abs(t))) / 40


def test_agrees_with_wildboottest():
    peer, d = pytest.importorskip("wildboottest.wildboottest"), sample(9, 90)
    X, row = sm.add_constant(d[["x", "z"]].to_numpy()), np.array([0.0, 1, 0])
    boot = peer.WildboottestCL(X, d.y.to_numpy(), d.g.to_numpy(), row, 999, parallel=False)
    boot.get_scores(bootstrap_type="11", impose_null=True)
    boot.get_weights("rademacher")
    for step in ("numer", "denom", "tboot", "vcov", "tstat", "pvalue"):
        getattr(boot, f"get_{step}")()
    test = wild_test(ols(d), "x", clusters="g")
    np.testing.assert_allclose(np.sort(test.null_distribution), np.sort(boot.t_boot), 1e-7)
    assert test.statistic == pytest.approx(np.ravel(boot.t_stat)[0])
    assert test.pvalue - boot.pvalue in (0, 2 / 512)  # Rounding decides its two ties.


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    st.integers(0, 999),
    st.sampled_from([7, 15]),
    st.sampled_from([None, "g", ("g", "h")]),
    st.sampled_from(["two-sided", "less", "greater"]),
)
def test_p_crosses_alpha_at_the_limits(seed, G, clusters, side):
    fit = ols(sample(G, seed=seed))
    options = {"R": 199, "clusters": clusters, "alternative": side, "level": 0.9, "rng": seed}
    interval = wild_test(fit, "x", **options).interval
    assert np.isfinite(list(interval)).sum() == 1 + (side == "two-sided")
    for limit, out in zip(interval, (-1e-7, 1e-7), strict=True):
        if np.isfinite(limit):
            assert wild_test(fit, f"x = {limit + out}", **options).pvalue <= 0.1
            assert wild_test(fit, f"x = {limit - out}", **options).pvalue > 0.1


@pytest.mark.parametrize("clusters", ["g", ["g", "h"]])
def test_too_few_patterns(clusters):
    with pytest.warns(rk.ResampleWarning, match="cannot fall below"):
        test = wild_test(ols(sample(5)), "x = 500", clusters=clusters)
    assert test.pvalue >= 2 / 32
    assert tuple(test.interval) == (-np.inf, np.inf)


def test_the_interval_spans_islands_of_nulls():
    fit = smf.ols("invest ~ value + capital", sm.datasets.grunfeld.load_pandas().data).fit()
    nulls = np.arange(-0.2, 0.9, 0.02)
    test = wild_test(fit, [f"capital = {b:.2f}" for b in nulls], clusters="firm")
    inside = np.array([b in test[0].interval for b in nulls])
    assert inside[test.pvalue > 0.05].all()
    warned = [any("null among them" in note for note in test[j].notes) for j in range(len(nulls))]
    assert any(warned)
    assert warned == list(inside & (test.pvalue <= 0.05))


def test_ties_survive_a_large_mean():
    d = sample()
    assert wild_test(ols(d.assign(y=d.y + 1e9)), "x = 500", clusters="g").pvalue == 2 / 64


def test_few_treated():
    d = sample(12)
    with pytest.warns(rk.ResampleWarning, match="Only 2 of 12 clusters"):
        wild_test(ols(d.assign(x=1.0 * (d.g < 2))), "x", clusters="g")
    assert not wild_test(ols(d.assign(x=1.0 * (d.g < 6))), "x", clusters="g").notes


def test_a_negative_two_way_variance():
    g, h = np.divmod(np.arange(36), 6)
    y = (-1.0) ** (g + h) + 0.1 * np.sin(np.arange(36))
    model = sm.OLS(y, np.ones(36))
    with pytest.warns(rk.ResampleWarning, match="was not positive"):
        test = wild_test(model.fit(), "const", clusters=(g, h))
    parts = [model.fit(cov_type="cluster", cov_kwds={"groups": c}).bse[0] for c in (g, h)]
    assert test.statistic == pytest.approx(y.mean() / np.hypot(*parts))


def test_every_way_to_give_clusters():
    d = sample()
    both, fit = d[["g", "h"]], ols(d)
    tests = [
        wild_test(fit, "x", clusters=c)
        for c in (["g", "h"], both, both.to_numpy(), (d.h.astype(str), list(d.g)))
    ]
    own = fit.model.fit(cov_type="cluster", cov_kwds={"groups": both.to_numpy()})
    tests.append(wild_test(own, "x"))
    assert [test.statistic for test in tests] == pytest.approx([own.tvalues["x"]] * 5)
    assert len({test.pvalue for test in tests}) == 1


def test_missing_rows_and_zero_weights_are_left_out():
    d = sample(7)
    expected = wild_test(ols(d[d.g > 0]), "x", clusters="g")
    zeros = smf.wls("y ~ x + z", d, weights=1.0 * (d.g > 0)).fit()
    for fit in (ols(d.assign(y=d.y.where(d.g > 0))), zeros):
        test = wild_test(fit, "x", clusters=d.g.tolist())
        np.testing.assert_allclose(test.null_distribution, expected.null_distribution)


def test_several_restrictions():
    fit = ols(sample())
    test, alone = (wild_test(fit, text, 99, rng=1) for text in ("x = 0, z = 1", "z = 1"))
    assert test.names == ("x", "z = 1")
    for one in (test["z = 1"], test[1]):
        assert (one.pvalue, *one.interval) == (alone.pvalue, *alone.interval)
    assert "95%" in test[["x"]].to_markdown()
    assert "Roodman et al. 2019" in test._account.sentences[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hypothesis": "q = 0"}, "The coefficients are"),
        ({"hypothesis": "x - x = 0"}, "Cannot read"),
        ({"hypothesis": [0, 1, 0]}, "must be a string"),
        ({"hypothesis": "x, x"}, "repeats"),
        ({"clusters": ["g", "h", "w"]}, "one variable or two"),
        ({"clusters": [1] * 60}, "only one cluster"),
        ({"weights": "normal"}, "weights must be"),
        ({"R": 10**10}, "Lower R"),
        ({"rng": rk.RSeed(1)}, "Pass an integer"),
        ({"fit": smf.glm("y ~ x", sample()).fit()}, "OLS or WLS"),
        ({"fit": ols(sample().eval("y = x"))}, "fits exactly"),
        ({"hypothesis": ""}, "Cannot read"),
        ({"fit": smf.ols("y ~ g", sample(2)).fit(), "hypothesis": "g", "clusters": "g"}, "is zero"),
    ],
)
def test_refusals(options, message):
    with pytest.raises((TypeError, ValueError, TooLargeError), match=message):
        wild_test(**{"fit": ols(sample()), "hypothesis": "x"} | options)

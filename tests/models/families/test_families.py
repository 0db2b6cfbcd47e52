import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

import resamplekit as rk
from resamplekit.models import boot_model
from resamplekit.models._families.cox_likelihood import maximize
from tests.helpers import ROOT

pytestmark = pytest.mark.filterwarnings("ignore")
FROM_R = json.loads((ROOT / "tests/fixtures/r/families.json").read_text())


def make():
    rng = np.random.default_rng(0)
    d = pd.DataFrame({"g": np.repeat(range(16), 6), "t": np.tile(range(6), 16)})
    d["x"], d["e"], d["half"] = rng.normal(size=96), rng.uniform(1, 2, 96), d.t // 3
    d["y"] = (
        d.x
        + rng.normal(0, 2, 16)[d.g]
        + rng.normal(size=32)[2 * d.g + d.half]
        + rng.normal(size=96)
    )
    d["n"] = rng.negative_binomial(2, 2 / (2 + 3 * d.e * np.exp(d.x / 3)))
    d["time"], d["dead"] = 1 + np.ceil(rng.exponential(5, 96)), rng.random(96) < 0.8
    return d.sample(frac=1, random_state=0).reset_index(drop=True).assign(row=range(96))


D = make()
FITS = {
    "cox": lambda d: smf.phreg(
        "time ~ x", d, status="dead", entry="e", strata="half", offset="e", ties="efron"
    ).fit(),
    "cox arrays": lambda d: sm.PHReg(d.time.values, d[["x"]].values, d.dead.values).fit(),
    "nb2": lambda d: smf.negativebinomial("n ~ x", d, exposure=d.e).fit(disp=0),
    "nb1": lambda d: smf.negativebinomial("n ~ x", d, offset=d.e, loglike_method="nb1").fit(disp=0),
    "geometric": lambda d: smf.negativebinomial("n ~ x", d, loglike_method="geometric").fit(disp=0),
    "gee": lambda d: smf.gee(
        "n ~ x",
        "g",
        d,
        family=sm.families.Poisson(),
        exposure=d.e,
        cov_struct=sm.cov_struct.Exchangeable(),
    ).fit(),
    "gee time": lambda d: smf.gee(
        "y ~ x", "g", d, time=d.t.values, cov_struct=sm.cov_struct.Unstructured()
    ).fit(),
    "gee weights": lambda d: smf.gee("y ~ x", "g", d, weights=d.e, offset=d.e).fit(),
    "mixed ml": lambda d: smf.mixedlm("y ~ x", d, groups="g").fit(reml=False),
    "mixed arrays": lambda d: sm.MixedLM(d.y.values, sm.add_constant(d.x.values), d.g.values).fit(),
    "mixed nested": lambda d: smf.mixedlm(
        "y ~ x", d, groups="g", re_formula="1", vc_formula={"h": "0 + C(half)"}
    ).fit(),
}


def natural(fit):
    if isinstance(fit.model, sm.MixedLM):
        return np.r_[fit.fe_params, np.ravel(fit.cov_re), fit.vcomp, fit.scale]
    return np.asarray(fit.params)


@pytest.mark.parametrize("name", FITS)
def test_a_replicate_is_statsmodels_fit_of_the_drawn_rows(name):
    fit = FITS[name](D)
    result = boot_model(fit, 3, rng=1)
    drawn = D.iloc[
        rk.boot(lambda d: 0.0, D, 3, clusters="g" if name[:3] in ("gee", "mix") else None, rng=1)
        .sample(2)
        .row
    ]
    drawn = drawn.assign(g=16 * drawn.groupby("row").cumcount() + drawn.g).reset_index(drop=True)
    np.testing.assert_allclose(result.t0, natural(fit), 2e-3, 1e-4)
    np.testing.assert_allclose(result.t[2], natural(FITS[name](drawn)), 2e-3, 1e-4)
    derived = boot_model(fit, 3, statistic=natural, rng=1)
    np.testing.assert_allclose(derived.t, result.t, 1e-6, 1e-6)


def test_cox_gives_the_replicates_of_coxph_under_boot():
    d = pd.DataFrame(FROM_R["veteran"])
    fit = smf.phreg("time ~ karno + age", d, status="status", strata="prior", ties="efron").fit()
    np.testing.assert_allclose(boot_model(fit, 30, rng=rk.RSeed(1)).t, FROM_R["cox"], atol=1e-7)


def test_parametric_mixed_model_agrees_with_bootmer():
    d = pd.DataFrame(FROM_R["sleep"])
    fit = smf.mixedlm("Reaction ~ Days", d, groups="Subject", re_formula="~Days").fit()
    result = boot_model(fit, 300, "parametric", rng=1)
    assert result.names[2:] == ("Subject Var", "Subject x Days Cov", "Days Var", "Residual Var")
    np.testing.assert_allclose(result.t0, FROM_R["t0"], 1e-3)
    error = np.sqrt(1 / 300 + 1 / FROM_R["R"])
    assert (np.abs(result.t.mean(0) - FROM_R["mean"]) < 4 * error * result.se).all()
    np.testing.assert_allclose(result.se, FROM_R["se"], 3 * error)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.sampled_from([1e-3, 1, 1e4]))
def test_balanced_reml_is_the_analysis_of_variance(seed, unit):
    rng = np.random.default_rng(seed)
    y = unit * (rng.normal(size=(8, 4)) + rng.normal(0, 0.5, (8, 1)))
    within = y.var(axis=1, ddof=1).mean()
    between = y.mean(axis=1).var(ddof=1) - within / 4
    fit = sm.MixedLM(y.ravel(), np.ones(32), np.repeat(range(8), 4)).fit(method="nm")
    expected = [between, within] if between > 0 else [0, y.var(ddof=1)]
    np.testing.assert_allclose(boot_model(fit, 2, rng=1).t0[1:], expected, 1e-4)


@pytest.mark.parametrize("statistic", [None, natural])
def test_boundary_fits_are_kept_and_counted(statistic):
    d = D.assign(k=np.random.default_rng(0).poisson(3, 96))
    fits = (
        smf.mixedlm("e ~ x", d, groups="g").fit(method="nm"),
        smf.negativebinomial("k ~ x", d).fit(disp=0, maxiter=200),
    )
    for fit in fits:
        result = boot_model(fit, 20, "parametric", statistic=statistic, rng=1)
        zeros = (result.t[:, 2] < 1e-6).sum()
        assert zeros > 0
        assert np.isfinite(result.t).all()
        assert f"{zeros} of the first 20 refits are on the boundary" in str(
            rk.ci.percentile(result).notes
        )


def test_a_monotone_cox_likelihood_is_not_an_estimate():
    d = pd.DataFrame({"time": np.arange(1.0, 21), "x": [1, 1, 1, 1, 0, 1] + [0] * 14})
    result = boot_model(smf.phreg("time ~ x", d).fit(method="bfgs"), 20, rng=1)
    assert np.isnan(result.t).any()
    assert np.nanmax(result.t) < 8


@pytest.mark.parametrize("name", ["cox arrays", "nb2", "gee", "mixed ml"])
def test_the_rest_of_the_library(name, tmp_path):
    fit = FITS[name](D)
    result = boot_model(fit, 8, strata=D.g % 2, rng=1)
    np.testing.assert_array_equal(
        rk.extend(boot_model(fit, 4, strata=D.g % 2, rng=1), 4).t, result.t
    )
    result.save(tmp_path / "r.npz")
    np.testing.assert_array_equal(rk.load(tmp_path / "r.npz").t, result.t)
    for method in (rk.ci.studentized, rk.ci.auto, rk.ci.bca):
        assert np.isfinite(method(result, 0.5).high).any()
    assert "Each replicate refitted" in rk.report.methods_text(rk.ci.percentile(result.map(np.exp)))
    with pytest.raises(ValueError, match="not valid"):
        boot_model(fit, 9, "wild")
    with pytest.raises(ValueError, match="scheme of weights"):
        boot_model(fit, 9, scheme=rk.schemes.Bayesian())
    with pytest.raises((TypeError, ValueError), match="OLS"):
        rk.models.wild_test(fit, "x = 0")


def test_workers_and_larger_clusters():
    fit = FITS["mixed ml"](D)
    runs = [boot_model(fit, 6, clusters=D.g // 2, rng=1, n_jobs=n).t for n in (1, 2)]
    np.testing.assert_allclose(*runs)
    with pytest.raises(ValueError, match="splits"):
        boot_model(fit, 6, clusters="t")


def test_fits_that_cannot_be_repeated_are_refused():
    with pytest.raises(ValueError, match="regularized"):
        boot_model(FITS["cox"](D).model.fit_regularized(alpha=0.1), 5)
    with pytest.raises(ValueError, match="not at the maximum"):
        boot_model(FITS["mixed ml"](D).model.fit(method="bfgs", gtol=1e3), 5)


def test_a_weighted_exchangeable_fit_keeps_its_estimate():
    fit = smf.gee("y ~ x", "g", D, weights=D.e, cov_struct=sm.cov_struct.Exchangeable()).fit()
    np.testing.assert_allclose(boot_model(fit, 2, rng=1).t0, fit.params, 1e-8)


@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_quick_cox_refits_are_those_of_statsmodels(ties):
    rng = np.random.default_rng(0)
    x, entry = rng.normal(size=(60, 2)) * [1, 100], rng.integers(0, 3, 60)
    time, extras = entry + rng.integers(1, 8, 60), {"status": 1 * (rng.random(60) < 0.7)}
    extras |= {"entry": entry, "strata": np.arange(60) % 3, "offset": rng.normal(size=60) / 3}
    result = boot_model(sm.PHReg(time, x, ties=ties, **extras).fit(), R=8, rng=1)
    for r in range(8):
        i = result.indices(r)
        refit = sm.PHReg(time[i], x[i], ties=ties, **{k: v[i] for k, v in extras.items()}).fit()
        np.testing.assert_allclose(result.t[r], refit.params, rtol=1e-6)
        np.testing.assert_allclose(maximize(result.sample(r), ties == "efron")[1], refit.bse, 1e-6)


def test_a_status_of_one_and_two_is_refused():
    time, x = np.random.default_rng(0).exponential(size=(2, 30))
    with pytest.raises(ValueError, match="status == 2"):
        boot_model(sm.PHReg(time, x[:, None], status=1 + np.arange(30) % 2).fit())


def test_crossed_factors_are_not_studentized_by_errors_that_ignore_them():
    frame = pd.DataFrame({"a": np.arange(100) % 10, "b": np.arange(100) // 10})
    frame["y"] = np.random.default_rng(0).normal(size=100)
    result = boot_model(
        smf.ols("y ~ 1", frame).fit(), 99, scheme=rk.schemes.Crossed("a", "b"), rng=1
    )
    assert rk.ci.auto(result).methods == ("bc",)

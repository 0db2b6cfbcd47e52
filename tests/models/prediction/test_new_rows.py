import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

import resamplekit as rk
from resamplekit.models import boot_predict
from tests.helpers import close, fixture
from tests.models.families.examples import EXAMPLES, D

NEW = pd.DataFrame({"x": [-1.0, 2.0], "sex": ["m", "f"]})
rng = np.random.default_rng(0)
LARGE = pd.DataFrame({"x": rng.normal(size=2000)})
LARGE["n"] = rng.poisson(np.exp(2 + LARGE.x / 2))
LARGE["spread"] = rng.negative_binomial(2, 2 / (2 + np.exp(2 + LARGE.x / 2)))
LARGE["b"] = 1 * (3 * LARGE.x + rng.logistic(size=2000) > 0)
LARGE["cost"] = rng.gamma(4, np.exp(LARGE.x / 2))
strict = pytest.mark.filterwarnings("error::resamplekit.ResampleWarning")


@strict
def test_it_agrees_with_the_nuclear_plant_example():
    case = fixture("prediction")
    formula = "np.log(cost) ~ date + np.log(cap) + ne + ct + np.log(cum_n) + pt"
    fit = smf.ols(formula, pd.DataFrame(case["plants"])).fit()
    new = {"date": 73, "cap": 886, "ne": 0, "ct": 0, "cum_n": 11, "pt": 1}
    interval = rk.ci.auto(boot_predict(fit, new, 49_999, rng=1))
    close(interval.estimate, [case["prediction"]])
    np.testing.assert_allclose(np.ravel(interval), case["limits"], atol=0.015)


@pytest.mark.parametrize(("kind", "column"), [("observation", "obs"), ("mean", "mean")])
def test_normal_errors_give_students_intervals(kind, column):
    fit = smf.ols("y ~ x + sex", D[:12]).fit()
    ours = rk.ci.auto(boot_predict(fit, NEW, 49_999, kind=kind, method="parametric", rng=1))
    exact = fit.get_prediction(NEW).summary_frame()[[f"{column}_ci_lower", f"{column}_ci_upper"]]
    assert (np.abs(np.transpose(ours) - exact.values) < 0.03 * np.ptp(exact.values, axis=1)).all()


@strict
def test_counts_binary_outcomes_and_costs_follow_their_distributions():
    new = {"x": [0.0, 2.0]}
    limits = lambda fit: np.array(rk.ci.auto(boot_predict(fit, new, 1000, rng=1)))
    tails = [[0.025], [0.975]]
    means = np.exp(2 + np.array(new["x"]) / 2)
    counts = limits(smf.poisson("n ~ x", LARGE).fit(disp=False))
    assert (counts % 1 == 0).all()
    np.testing.assert_allclose(counts, stats.poisson.ppf(tails, means), atol=1)
    close(limits(smf.logit("b ~ x", LARGE).fit(disp=False)), [[0, 1], [1, 1]])
    gamma = smf.glm("cost ~ x", LARGE, family=sm.families.Gamma(sm.families.links.Log())).fit()
    np.testing.assert_allclose(
        limits(gamma), stats.gamma.ppf(tails, 4, scale=means / np.e**2), rtol=0.2
    )


def test_negative_binomial_counts_and_new_groups_have_their_wider_spread():
    fit = smf.negativebinomial("spread ~ x", LARGE[:200]).fit(disp=False)
    result = boot_predict(fit, {"x": [0]}, 300, rng=1)
    assert result.se**2 == pytest.approx(result.t0 + fit.params["alpha"] * result.t0**2, rel=0.4)
    mixed = EXAMPLES["MixedLM"](D)
    variance = mixed.scale + mixed.cov_re.iloc[0, 0]
    assert boot_predict(mixed, {"x": [0]}, 300, rng=1).se ** 2 == pytest.approx(variance, rel=0.3)


@pytest.mark.parametrize("name", sorted(set(EXAMPLES) - {"PHReg", "QuantReg", "RLM"}))
def test_a_mean_is_the_refits_prediction(name):
    fit = EXAMPLES[name](D)
    expected = rk.models.boot_model(fit, 3, statistic=lambda r: np.asarray(r.predict(NEW)), rng=1)
    result = boot_predict(fit, NEW, 3, kind="mean", rng=1)
    close(result.t0, expected.t0, 1e-5)
    close(result.t, expected.t, 1e-5)


@strict
def test_a_mean_is_a_parameter():
    risks = boot_predict(EXAMPLES["Logit"](D), NEW, 999, kind="mean", rng=1)
    interval = rk.ci.auto(risks)
    assert "95% CI" in f"{interval}"
    assert ((interval.low > 0) & (interval.high < 1)).all()
    assert 0 < rk.boot_test(risks.contrasts()).pvalue[0] < 1
    assert np.isfinite(rk.ci.bca(risks)).all()


def test_any_container_gives_the_same():
    fit = smf.ols("y ~ center(x) + sex", D).fit()
    expected = boot_predict(fit, NEW, 9, rng=1).t
    for new in (NEW.to_dict("list"), pl.from_pandas(NEW), NEW.convert_dtypes()[["sex", "x"]]):
        close(boot_predict(fit, new, 9, rng=1).t, expected)
    close(boot_predict(fit, NEW.iloc[0], 9, rng=1).t, expected[:, :1])
    close(boot_predict(fit, R=9).t0, fit.fittedvalues)
    assert boot_predict(fit, NEW.set_axis(["Ann", "Bo"]), 9).names == ("Ann", "Bo")
    plain = sm.OLS(D.y, sm.add_constant(D[["x"]])).fit()
    by_name = boot_predict(plain, {"x": [2.0], "const": [1]}, 9, rng=1)
    close(by_name.t, boot_predict(plain, [1, 2], 9, rng=1).t)


def test_an_exposure_is_that_of_the_new_rows():
    fit = smf.poisson("n ~ x", D, exposure=D.w).fit(disp=False)
    close(
        boot_predict(fit, NEW, 3, exposure=[1, 5]).t0,
        fit.predict(NEW, exposure=np.array([1, 5])),
        1e-6,
    )
    with pytest.raises(ValueError, match="pass the new rows' own"):
        boot_predict(fit, NEW, 3)


@pytest.mark.parametrize(
    "options", [{"clusters": "id"}, {"strata": "sex"}, {"method": "parametric"}]
)
def test_designs_extend_and_do_not_combine(options):
    run = lambda R: boot_predict(EXAMPLES["OLS"](D), NEW, R, rng=1, **options)
    close(rk.extend(run(10), 20).t, run(30).t, 0)
    with pytest.raises(ValueError, match="holds predictions"):
        rk.combine({"a": run(10), "b": run(10)})


@pytest.mark.usefixtures("figures")
def test_a_band_is_drawn_along_the_predictor_that_varies():
    result = boot_predict(EXAMPLES["RLM"](D), {"x": [2, 0, 1.5]}, 49, rng=1)
    (axes,) = rk.plot.band(result).axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("x", "y")
    assert list(axes.lines[0].get_xdata()) == [0, 1.5, 2]
    assert "95% prediction interval" in [text.get_text() for text in axes.get_legend().get_texts()]


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (lambda: smf.ols("cost ~ x", LARGE).fit(), "spread grows"),
        (lambda: smf.poisson("spread ~ x", LARGE).fit(disp=False), "times as much as Poisson"),
    ],
)
def test_a_wrong_error_model_warns(fit, message):
    with pytest.warns(rk.ResampleWarning, match=message):
        boot_predict(fit(), NEW, 9)


@pytest.mark.parametrize(
    ("fit", "options", "message"),
    [
        (EXAMPLES["WLS"], {}, "has weights"),
        (EXAMPLES["GEE"], {}, "does not say how"),
        (EXAMPLES["QuantReg"], {}, "does not say how"),
        (EXAMPLES["PHReg"], {}, "does not say how"),
        (EXAMPLES["PHReg"], {"kind": "mean"}, "not a model of the mean"),
        (lambda d: smf.glm("n ~ x", d, family=sm.families.Poisson()).fit(scale="X2"), {}, "quasi"),
        (
            lambda d: smf.mixedlm("y ~ x", d, groups="id", re_formula="x").fit(method="powell"),
            {},
            "slopes",
        ),
        (lambda d: smf.ols("y ~ I(x - x.mean())", d).fit(), {}, "from a whole column"),
        (lambda d: smf.ols("y ~ w", d).fit(), {}, "cannot be evaluated on new"),
        (EXAMPLES["OLS"], {"new": {"x": [1, np.nan]}}, "missing or infinite"),
        (EXAMPLES["OLS"], {"steps": 2}, "for a model of a series"),
        (EXAMPLES["OLS"], {"offset": 1}, "has no offset"),
        (EXAMPLES["OLS"], {"method": "cases", "scheme": rk.schemes.Bayesian()}, "Drop scheme="),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_refusals_name_the_cause(fit, options, message):
    with pytest.raises(ValueError, match=message):
        boot_predict(fit(D), R=3, **{"new": NEW} | options)


def test_the_groups_of_new_rows_are_said_to_be_unused():
    fit = smf.mixedlm("y ~ x", D, groups="id").fit(method="powell")
    with pytest.warns(rk.ResampleWarning, match="'id' of new is not used"):
        boot_predict(fit, D.head(2), 5, rng=1)

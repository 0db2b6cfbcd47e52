import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import resamplekit as rk
from resamplekit.models import boot_margins
from tests.helpers import close, fixture, noted

CASE = fixture("margins")
DATA = pd.DataFrame(CASE["data"])
DATA["visits"] = np.random.default_rng(0).negative_binomial(2, 2 / (2 + DATA.cost / 10))
DATA["clinic"] = np.arange(300) % 30
DATA["treated"] = (DATA.arm == "drug").astype(int)


def logit(formula="y ~ arm * age + sex", data=DATA):
    return smf.logit(formula, data).fit(disp=False)


def standardized(fit, data, variable="arm", values=("drug", "placebo"), weights=None, **options):
    predictions = [fit.predict(data.assign(**{variable: value}), **options) for value in values]
    return np.average(predictions, axis=1, weights=weights)


def test_estimates_agree_with_r():
    close(boot_margins(logit(), "arm", 9).t0, CASE["logistic"], 1e-8)
    linear = boot_margins(
        smf.ols("cost ~ arm * sex + age", DATA).fit(), "arm", method="parametric", rng=1
    )
    close(linear.t0, CASE["emmeans"])
    np.testing.assert_allclose(linear.se, CASE["emmeans_se"], rtol=0.03)


def test_a_survey_agrees_with_svypredmeans():
    fit = smf.glm(
        "y ~ arm + age + sex", DATA, family=sm.families.Binomial(), var_weights=DATA.w
    ).fit()
    result = boot_margins(fit, "arm", 4999, scheme=rk.schemes.Survey(), rng=1)
    close(result.t0, CASE["svypredmeans"], 1e-7)
    np.testing.assert_allclose(result.se, CASE["svypredmeans_se"], rtol=0.05)


FITS = {
    "Logit": logit,
    "Probit": lambda data: smf.probit("y ~ arm * age", data).fit(disp=False),
    "OLS": lambda data: smf.ols("cost ~ C(arm) * sex + np.log(age)", data).fit(),
    "gamma": lambda data: smf.glm(
        "cost ~ arm + age", data, family=sm.families.Gamma(sm.families.links.Log())
    ).fit(tol=1e-12),
    "NegativeBinomial": lambda data: smf.negativebinomial("visits ~ arm + sex", data).fit(
        method="newton", disp=False
    ),
}


@pytest.mark.parametrize("name", FITS)
@pytest.mark.parametrize("design", [{}, {"strata": "arm"}, {"clusters": "clinic"}], ids=str)
def test_replicates_equal_a_plain_loop(name, design):
    fit = lambda d: FITS[name](data=d)
    ours = boot_margins(fit(DATA), "arm", 3, rng=1, **design)
    loop = rk.boot(lambda d: standardized(fit(d), d), DATA, 3, rng=1, **design)
    assert ours.names == ("drug", "placebo")
    close(ours.t0, loop.t0, 1e-6)
    close(ours.t, loop.t, 1e-6)


def test_weights_and_exposures_travel_with_their_rows():
    def fit(d):
        options = {"family": sm.families.Poisson(), "var_weights": d.w, "exposure": d.age}
        return smf.glm("visits ~ arm * sex", d, **options).fit()

    plainly = lambda d: standardized(fit(d), d, weights=d.w, exposure=d.age)
    close(boot_margins(fit(DATA), "arm", 3, rng=1).t, rk.boot(plainly, DATA, 3, rng=1).t, 1e-6)


def test_models_of_groups():
    gee = smf.gee("y ~ arm + age", "clinic", DATA, family=sm.families.Binomial()).fit()
    close(boot_margins(gee, "arm", 3, rng=1).t0, standardized(gee, DATA), 1e-6)
    shifted = DATA.assign(cost=DATA.cost + DATA.clinic % 7)
    mixed = smf.mixedlm("cost ~ arm * sex", shifted, groups="clinic").fit()
    close(boot_margins(mixed, "arm", 3, rng=1).t0, standardized(mixed, DATA), 1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("term", ["bs(age, df=4)", "center(age) + I(center(age) ** 2)", "age"])
def test_splines_and_interactions_follow_a_numeric_variable(term):
    fit = logit(f"y ~ arm * ({term})", DATA.assign(y=DATA.y.mask(DATA.index == 5)))
    result = boot_margins(fit, "age", 3, values=[40, 55.5], rng=1)
    assert result.names == ("40", "55.5")
    close(result.t0, standardized(fit, DATA.drop(5), "age", [40, 55.5]), 1e-7)


@pytest.mark.parametrize(
    ("convert", "names"),
    [
        (lambda d: d.assign(arm=d.treated), ("0", "1")),
        (lambda d: d.assign(arm=d.treated == 1), ("False", "True")),
        (lambda d: d.assign(arm=d.treated.astype("Int64")), ("0", "1")),
        (lambda d: d.assign(arm=pd.Categorical(d.arm, ["placebo", "drug"])), ("placebo", "drug")),
        (lambda d: d.assign(arm=d.treated).set_index("sex", drop=False), ("0", "1")),
        (
            lambda d: {key: d[key].to_numpy() for key in d} | {"arm": d.treated.to_numpy()},
            ("0", "1"),
        ),
        (lambda d: pl.from_pandas(d.assign(arm=d.treated)), ("0", "1")),
    ],
)
def test_any_coding_gives_the_same(convert, names):
    result = boot_margins(logit(data=convert(DATA)), "arm", 5, rng=1)
    assert result.names == names
    close(result.t[:, ::-1], boot_margins(logit(), "arm", 5, rng=1).t, 1e-8)


def test_a_rare_level_or_a_separated_one_does_not_lose_the_resample():
    data = DATA[:100].assign(site=np.where(np.arange(100) < 96, "main", "rare"))
    data.loc[96:, "y"] = [0, 0, 0, 1]
    result = boot_margins(logit("y ~ arm + age + site", data), "arm", 100, rng=1)
    assert result.n_failed == 0
    assert noted(rk.ci.percentile(result), "at the limit of the likelihood")

    def plainly(d):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return standardized(
                smf.glm("y ~ arm + age + site", d, family=sm.families.Binomial()).fit(), d
            )

    close(result.t[:30], rk.boot(plainly, data, 30, rng=1).t, 1e-6)


def test_a_value_that_a_resample_lacks_is_nan_there():
    data = DATA[:100].assign(site=np.where(np.arange(100) < 98, "main", "rare"))
    result = boot_margins(smf.ols("cost ~ age + site", data).fit(), "site", 99, rng=1)
    lacking = (result.indices() < 98).all(axis=1)
    assert lacking.any()
    np.testing.assert_array_equal(np.isnan(result.t), np.column_stack([0 * lacking, lacking]))


@pytest.mark.parametrize("method", ["residuals", "wild", "parametric"])
def test_fixed_covariates(method):
    fit = smf.ols("cost ~ arm * sex", DATA).fit()
    plainly = lambda refit: standardized(refit, DATA)
    expected = rk.models.boot_model(fit, 3, method, statistic=plainly, rng=1)
    close(boot_margins(fit, "arm", 3, method=method, rng=1).t, expected.t)


@pytest.mark.filterwarnings("error")
def test_the_way_to_the_paper(tmp_path):
    risks = boot_margins(logit(), "arm", 999, rng=1)
    close(rk.extend(boot_margins(logit(), "arm", 500, rng=1, n_jobs=2), 499).t, risks.t, 0)
    ratio = risks.contrasts("ratio", reference="placebo")
    intervals = [rk.ci.auto(risks), rk.ci.auto(ratio)]
    table = rk.report.table(intervals)
    assert "g-computation" in rk.report.methods_text(table)
    assert rk.boot_test(ratio, 0.6).pvalue > 0.05
    ratio.save(tmp_path / "ratio")
    close(rk.ci.bca(rk.load(tmp_path / "ratio")), rk.ci.bca(ratio))
    crude = rk.boot(np.mean, DATA, 999, columns="y", by="arm", rng=1)
    assert (
        rk.combine({"crude": crude, "adjusted": risks}).contrasts().names[0]
        == "crude - adjusted[drug]"
    )


@pytest.mark.parametrize(
    ("fit", "variable", "values", "message"),
    [
        (logit, "Arm", None, "not one of the formula's predictors"),
        (logit, "y", None, "not one of the formula's predictors"),
        (logit, "arm", ["drug", "other"], "never saw arm = 'other'"),
        (lambda: logit("y ~ treated"), "treated", [0, 2], "never saw treated = 2"),
        (lambda: logit("y ~ C(clinic % 3) + C(visits > 1)"), "clinic", [31], "never saw"),
        (lambda: logit("y ~ bs(age, df=4)"), "age", [90], "cannot be evaluated with age set to 90"),
        (lambda: logit("y ~ np.log(age)"), "age", [0], "no finite value"),
        (logit, "age", None, "Say which to set it to"),
        (logit, "age", ["old"], "finite numbers"),
        (logit, "age", [40, 40], "each once"),
        (lambda: logit("y ~ I(age - age.mean())"), "age", [40], "from the whole column"),
        (lambda: sm.OLS(DATA.cost, DATA.age).fit(), "age", [40], "from a formula"),
        (
            lambda: smf.quantreg("cost ~ arm", DATA).fit(),
            "arm",
            None,
            "not a regression for the mean",
        ),
    ],
)
def test_refusals_name_the_cause(fit, variable, values, message):
    with pytest.raises(ValueError, match=message):
        boot_margins(fit(), variable, 3, values=values)


@pytest.mark.usefixtures("figures")
def test_a_numeric_variable_is_drawn_at_its_values():
    (axes,) = rk.plot.band(boot_margins(logit(), "age", 199, values=[30, 40, 70], rng=1)).axes
    assert (axes.get_xlabel(), list(axes.lines[0].get_xdata())) == ("age", [30, 40, 70])


def test_data_that_changed_after_the_fit_are_refused():
    data = DATA.copy()
    fit = logit(data=data)
    data["age"] += 1
    with pytest.raises(ValueError, match="changed after the fit"):
        boot_margins(fit, "arm", 3)


@pytest.mark.parametrize(
    ("formula", "variable", "values", "message"),
    [
        ("y ~ age", "age", [50, 90], "mean at 90 is extrapolated"),
        ("y ~ age + age2", "age", [50], "age2 was computed from age"),
        ("y ~ treated + age + both", "treated", None, "both was computed from treated"),
        ("y ~ arm + age + both", "arm", None, "both was computed from arm"),
        ("y ~ young + old", "old", None, "No row has both old and young"),
    ],
)
def test_doubtful_settings_warn(formula, variable, values, message):
    data = DATA.assign(age2=(DATA.age - 55) ** 2, both=(DATA.age - 55) * DATA.treated)
    data = data.assign(young=1 * (DATA.age < 40), old=1 * (DATA.age > 60))
    with pytest.warns(rk.ResampleWarning, match=message):
        boot_margins(logit(formula, data), variable, 3, values=values)

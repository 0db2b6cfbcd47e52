import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import resamplekit as rk
from resamplekit.models import boot_model
from tests.helpers import close, fixture, noted

ENGEL = sm.datasets.engel.load_pandas().data
GRUNFELD = sm.datasets.grunfeld.load_pandas().data
F, LINKS = sm.families, sm.families.links


def simulated(n=150):
    rng = np.random.default_rng(0)
    d = pd.DataFrame(
        {"x": rng.normal(size=n), "g": rng.choice(list("abc"), n), "c": np.arange(n) // 5}
    )
    d["w"], d["k"], d["o"] = rng.uniform(1, 3, n), rng.integers(1, 5, n), rng.normal(0, 0.2, n)
    d["y"] = 1 + d.x + rng.standard_t(5, n)
    d["b"] = (d.x + rng.logistic(size=n) > 0) * 1
    d["count"], d["positive"] = rng.poisson(d.w * np.exp(d.x / 2)), rng.gamma(4, np.exp(d.x / 3))
    d["hits"] = rng.binomial(d.k, 1 / (1 + np.exp(-d.x)))
    return d.assign(misses=d.k - d.hits)


D, TIGHT = simulated(), {"tol": 1e-12, "tol_criterion": "params"}
FITS = {
    "ols": lambda d: smf.ols("y ~ x + g", d).fit(),
    "arrays": lambda d: sm.OLS(d.y.to_numpy(), sm.add_constant(d.x.to_numpy())).fit(),
    "wls": lambda d: smf.wls("y ~ x", d, weights=d.w).fit(),
    "gaussian": lambda d: smf.glm("y ~ x", d, var_weights=d.w, offset=d.o).fit(),
    "logit": lambda d: smf.logit("b ~ x + g", d, offset=d.o).fit(disp=0),
    "probit": lambda d: smf.probit("b ~ x", d).fit(disp=0),
    "poisson": lambda d: smf.poisson("count ~ x", d, exposure=d.w, offset=d.o).fit(disp=0),
    "rates": lambda d: smf.glm(
        "count ~ x", d, family=F.Poisson(), exposure=d.w, freq_weights=d.k
    ).fit(**TIGHT),
    "trials": lambda d: smf.glm("hits + misses ~ x", d, family=F.Binomial()).fit(**TIGHT),
    "gamma": lambda d: smf.glm("positive ~ x", d, family=F.Gamma(LINKS.Log()), var_weights=d.w).fit(
        **TIGHT
    ),
    "wald": lambda d: smf.glm("positive ~ x", d, family=F.InverseGaussian(LINKS.Log())).fit(
        **TIGHT
    ),
    "negbin": lambda d: smf.glm("count ~ x", d, family=F.NegativeBinomial(alpha=0.4)).fit(**TIGHT),
    "rlm": lambda d: smf.rlm("y ~ x", d, M=sm.robust.norms.TukeyBiweight()).fit(
        scale_est=sm.robust.HuberScale()
    ),
    "rlm fixed": lambda d: smf.rlm("y ~ x", d).fit(update_scale=False),
    "quantile": lambda d: smf.quantreg("y ~ x", d).fit(q=0.2, max_iter=5000),
}


def rows(result, r, data=D):
    return data.iloc[result.indices(r)].reset_index(drop=True)


@pytest.mark.parametrize("name", FITS)
def test_each_refit_is_statsmodels_own(name):
    fit = FITS[name](D)
    result = boot_model(fit, 4, rng=1)
    errors = boot_model(fit, 4, rng=1, statistic=lambda refit: refit.bse)
    assert result.names == tuple(fit.model.exog_names)
    close(result.t0, fit.params, 1e-6)
    for r in range(4):
        expected = FITS[name](rows(result, r))
        close(result.t[r], expected.params, 1e-6)
        close(errors.t[r], expected.bse, 1e-5)


@pytest.mark.parametrize("name", [name for name in FITS if name[:3] not in ("rlm", "qua")])
def test_simulation_reproduces_the_models_standard_errors(name):
    fit = FITS[name](D)
    np.testing.assert_allclose(boot_model(fit, 1000, "parametric", rng=1).se, fit.bse, rtol=0.15)


@pytest.mark.parametrize(
    ("name", "method"),
    [("wls", "wild"), ("wls", "residuals"), ("quantile", "residuals"), ("probit", "parametric")],
)
def test_new_responses_are_refitted_as_statsmodels_would(name, method):
    result = boot_model(FITS[name](D), 3, method, rng=1)
    for r in range(3):
        close(
            result.t[r], FITS[name](D.assign(y=result.sample(r), b=result.sample(r))).params, 1e-6
        )


@pytest.mark.parametrize(
    ("key", "options"),
    [
        ("cases", {}),
        ("residuals", {"method": "residuals"}),
        ("wild", {"method": "wild"}),
        ("cluster_cases", {"clusters": "firm"}),
        ("cluster_wild", {"method": "wild", "clusters": "firm"}),
        ("cluster_webb", {"method": "wild", "clusters": "firm", "weights": "webb"}),
        ("logit", {}),
    ],
)
def test_it_agrees_with_vcovbs(asah, key, options):
    if key == "logit":
        fit = smf.logit(
            "poor ~ age + np.log(s100b)", asah.assign(poor=(asah.outcome == "Poor") * 1)
        ).fit(disp=0)
    else:
        fit = (
            smf.ols("invest ~ value + capital", GRUNFELD)
            if "cluster" in key
            else smf.ols("foodexp ~ income", ENGEL)
        ).fit()
    result = boot_model(fit, 10000, rng=1, **options)
    kurtosis = (((result.t - result.t.mean(axis=0)) / result.se) ** 4).mean(axis=0)
    error = result.se * np.sqrt((kurtosis - 1) / 4 * (1 / 10000 + 1 / 20000))
    assert (np.abs(result.se - fixture("designs")["models"][key]) < 3.5 * error).all()


def test_bayesian_weights_give_weighted_fits():
    result = boot_model(FITS["ols"](D), 3, rng=1, scheme=rk.schemes.Bayesian())
    close(result.t[2], smf.wls("y ~ x + g", D, weights=result.sample(2)[1]).fit().params)


def test_a_lost_reference_level_is_a_counted_nan():
    d = D.assign(g=np.where(D.index < 1, "a", D.g.replace("a", "b")))
    with pytest.warns(rk.ResampleWarning, match="loses rank"):
        result = boot_model(FITS["ols"](d), 200, rng=1)
    lost = result.frequencies()[:, 0] == 0
    assert (np.isnan(result.t) == lost[:, np.newaxis]).all()
    assert result.n_failed == lost.sum() > 0
    assert boot_model(FITS["ols"](d), 200, rng=1, strata="g").n_failed == 0


def test_a_far_outlier_is_not_mistaken_for_lost_rank():
    d = D.assign(x=np.where(D.index == 0, 1e8, D.x))
    result = boot_model(FITS["ols"](d), 20, rng=1)
    close(result.t, [FITS["ols"](rows(result, r, d)).params for r in range(20)], 1e-6)


@pytest.mark.parametrize("link", [LINKS.Logit, LINKS.Probit, LINKS.CLogLog])
def test_exactly_the_separated_resamples_are_nan(link):
    x, y = np.array([1, 2, 3, 4, 5, 5, 6, 7, 8, 9.0]), np.array([0, 0, 0, 1, 0, 1, 0, 1, 1, 1])
    fit = sm.GLM(y, sm.add_constant(x), F.Binomial(link())).fit()
    result = boot_model(fit, 300, rng=1)
    for drawn, t in zip(result.indices(), result.t, strict=True):
        ones, zeros = x[drawn][y[drawn] == 1], x[drawn][y[drawn] == 0]
        overlap = ones.min(initial=99) < zeros.max(initial=0) and zeros.min(initial=99) < ones.max(
            initial=0
        )
        assert np.isfinite(t).all() == overlap


@pytest.mark.parametrize(
    ("options", "own", "covariance"),
    [
        ({}, {}, {}),
        ({}, {"cov_type": "HC3"}, {"cov_type": "HC3"}),
        ({"method": "wild"}, {}, {"cov_type": "HC1"}),
        (
            {"method": "wild", "clusters": "c"},
            {},
            {"cov_type": "cluster", "cov_kwds": {"groups": D.c}},
        ),
        ({"clusters": D.c}, {}, {"cov_type": "cluster", "cov_kwds": {"groups": D.c}}),
        ({}, *[{"cov_type": "cluster", "cov_kwds": {"groups": D.c}}] * 2),
        (
            {"scheme": rk.schemes.Stationary(5)},
            *[{"cov_type": "HAC", "cov_kwds": {"maxlags": 2}}] * 2,
        ),
    ],
)
def test_studentized_intervals_use_each_refits_errors(options, own, covariance):
    result = boot_model(smf.ols("y ~ x", D).fit(**own), 19, rng=1, **options)
    samples = [
        D.assign(y=result.sample(r)) if "method" in options else rows(result, r) for r in range(19)
    ]
    se0, *se = (smf.ols("y ~ x", d).fit(**covariance).bse["x"] for d in (D, *samples))
    pivots = np.sort((result["x"].t - result["x"].t0) / se)
    for interval in (rk.ci.studentized(result, 0.8)["x"], rk.ci.studentized(result["x"], 0.8)):
        close(interval, result["x"].t0 - se0 * pivots[[17, 1]], 1e-8)


def test_dropped_rows_are_dropped_from_the_clusters_too():
    d = D.assign(x=D.x.where(D.index % 7 > 0)).set_index(D.index[::-1] * 2)
    expected = boot_model(smf.ols("y ~ x", d.dropna()).fit(), 20, rng=1, clusters="c").t
    arrays = sm.OLS(d.y.to_numpy(), sm.add_constant(d.x.to_numpy()), missing="drop").fit()
    formula = smf.ols("y ~ x", d).fit()
    subset = smf.ols("y ~ x", d, subset=d.x.notna()).fit()
    cases = [(formula, "c"), (formula, d.c), (formula, list(d.c)), (formula, d.dropna().c)]
    for fit, clusters in [*cases, (arrays, d.c), (subset, d.c), (subset, "c")]:
        close(boot_model(fit, 20, rng=1, clusters=clusters).t, expected)


def test_a_statistic_can_predict_from_a_frame_and_workers_agree():
    fit, new = FITS["logit"](D), pd.DataFrame({"x": [0.5], "g": ["b"]})
    result = boot_model(
        fit,
        6,
        rng=1,
        statistic=lambda refit: {"p": refit.predict(new)[0], "or": np.exp(refit.params["x"])},
    )
    refit = FITS["logit"](rows(result, 5))
    close(result.t[5], [refit.predict(new)[0], np.exp(refit.params["x"])], 1e-7)
    close(
        boot_model(fit, 6, rng=1, statistic=lambda refit: refit.predict(new)[0], n_jobs=2).t,
        result["p"].t,
    )
    assert (boot_model(fit, 300, rng=1, n_jobs=1).t[:77] == boot_model(fit, 77, rng=1).t).all()


def test_doubts_are_noted():
    hac = smf.ols("y ~ x", D).fit(cov_type="HAC", cov_kwds={"maxlags": 2})
    assert noted(rk.ci.basic(boot_model(hac, 9)), "serial correlation")
    assert noted(rk.ci.basic(boot_model(FITS["rates"](D), 9)), "frequency weight")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (lambda: smf.mnlogit("k ~ x", D).fit(disp=0), {}, "rk.boot"),
        (lambda: smf.ols("y ~ x", D), {}, r"\.fit\(\) returns"),
        (lambda: smf.ols("y ~ x", D).fit_regularized(alpha=0.3), {}, "regularized"),
        (lambda: smf.ols("y ~ x + I(2 * x)", D).fit(), {}, "full rank"),
        (lambda: smf.glm("I(1 * (x > 0)) ~ x", D, family=F.Binomial()).fit(), {}, "separated"),
        (lambda: FITS["logit"](D), {"method": "wild"}, "Use 'cases', 'parametric'"),
        (lambda: FITS["ols"](D), {"method": "residuals", "clusters": "c"}, "Use 'cases', 'wild'"),
        (
            lambda: smf.glm("count ~ x", D, family=F.Poisson()).fit(scale="X2"),
            {"method": "parametric"},
            "Use 'cases'",
        ),
        (lambda: FITS["ols"](D), {"clusters": [1, 2]}, "150 rows"),
        (lambda: FITS["ols"](D), {"weights": "webb"}, "is for"),
    ],
)
def test_what_does_not_suit_is_refused(make, options, message):
    fit = make()
    with pytest.raises((TypeError, ValueError), match=message):
        boot_model(fit, 9, **options)


@pytest.mark.parametrize(
    "options",
    [{"cov_type": "HC3"}, {"cov_type": "cluster", "cov_kwds": {"groups": D.c}}, {"use_t": False}],
)
def test_a_statistic_of_the_full_data_sees_the_fits_own_results(options):
    fit = sm.OLS(D.y, pd.DataFrame(D[["x", "w"]].to_numpy()), hasconst=True).fit(**options)
    statistic = lambda r: [r.params[0], r.bse[1], r.pvalues[1], r.rsquared]
    close(boot_model(fit, 2, statistic=statistic).t0, statistic(fit))


def test_a_later_fit_of_the_same_model_does_not_change_the_scale():
    model = smf.glm("count ~ x", D, family=F.Poisson())
    for fit in [model.fit(scale=scale) for scale in ("dev", None, 2.0, "X2")]:
        close(boot_model(fit, 2, statistic=lambda r: r.scale).t0, fit.scale, 1e-6)


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_labels_in_another_order_are_refused_and_a_name_is_matched_by_index():
    d = D.sort_values("x")
    fit = smf.ols("y ~ x", d).fit()
    with pytest.raises(ValueError, match="another order"):
        boot_model(fit, 9, clusters=D.c)
    expected = boot_model(fit, 9, rng=1, clusters=d.c).t
    d.sort_values("y", inplace=True)
    close(boot_model(fit, 9, rng=1, clusters="c").t, expected)


@pytest.mark.filterwarnings("ignore")
def test_refits_reach_optima_that_plain_scoring_misses():
    rng = np.random.default_rng(1)
    x = sm.add_constant(rng.normal(size=(40, 3)))
    y = rng.gamma(0.3, np.exp(x[:, 1]))
    family = F.Gamma(LINKS.Log())
    result = boot_model(sm.GLM(y, x, family).fit(method="newton"), 60, rng=1)
    for i, t in zip(result.indices(), result.t, strict=True):
        close(x[i].T @ (y[i] / np.exp(x[i] @ t) - 1), 0, 1e-4)
    inverse = smf.glm("foodexp ~ income", ENGEL, family=F.Gamma()).fit(
        start_params=[0.0022, -3.8e-7]
    )
    np.testing.assert_allclose(boot_model(inverse, 2).t0, inverse.params, rtol=1e-6)


@pytest.mark.filterwarnings("ignore")
def test_quantile_refits_do_not_depend_on_the_units():
    unit = 1e3
    base, scaled = (
        boot_model(smf.quantreg(f"I(foodexp * {u}) ~ income", ENGEL).fit(), 6, rng=1)
        for u in (1, unit)
    )
    assert (np.abs(scaled.t / unit - base.t) < 0.02 * base.se).all()


def test_cluster_fixed_effects_are_sent_to_the_wild_bootstrap():
    fit = smf.ols("invest ~ value + firm", GRUNFELD).fit()
    with pytest.raises(ValueError, match='method="wild"'):
        boot_model(fit, clusters="firm")
    assert boot_model(fit, 20, "wild", clusters="firm").n_failed == 0

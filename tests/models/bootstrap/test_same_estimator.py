"""A refit repeats the fit's options, or the call is refused."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import resamplekit as rk
from resamplekit.models import boot_model
from tests.helpers import close
from tests.models.bootstrap.test_boot_model import FITS, LINKS, TIGHT, D, F, rows

pytestmark = pytest.mark.filterwarnings("ignore")
LEVEL = pd.DataFrame({"y": [1, 2, 3, 6] * 10, "g": np.repeat([0, 1], 20)})
LEVEL["b"] = (LEVEL.y > 2) * 1
TIME = np.arange(len(D)) % 5
MODELS = {
    "ols": lambda d, **k: smf.ols("y ~ x", d).fit(**k),
    "wls": lambda d, **k: smf.wls("y ~ x", d, weights=d.w).fit(**k),
    "glm": lambda d, **k: smf.glm("count ~ x", d, family=F.Poisson()).fit(**TIGHT, **k),
    "logit": lambda d, **k: smf.logit("b ~ x", d).fit(disp=0, **k),
    "poisson": lambda d, **k: smf.poisson("count ~ x", d).fit(disp=0, **k),
}
UNDRAWABLE = [
    ("hac-panel", {"groups": D.c, "maxlags": 2}),
    ("hac-panel", {"time": TIME, "maxlags": 1, "df_correction": False}),
    ("hac-groupsum", {"time": TIME, "maxlags": 1}),
    ("cluster", {"groups": np.column_stack([D.c, D.k])}),
    ("cluster", {"groups": D.c // 2}),
]


def same(x):
    return x


def inference(f):
    return np.r_[f.params, f.bse, f.pvalues, np.ravel(f.conf_int()), f.scale]


@pytest.mark.parametrize(
    "make",
    [
        lambda: smf.ols("y ~ x + w", D).fit_regularized(alpha=0.01, refit=True),
        lambda: smf.wls("y ~ x", D, weights=D.w).fit_regularized(alpha=0.01, refit=True),
        lambda: smf.ols("y ~ g", LEVEL).fit_regularized(alpha=[0, 1]),
        lambda: smf.ols("y ~ g", LEVEL).fit_regularized(alpha=np.array([0, 1]), L1_wt=0),
        lambda: smf.glm("y ~ x", D).fit_regularized(alpha=0.01, refit=True),
        lambda: smf.glm("y ~ x", D).fit_regularized(alpha=0.01),
        lambda: smf.logit("b ~ g", LEVEL).fit_regularized(alpha=1, disp=0),
        lambda: smf.poisson("y ~ g", LEVEL).fit_regularized(alpha=np.array([0, 1]), disp=0),
        lambda: smf.glm("y ~ g", LEVEL, family=F.Poisson()).fit_constrained("g = 0"),
        lambda: smf.poisson("y ~ g", LEVEL).fit_constrained("g = 0", disp=0),
        lambda: smf.logit("b ~ g", LEVEL).fit_constrained("g = 0", disp=0),
    ],
)
def test_penalties_and_constraints_are_refused_even_if_they_leave_the_estimate(make):
    fit = make()
    with pytest.raises(ValueError, match=r"rk\.boot\(lambda d: .*\.fit_(regularized|constrained)"):
        boot_model(fit, 9)


def test_a_penalty_of_zero_is_no_penalty():
    for model, options in [(smf.ols("y ~ x", D), {}), (smf.logit("b ~ x", D), {"disp": 0})]:
        plain, zero = model.fit(**options), model.fit_regularized(**options)
        close(boot_model(zero, 5, rng=1).t, boot_model(plain, 5, rng=1).t)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("use_t", [False, True])
@pytest.mark.parametrize(
    ("kind", "keywords"),
    [
        ("HC2", {}),
        ("HAC", {"maxlags": 3, "kernel": "uniform", "use_correction": True}),
        ("cluster", {"groups": D.c, "use_correction": False}),
        ("cluster", {"groups": D.c, "df_correction": False}),
    ],
)
def test_covariance_options_are_repeated(name, use_t, kind, keywords):
    make = lambda d: MODELS[name](d, cov_type=kind, cov_kwds=dict(keywords), use_t=use_t)
    result = boot_model(make(D), 2, rng=1, statistic=inference)
    close(result.t0, inference(make(D)), 1e-6)
    close(result.t[1], inference(make(rows(result, 1))), 1e-6)  # D.c numbers the drawn copies too.


@pytest.mark.parametrize(
    "make",
    [
        lambda d: MODELS["ols"](d, cov_type="fixed scale", cov_kwds={"scale": 4}),
        lambda d: MODELS["ols"](d, cov_type="cluster-crv3", cov_kwds={"groups": D.c}),
        lambda d: MODELS["wls"](d, cov_type="cluster-jk", cov_kwds={"groups": D.c}),
        lambda d: MODELS["ols"](d).get_robustcov_results("cluster", groups=D.c),
        lambda d: MODELS["glm"](d, cov_type="HC0", cov_kwds={"scaling_factor": 2}),
        lambda d: smf.glm("b ~ x", d, family=F.Binomial(LINKS.CLogLog())).fit(method="newton"),
        lambda d: smf.glm("b ~ x", d, family=F.Binomial(LINKS.CLogLog())).fit(
            method="newton", cov_type="eim"
        ),
        lambda d: smf.rlm("y ~ x", d).fit(update_scale=False, cov="H2"),
        lambda d: smf.rlm("y ~ x", d).fit(update_scale=False, start_scale=1.05),
        lambda d: smf.rlm("y ~ x", d, M=sm.robust.norms.HuberT(2.5)).fit(update_scale=False),
        lambda d: smf.quantreg("y ~ x", d).fit(0.3, "iid", "gau", "bofinger", max_iter=5000),
    ],
)
def test_other_options_are_repeated(make):
    result = boot_model(make(D), 2, rng=1, statistic=inference)
    close(result.t0, inference(make(D)), 1e-6)
    close(result.t[1], inference(make(rows(result, 1))), 1e-6)


@pytest.mark.parametrize(("kind", "keywords"), UNDRAWABLE)
def test_errors_that_a_draw_cannot_have_are_refused_only_when_used(kind, keywords):
    fit = MODELS["ols"](D, cov_type=kind, cov_kwds=keywords)
    run = lambda f, **more: boot_model(fit, 3, rng=1, clusters="c", statistic=f, **more)
    for statistic in (lambda f: f.bse, lambda f: f.pvalues, lambda f: f.cov_params()):
        with pytest.raises(ValueError, match=r"rk\.boot\(lambda d"):
            run(statistic, on_error="nan")
    close(run(lambda f: f.params).t, run(None).t)
    close(run(inference, method="wild").t0, inference(fit), 1e-6)


@pytest.mark.parametrize("outcome", [D.b > 0, D.b.map({0: "no", 1: "yes"})])
def test_a_binomial_outcome_may_be_bool_or_text(outcome):
    fit = smf.glm("b ~ x", D.assign(b=outcome), family=F.Binomial()).fit()
    result = boot_model(fit, 3, rng=1, statistic=lambda f: f.params)
    close(result.t, boot_model(fit, 3, rng=1).t, 1e-6)


def test_workers_get_the_fits_own_formula():
    def cube(x):
        return x**3

    d, new = D.copy(), D[:2]
    fit = smf.ols("y ~ cube(x) + bs(w, df=4) + center(o) + C(g, Sum)", d).fit()
    d["o"] += 5
    run = lambda n: boot_model(fit, 4, rng=1, statistic=lambda f: f.predict(new), n_jobs=n).t
    close(run(2), run(None))


def test_formulaic_designs_serve_workers_and_clusters(monkeypatch):
    pytest.importorskip("formulaic")
    monkeypatch.setattr("statsmodels.formula.options.formula_engine", "formulaic")
    fit, new = smf.ols("y ~ x + g", D).fit(), D[:2]
    run = lambda n: boot_model(fit, 4, rng=1, statistic=lambda f: f.predict(new), n_jobs=n).t
    close(run(2), run(None))
    own, plain = smf.ols("b ~ same(x)", D).fit(), smf.ols("b ~ x", D).fit()
    close(*(boot_model(each, 4, rng=1, clusters="c").t for each in (own, plain)))


def test_separation_names_the_limit_that_it_shortens():
    d = pd.DataFrame({"g": np.repeat([0, 1], 20), "y": [0, 1] * 10 + [1] * 19 + [0]})
    for outcome, side in [("y", "upper limit of g is too low"), ("I(1 - y)", "lower limit of g")]:
        for model in (smf.logit, smf.probit):
            with pytest.warns(rk.ResampleWarning, match=side) as caught:
                result = boot_model(model(f"{outcome} ~ g", d).fit(disp=0), 99, rng=1)
            text = str(caught[0].message)
            assert f"infinity in {(result.frequencies()[:, -1] == 0).sum()} of them" in text
            assert "strata" not in text
            assert "Intercept" not in text


def test_a_poisson_group_without_events_runs_off_downwards():
    d = pd.DataFrame({"g": np.repeat([0, 1], 20), "y": [2, 3] * 10 + [0] * 19 + [2]})
    with pytest.warns(rk.ResampleWarning, match="lower limit of g is too high"):
        boot_model(smf.poisson("y ~ g", d).fit(disp=0), 30, "parametric", rng=1)


def notes(*args, **options):
    return " ".join(rk.ci.basic(boot_model(*args, rng=1, **options)).notes)


def test_a_statistics_own_nan_is_not_blamed_on_the_refit():
    fit = FITS["logit"](D)
    capped = lambda f: f.params["x"] if f.params["x"] < fit.params["x"] + 0.01 else np.nan
    assert boot_model(fit, 12, rng=1, statistic=capped).n_failed
    assert "of the first" not in notes(fit, 12, statistic=capped)


def test_rows_of_many_trials_are_noted():
    d = pd.DataFrame({"s": [12, 18, 27, 38, 50, 62] * 5, "x": list(range(6)) * 5, "n": 100})
    glm = lambda formula, d, **k: smf.glm(formula, d, family=F.Binomial(), **k)
    counts, shares = glm("s + I(n - s) ~ x", d).fit(), glm("I(s / n) ~ x", d, var_weights=d.n).fit()
    for fit in (counts, shares):
        with pytest.warns(rk.ResampleWarning, match='not trials.*method="parametric"'):
            boot_model(fit, 9)
    assert "trials" not in notes(counts, 9, "parametric") + notes(counts, 9, clusters=d.index)
    for model in (glm("b ~ x", D), glm("b ~ x", D, var_weights=D.k), glm("I(s / n) ~ x", d)):
        assert "trials" not in notes(model.fit(), 9)


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("trials", "binomial GLM with logit link"),
        ("rates", "Poisson GLM with log link"),
        ("logit", "logistic regression"),
        ("quantile", "quantile regression at the 0.2 quantile"),
    ],
)
def test_the_methods_text_names_the_model(name, model):
    interval = rk.ci.percentile(boot_model(FITS[name](D), 2, rng=1))
    assert f"Each replicate refitted the {model}." in rk.report.methods_text(interval)

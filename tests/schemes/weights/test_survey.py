"""Survey, against hand calculation and R's survey (tests/fixtures/r/survey.R)."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import resamplekit as rk
from resamplekit.schemes import Survey
from tests.helpers import ROOT, close, fixture, noted

if not (ROOT / "tests/fixtures/r/survey.json").exists():
    pytest.skip("The sdist lacks R's survey data.", allow_module_level=True)
R = fixture("survey")
SCHOOLS = pd.DataFrame(R["schools"])
DESIGN = {"strata": "h", "clusters": "psu", "sample_weight": "pw", "scheme": Survey(), "rng": 1}


def total(scheme=None, x=(1, 3, 10, 14), strata=(1, 1, 2, 2), **more):
    design = {"strata": list(strata), "sample_weight": [10] * len(x), "scheme": scheme or Survey()}
    return rk.boot(rk.stats.total, list(x), rng=1, **design, **more)


def agrees(result, expected):
    """A standard error from R draws is off by about 1 / sqrt(2R); this allows four times that."""
    close(np.ravel(result.t0), expected["t0"], 1e-9)
    np.testing.assert_allclose(np.ravel(result.se), expected["se"], 4 / np.sqrt(2 * result.R))


def test_small_strata_keep_their_variance():
    agrees(total(), {"t0": 280, "se": 44.721})
    assert not any("strata" in note for note in rk.ci.auto(total()).notes)


@pytest.mark.parametrize("population", [20, [20] * 4])
def test_a_finite_population(population):
    agrees(total(Survey(population)), {"t0": 280, "se": 42.426})
    close(total(Survey(population)).se, total().se * 0.9**0.5)


def test_a_stratum_with_one_unit():
    three = {"x": (1, 3, 10, 14, 20), "strata": (1, 1, 2, 2, 3)}
    with pytest.raises(ValueError, match="one primary unit, the first at row 4"):
        total(**three)
    agrees(total(Survey(lonely="certainty"), **three), {"t0": 480, "se": 44.721})
    agrees(total(Survey(lonely="average"), **three), {"t0": 480, "se": 54.772})
    agrees(total(Survey([20, 20, 20, 20, 1]), **three), {"t0": 480, "se": 42.426})


def test_ids_may_repeat_across_strata():
    close(total(clusters=[1, 2, 1, 2]).t, total().t)


def test_an_absent_domain_has_a_total_of_zero():
    agrees(total(by=["in", "out", "out", "out"])["in"], {"t0": 10, "se": 10})


@pytest.mark.parametrize(
    ("name", "data", "design"),
    [("strat", "apistrat", {"strata": "stype"}), ("clus", "apiclus1", {"clusters": "dnum"})],
)
def test_api_agrees_with_r(name, data, design):
    design = design | {"sample_weight": "pw", "scheme": Survey("fpc"), "rng": 1}
    data, expected = pd.DataFrame(R[data]), R[name]
    agrees(rk.boot(rk.stats.total, data, columns="api00", **design), expected["total"])
    if name == "clus":  # R's linearization is rough for 15 unequal clusters, so take its bootstrap.
        design, expected = design | {"scheme": Survey()}, R["clus_boot"]
    agrees(rk.boot(rk.stats.ratio, data, columns=["api00", "api99"], **design), expected["ratio"])
    agrees(rk.boot(np.mean, data, columns="api00", **design), expected["mean"])
    agrees(rk.boot(np.mean, data, columns="api00", by="awards", **design), expected["by"])


def test_nhanes_agrees_with_r():
    data = pd.read_csv(ROOT / "docs/examples/nhanes.csv").dropna()
    design = {"strata": "SDMVSTRA", "clusters": "SDMVPSU", "sample_weight": "WTMEC2YR", "rng": 1}
    design |= {"scheme": Survey(), "columns": "HI_CHOL", "R": 2000}
    agrees(rk.boot(rk.stats.total, data, **design), R["nhanes"]["total"])
    agrees(rk.boot(np.mean, data, by="agecat", **design), R["nhanes"]["by"])
    agrees(result := rk.boot(np.mean, data, **design), R["nhanes"]["mean"])
    expected = stats.t.interval(0.95, R["nhanes"]["df"], result.t0, result.se)
    close(rk.ci.auto(result), expected)
    close(rk.boot_ci(result)["normal"], expected)
    assert "(Rao, Wu and Yue 1992)" in rk.report.methods_text(rk.ci.auto(result))


@pytest.mark.parametrize("name", ["mean", "total", "median", "var", "std", "trimmed_mean"])
def test_kernels_equal_plain_calls(name):
    statistic, design = getattr(rk.stats, name), DESIGN | {"scheme": Survey(5), "columns": "api00"}
    plain = lambda x, sample_weight: statistic(x, sample_weight=sample_weight)
    close(rk.boot(statistic, SCHOOLS, 30, **design).t, rk.boot(plain, SCHOOLS, 30, **design).t)


def test_a_statistic_without_weights_is_refused():
    with pytest.raises(TypeError, match="Add a sample_weight"):
        rk.boot(lambda x: x.mean(), SCHOOLS, columns="api00", **DESIGN)


@pytest.mark.parametrize("statistic", [np.mean, np.median])
def test_intervals_for_independent_rows_are_never_picked(statistic):
    result = rk.boot(statistic, [0, 1, 1] * 10, 99, rng=1, scheme=Survey())
    assert rk.ci.auto(result).methods == ("normal",)


def test_domains_contrasts_tests_files_and_workers(tmp_path):
    design = DESIGN | {"columns": "api00", "by": "awards", "scheme": Survey("fpc")}
    data = SCHOOLS.assign(fpc=SCHOOLS["h"] + 5)
    result = rk.boot(np.mean, data, 200, **design)
    close(rk.boot(np.mean, pl.DataFrame(data.to_dict("list")), 200, n_jobs=2, **design).t, result.t)
    rk.boot(np.mean, data, 50, **design).save(tmp_path / "file")
    close(rk.extend(rk.load(tmp_path / "file", np.mean, data), 150).t, result.t)
    gap = result.contrasts()
    close(rk.boot_test(gap).pvalue, 2 * stats.t.sf(abs(gap.t0) / gap.se, 6), 1e-6)


def test_models_are_compared_on_the_design():
    y, design = SCHOOLS["awards"] == "Yes", {k: SCHOOLS.get(v, v) for k, v in DESIGN.items()}
    models = {key: SCHOOLS[key] for key in ("api00", "api99")}
    result = rk.compare(rk.metrics.roc_auc, y, models, 99, **design)
    close(result["api99"].t, rk.boot(rk.metrics.roc_auc, (y, models["api99"]), 99, **design).t)
    assert set(rk.ci.auto(result).methods) == {"normal"}


def test_regression_agrees_with_r_and_with_refits():
    data = SCHOOLS.assign(psu=SCHOOLS["psu"] % 2, N=10**9, y=1.0 * (SCHOOLS["awards"] == "Yes"))
    design = {"strata": "h", "clusters": "psu", "scheme": Survey("N"), "rng": 1}
    fit = sm.WLS.from_formula("api00 ~ api99", data, weights=data["pw"]).fit()
    agrees(rk.models.boot_model(fit, 4000, **design), R["regression"])
    glm = lambda w: sm.GLM.from_formula(
        "y ~ api99", data, family=sm.families.Binomial(), freq_weights=w
    )
    result = rk.models.boot_model(glm(data["pw"]).fit(), 20, **design)
    close(result.t[3], glm(result.sample(3)[1]).fit().params, 1e-6)
    assert not noted(rk.ci.auto(result), "frequency")


@pytest.mark.parametrize(
    ("population", "message"),
    [
        ("N", "not a column"),
        ([20, 21, 20, 20], "varies within"),
        (0.1, "not the sampling fraction"),
        ([20, 20], "lengths differ"),
        ([20, 20, None, 20], "missing"),
    ],
)
def test_a_bad_population_is_refused(population, message):
    with pytest.raises(ValueError, match=message):
        total(Survey(population))


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=8))
def test_each_stratum_keeps_its_weight(labels):
    strata = np.array(labels * 2)
    scheme, x = Survey(20 + strata), np.arange(len(strata))
    weights = rk.boot(np.mean, x, 5, rng=1, strata=strata, scheme=scheme).sample(4)[1]
    assert weights.min() >= 0
    close(np.bincount(strata, weights), np.bincount(strata))

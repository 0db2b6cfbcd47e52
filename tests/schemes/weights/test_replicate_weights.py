"""ReplicateWeights, against R's svrepdesign (tests/fixtures/r/survey.R)."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats

import resamplekit as rk
from resamplekit.schemes import ReplicateWeights
from tests.helpers import close, noted
from tests.schemes.weights.test_survey import SCHOOLS, R

CASES = R["replicates"]
W = np.array(CASES["brr"]["weights"], float)
NAMES = [f"w{j}" for j in range(W.shape[1])]
WIDE = SCHOOLS.join(pd.DataFrame(W, columns=NAMES))


def scheme_of(method, **more):
    case = CASES[method]
    return ReplicateWeights(
        case["weights"], method, rho=case["rho"], rscales=case["rscales"], **more
    )


def run(scheme, statistic=rk.stats.mean, data=WIDE, **more):
    return rk.boot(
        statistic, data, scheme=scheme, **{"columns": "api00", "sample_weight": "pw"} | more
    )


def agrees(result, expected, tolerance=1e-9):
    np.testing.assert_allclose(np.ravel(result.t0), expected["t0"], tolerance)
    np.testing.assert_allclose(np.ravel(result.se), expected["se"], tolerance)


@pytest.mark.parametrize("mse", [False, True])
@pytest.mark.parametrize("method", CASES)
def test_each_method_agrees_with_r(method, mse):
    scheme, expected = scheme_of(method, mse=mse), CASES[method]["mse" if mse else "mean"]
    agrees(run(scheme, rk.stats.total), expected["total"])
    agrees(run(scheme, rk.stats.ratio, columns=["api00", "api99"]), expected["ratio"])
    agrees(run(scheme, by="awards"), expected["by"])
    plain = run(scheme, lambda x, sample_weight: np.average(x, weights=sample_weight))
    agrees(plain, expected["mean"])
    close(rk.ci.auto(plain), stats.t.interval(0.95, expected["df"], plain.t0, plain.se))
    assert len(rk.ci.auto(plain).notes) == 1  # The reason for the pick.
    data = SCHOOLS.assign(y=1.0 * (SCHOOLS["awards"] == "Yes"))
    wls = sm.WLS.from_formula("api00 ~ api99", data, weights=data["pw"]).fit()
    agrees(rk.models.boot_model(wls, scheme=scheme), expected["wls"])
    glm = sm.GLM.from_formula(
        "y ~ api99", data, family=sm.families.Binomial(), var_weights=data["pw"]
    )
    agrees(rk.models.boot_model(glm.fit(), scheme=scheme), expected["glm"], 1e-7)


def test_the_base_weight_is_not_applied_twice():
    close(run(scheme_of("brr"), rk.stats.total).t, SCHOOLS["api00"] @ W)
    assert noted(
        rk.ci.auto(run(ReplicateWeights(W / SCHOOLS[["pw"]].to_numpy(), "brr"))), "multiply each"
    )


def test_names_frames_and_workers_agree():
    polars, expected = pl.DataFrame(WIDE.to_dict("list")), run(scheme_of("brr")).t
    for weights in (
        NAMES,
        WIDE.columns[-len(NAMES) :],
        WIDE[NAMES],
        WIDE[NAMES].astype("Float64"),
        polars[NAMES],
    ):
        close(run(ReplicateWeights(weights, "brr")).t, expected)
    close(run(ReplicateWeights(NAMES, "brr"), data=polars, n_jobs=2).t, expected)


@pytest.mark.parametrize("weights", [NAMES, W, WIDE[NAMES]], ids=["names", "matrix", "frame"])
def test_rows_that_a_fit_dropped_leave_the_weights_too(weights):
    data = WIDE.assign(api99=WIDE["api99"].mask(WIDE.index == 5))
    fit = lambda d: sm.WLS.from_formula("api00 ~ api99", d, weights=d["pw"]).fit()
    expected = rk.models.boot_model(
        fit(data.dropna()), scheme=ReplicateWeights(np.delete(W, 5, 0), "brr")
    )
    close(rk.models.boot_model(fit(data), scheme=ReplicateWeights(weights, "brr")).t, expected.t)


def test_a_file_keeps_it_and_nothing_adds_replicates(tmp_path):
    (result := run(scheme_of("fay", mse=True, df=30))).save(tmp_path / "file")
    loaded = rk.load(tmp_path / "file", rk.stats.mean, WIDE)
    close(rk.ci.auto(loaded), stats.t.interval(0.95, 30, result.t0, result.se))
    assert "Judkins 1990" in rk.report.methods_text(rk.boot_ci(loaded))
    with pytest.raises(ValueError, match="no more"):
        rk.extend(loaded, 1)
    with pytest.raises(ValueError, match="Leave R out"):
        run(scheme_of("fay"), R=999)
    with pytest.raises(ValueError, match="Use one of: normal"):
        rk.ci.percentile(loaded)


def test_a_replicate_with_no_factor_is_left_out_of_the_mean():
    rscales = [0] + [1] * (len(NAMES) - 1)
    close(
        run(ReplicateWeights(W, "jkn", rscales=rscales)).se,
        run(ReplicateWeights(W[:, 1:], "jkn", rscales=1)).se,
    )


def test_jackknife_weights_are_doubted_for_a_quantile():
    assert noted(rk.ci.auto(run(scheme_of("jk1"), np.median)), "not smooth")
    assert not noted(rk.ci.auto(run(scheme_of("brr"), np.median)), "not smooth")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ReplicateWeights(W, "fay"), "rho="),
        (lambda: ReplicateWeights(W, "brr", rho=0.5), "rho= is for"),
        (lambda: ReplicateWeights(W, "jkn"), "needs rscales"),
        (lambda: ReplicateWeights(W, "jkn", rscales=[1, 1]), "has 2 values"),
        (lambda: ReplicateWeights(W[:, 0], "brr"), "two or more columns"),
        (lambda: run(ReplicateWeights(W.T, "brr")), "a column for each replicate"),
        (lambda: run(ReplicateWeights(-W, "brr")), "adds up to -.*not their total"),
        (lambda: run(ReplicateWeights(["w0", "nope"], "brr")), "not a column"),
        (lambda: run(ReplicateWeights(WIDE[NAMES][::-1], "brr")), "another order"),
        (lambda: run(scheme_of("brr"), sample_weight=None), "Pass sample_weight="),
        (lambda: run(scheme_of("brr"), sample_weight=WIDE["w0"]), "full-sample weight of 0"),
        (lambda: run(scheme_of("brr"), strata="h"), "already hold the design"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()

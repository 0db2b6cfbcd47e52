import numpy as np
import pytest

import resamplekit as rk
from resamplekit.report import methods_text
from tests.helpers import lognormal

X = lognormal(60)


def says(interval, *phrases):
    text = methods_text(interval)
    assert [phrase for phrase in phrases if phrase not in text] == [], text


def test_the_whole_text():
    result = rk.boot(np.mean, X, 1999, rng=7, strata=np.arange(60) % 2, clusters=np.arange(60) % 30)
    assert methods_text(rk.ci.bca(result, 0.9)) == (
        "We estimated the mean. We drew 1,999 bootstrap resamples of the 30 clusters (60 observations), "
        "within 2 strata. The 90% confidence interval was computed by the bias-corrected and "
        "accelerated (BCa) method (Efron 1987). The limits were computed with the acceleration from "
        f"jackknife influence values. We used resamplekit {rk.__version__}, with seed 7."
    )


def test_dropped_replicates_sides_scales_and_r():
    result = rk.boot(lambda x: x.mean() if X[0] in x else np.nan, X, 999, rng=rk.RSeed(5))
    interval = rk.ci.basic(result, alternative="less", convention="r", transform="log")
    says(
        interval,
        f"In {result.n_failed} resamples",
        "was not finite; they were excluded",
        "upper confidence limit",
        "log scale",
        "set.seed(5)",
        "boot.ci",
    )


def test_schemes_are_named_and_cited():
    says(rk.ci.hdi(rk.boot(np.mean, X, 99, scheme=rk.schemes.Bayesian())), "credible", "Rubin 1981")
    says(
        rk.ci.basic(rk.boot(np.mean, X, 99, scheme=rk.schemes.MovingBlock(3))), "length 3", "Künsch"
    )
    says(rk.ci.percentile(rk.BootResult.from_replicates(1, X)), "60 supplied replicates")


def test_methods_that_draw_nothing_claim_no_replicates():
    for interval in (rk.ci.abc(rk.boot(np.mean, X, 9)), rk.roc.delong(X > 1, X[::-1])):
        assert not {"resamples", "seed"} & set(methods_text(interval).split())


def test_a_table_names_each_method_by_what_it_is():
    methods = {"best": "studentized", "mine": lambda r, level: (0, 9)}
    table = rk.boot_ci(rk.boot(np.mean, X, 99), methods, [0.9, 0.95])
    says(
        table,
        "90% and 95% confidence intervals were",
        "bootstrap-t",
        "from the jackknife",
        'user-defined method "mine"',
    )
    with pytest.raises(TypeError, match="Pass an interval"):
        methods_text(rk.boot(np.mean, X, 9))


def test_it_is_true_of_picked_outputs_mixed_tables_and_foreign_intervals():
    result = rk.boot({"sd": np.std, "median": np.median}, X, 99, rng=1)
    interval = rk.ci.basic(result, transform="auto")
    says(interval, "on the log scale for the sd")
    assert "log" not in methods_text(interval["median"])
    says(rk.ci.band(result), "95% simultaneous confidence")
    foreign = lambda r, level: rk.ci.percentile(rk.boot(np.std, X, 55), level)
    table = rk.boot_ci(result["sd"], {"mine": foreign, "abc": "abc", "bca": "bca"}, convention="r")
    says(table, 'user-defined method "mine"', "which uses no resamples", "99 bootstrap")
    assert 'convention "r"' in table.to_markdown()


def test_weights_models_and_maps_are_described_and_survive_a_file(tmp_path):
    import statsmodels.api as sm

    x = np.arange(20.0)
    fit = sm.OLS(np.sin(x), sm.add_constant(x)).fit()
    wild = rk.models.boot_model(fit, 99, "wild", weights="webb", rng=1)
    wild.map(np.exp).save(tmp_path / "result")
    text = lambda result: rk.report.methods_text(rk.ci.percentile(result))
    for phrase in ("Webb 2023", "refitted the", "exponential of the coefficients"):
        assert phrase in text(rk.load(tmp_path / "result"))
    assert "sampling weight" in text(rk.boot(np.mean, x, 99, sample_weight=x))
    assert "weight" not in text(rk.boot(np.mean, x, 99))
    with pytest.raises(ValueError, match="do not pass through map"):
        rk.ci.studentized(wild.map(np.exp))
    cases = rk.models.boot_model(fit, 99, rng=1).map(np.exp)
    assert any("through map" in note for note in rk.ci.studentized(cases).notes)

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import resamplekit as rk
from tests.helpers import close, noted

rng = np.random.default_rng(0)
DATA = pd.DataFrame({"x": rng.normal(size=60), "arm": ["a", "b"] * 30, "id": np.arange(60) // 2})
DATA["m"] = DATA.x + rng.normal(size=60)
DATA["y"] = DATA.m + rng.normal(size=60)
DATA["w"] = rng.uniform(1, 2, 60)


def model(formula="m ~ x", data=DATA, R=199, rng=1, **options):
    return rk.models.boot_model(smf.ols(formula, data).fit(), R, rng=rng, **options)


def of(statistic, column, data=DATA, R=199, **options):
    return rk.boot(statistic, data, R, columns=column, rng=1, **options)


def indirect(**options):
    paths = rk.combine({"a": model(**options)["x"], "b": model("y ~ m + x", **options)["m"]})
    return paths.map(lambda v: v["a"] * v["b"])


def by_hand(d):
    b = np.linalg.lstsq(np.column_stack([d.m, d.x, np.ones(len(d))]), d.y)[0][0]
    return np.polyfit(d.x, d.m, 1)[0] * b


@pytest.mark.parametrize("design", [{}, {"strata": "arm"}, {"clusters": "id"}])
def test_mediation_equals_one_function_of_the_rows(design):
    ours, expected = indirect(**design), rk.boot(by_hand, DATA, 199, rng=1, **design)
    close(ours.t, expected.t)
    close(rk.influence(ours), rk.influence(expected), 1e-8)
    for method in (rk.ci.bca, rk.ci.auto):
        close(method(ours), method(expected), 1e-7)
    close(rk.boot_test(ours, 0.5).pvalue, rk.boot_test(expected, 0.5).pvalue, 1e-6)


@pytest.mark.parametrize("method", ["auto", "bca", "studentized", "percentile"])
def test_each_output_keeps_its_own_interval(method):
    results = {
        "fit": model(),
        "median": of(np.median, "y"),
        "share": rk.boot(np.mean, DATA.y > 0, 199, rng=1),
    }
    combined = rk.combine(results)
    assert combined.names == ("fit[Intercept]", "fit[x]", "median", "share")
    together = rk.boot_ci(combined, method)[method]
    for name, result in results.items():
        alone = rk.boot_ci(result, method)[method]
        close(np.ravel(together[name]), np.ravel(alone))
        close(np.ravel(rk.boot_ci(combined[name], method)[method]), np.ravel(alone))
        assert together[name].methods == alone.methods
    close(rk.ci.order(combined["median"]), rk.ci.order(results["median"]))
    close(rk.ci.auto(combined["fit[x]"].map(np.exp)), np.exp(rk.ci.auto(results["fit"]["x"])))


def test_contrasts_set_like_against_like():
    gap = rk.combine({"crude": model("y ~ x"), "adjusted": model("y ~ x + m")}).contrasts()
    assert gap.names == ("crude - adjusted[Intercept]", "crude - adjusted[x]")
    close(gap["crude - adjusted[x]"].t, indirect().t)
    text = rk.report.methods_text(rk.report.table(rk.ci.auto(gap), tests=rk.boot_test(gap)))
    assert text.count("refitted") == 1
    with pytest.raises(ValueError, match="no output in common"):
        rk.combine({"a": model(), "b": of(np.mean, "y")}).contrasts()


@pytest.mark.parametrize(
    "options",
    [
        {"scheme": rk.schemes.Bayesian()},
        {"scheme": rk.schemes.Survey(), "sample_weight": "w", "clusters": "id"},
        {"scheme": rk.schemes.Stationary(3)},
        {"scheme": rk.schemes.Subsample(15)},
        {"by": "arm", "strata": "arm"},
    ],
    ids=["Bayesian", "Survey", "Stationary", "Subsample", "groups"],
)
def test_other_designs_give_what_a_dict_of_statistics_does(options):
    ours = rk.combine({"a": of(np.mean, "y", **options), "b": of(np.median, "y", **options)})
    expected = of({"a": np.mean, "b": np.median}, "y", **options)
    last = len(ours.names) - 1
    gap = lambda v: v.ravel()[0] - v.ravel()[last]
    close(rk.ci.auto(ours.map(gap)), rk.ci.auto(expected.map(gap)))


def test_counted_rows():
    options = {"counts": [1, 3] * 30}
    ours = rk.combine({"a": of(np.mean, "y", **options), "b": of(np.std, "y", **options)})
    expected = of({"a": np.mean, "b": np.std}, "y", **options)
    close(
        rk.ci.studentized(ours.contrasts(), inner=20),
        rk.ci.studentized(expected.contrasts(), inner=20),
    )


def test_metrics_of_different_predictions_do_not_share_a_tally():
    results = {k: rk.boot(rk.metrics.f1, (DATA.y > 0, DATA[k] > 0), 99, rng=1) for k in "xm"}
    gap = rk.combine(results).contrasts()
    compared = rk.compare(rk.metrics.f1, DATA.y > 0, DATA[["x", "m"]] > 0, 99, rng=1)["x - m"]
    close(np.ravel(rk.ci.studentized(gap, inner=20)), rk.ci.studentized(compared, inner=20))


def test_a_closed_form_jackknife_joins_a_grouped_one():
    x = np.random.default_rng(1).exponential(size=5001)
    own = lambda x: x.mean()
    results = {"a": rk.boot(np.var, x, 49, rng=1), "b": rk.boot(own, x, 49, rng=1)}
    expected = rk.boot({"a": np.var, "b": own}, x, 49, rng=1)
    close(rk.ci.bca(rk.combine(results).contrasts()), rk.ci.bca(expected.contrasts()), 1e-7)


def test_extending_saving_pickling_and_workers(tmp_path):
    result = indirect()
    close(rk.extend(indirect(R=99), 100).t, result.t)
    close(rk.ci.auto(indirect(n_jobs=2)), rk.ci.auto(result))
    close(rk.ci.auto(pickle.loads(pickle.dumps(result))), rk.ci.auto(result))
    result.save(tmp_path / "ab")
    close(rk.ci.bca(rk.load(tmp_path / "ab")), rk.ci.bca(result))
    with pytest.raises(ValueError, match="combined from several"):
        rk.load(tmp_path / "ab", data=DATA)
    with pytest.raises(ValueError, match="results that were combined"):
        result.sample(0)
    model()["x"].save(tmp_path / "a")
    loaded = rk.combine({"a": rk.load(tmp_path / "a"), "b": model("y ~ m + x")["m"]})
    close(rk.ci.bca(loaded.map(np.prod)), rk.ci.bca(result))


def test_a_note_of_one_result_names_it():
    failing = lambda x: 1 / int(x[0] > 0)
    x = np.append(1, DATA.x[1:])
    results = {
        "odd": rk.boot(failing, x, 99, rng=1, on_error="nan"),
        "b": rk.boot(np.mean, x, 99, rng=1),
    }
    assert noted(rk.ci.percentile(rk.combine(results)), "odd: The statistic raised")


def without(column, row):
    return DATA.assign(**{column: DATA[column].mask(DATA.index == row)})


def on_arrays(row):
    fit = sm.OLS(without("y", row).y.to_numpy(), np.ones(60), missing="drop").fit()
    return rk.models.boot_model(fit, 199, rng=1)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (model, lambda: model(rng=2), "seeds are 1 and 2"),
        (model, lambda: model(R=99), "R is 199 in one and 99"),
        (model, lambda: model(strata="arm"), "strata differ"),
        (model, lambda: model(clusters="id"), "clusters differ"),
        (model, lambda: model(scheme=rk.schemes.Bayesian()), "schemes draw differently"),
        (model, lambda: model(data=without("m", 3)), "60 rows and the other of 59"),
        (model, lambda: model(data=DATA.sort_values("x")), "other labels, or another order"),
        (model, lambda: of(np.mean, "y", DATA[::-1]), "other labels, or another order"),
        (lambda: model(data=without("m", 3)), lambda: model(data=without("m", 4)), "other labels"),
        (lambda: on_arrays(3), lambda: on_arrays(4), "other labels"),
        (lambda: model(method="wild"), lambda: model(method="wild"), "share those errors"),
        (model, lambda: model(method="parametric"), "share those errors"),
        (model, lambda: rk.BootResult.from_replicates(0, np.arange(199)), "replicates alone"),
        (model, lambda: rk.boot_imputed(np.mean, DATA.x, lambda d, s: d, 199, rng=1), "is imputed"),
    ],
)
def test_other_resamples_are_refused(first, second, message):
    with pytest.raises(ValueError, match=message):
        rk.combine({"a": first(), "b": second()})


def test_a_file_remembers_which_rows_were_kept(tmp_path):
    model(data=without("m", 3)).save(tmp_path / "a")
    with pytest.raises(ValueError, match="other labels"):
        rk.combine({"a": rk.load(tmp_path / "a"), "b": model(data=without("m", 4))})


@pytest.mark.parametrize(
    "coarsen", [lambda d: d, lambda d: (3 * d).round(), lambda d: 1 * (d > 0.5)]
)
def test_rows_that_were_sorted_and_renumbered_are_noted(coarsen):
    data = coarsen(DATA[["x", "m", "y"]])
    with pytest.warns(rk.ResampleWarning, match="same values in different rows"):
        rk.combine(
            {"a": model(data=data), "b": model(data=data.sort_values("y", ignore_index=True))}
        )


def test_rows_that_nothing_links_are_said_to_be_paired_by_position():
    results = {name: rk.boot(np.mean, DATA[name].to_numpy(), 99, rng=1) for name in "xy"}
    assert noted(rk.ci.normal(rk.combine(results)), "taken to be the same units")


@pytest.mark.filterwarnings("error")
def test_the_same_rows_in_any_container_are_not():
    kept = without("m", 3)
    results = {
        "fit": model(data=kept),
        "frame": of(np.mean, "y", kept.dropna()),
        "array": rk.boot(np.mean, kept.dropna().w.to_numpy(), 199, rng=1),
    }
    assert len(rk.combine(results).names) == 4

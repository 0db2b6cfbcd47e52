"""The refit that a user's statistic gets."""

import copy

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import resamplekit as rk
from resamplekit.models import boot_model
from resamplekit.models._refitting.labels import told_apart
from tests.helpers import close
from tests.models.families.examples import EXAMPLES, D

# Any note on the statistic fails a test that does not expect it.
pytestmark = pytest.mark.filterwarnings("error:(?s).*statistic:resamplekit.ResampleWarning")
GAP = D.assign(x=D.x.mask(D.row == 2)).reset_index(drop=True)
X = sm.add_constant(D.x.to_numpy())


def run(fit, statistic, method="cases", **options):
    return boot_model(fit, 3, method, statistic=statistic, rng=1, **options)


@pytest.mark.parametrize(
    ("strata", "label"),
    [(D.sex, "f"), (D.sex.astype("category"), "m"), (1 - D.row % 2, 0), (D.row % 2 + 1.5, 2.5)],
)
@pytest.mark.parametrize("formula", [True, False])
def test_a_cox_refit_has_the_users_strata(strata, label, formula):
    def fit(rows):
        d, own = D.iloc[rows], strata.iloc[rows]
        if formula:
            return smf.phreg("time ~ x", d, strata=own).fit()
        return sm.PHReg(d.time.values, d[["x"]].values, strata=np.asarray(own)).fit()

    hazard = lambda refit: float(refit.baseline_cumulative_hazard_function[label](2))
    result = run(fit(D.row), hazard)
    close(result.t0, hazard(fit(D.row)))
    close(result.t[2], hazard(fit(result.indices(2))), 1e-7)


@pytest.mark.parametrize(
    ("make", "label", "n_jobs"),
    [
        (lambda d: smf.mixedlm("y ~ x", d, groups="id"), 23, 2),
        (lambda d: smf.mixedlm("y ~ x", d, groups="name"), "p23", None),
        (lambda d: sm.MixedLM(d.y.values, X, d.id.values), 23, None),
    ],
)
def test_a_mixed_refit_has_the_users_groups(make, label, n_jobs):
    def effects(refit):
        first, *_ = refit.random_effects.values()
        return [refit.random_effects[label].iloc[0], first.iloc[0]]

    fit = make(D).fit()
    result = run(fit, effects, "parametric", n_jobs=n_jobs)
    close(result.t0, effects(fit), 1e-3)
    close(result.t[2], effects(make(D.assign(y=result.sample(2))).fit()), 1e-3)


def test_a_variance_component_keeps_the_names_of_its_effects():
    d = D.assign(y=D.y + D.school * 2)
    fit = smf.mixedlm("y ~ x", d, groups="school", vc_formula={"p": "0 + name"}).fit()
    effect = lambda refit: refit.random_effects[1]["p[name[p27]]"]
    close(run(fit, effect, "parametric").t0, effect(fit), 1e-3)


@pytest.mark.parametrize(
    ("make", "column", "options"),
    [
        (lambda: smf.mixedlm("y ~ x", D, groups="id").fit(), "id", {}),
        (lambda: smf.gee("y ~ x", "name", D).fit(), "name", {}),
        (lambda: smf.phreg("time ~ x", D).fit(groups=D.name), "name", {}),
        (lambda: smf.ols("y ~ x", D).fit(), "name", {"clusters": "name"}),
    ],
)
def test_a_group_drawn_twice_is_told_apart(make, column, options):
    def count(refit):
        frame = refit.model.data.frame
        labels = frame[column].to_numpy()
        assert list(getattr(refit.model, "groups", labels)) == list(labels)
        true_to_data = labels == D[column].to_numpy()[frame.row]
        assert (true_to_data | ~frame[column].isin(D[column])).all()
        return [len(set(labels)), len(set(labels[true_to_data]))]

    result = run(make(), count, **options)
    distinct = [D.id.iloc[rows].nunique() for rows in result.indices()]
    assert max(distinct) < 12
    close(result.t, np.column_stack([[12] * 3, distinct]))


@pytest.mark.parametrize(
    "labels",
    [
        np.array([127, 3], np.int8),
        np.array([True, False]),
        np.array(["a", "a (2)"]),
        np.array([4, 2], object),
        np.array(["2020-01-02", "2020-01-01"], "M8[D]"),
    ],
)
def test_new_labels_clash_with_none(labels):
    new = told_apart(labels[[0, 0, 0, 0]], np.array([5, 5, 1, 2]), labels).tolist()
    assert new[:2] == [labels.tolist()[0]] * 2
    assert len({*new, *labels.tolist()}) == 4


@pytest.mark.parametrize("method", ["wild", "residuals", "parametric"])
def test_fixed_rows_keep_their_index(method):
    fit = smf.ols("y ~ x", GAP).fit()
    result = run(fit, lambda refit: refit.fittedvalues.loc[10], method)
    close(result.t0, fit.fittedvalues.loc[10])
    close(result.t, boot_model(fit, 3, method, rng=1).t @ [1, GAP.x[10]])


def test_drawn_rows_are_numbered_and_a_label_is_noted():
    fit = smf.ols("y ~ x", GAP).fit()
    with pytest.warns(rk.ResampleWarning, match="numbered from 0"):
        result = run(fit, lambda refit: refit.fittedvalues.loc[10])
    close(result.t0, fit.fittedvalues.iloc[10])
    run(fit, lambda refit: refit.fittedvalues.iloc[10])


def test_a_statistic_that_differs_on_the_fit_is_noted():
    fit = smf.ols("y ~ x", GAP).fit()
    with pytest.warns(rk.ResampleWarning, match="is 60 for the fit, but 59"):
        run(fit, lambda refit: len(refit.model.data.frame))
    noise = np.random.default_rng(0)
    run(fit, lambda refit: len(refit.model.data.frame) + noise.normal(0, 0.01))


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_slack_of_an_optimizer_is_not_noted(name):
    run(EXAMPLES[name](D), lambda refit: np.r_[refit.params, refit.bse, refit.pvalues])


def test_reading_by_position_still_works():
    fit = EXAMPLES["OLS"](D)
    result = run(fit, lambda refit: refit.fittedvalues[0], "wild")
    close(result.t, boot_model(fit, 3, "wild", rng=1).t @ X[0])
    cox = EXAMPLES["PHReg"](D)
    by_label = lambda label: lambda f: float(f.baseline_cumulative_hazard_function[label](2))
    close(run(cox, by_label(0)).t, run(cox, by_label("m")).t, 1e-7)


def test_groups_numbered_from_0_can_be_gone_through_but_not_confused():
    fit = smf.mixedlm("y ~ x", D.assign(id=30 - D.id), groups="id").fit()
    by_number = lambda f: np.std([f.random_effects[g].iloc[0] for g in range(12)])
    by_value = lambda f: np.std([each.iloc[0] for each in f.random_effects.values()])
    close(run(fit, by_number).t, run(fit, by_value).t, 1e-6)
    plain = boot_model(fit, 3, rng=1)
    lost = int(np.flatnonzero(plain.frequencies(0)[::5] == 0)[0])
    with pytest.raises(KeyError):
        run(fit, lambda f: f.random_effects[lost].iloc[0])


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (GAP, {"n_jobs": 2}),
        (GAP.set_axis(GAP.school), {"strata": "sex"}),
        (GAP, {"scheme": rk.schemes.CircularBlock(3)}),
        ({key: GAP[key].to_numpy() for key in GAP} | {"k": 3}, {}),
        (pl.DataFrame({key: GAP[key].to_numpy() for key in ("row", "x", "y")}), {}),
    ],
)
def test_the_frame_holds_the_drawn_rows(data, options):
    fit = smf.ols("y ~ x", data).fit()
    rows = lambda refit: np.asarray(refit.model.data.frame["row"])[-50:]
    result = run(fit, rows, **options)
    close(result.t, GAP.dropna().row.to_numpy()[result.indices()][:, -50:])
    assert type(result.sample(0)["endog"]) is np.ndarray
    assert list(result.sample(0)) == ["endog", "exog"]


def test_a_fit_of_arrays_has_its_response_and_design_as_the_frame():
    result = run(sm.OLS(D.y.values, X).fit(), lambda refit: refit.model.data.frame["x1"].mean())
    close(result.t, D.x.to_numpy()[result.indices()].mean(axis=1))


def test_a_statistic_may_change_or_copy_what_it_gets():
    def changing(refit):
        refit.model.data.frame["x"] = 1.0
        return refit.predict(copy.deepcopy(refit).model.data.frame).mean()

    d = D.copy()
    fit = smf.ols("y ~ x", d).fit()
    close(run(fit, changing).t, boot_model(fit, 3, rng=1).t.sum(axis=1))
    pd.testing.assert_frame_equal(d, D)


def test_the_frame_is_that_of_the_call_and_of_the_fit():
    d = D.reset_index(drop=True)
    fit, mean = smf.ols("y ~ x", d).fit(), lambda refit: refit.model.data.frame.w.mean()
    short, long = (boot_model(fit, R, statistic=mean, rng=1) for R in (2, 4))
    d[:] = d.sort_values("w").reset_index(drop=True)
    close(rk.extend(short, 2).t, long.t)
    with pytest.raises(ValueError, match="changed after the fit"):
        run(fit, mean)
    run(fit, lambda refit: refit.params)


def test_an_observed_response_behind_a_transformed_one_is_noted():
    fit = smf.ols("np.log(time) ~ x", D).fit()
    with pytest.warns(rk.ResampleWarning, match="'time'.*model.endog"):
        run(fit, lambda refit: refit.model.data.frame.time.mean(), "wild")
    run(fit, lambda refit: refit.predict(refit.model.data.frame).mean(), "wild")
    run(fit, lambda refit: refit.model.data.frame.time.mean())

"""Data that change after the fit or the call, and labels that disagree with positions."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import resamplekit as rk
from resamplekit.models import boot_model, validate
from tests.helpers import close
from tests.models.bootstrap.test_boot_model import D, F

pytestmark = pytest.mark.filterwarnings("ignore:The inplace keyword")
FORMULAS = ["y ~ x", "np.log(positive) ~ g", "b ~ bs(w, df=4) + x", "y ~ 1"]


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("name", ["clusters", "strata"])
@pytest.mark.parametrize("gaps", [False, True])
def test_labels_from_a_frame_sorted_after_the_fit_are_refused(formula, name, gaps):
    d = D.assign(x=D.x.mask((D.index % 7 == 0) & gaps))
    fit, before = smf.ols(formula, d).fit(), d.c.to_numpy().copy()
    expected = boot_model(fit, 5, rng=1, **{name: "c"}).t
    d.sort_values("o", inplace=True, ignore_index=True)
    for labels in ("c", d.c, d.c.astype(str), d.c.to_numpy()):
        with pytest.raises(ValueError, match="changed after the fit"):
            boot_model(fit, 5, **{name: labels})
    close(boot_model(fit, 5, rng=1, **{name: before}).t, expected)


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d.sort_values(["c", "o"], inplace=True, ignore_index=True),
        lambda d: d.update({"positive": np.log(d.positive)}),
        lambda d: d.update({"x": d.x**2}),
        lambda d: d.pop("x"),
    ],
)
def test_changes_that_leave_rows_in_their_clusters_are_harmless(change):
    d = D.copy()
    fit = smf.ols("positive ~ x + g", d).fit()
    expected = boot_model(fit, 5, rng=1, clusters="c").t
    change(d)
    close(boot_model(fit, 5, rng=1, clusters="c").t, expected)


def test_arrays_changed_after_the_fit_are_refused():
    y, groups = D.y.to_numpy().copy(), D.c.to_numpy().copy()
    x = sm.add_constant(D.x.to_numpy())
    fit = sm.OLS(y, x).fit(cov_type="cluster", cov_kwds={"groups": groups})
    groups %= 3
    with pytest.raises(ValueError, match="changed after the fit"):
        boot_model(fit, 5)
    y.sort()
    with pytest.raises(ValueError, match="data were changed"):
        boot_model(fit, 5, clusters=D.c)


@pytest.mark.parametrize("method", ["cases", "parametric"])
@pytest.mark.parametrize("statistic", [None, lambda f: f.bse])
def test_a_result_keeps_its_own_weights_offset_and_family(method, statistic):
    w, o, family = D.k.to_numpy() * 1.0, D.o.to_numpy().copy(), F.NegativeBinomial(alpha=0.4)
    fit = smf.glm("count ~ x", D, family=family, var_weights=w, offset=o).fit()
    short, long = (boot_model(fit, R, method, rng=1, statistic=statistic) for R in (3, 6))
    w[:50], o[:50], family.alpha, family.variance.alpha = 9, 1, 3, 3
    close(rk.extend(short, 3).t[3:], long.t[3:])


def test_repeated_labels_in_another_order_are_noted():
    d = D.set_index(D.c)
    fit = smf.ols("y ~ x", d).fit()
    with pytest.warns(rk.ResampleWarning, match="another order"):
        boot_model(fit, 5, clusters=d.sort_values("x").c)
    with warnings.catch_warnings(action="error"):
        boot_model(fit, 5, clusters=d.c)


def test_validate_notes_labels_in_another_order():
    def run(data, **options):
        return validate(lambda d: 0, lambda _, d: np.mean(d[0]), data, 5, rng=1, **options)

    moved = D.sort_values("x")
    for data, options in [
        ((D.x, moved.y), {}),
        ((D.x, D.y), {"clusters": moved.c}),
        ((D.x, D.y), {"strata": (D.g, moved.g), "paired": False}),
    ]:
        with pytest.warns(rk.ResampleWarning, match="another order"):
            assert "another order" in run(data, **options).notes[0]
    with warnings.catch_warnings(action="error"):
        run((moved.x, moved.y), clusters=moved.c)
        run((D.x, pd.Series(D.y.to_numpy(), D.index + 1000)))
        run((D.x, moved.y), paired=False)

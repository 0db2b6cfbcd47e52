"""What every family of regressions must do. A new one needs only its line in `EXAMPLES`."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest
import statsmodels.api as sm

import resamplekit as rk
from resamplekit.models import boot_model
from resamplekit.models._bootstrap.checks import METHODS
from resamplekit.models._refitting.columns import read_columns
from resamplekit.models._refitting.family import (
    FAMILIES,
    Family,
    coefficient_names,
    read_fit,
    register,
)
from tests.helpers import close, noted
from tests.models.families.examples import EXAMPLES, D

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(params=sorted(name for name, family in FAMILIES.items() if not family.is_series))
def make(request):
    return EXAMPLES[request.param]


def test_it_states_what_it_can_do(make):
    fit = make(D)
    family, columns = read_fit(fit)
    assert {len(column) for column in columns.values()} == {len(D)}
    assert not any(np.shares_memory(each, fit.model.exog) for each in columns.values())
    estimates = pickle.loads(pickle.dumps(family)).estimates(columns)
    assert len(estimates) == len(set(family.names))
    if family.batched:
        close(family.solver(columns).params, estimates)
    if family.has_errors:
        np.testing.assert_allclose(family.errors(columns, {}), fit.bse, rtol=1e-3)
    for method in set(METHODS) - set(family.methods):
        with pytest.raises(ValueError, match="not valid"):
            boot_model(fit, 2, method)


def test_a_refit_holds_its_own_rows_under_each_method(make):
    d = D.assign(x=D.x.mask(D.row == 2))
    fit, kept = make(d), d.dropna()

    def statistic(refit):
        frame, model = refit.model.data.frame, refit.model
        response = frame[model.formula.split()[0]]
        mismatch = np.abs(frame.x - model.exog[:, -1]) + np.abs(response - model.endog)
        same_index = frame.index.equals(model.data.row_labels)
        return [np.asarray(refit.params)[0], mismatch.max(), same_index, frame.index[5]]

    for method in read_fit(fit)[0].methods:
        result = boot_model(fit, 2, method, statistic=statistic, rng=1)
        close(result.t[:, 0], boot_model(fit, 2, method, rng=1).t[:, 0], 1e-6)
        label = 5 if method == "cases" else kept.index[5]
        close(result.t[:, 1:], [[0, True, label]] * 2)


def test_a_statistic_is_compared_with_its_value_for_the_fit(make):
    fit = make(D)
    fit.model.mark = 1.0
    result = boot_model(fit, 2, statistic=lambda f: getattr(f.model, "mark", 0.0), rng=1)
    assert noted(rk.ci.basic(result), "is 1 for the fit, but 0")


def test_a_design_short_of_rank_has_no_estimate(make):
    family, columns = read_fit(make(D))
    columns["exog"][:, -1] = 0
    assert family.estimates(columns) is None
    assert family.refit(columns) is None
    assert family.failure(columns).cause == "rank"


@pytest.fixture
def toy_family():
    """All that a new family's file holds."""

    @register("GLS")
    @dataclass(frozen=True, eq=False, kw_only=True)
    class Toy(Family):
        @classmethod
        def read(cls, fit):
            names = coefficient_names(fit.model)
            family = cls(names=names, description="toy model", methods=("cases", "parametric"))
            return family, read_columns(fit.model)

        def fit(self, columns, labels, options):
            return sm.GLS(*labels.arrays(columns["endog"], columns["exog"])).fit()

        def simulate(self, columns, estimates, rng):
            return rng.normal(columns["exog"] @ estimates)

    yield
    del FAMILIES["GLS"]


@pytest.mark.usefixtures("toy_family")
def test_a_new_family_needs_no_change_elsewhere():
    fit, ols = sm.GLS.from_formula("y ~ x", D).fit(), EXAMPLES["OLS"](D)
    close(*(boot_model(f, 5, clusters="school", rng=1).t for f in (fit, ols)))
    ours, expected = (rk.ci.studentized(boot_model(f, 19, rng=1), 0.8) for f in (fit, ols))
    close(ours.high, expected.high)
    assert "refitted the toy model" in rk.report.methods_text(ours)
    drawn = boot_model(fit, 3, statistic=lambda refit: refit.model.data.frame.row.values, rng=1)
    close(drawn.t, drawn.indices())
    simulated = boot_model(fit, 3, "parametric", rng=1)
    close(simulated.t[2], sm.OLS(simulated.sample(2), fit.model.exog).fit().params)
    with pytest.raises(ValueError, match="Use 'cases', 'parametric'"):
        boot_model(fit, 3, "wild")

"""Clusters, strata and schemes, on the rows that a fit kept."""

from dataclasses import dataclass

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import resamplekit as rk
from resamplekit.models import boot_model
from resamplekit.schemes import Scheme, Traits
from tests.helpers import close, noted
from tests.models.families.examples import EXAMPLES, D

pytestmark = pytest.mark.filterwarnings("ignore")
GAPS = D.assign(x=D.x.mask(D.row.isin([2, 31, 59]))).reset_index(drop=True)


@pytest.mark.parametrize("model", ["GEE", "MixedLM", "PHReg", "NegativeBinomial"])
@pytest.mark.parametrize("name", ["clusters", "strata"])
def test_labels_may_include_the_rows_that_the_fit_dropped(model, name):
    complete = GAPS.dropna()
    expected = boot_model(EXAMPLES[model](complete), 2, rng=1, **{name: complete.school.values}).t
    fit = EXAMPLES[model](GAPS)
    forms = [GAPS.school.to_numpy(), list(GAPS.school.astype(str)), GAPS.school]
    for labels in forms if model == "MixedLM" else [*forms, "school"]:
        close(boot_model(fit, 2, rng=1, **{name: labels}).t, expected, 1e-6)


@pytest.mark.parametrize(
    "index", [GAPS.name, GAPS.row[::-1].to_numpy(), "r" + GAPS.row.astype(str)]
)
def test_a_gee_finds_its_rows_under_any_index(index):
    expected = boot_model(EXAMPLES["GEE"](GAPS), 2, rng=1, clusters="school").t
    fit = EXAMPLES["GEE"](GAPS.set_axis(list(index)))
    for clusters in ("school", GAPS.school.to_numpy()):
        close(boot_model(fit, 2, rng=1, clusters=clusters).t, expected)


def test_what_a_mixed_model_forgot_is_asked_for():
    fit = EXAMPLES["MixedLM"](GAPS)
    close(boot_model(fit, 2, rng=1, clusters="id").t, boot_model(fit, 2, rng=1).t, 1e-6)
    with pytest.raises(ValueError, match=r"clusters=data\['school'\]"):
        boot_model(fit, 2, clusters="school")
    shuffled = GAPS.sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match="a Series"):
        boot_model(EXAMPLES["MixedLM"](shuffled), 2, clusters=shuffled.school.to_numpy())


@pytest.mark.parametrize("model", [smf.poisson, smf.negativebinomial])
def test_simulating_from_a_robust_fit_is_noted(model):
    def is_noted(method, **options):
        result = boot_model(model("n ~ x", D).fit(disp=0, **options), 2, method, rng=1)
        return noted(rk.ci.basic(result), "robust standard errors")

    assert is_noted("parametric", cov_type="HC1")
    assert not is_noted("parametric")
    assert not is_noted("cases", cov_type="HC1")


@pytest.mark.parametrize("model", ["OLS", "PHReg"])
def test_a_users_scheme_is_bound_once_to_the_rows_that_were_kept(model):
    seen = []

    class Rows(Scheme):
        def bind(self, observed):
            seen.append((observed.data["exog"][:, -1], observed.numbers("row")))
            return self

        def draw(self, design, stream, replicates):
            return stream.integers(replicates, design.n, design.n)

    boot_model(EXAMPLES[model](GAPS), 2, scheme=Rows(), rng=1)
    close(seen, [GAPS.dropna()[["x", "row"]].T])


def test_a_scheme_that_makes_data_gets_the_columns():
    def simulate(columns, rng):
        assert {type(each) for each in columns.values()} == {np.ndarray}
        return columns | {"endog": rng.normal(columns["endog"])}

    run = lambda f: boot_model(
        EXAMPLES["OLS"](D), 2, statistic=f, scheme=rk.schemes.Parametric(simulate), rng=1
    )
    close(run(lambda refit: refit.params).t, run(None).t)
    with pytest.raises(ValueError, match="draws no rows"):
        run(lambda refit: len(refit.model.data.frame))


@dataclass(frozen=True)
class Factors(Scheme):
    """A survey's replicate factors, of which one in nine is negative."""

    yields = "weights"

    def draw(self, design, stream, replicates):
        return 2.25 * stream.uniforms(replicates, design.n) - 0.25

    def traits(self, design):
        return Traits(survey=True, negative_weights=True)


@pytest.mark.parametrize("family", [sm.families.Gaussian(), sm.families.Binomial()])
def test_a_users_survey_with_negative_weights_solves_the_weighted_equations(family):
    fit = smf.glm("b ~ x", D, family=family, freq_weights=D.w).fit()
    result = boot_model(fit, 3, scheme=Factors(), rng=1)
    assert not noted(rk.ci.normal(result), "frequency")
    x = fit.model.exog
    for r, params in enumerate(result.t):
        weights = result.sample(r)[1]
        assert weights.min() < 0
        close(x.T @ (weights * (D.b - family.link.inverse(x @ params))), 0, 1e-7)


def test_negative_weights_that_leave_no_maximum_are_counted():
    fit = smf.wls("y ~ I(row == 0)", D, weights=D.w).fit()
    result = boot_model(fit, 40, scheme=Factors(), rng=1)
    negative = [result.sample(r)[1][0] < 0 for r in range(40)]
    assert list(np.isnan(result.t[:, 1])) == negative
    assert noted(rk.ci.normal(result), f"In {sum(negative)} of the first 40 resamples some weights")


@pytest.mark.parametrize("model", ["RLM", "QuantReg", "PHReg"])
def test_other_models_refuse_weights(model):
    with pytest.raises(ValueError, match="scheme of weights"):
        boot_model(EXAMPLES[model](D), 3, scheme=Factors())

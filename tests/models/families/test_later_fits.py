"""statsmodels writes a fit's options onto its model, where a later fit replaces them."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from resamplekit.models import boot_model
from tests.helpers import close
from tests.models.families.examples import D

pytestmark = pytest.mark.filterwarnings("ignore")


def gee():
    structure = sm.cov_struct.Exchangeable()
    return smf.gee("n ~ x", "id", D, family=sm.families.Poisson(), cov_struct=structure)


def inference(fit):
    return np.r_[fit.params, fit.bse, fit.scale]


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (lambda: smf.phreg("time ~ x", D), {"groups": D.id}),
        (gee, {"scale": "X2", "cov_type": "naive"}),
        (gee, {"scale": 2.0, "cov_type": "naive"}),
        (gee, {"scale": "X2", "ddof_scale": 7}),
        (gee, {"ddof_scale": 0}),
        (gee, {"scaling_factor": 1.5}),
        (lambda: smf.mixedlm("y ~ x", D, groups="id"), {"reml": False}),
        (lambda: smf.quantreg("y ~ x", D), {"q": 0.3, "vcov": "iid"}),
        (lambda: smf.rlm("y ~ x", D), {"scale_est": sm.robust.HuberScale(), "cov": "H2"}),
    ],
)
def test_each_fit_of_one_model_is_refitted_with_its_own_options(model, options):
    def replicates(fit):
        result = boot_model(fit, 2, statistic=inference, rng=1)
        np.testing.assert_allclose(result.t0, inference(fit), rtol=2e-3)
        return result.t

    for first, second in ((options, {}), ({}, options)):
        shared = model()
        fit = shared.fit(**first)
        before = replicates(fit)
        shared.fit(**second)
        close(replicates(fit), before, 1e-7)


@pytest.mark.parametrize("options", [{"scale": 2.0}, {"scale": "X2", "ddof_scale": 7}])
def test_a_gee_replicate_has_the_scale_that_statsmodels_gives_its_rows(options):
    model = gee()
    fit = model.fit(**options)
    model.fit()
    frames = []

    def scale(refit):
        frames.append(refit.model.data.frame)
        return float(refit.scale)

    result = boot_model(fit, 1, statistic=scale, rng=1)
    drawn = next(f for f in frames if np.array_equal(f.row, result.indices(0)))
    own = smf.gee("n ~ x", "id", drawn, family=model.family, cov_struct=type(model.cov_struct)())
    close(result.t[0], own.fit(**options).scale, 1e-6)


def test_cox_groups_changed_after_the_fit_are_refused():
    groups = D.id.to_numpy().copy()
    fit = smf.phreg("time ~ x", D).fit(groups=groups)
    groups[:] = D.row % 2
    with pytest.raises(ValueError, match="groups were changed"):
        boot_model(fit, 2)

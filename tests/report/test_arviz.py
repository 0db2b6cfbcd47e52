import arviz as az
import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import close, lognormal

pytestmark = pytest.mark.usefixtures("figures")
OLD = az.__version__.startswith("0.")
STATISTICS = {"a/b": np.mean, "draw": np.std, "β [1]": np.median}
RESULT = rk.boot(STATISTICS, lognormal(40), 999, rng=1, scheme=rk.schemes.Bayesian())


def test_the_summary_has_our_names_and_numbers():
    summary = az.summary(rk.to_arviz(RESULT), kind="stats", round_to="none")
    assert list(summary.index) == ["a∕b", "draw_", "β [1]"]
    close(summary["mean"], RESULT.t.mean(axis=0))
    assert len(az.summary(rk.to_arviz(RESULT))) == 3


@pytest.mark.parametrize("level", [0.5, 0.9, 0.95])
def test_our_hdi_is_arvizs(level):
    theirs = az.hdi(rk.to_arviz(RESULT), **{"hdi_prob" if OLD else "prob": level})
    close(rk.ci.hdi(RESULT, level)["a/b"], theirs["a∕b"])


def test_arviz_draws_it():
    from matplotlib import pyplot, text

    for plot in (az.plot_density if OLD else az.plot_dist, az.plot_forest):
        plot(rk.to_arviz(RESULT))
        assert any("β [1]" in each.get_text() for each in pyplot.gcf().findobj(text.Text))


def test_nan_replicates_warn():
    with pytest.warns(rk.ResampleWarning, match="1 replicates"):
        rk.to_arviz(rk.BootResult.from_replicates(1, [1, 2, np.nan]))

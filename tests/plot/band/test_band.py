from functools import partial

import numpy as np
import pytest
from sklearn.calibration import calibration_curve

import resamplekit as rk
from tests.helpers import close
from tests.plot.results import ARM, MODELS, ODD, TIME, P, X, Y

pytestmark = pytest.mark.usefixtures("figures")
BINS = partial(rk.metrics.calibration_curve, bins=4)


def test_it_shows_the_limits():
    result = rk.boot(rk.stats.quantile, X, 999, rng=1, kwargs={"q": [0.5, 0.3]})
    outline = rk.plot.band(result, x=[0.5, 0.3]).axes[0].collections[0].get_paths()[0].vertices
    close(np.unique(outline[outline[:, 0] == 0.3, 1]), rk.ci.band(result)["30%"])


def test_calibration_is_drawn_at_the_mean_probabilities_after_loading_too(tmp_path):
    result = rk.boot(BINS, (Y, P), 499, rng=1)
    points = calibration_curve(Y, P, n_bins=4, strategy="uniform")[::-1]
    result.save(tmp_path / "r.npz")
    for each in (result, rk.load(tmp_path / "r.npz"), rk.extend(result, 100), rk.ci.auto(result)):
        (ax,) = rk.plot.band(each).axes
        close(ax.lines[0].get_data(), points)
        close(ax.lines[1].get_data(), [[0, 1], [0, 1]])
        assert (ax.get_xlabel(), ax.get_ylabel()) == (
            "Predicted probability",
            "Observed proportion",
        )
    for each in (result, rk.ci.band(result)):
        close(rk.plot.band(each[1:3]).axes[0].lines[0].get_xdata(), points[0][1:3])
    assert rk.plot.band(result.map(lambda v: 100 * v)).axes[0].get_xlabel() == "Output"


def test_models_share_a_panel_and_their_difference_has_its_own():
    curves = {"bins": BINS, "pr": partial(rk.metrics.precision_at, recall=[0.7, 0.5])}
    result = rk.compare(curves, Y, MODELS, 499, rng=1)
    figure = rk.plot.band(result)
    figure.canvas.draw()
    assert [ax.get_ylabel() for ax in figure.axes][1::2] == ["Precision", "Difference in precision"]
    close(figure.axes[1].lines[1].get_data(), [[0.5, 0.7], result["b[pr"].t0[::-1]])


def test_survival_is_drawn_in_steps_for_each_group():
    at = [0, 0.5, 1]
    result = rk.boot(rk.stats.survival, (TIME, Y), 499, by=ARM, rng=1, kwargs={"at": at})
    (ax,) = rk.plot.band(result, xlabel=ODD).axes
    close([line.get_data() for line in ax.lines], [(at, t0) for t0 in result.t0])
    assert {line.get_drawstyle() for line in ax.lines} == {"steps-post"}
    assert (ax.get_xlabel(), ax.get_ylabel()) == (ODD, "Survival probability")
    ratio = rk.plot.band(result.contrasts(kind="ratio")).axes[0]
    assert ratio.get_ylabel() == "Ratio of survival probability"

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

import resamplekit as rk
from tests.helpers import close, lognormal

pytestmark = pytest.mark.usefixtures("figures")
ODD = r"_$\frac{a$ 5%"
X = lognormal(40)
ONE = rk.boot({ODD: np.mean}, X, 999, rng=1)
SEVERAL = rk.boot({ODD: np.mean, "flat": lambda x: 1.0, "nan": lambda x: np.nan}, X, 199, rng=1)


def study():
    return rk.coverage(
        np.mean,
        lambda n, rng: rng.exponential(size=n),
        1,
        10,
        {ODD: "basic"},
        R=99,
        trials=60,
        rng=1,
    )


PLOTS = {
    "distribution": lambda **o: rk.plot.distribution(ONE, **o),
    "density": lambda **o: rk.plot.distribution(ONE, kind="density", alternative="less", **o),
    "intervals": lambda **o: rk.plot.intervals(ONE, null=0, **o),
    "forest": lambda **o: rk.plot.intervals(
        rk.boot_ci(SEVERAL, {ODD: "basic", "b": "bc"}, alternative="less"), **o
    ),
    "band": lambda **o: rk.plot.band(SEVERAL, **o),
    "one band": lambda **o: rk.plot.band(rk.ci.bca(ONE, alternative="less"), **o),
    "roc": lambda **o: rk.plot.roc(
        {ODD: rk.roc.boot_roc(X > 1, X[::-1], 199, rng=1)}, curves=3, **o
    ),
    "coverage": lambda **o: rk.plot.coverage(study(), **o),
    "jack": lambda **o: rk.plot.jack_after_boot(ONE, **o),
}


@pytest.mark.parametrize("name", PLOTS)
def test_text_stays_text_axes_are_labelled_and_nothing_global_changes(name, monkeypatch):
    monkeypatch.setattr(pyplot, "show", pytest.fail)
    before = dict(matplotlib.rcParams)
    figure = PLOTS[name]()
    figure.canvas.draw()
    assert any(ODD in text.get_text() for text in figure.findobj(Text))
    assert all(ax.get_xlabel() and ax.get_ylabel() for ax in figure.axes)
    assert dict(matplotlib.rcParams) == before
    mine, ax = pyplot.subplots()
    assert PLOTS[name](ax=ax) is mine
    assert mine.axes == [ax]


def test_the_distribution_marks_the_interval_and_survives_bad_outputs():
    lines = rk.plot.distribution(ONE, 0.9, method="basic").axes[0].lines
    close([line.get_xdata()[0] for line in lines], np.ravel([ONE.t0, *rk.ci.basic(ONE, 0.9)]))
    assert len(rk.plot.distribution(SEVERAL).axes) == 6


def test_bars_of_a_lattice_statistic_span_equally_many_points():
    result = rk.boot(np.mean, np.arange(2000) % 2, rng=1)
    edges = rk.plot.distribution(result).axes[0].patches[0].get_data().edges
    close(edges * 2000 % 1, 0.5, 1e-6)


def test_the_forest_and_the_band_show_the_limits():
    table = rk.boot_ci(ONE)
    segments = [
        lines.get_segments()[0][:, 0] for lines in rk.plot.intervals(table).axes[0].collections
    ]
    close(segments, np.reshape(list(table), (4, 2)))
    result = rk.boot(rk.stats.quantile, X, 999, rng=1, kwargs={"q": [0.5, 0.3]})
    outline = rk.plot.band(result, x=[0.5, 0.3]).axes[0].collections[0].get_paths()[0].vertices
    close(np.unique(outline[outline[:, 0] == 0.3, 1]), rk.ci.band(result)["30%"])


def test_the_coverage_plot_shows_each_tail():
    found = study()
    low, high = (line.get_xdata()[0] for line in rk.plot.coverage(found).axes[0].lines[:2])
    close(
        [-low / 100, high / 100], found.to_frame().loc[0, ["miss_low", "miss_high"]].astype(float)
    )


def test_jack_after_boot_uses_the_resamples_without_each_row():
    without = ONE.t[ONE.frequencies()[:, X.argmax()] == 0]
    lines = rk.plot.jack_after_boot(ONE).axes[0].lines
    close(lines[4].get_ydata()[-1], np.quantile(without, 0.95) - without.mean())

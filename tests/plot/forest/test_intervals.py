import numpy as np
import pytest
from matplotlib import pyplot

import resamplekit as rk
from tests.helpers import close
from tests.plot.results import ARM, MODELS, ODD, ONE, TIME, Y

pytestmark = pytest.mark.usefixtures("figures")
MEANS = rk.boot(np.mean, TIME, 499, by=ARM, rng=1)
RATIO = rk.ci.percentile(MEANS.contrasts(kind="ratio"))


def rows(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def nulls(figure):
    return [[x.get_xdata()[0] for x in ax.lines if x.get_ls() == "--"] for ax in figure.axes]


def test_it_shows_the_limits():
    table = rk.boot_ci(ONE)
    segments = [
        lines.get_segments()[0][:, 0] for lines in rk.plot.intervals(table).axes[0].collections
    ]
    close(segments, np.reshape(list(table), (4, 2)))


def test_levels_contrasts_and_measures_are_apart():
    metrics = {"auc": rk.metrics.roc_auc, "brier": rk.metrics.brier}
    table = rk.ci.percentile(rk.compare(metrics, Y, MODELS, 199, rng=1))
    figure = rk.plot.intervals(table)
    figure.canvas.draw()
    assert list(map(rows, figure.axes)) == [[ODD, "b"], [f"{ODD} vs b"]] * 2
    assert nulls(figure) == [[], [0]] * 2
    assert nulls(rk.plot.intervals(table, null=0.1)) == [[], [0.1]] * 2
    close(figure.axes[2].collections[1].get_segments()[0][:, 0], list(table["b[brier]"]))
    assert len(rows(rk.plot.intervals(table, ax=pyplot.subplots()[1]).axes[0])) == 6


def test_subgroups_on_a_log_axis():
    less = rk.ci.percentile(MEANS.contrasts(kind="ratio"), alternative="less")
    figure = rk.plot.intervals({ODD: RATIO, 2: less}, log=True)
    figure.canvas.draw()
    (ax,) = figure.axes
    assert (rows(ax), nulls(figure), ax.get_xscale()) == ([ODD, "2"], [[1]], "log")
    assert "1" in [label.get_text() for label in ax.get_xticklabels()]
    assert [line.get_marker() for line in ax.lines].count("<") == 1


def test_a_dict_of_dicts_has_a_panel_for_each_column():
    level = rk.ci.percentile(MEANS["a"])
    figure = rk.plot.intervals({k: {"mean": level, "ratio": RATIO} for k in "xy"}, log=True)
    assert list(map(rows, figure.axes)) == [["x", "y"]] * 2
    assert [ax.get_xscale() for ax in figure.axes] == ["linear", "log"]


def test_refusals_leave_no_figure():
    with pytest.raises(ValueError, match=r"at or below 0 for .*a vs b"):
        rk.plot.intervals(rk.ci.percentile(MEANS.contrasts()), log=True)
    with pytest.raises(ValueError, match="null value 0"):
        rk.plot.intervals(RATIO, log=True, null=0)
    with pytest.raises(ValueError, match="empty"):
        rk.plot.intervals({})
    assert not pyplot.get_fignums()

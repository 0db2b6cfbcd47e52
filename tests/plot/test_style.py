import matplotlib
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

import resamplekit as rk
from tests.plot.results import ODD, ONE, SEVERAL, X, study

pytestmark = pytest.mark.usefixtures("figures")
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

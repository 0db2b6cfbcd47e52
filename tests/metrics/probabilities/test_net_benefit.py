import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix

import resamplekit as rk
from resamplekit.metrics import net_benefit
from tests.helpers import check_kernel, close

THRESHOLDS = [0.5, 0, 0.25]
rng = np.random.default_rng(0)
P = rng.beta(2, 4, 200)
Y = rng.random(200) < P


def from_confusion(y, p, sample_weight=None):
    values = []
    for t in THRESHOLDS:
        cells = confusion_matrix(y, p >= t, labels=[0, 1], sample_weight=sample_weight)
        values.append((cells[1, 1] - cells[0, 1] * t / (1 - t)) / cells.sum())
    return values


@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(1, 3)), min_size=3, max_size=9)
)
def test_each_replicate_follows_the_confusion_matrix(rows):
    y, quarters, w = map(np.array, zip(*rows, strict=True))
    check_kernel(net_benefit, (y, quarters / 4), from_confusion, weights=w, thresholds=THRESHOLDS)


def test_a_probability_equal_to_the_threshold_is_treated():
    assert net_benefit([1, 0], [0.3, 0], thresholds=0.1 + 0.2) == 0.5
    assert net_benefit([1, 0], np.float32([0.7, 0]), thresholds=0.7) == 0.5
    assert net_benefit([1, 0], [0.1, 0], thresholds=np.float32(0.1)) == 0.5


@pytest.mark.parametrize("thresholds", [1, 20, -0.1, [], [0.1, 0.1], "0.1", np.nan])
def test_bad_thresholds_are_refused(thresholds):
    with pytest.raises(ValueError, match="thresholds"):
        net_benefit(Y, P, thresholds=thresholds)


def test_scores_are_refused():
    with pytest.raises(ValueError, match="p must hold probabilities"):
        net_benefit(Y, 100 * P, thresholds=0.1)


@pytest.mark.usefixtures("figures")
def test_the_curve_is_drawn_with_both_strategies_even_after_saving(tmp_path):
    grid = np.array([0.1, 0.3, 0.6])
    models = {"a": P, "b": P**2}
    rk.compare(net_benefit, Y, models, 999, kwargs={"thresholds": grid}, rng=1).save(tmp_path / "a")
    curves, difference = rk.plot.band(rk.load(tmp_path / "a")).axes
    lines = {line.get_label(): line.get_ydata() for line in curves.lines}
    close(lines["Treat all"], net_benefit(Y, np.ones(200), thresholds=grid))
    close(lines["Treat none"], [0, 0, 0])
    assert curves.get_ylim()[0] > lines["Treat all"][-1]
    assert "Treat all" not in [line.get_label() for line in difference.lines]

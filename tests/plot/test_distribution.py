import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import close
from tests.plot.results import ONE, SEVERAL

pytestmark = pytest.mark.usefixtures("figures")


def test_the_distribution_marks_the_interval_and_survives_bad_outputs():
    lines = rk.plot.distribution(ONE, 0.9, method="basic").axes[0].lines
    close([line.get_xdata()[0] for line in lines], np.ravel([ONE.t0, *rk.ci.basic(ONE, 0.9)]))
    assert len(rk.plot.distribution(SEVERAL).axes) == 6


def test_bars_of_a_lattice_statistic_span_equally_many_points():
    result = rk.boot(np.mean, np.arange(2000) % 2, rng=1)
    edges = rk.plot.distribution(result).axes[0].patches[0].get_data().edges
    close(edges * 2000 % 1, 0.5, 1e-6)

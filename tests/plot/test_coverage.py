import pytest

import resamplekit as rk
from tests.helpers import close
from tests.plot.results import study

pytestmark = pytest.mark.usefixtures("figures")


def test_the_coverage_plot_shows_each_tail():
    found = study()
    low, high = (line.get_xdata()[0] for line in rk.plot.coverage(found).axes[0].lines[:2])
    close(
        [-low / 100, high / 100], found.to_frame().loc[0, ["miss_low", "miss_high"]].astype(float)
    )

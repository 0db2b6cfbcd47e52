import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import close
from tests.plot.results import ONE, X

pytestmark = pytest.mark.usefixtures("figures")


def test_jack_after_boot_uses_the_resamples_without_each_row():
    without = ONE.t[ONE.frequencies()[:, X.argmax()] == 0]
    lines = rk.plot.jack_after_boot(ONE).axes[0].lines
    close(lines[4].get_ydata()[-1], np.quantile(without, 0.95) - without.mean())

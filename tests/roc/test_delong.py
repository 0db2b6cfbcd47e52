import pytest

import resamplekit as rk
from tests.helpers import noted


def test_delong_is_honest_about_its_limits():
    with pytest.warns(rk.ResampleWarning, match="not certainty"):
        rk.roc.delong([0, 0, 1, 1], [1, 2, 3, 4])
    assert noted(rk.roc.delong([0, 0, 1, 0, 1, 1], range(6)), "not clipped")
    with pytest.raises(ValueError, match="one class only"):
        rk.roc.delong([1, 1], [1, 2])


def test_a_class_of_one_row_is_refused_with_the_counts():
    with pytest.raises(ValueError, match="two rows of each class; got 1 positive and 3 negative"):
        rk.roc.delong([0, 0, 1, 0], range(4))

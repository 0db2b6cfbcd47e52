import numpy as np
import pytest
from arch.bootstrap import optimal_block_length
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from resamplekit.schemes import block_length
from tests.helpers import close
from tests.schemes.rows.test_blocks import NILE


@given(st.integers(0, 999), st.integers(12, 3000), st.floats(-0.9, 0.99))
def test_it_agrees_with_arch(seed, n, phi):
    x = lfilter([1], [1, -phi], np.random.default_rng(seed).normal(size=n))
    for kind, expected in optimal_block_length(x).iloc[0].items():
        close(block_length(x, kind), max(expected, 1), 1e-8)


def test_columns_scales_and_constants():
    close(block_length(np.column_stack([NILE * 1e200, np.ones(100)])), block_length(NILE))
    assert block_length(np.ones(50)) == 1
    with pytest.raises(ValueError, match="at least 12"):
        block_length([1, 2, 3])

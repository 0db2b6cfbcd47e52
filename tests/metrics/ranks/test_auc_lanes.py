"""The AUC of many small replicates at once, against a count of all pairs."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

import resamplekit as rk


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(2, 400), st.integers(1, 500), st.integers(0, 255))
@example(363, 0, 255)
@example(364, 0, 255)
def test_pairs_are_counted_exactly(n, levels, least):
    rng, y = np.random.default_rng(n), np.arange(n) % 2 == 0
    score = rng.integers(levels, size=n) if levels else y.astype(int)
    counts = rng.integers(least, 256, size=(131, n)).astype(np.uint8)
    wins = (np.sign(score[y, np.newaxis] - score[~y]) + 1) / 2
    ones, zeros = counts[:, y].astype(float), counts[:, ~y].astype(float)
    expected = np.column_stack([(ones @ wins * zeros).sum(1), ones.sum(1), zeros.sum(1)])
    tally = rk.metrics.roc_auc.bind_kernel(y, score).tally(counts)
    np.testing.assert_array_equal(tally, expected)

"""Counts of few units in strata, against the draws that they must be counts of."""

import numpy as np
import pytest

from resamplekit.schemes._random.stream import Stream, count_positions, count_units, draw_positions


@pytest.mark.parametrize("bounds", [[0, 1, 2], [0, 41, 113], [0, 3, 4, 9, 400]])
def test_counts_are_those_of_the_draws(bounds):
    stream, replicates, n = Stream.from_seed(1), range(7, 140), bounds[-1]
    order = np.random.default_rng(1).permutation(n)
    draws = order[draw_positions(stream, replicates, np.array(bounds))]
    counts = count_units(stream, replicates, np.array(bounds), order)
    np.testing.assert_array_equal(counts, [np.bincount(draw, minlength=n) for draw in draws])


def test_rejected_draws_are_replaced_alike():
    size = max(range(300, 400), key=lambda m: 2**32 % m)  # About ten of these draws are rejected.
    stream, bounds = Stream.from_seed(1), np.array([0, 1, size + 1])
    for start in range(0, 300_000, 10_000):
        replicates = range(start, start + 10_000)
        counts = count_units(stream, replicates, bounds, np.arange(size + 1))
        assert np.array_equal(counts, count_positions(stream, replicates, bounds))

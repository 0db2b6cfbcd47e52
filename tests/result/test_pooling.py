import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from resamplekit.result import pool
from tests.helpers import close, fixture


def test_it_agrees_with_an_analysis_of_variance_in_r():
    few = fixture("nhanes_mice")["few"]
    pooled = pool(np.array(few["values"], float))
    close(pooled[:3], [few["pooled"][key] for key in ("estimate", "se", "df")])


def test_less_variance_between_than_within_gives_that_of_the_means():
    values = np.array([[0.0, 10], [1, 10], [10, 2]])
    pooled = pool(values)
    assert pooled.is_conservative
    close([pooled.se, pooled.df], [values.mean(axis=1).std(ddof=1), 2])


@given(st.integers(0, 99), st.integers(2, 5), st.sampled_from([1e-200, 1, 1e200]))
def test_it_follows_the_scale_and_drops_resamples_with_a_nan(seed, m, scale):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(20, 1)) + rng.normal(size=(20, m))
    spoiled = np.vstack([values, [np.nan, *[1e6] * (m - 1)]])
    assert pool(scale * spoiled).se / scale == pytest.approx(pool(values).se)
    assert pool(scale * spoiled).df == pytest.approx(pool(values).df)

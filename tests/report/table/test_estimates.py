import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from resamplekit.ci import normal
from resamplekit.report import table
from tests.report.results import DASH, A, by, fixed


def entry(interval, **options):
    return table(interval, **options).to_frame().iloc[0, 0]


@pytest.mark.parametrize(
    ("numbers", "options", "text"),
    [
        ((0.731, 0.624, 0.829), {}, "0.73 (0.62 to 0.83)"),
        ((0.731, 0.624, 0.829), {"digits": 3}, "0.731 (0.624 to 0.829)"),
        ((0.731, 0.624, 0.829), {"percent": True}, "73% (62% to 83%)"),
        ((0.731, 0.624, 0.829), {"percent": True, "digits": 1}, "73.1% (62.4% to 82.9%)"),
        ((0.9, 0.7, 0.9996), {"percent": True}, "90% (70% to 99.96%)"),
        ((0.73, -0.52, 1.64), {"percent": True}, "73% (-52% to 164%)"),
        ((0.73, 0.62, np.inf), {"percent": True}, "73% (62% to inf)"),
        ((np.inf, 14.0, np.inf), {}, "inf (14.00 to inf)"),
    ],
)
def test_entries(numbers, options, text):
    assert entry(fixed(*numbers), **options) == text


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.floats(-1e3, 1e3), st.floats(1e-3, 1e2), st.booleans())
def test_an_entry_reads_back_as_its_numbers(estimate, half, percent):
    numbers = estimate, estimate - half, estimate + half
    text = entry(fixed(*numbers), percent=percent).replace("%", "")
    shown = np.array(re.fullmatch(r"(\S+) \((\S+) to (\S+)\)", text).groups(), float)
    np.testing.assert_allclose(shown / (100 if percent else 1), numbers, rtol=0, atol=half / 9)


def test_each_entry_has_its_own_digits_and_a_gap_is_a_dash():
    rows = {1: {"a": fixed(1234.5, 1200.1, 1260.2), "b": fixed(0.0123, 0.0101, 0.0145)}}
    frame = table(rows | {2: {"b": normal(A), "a": None}}).to_frame()
    assert frame.loc["1"].tolist() == ["1234 (1200 to 1260)", "0.0123 (0.0101 to 0.0145)"]
    assert frame.loc["2", "a"] == DASH


def test_percent_picks_columns_and_spares_ratios():
    result = by("arm", statistic={"mean": np.mean, "sd": np.std})
    frame = table([normal(result), normal(result.contrasts("ratio"))], percent="sd").to_frame()
    assert frame["sd"].str.contains("%").tolist() == [True, True, False]
    assert not frame["mean"].str.contains("%").any()

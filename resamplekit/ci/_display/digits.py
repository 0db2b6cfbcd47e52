"""How many digits the estimates and limits get."""

import math
from collections.abc import Sequence

import numpy as np

from resamplekit.ci._display.labels import Interval
from resamplekit.text import NULLS, last_place, off_nulls, to_place

_NOISE = 1e-7  # Of the last digit. An estimate as small as this is 0 but for rounding.


def places(intervals: Sequence[Interval], digits: int | None = None) -> list[int]:
    """For each output, the power of ten of the last digit: two digits of the narrowest width."""
    estimate = np.ravel(intervals[0].estimate)
    if digits is not None:
        return [-digits] * len(estimate)
    if intervals[0]._context.naming.whole:
        return [0] * len(estimate)
    low = np.array([np.ravel(interval.low) for interval in intervals])
    high = np.array([np.ravel(interval.high) for interval in intervals])
    with np.errstate(invalid="ignore"):
        one_sided = 2 * np.fmin(np.abs(high - estimate), np.abs(estimate - low))
        widths = np.where(np.isinf(high - low), one_sided, high - low)
        narrowest = np.where(widths > 1e-14 * np.abs(estimate), widths, np.inf).min(axis=0)
    shown = np.where(np.isfinite(estimate), estimate, low[0])  # An unreached median has a limit.
    return [last_place(width, value) for width, value in zip(narrowest, shown, strict=True)]


def numbers(intervals: Sequence[Interval]) -> list[list[float]]:
    """For each output: the estimate, and then the low and high limit of each interval."""
    columns = [intervals[0].estimate]
    for interval in intervals:
        columns += [interval.low, interval.high]
    return np.transpose([np.ravel(column) for column in columns]).tolist()


def figures(intervals: Sequence[Interval], digits: int | None = None) -> list[list[str]]:
    """The `numbers` as text."""
    rows = zip(numbers(intervals), places(intervals, digits), strict=True)
    if digits is None and not intervals[0]._context.naming.whole:
        return [_at_least_to_place(row, place) for row, place in rows]
    return [_exactly_to_place(row, place) for row, place in rows]


def paper_figures(intervals: Sequence[Interval], digits: int | None = None) -> list[list[str]]:
    """As `figures`, with decimals that the outputs share."""
    if digits is None and not intervals[0]._context.naming.whole:
        return in_one_column(numbers(intervals), places(intervals))
    return figures(intervals, digits)


def _exactly_to_place(row: list[float], place: int) -> list[str]:
    """A limit keeps its sign even if it rounds to 0."""
    estimate, *limits = row
    texts = [to_place(limit, place, signed=True) for limit in limits]
    return [to_place(estimate, place, signed=False), *texts]


def _at_least_to_place(row: list[float], place: int) -> list[str]:
    return list(map(to_place, row, _own_places(row, place)))


def _own_places(row: list[float], place: int) -> list[int]:
    """`place` suits the width. A number gets more digits where it would otherwise mislead."""
    estimate = row[0]
    spans = list(zip(row[1::2], row[2::2], strict=True))
    own = [place] * len(row)
    if any(_is_skewed_like_a_ratio(estimate, low, high) for low, high in spans):
        own = [min(place, last_place(value)) if value > 0 else place for value in row]
    if _NOISE * 10.0**place < abs(estimate) < math.inf:  # An estimate has two significant digits.
        own[0] = min(own[0], last_place(abs(estimate)))
    shown = round(estimate, -own[0])
    if shown in NULLS and not all(low <= shown <= high for low, high in spans):
        own[0] = off_nulls(estimate, own[0])  # Or it would seem to lie outside its interval.
    for j in range(1, len(row)):
        own[j] = off_nulls(row[j], own[j])
    return own


def in_one_column(rows: Sequence[list[float]], by_width: Sequence[int]) -> list[list[str]]:
    """Rows of `numbers` that share their decimals, if that adds just one digit to what a width suits."""
    pairs = list(zip(rows, by_width, strict=True))
    wanted = {place - 1 if _wants_a_digit_more(row, place) else place for row, place in pairs}
    return [
        _at_least_to_place(row, place - 1 if place - 1 in wanted else place) for row, place in pairs
    ]


def _wants_a_digit_more(row: list[float], place: int) -> bool:
    """A ratio's numbers are of different sizes, so each has its own digits."""
    if any(
        _is_skewed_like_a_ratio(row[0], *span) for span in zip(row[1::2], row[2::2], strict=True)
    ):
        return False
    return place - 1 in _own_places(row, place)


def _is_skewed_like_a_ratio(estimate: float, low: float, high: float) -> bool:
    return 0 < 4 * low < high < math.inf and high - estimate > 2 * (estimate - low)

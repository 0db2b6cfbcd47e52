"""Right-censored rows, which may enter late: their checks, and their distinct times."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_numbers, as_vector, check_lengths, list_labels

# The share by which rounding may have moved a time.
_FLOAT16_ROUNDING = 2.0**-11  # Storing it.
_FLOAT32_ROUNDING = 2.0**-21  # Storing it, and a few steps of arithmetic.
_FLOAT64_ROUNDING = 2.0**-50  # The same.
_DATE_ROUNDING = 1e-10  # Subtracting dates, in float64.
_MOST_CAUSES = 10


@dataclass(frozen=True, eq=False)
class FollowUp:
    """The distinct `times` in order; for each row, its `place` among them, and 1 for an event."""

    times: Array
    place: Array
    event: Array
    given_as: np.dtype[Any]
    # Under delayed entry, the place of the first time at which each row is at risk.
    first: Array = field(default_factory=lambda: np.empty(0, np.uint32))

    @classmethod
    def of(cls, time: Any, event: Any, entry: Any = None) -> "FollowUp":
        given = as_vector(time, "time")
        time = _as_times(given)
        event = _as_events(event)
        check_lengths(time=len(time), event=len(event))
        times, place = np.unique(time, return_inverse=True)
        if (times[1:] - times[:-1] <= _FLOAT32_ROUNDING * times[1:]).any():
            is_new = _starts_a_tie(times, given.dtype)
            times = times[is_new]
            place = (np.cumsum(is_new) - 1)[place]
        rows = cls(times, place.astype(np.uint32), event, given.dtype)
        return rows if entry is None else rows._entering_at(entry)

    def _entering_at(self, entry: Any) -> "FollowUp":
        given = as_vector(entry, "entry")
        entries = _as_durations(given, "entry")
        check_lengths(time=len(self.place), entry=len(entries))
        # An entry is tied with a time as two times are, though it may be a difference of dates.
        entries = self.matched(entries, given.dtype)
        first = self.times.searchsorted(entries + _DATE_ROUNDING * np.abs(entries), "right")
        too_late = np.count_nonzero(first > self.place)
        if too_late:
            raise ValueError(
                f"In {too_late:,} of {len(first):,} rows, entry is not before time. A row is at risk "
                "when entry < t <= time, so those never are: drop them, or make entry a little earlier. "
                "The order of the arguments is time, event, entry, and both count from the same origin."
            )
        return replace(self, first=first.astype(np.uint32)) if first.any() else self

    @property
    def enters_late(self) -> bool:
        return len(self.first) > 0

    def matched(self, points: Array, given_as: np.dtype[Any]) -> Array:
        """The points, with each that is an observed time but for rounding replaced by that time."""
        midpoints = (self.times[:-1] + self.times[1:]) / 2
        nearest = self.times[midpoints.searchsorted(points)]
        gaps = np.abs(nearest - points)
        if not gaps[gaps <= _FLOAT16_ROUNDING * nearest].any():
            return points
        rounding = np.maximum(_rounding(nearest, self.given_as), _rounding(points, given_as))
        return np.where(gaps <= rounding * nearest, nearest, points)


def _rounding(values: Array, given_as: np.dtype[Any]) -> Array:
    """The share by which each value may be off. A whole number is taken as exact."""
    if given_as == np.float16:
        shares: Any = _FLOAT16_ROUNDING
    elif given_as == np.float32:
        shares = _FLOAT32_ROUNDING
    else:
        shares = np.where(_was_float32(values), _FLOAT32_ROUNDING, _FLOAT64_ROUNDING)
    return np.where(values % 1 == 0, 0.0, shares)


def _was_float32(values: Array) -> Array:
    """Lists and matrices widen float32, but 0.3 still fits it exactly, as only short fractions should."""
    with np.errstate(over="ignore"):
        fits = values.astype(np.float32) == values
    return fits & (values % 2.0**-6 != 0)


def _starts_a_tie(times: Array, given_as: np.dtype[Any]) -> Array:
    """For distinct times in order, whether each is more than rounding above the one before."""
    gaps = np.diff(times)
    is_tied = gaps <= _DATE_ROUNDING * times[1:]
    is_coarse = _rounding(times, given_as) >= _FLOAT32_ROUNDING
    is_near = (is_coarse[:-1] | is_coarse[1:]) & (gaps <= _FLOAT32_ROUNDING * times[1:])
    # A long chain of near times is not one time, but data as dense as float32 can hold.
    chain = np.cumsum(np.append(0, ~is_near))
    lowest = times[chain.searchsorted(chain, "left")]
    highest = times[chain.searchsorted(chain, "right") - 1]
    is_short = highest - lowest <= 2 * _FLOAT32_ROUNDING * highest
    is_tied |= is_near & is_short[1:]
    return np.append(True, ~is_tied)


def _as_durations(given: Array, name: str) -> Array:
    if given.dtype.kind in "mM":
        raise TypeError(
            f"{name} must be numbers, not dates or durations. Choose a unit, as in "
            '(end - start) / np.timedelta64(1, "D").'
        )
    return as_numbers(given, name)


def _as_times(given: Array) -> Array:
    time = _as_durations(given, "time")
    negative = np.count_nonzero(time < 0)
    if negative:
        raise ValueError(
            f"time has {negative} negative value(s). It counts from the start of follow-up: "
            "correct those rows, or drop them."
        )
    return time


def _as_events(values: Any) -> Array:
    event = as_vector(values, "event")
    if event.dtype.kind in "biuf" and ((event == 0) | (event == 1)).all():
        return event.astype(np.uint8)
    found = sorted(set(event.tolist()), key=str)
    message = (
        "event must be True or 1 for an event, and False or 0 if censored; it holds "
        f'{list_labels(found)}. Say which value is the event, as in status == 2 or status == "dead". '
    )
    if _may_be_causes(found):
        message += (
            "But if the values are several causes of failure, the other causes compete with that "
            "one (competing risks). status == 2 takes them as censored, so one minus the Kaplan–Meier "
            "curve overestimates its risk, which needs rk.stats.cumulative_incidence. "
            "For the time to the first event of any cause, pass status != 0. "
        )
    raise ValueError(message + "The order of the arguments is time, event, entry.")


def _may_be_causes(codes: list[Any]) -> bool:
    """Two codes are an event and censoring, unless they are 0 and 2, of a group that lacks a 1."""
    if any(isinstance(code, float) and not code.is_integer() for code in codes):
        return False
    if len(codes) == 2:
        return 0 in codes
    return 2 < len(codes) <= _MOST_CAUSES

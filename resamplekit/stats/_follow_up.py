"""Right-censored rows: their checks, and their distinct times."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_numbers, as_vector, check_lengths, list_labels

_ROUNDING = 1e-10  # Times that came from subtracting dates may differ by this share, and still tie.


@dataclass(frozen=True, eq=False)
class FollowUp:
    """The distinct `times` in order; for each row, its `place` among them, and 1 for an event."""

    times: Array
    place: Array
    event: Array

    @classmethod
    def of(cls, time: Any, event: Any) -> "FollowUp":
        time = _as_times(time)
        event = _as_events(event)
        check_lengths(time=len(time), event=len(event))
        distinct, place = np.unique(time, return_inverse=True)
        is_new = np.append(True, np.diff(distinct) > _ROUNDING * distinct[1:])
        return cls(distinct[is_new], (np.cumsum(is_new) - 1)[place].astype(np.uint32), event)


def _as_times(values: Any) -> Array:
    if as_vector(values, "time").dtype.kind in "mM":
        raise TypeError(
            "time must be numbers, not dates or durations. Choose a unit, as in "
            '(end - start) / np.timedelta64(1, "D").'
        )
    if negative := np.count_nonzero((time := as_numbers(values, "time")) < 0):
        raise ValueError(
            f"time has {negative} negative value(s). It counts from the start of follow-up: "
            "correct those rows, or drop them."
        )
    return time


def _as_events(values: Any) -> Array:
    event = as_vector(values, "event")
    if event.dtype.kind not in "biuf" or not ((event == 0) | (event == 1)).all():
        found = list_labels(sorted(set(event.tolist()), key=str))
        raise ValueError(
            f"event must be True or 1 for an event, and False or 0 if censored; it holds {found}. "
            'Say which value is the event, as in status == 2 or status == "dead". '
            "The order of the arguments is time, event."
        )
    return event.astype(np.uint8)

"""Risk sets that delayed entry leaves too thin to trust. The threshold is our own rule."""

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.stats._survival.follow_up import FollowUp

_THIN = 5  # With so few at risk, over 1% of resamples hold the row that fails and no other.
_CURE = (
    "Start the curve at a later time t0, when more are at risk: keep the rows with time > t0, and "
    "pass np.maximum(entry, t0). It is then conditional on surviving to t0."
)


def first_doubt(rows: FollowUp, counts: Array) -> tuple[float, Note] | None:
    """The first time from which the curve is in doubt, and why. `counts` are each row's units."""
    size = len(rows.times)
    entered = np.cumsum(np.bincount(rows.first, counts, size))
    leaving = np.bincount(rows.place, counts, size)
    staying = entered - np.cumsum(leaving)
    at_risk = staying + leaving
    has_event = np.bincount(rows.place, counts * rows.event, size) > 0
    yet_to_enter = entered[-1] - entered

    is_thin = has_event & (at_risk <= _THIN) & (yet_to_enter > at_risk)
    is_emptied = (leaving > 0) & (staying == 0) & (yet_to_enter > 0)
    doubtful = np.flatnonzero(is_thin | is_emptied)
    if not len(doubtful):
        return None
    k = doubtful[0]
    time = float(rows.times[k])
    if is_thin[k]:
        cause = (
            f"Under delayed entry, the event at time {time:g} has a risk set of only {at_risk[k]:,.0f}, "
            f"with {yet_to_enter[k]:,.0f} yet to enter. It lowers the whole later curve, which drops "
            "to 0 in a resample that lacks the others at risk."
        )
    else:
        cause = (
            f"Under delayed entry, all who were at risk have left by time {time:g}, with "
            f"{yet_to_enter[k]:,.0f} yet to enter. The data say nothing of events in the gap."
        )
    return time, Note(f"{cause} {_CURE}", serious=True)

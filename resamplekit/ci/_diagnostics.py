"""Signs that a bootstrap should not be trusted, in plain words. See docs/intervals.md."""

import math

from resamplekit.ci._column import Column, Limit
from resamplekit.errors import Note

_HARMLESS_LOSS = 0.0025  # A tenth of one tail of a 95% interval.


def about_replicates(column: Column) -> list[Note]:
    if math.isnan(column.t0):
        return [Note("The estimate is NaN, so it has no interval. Check the statistic.", True)]
    notes = about_dropped(column, "replicates")
    if not column.usable:
        return [
            *notes,
            Note("There are under two usable replicates, so no interval. Raise R.", True),
        ]
    if column.constant:
        text = (
            "All replicates are equal, so the interval has zero width. That is not certainty: "
            "these data cannot show how the statistic varies. Use an exact method, or more data."
        )
        return [*notes, Note(text, serious=True)]
    below, tied = column.below_and_tied
    if below == 0 or below + tied == column.size:
        text = (
            f"No replicate is {'above' if below else 'below'} the estimate. The bootstrap is "
            "unreliable for extremes, such as a minimum or a value at the edge of its range; "
            "use an exact or parametric method."
        )
        notes.append(Note(text, serious=True))
    if any(map(math.isinf, column.range)):
        notes.append(Note("Some replicates are infinite; they were kept in the ordering."))
    return notes


def about_dropped(column: Column, what: str) -> list[Note]:
    if not column.dropped:
        return []
    total = column.dropped + column.size
    share = column.dropped / total
    reason = "not finite" if column.convention == "r" else "NaN"
    text = f"{column.dropped:,} of {total:,} {what} ({share:.1%}) were {reason} and were dropped."
    if share <= _HARMLESS_LOSS:
        return [Note(text)]
    cure = (
        " The interval describes only the rest. If those resamples lack a class or group, "
        "strata= keeps it in each."
    )
    return [Note(text + cure, serious=True)]


def about_tails(limits: list[Limit], used: int, R: int) -> list[Note]:
    """Warn if a limit lies beyond the reach of the replicates."""
    tails = [min(q, 1 - q) for _, _, q in limits if q is not None]
    if not tails or (used + 1) * min(tails) >= 1 - 1e-9:
        return []
    text = "A limit is the most extreme replicate, so the interval is too short. "
    if min(tails) < 1e-7:
        return [Note(text + "No practical R reaches it; try a studentized interval.", True)]
    needed = math.ceil((1 / min(tails) - 1) * R / used - 1e-6)
    cure = f"It needs R of at least {needed:,}, and about {25 * (needed + 1):,} to be stable."
    return [Note(text + cure, serious=True)]


def about_reach(limits: list[Limit], column: Column) -> list[Note]:
    """Note limits that are unbounded, or that the statistic may be unable to take."""
    values = [limit.value for limit in limits]
    if any(map(math.isnan, values)):
        return [Note("A limit is undefined for these replicates. Try a percentile interval.", True)]
    if any(map(math.isinf, values)):
        text = (
            "The interval is unbounded, because some replicates are infinite or have a standard "
            "error of zero. More data, or BCa, would give finite limits."
        )
        return [Note(text)]
    low, high = column.range
    if min(values) < low - column.tolerance or max(values) > high + column.tolerance:
        text = (
            "A limit lies outside the range of the replicates, and may be a value that the "
            "statistic cannot take. It was not clipped; BCa or transform= keeps limits in range."
        )
        return [Note(text)]
    return []

"""Checks on the limits themselves, which depend on the method and the level."""

import math

from resamplekit.ci._checks.advice import NoteWithCures
from resamplekit.ci._distribution import Distribution, End, Limit
from resamplekit.errors import Note

_USUAL_BOUNDS = (-1, 0, 1, 100)
_LEAST_PRACTICAL_TAIL = 1e-7
_STABLE_RANK = 25  # A limit is stable with about so many replicates beyond it.

_FACT_AT_EXTREME = (
    "A limit is the most extreme of the resampled values, so the interval may be too short."
)
_AT_EXTREME = "A limit is the most extreme replicate, so the interval is too short."
_UNREACHABLE = NoteWithCures(
    f"{_AT_EXTREME} No practical R reaches it.",
    serious=True,
    advice="Try {}.",
    cures=("studentized",),
    fact=_FACT_AT_EXTREME,
)
_UNDEFINED = NoteWithCures(
    "A limit is undefined for these data.", serious=True, advice="Try {}.", cures=("percentile",)
)
_MAY_BE_IMPOSSIBLE = NoteWithCures(
    "A limit lies outside the range of the replicates, and may be a value that the statistic cannot "
    "take. It was not clipped.",
    advice="To keep limits in range, use {}.",
    cures=("bca", "transform"),
)
_CANNOT_BOUND = Note(
    "A limit is infinite: at this confidence level, these data cannot bound the value on that side."
)


class TooFew(Note):
    """A note that more replicates would remove."""


def infinite_limit(value: float) -> Limit:
    """The limit of a method that finds that the data set no bound."""
    return Limit(value, note=_CANNOT_BOUND, end=End.OF_DATA)


def about_tails(limits: list[Limit], used: int, R: int) -> list[Note]:
    """Warn if a limit is a quantile beyond the most extreme replicate."""
    quantiles = [limit.quantile for limit in limits if limit.quantile is not None]
    if not quantiles:
        return []
    tail = min(min(q, 1 - q) for q in quantiles)
    if (used + 1) * tail >= 1 - 1e-9:
        return []
    if tail < _LEAST_PRACTICAL_TAIL:
        return [_UNREACHABLE]
    needed = math.ceil((1 / tail - 1) * R / used - 1e-6)
    text = (
        f"{_AT_EXTREME} It needs R of at least {needed:,}, and about "
        f"{_STABLE_RANK * (needed + 1):,} to be stable; R is {R:,}."
    )
    return [TooFew(text, serious=True, fact=_FACT_AT_EXTREME)]


def about_range(limits: list[Limit], dist: Distribution | None) -> list[Note]:
    """Note limits that are undefined or unbounded, or that the statistic may be unable to take.

    `dist` is None unless the limits come from the replicates.
    """
    explained = (End.OF_TRANSFORM, End.OF_DATA)
    values = [limit.value for limit in limits if limit.end not in explained]
    if any(map(math.isnan, values)):
        return [_UNDEFINED]
    if any(map(math.isinf, values)):
        return [unbounded_note(dist)]
    unexplained = [limit.value for limit in limits if limit.end not in explained and not limit.note]
    if dist is not None and any(_may_be_impossible(value, dist) for value in unexplained):
        return [_MAY_BE_IMPOSSIBLE]
    return []


def unbounded_note(dist: Distribution | None) -> Note:
    text = (
        "The interval is unbounded, or reaches the end of its scale, because some replicates are "
        "infinite or have a standard error of zero. It needs more data."
    )
    # BCa's limits are replicates, so it is a cure only where those are finite.
    cures = ("bca",) if dist is not None and dist.finite else ()
    return NoteWithCures(text, advice="For finite limits, use {}.", cures=cures)


def _may_be_impossible(value: float, dist: Distribution) -> bool:
    """Whether a limit lies past the replicates, and past a usual bound or a pile of them."""
    low, high = dist.range
    slack = dist.tolerance
    if low - slack <= value <= high + slack:
        return False
    pile = min(max(2, dist.size // 50), dist.size - 1)
    if value < low:
        piled = dist.values[pile] <= low + slack
        return piled or any(value < bound <= low + slack for bound in _USUAL_BOUNDS)
    piled = dist.values[-1 - pile] >= high - slack
    return piled or any(high - slack <= bound < value for bound in _USUAL_BOUNDS)

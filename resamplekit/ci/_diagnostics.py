"""Signs that a bootstrap should not be trusted, in plain words. See docs/intervals.md."""

import math
from itertools import pairwise

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._column import Column, Limit
from resamplekit.errors import Note
from resamplekit.schemes._plan import Plan

HARMLESS_LOSS = 0.0025  # A tenth of one tail of a 95% interval.
_FEW_ATOMS, _VERY_FEW_ATOMS = 7, 3
_MOST_BIAS = 0.5  # In standard errors. At this, a 95% percentile interval covers about 83%.
_MOST_ACCELERATION = 0.1  # It cannot pass 1/6.
_LEAST_LEFT = 0.25  # Of the variance, without the most influential unit.
_EDGES = (-1, 0, 1, 100)
_AT_EXTREME = "A limit is the most extreme replicate, so the interval is too short. "
NEEDS_MORE = _AT_EXTREME + "It needs R of at least"
UNBOUNDED = Note(
    "The interval is unbounded, or reaches the end of its scale, because some replicates are "
    "infinite or have a standard error of zero. More data, or BCa, would give finite limits."
)
_USE_STRATA = "If those resamples lack a class or group, strata= keeps it in each."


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
    return [*notes, *_about_atoms(column), *_about_bias(column)]


def _about_atoms(column: Column) -> list[Note]:
    if column.size < 5 * _FEW_ATOMS:
        return []
    # An atom with a large share would show twice among these, which saves counting.
    marks = column.values[:: column.size // (2 * _FEW_ATOMS)].tolist()
    if all(b > a + column.tolerance for a, b in pairwise(marks)) or column.atoms >= _FEW_ATOMS:
        return []
    text = (
        f"The replicates pile up on a few values (about {max(2, round(column.atoms))}), so the limits "
        "move in jumps and the level is only rough. Prefer an exact method, or more data."
    )
    return [Note(text, serious=column.atoms < _VERY_FEW_ATOMS)]


def _about_bias(column: Column) -> list[Note]:
    bias, se = column.moments[:2]
    if not abs(bias) > se * (_MOST_BIAS + 3 / math.sqrt(column.size)) > 0:  # Beyond chance.
        return []
    text = (
        f"The bias is large: the replicates lie {abs(bias) / se:.1f} standard errors "
        f"{'above' if bias > 0 else 'below'} the estimate on average. Percentile intervals mislead "
        "then, and corrections are rough. Compare methods, or check them with rk.coverage."
    )
    return [Note(text, serious=True)]


def about_influence(values: Array, plan: Plan | None, grouped: bool = False) -> list[Note]:
    """Warn if one unit has most of the variance. `values` add up to zero; their squares, to that."""
    n, top = len(values), int(np.abs(values).argmax())
    if n < 4 or not 0 < abs(values[top]) < math.inf:
        return []
    scaled = values / values[top]
    left = 1 - n / (n - 1) / float(scaled @ scaled)  # The share that remains without that unit.
    # In small samples one unit often stands out by chance. These bounds keep normal data quiet
    # for a standard deviation, and for a mean.
    if left >= min(_LEAST_LEFT, n / 250, (0.002 / n) ** (2 / (n - 2))):
        return []
    unit = "cluster" if plan and plan.design.clusters is not None else "row"
    which = f"group of {unit}s" if grouped else f"{unit} (number {top}, counting from 0)"
    text = (
        f"One {which} dominates: it accounts for {min(1 - left, 1):.0%} of the variance, so the "
        "interval hinges on it. Check that observation, and see rk.plot.jack_after_boot."
    )
    return [Note(text, serious=True)]


def about_acceleration(a: float) -> list[Note]:
    if not abs(a) > _MOST_ACCELERATION:
        return []
    text = (
        f"The acceleration is large ({a:.2f}): the statistic is very skewed at this sample size, "
        "and the interval is likely too short on one side. Compare with a studentized interval."
    )
    return [Note(text)]


def about_dropped(column: Column, what: str, cure: str = _USE_STRATA) -> list[Note]:
    if not column.dropped:
        return []
    total = column.dropped + column.size
    share = column.dropped / total
    reason = "not finite" if column.convention == "r" else "NaN"
    text = f"{column.dropped:,} of {total:,} {what} ({share:.1%}) were {reason} and were dropped."
    if share <= HARMLESS_LOSS:
        return [Note(text)]
    return [Note(f"{text} The interval describes only the rest. {cure}", serious=True)]


def about_tails(limits: list[Limit], used: int, R: int) -> list[Note]:
    """Warn if a limit lies beyond the reach of the replicates."""
    tails = [min(q, 1 - q) for limit in limits if (q := limit.quantile) is not None]
    if not tails or (used + 1) * min(tails) >= 1 - 1e-9:
        return []
    if min(tails) < 1e-7:
        return [Note(_AT_EXTREME + "No practical R reaches it; try a studentized interval.", True)]
    needed = math.ceil((1 / min(tails) - 1) * R / used - 1e-6)
    return [Note(f"{NEEDS_MORE} {needed:,}, and about {25 * (needed + 1):,} to be stable.", True)]


def about_reach(limits: list[Limit], column: Column | None) -> list[Note]:
    """Note limits that are unbounded, or that the statistic may be unable to take."""
    values = [limit.value for limit in limits]
    if any(map(math.isnan, values)):
        return [Note("A limit is undefined for these data. Try a percentile interval.", True)]
    if any(map(math.isinf, values)):
        return [UNBOUNDED]
    if column is not None and any(_passes_an_edge(value, column) for value in values):
        text = (
            "A limit lies outside the range of the replicates, and may be a value that the "
            "statistic cannot take. It was not clipped; BCa or transform= keeps limits in range."
        )
        return [Note(text)]
    return []


def _passes_an_edge(value: float, column: Column) -> bool:
    """Whether a limit lies past the replicates, and past a usual bound or a pile of them."""
    (low, high), slack, inner = column.range, column.tolerance, max(2, column.size // 50)
    if low - slack <= value <= high + slack:
        return False
    if value < low:
        piled = column.values[min(inner, column.size - 1)] <= low + slack
        return piled or any(value < edge <= low + slack for edge in _EDGES)
    piled = column.values[-min(inner + 1, column.size)] >= high - slack
    return piled or any(high - slack <= edge < value for edge in _EDGES)

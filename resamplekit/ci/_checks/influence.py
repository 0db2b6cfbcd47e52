"""What influence values say against an interval: a dominant unit, or a large acceleration."""

import math

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.advice import NoteWithCures
from resamplekit.ci._sample import unit_name
from resamplekit.errors import Note
from resamplekit.result import Influence, Run
from resamplekit.schemes import Plan

_MOST_ACCELERATION = 0.1  # It cannot pass 1/6.
_LEAST_LEFT = 0.25  # Of the variance, without the most influential unit.


def about_dominant_units(run: Run, influence: Influence) -> list[list[Note]]:
    """For each output, a note if one unit dominates it."""

    def find() -> list[list[Note]]:
        values = influence.values if influence.strata is None else influence.divided()
        return [
            about_influence(own, run.plan, influence.grouped, influence.counts) for own in values.T
        ]

    if run.jackknife is not None and run.jackknife.quick:
        return run.remember(influence, find)
    return find()


def about_influence(
    values: Array, plan: Plan | None, grouped: bool = False, counts: Array | None = None
) -> list[Note]:
    """Warn if one unit has most of the variance. `values` add up to zero; their squares, to that."""
    n = len(values) if counts is None else int(counts.sum())
    top = int(np.abs(values).argmax())
    if n < 4 or not 0 < abs(values[top]) < math.inf:
        return []
    scaled = values / values[top]
    weighted = scaled if counts is None else counts * scaled
    share_left = 1 - n / (n - 1) / float(scaled @ weighted)
    # In small samples one unit often stands out by chance. These bounds keep normal data quiet
    # for a standard deviation, and for a mean.
    if share_left >= min(_LEAST_LEFT, n / 250, (0.002 / n) ** (2 / (n - 2))):
        return []
    unit = unit_name(plan)
    which = f"group of {unit}s" if grouped else f"{unit} (number {top}, counting from 0)"
    text = (
        f"One {which} dominates: it accounts for {min(1 - share_left, 1):.0%} of the variance, so "
        "the interval depends heavily on it. Check that observation."
    )
    return [
        NoteWithCures(
            text,
            serious=True,
            advice="See {}.",
            cures=("plot",),
            fact=f"One observation or cluster accounts for {min(1 - share_left, 1):.0%} of the variance.",
        )
    ]


def about_acceleration(a: float) -> list[Note]:
    if not abs(a) > _MOST_ACCELERATION:
        return []
    text = (
        f"The acceleration is large ({a:.2f}): the statistic is very skewed at this sample size, "
        "and the interval is likely too short on one side."
    )
    return [NoteWithCures(text, advice="Compare with {}.", cures=("studentized",))]

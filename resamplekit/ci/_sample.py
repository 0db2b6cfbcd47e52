"""What intervals need to know of the sample itself: its size, and a kernel's summary of it."""

import math
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._lineage import groups_behind
from resamplekit.engine import MOST_EXPANDED, expanded
from resamplekit.result import Run
from resamplekit.schemes import Plan


def unit_name(plan: Plan | None) -> str:
    """What is drawn, in the singular."""
    if plan is not None and plan.design.clusters is not None:
        return "cluster"
    return "row"


def fewest_units(run: Run, output: int | None = None) -> int:
    """The rows or clusters of the smallest group or independent sample, or else of all the data.

    For an `output`, only the groups that it depends on count.
    """
    counts = run.remember("units by group", lambda: _units_by_group(run))
    if output is not None and run.groups and counts.min() < counts.max():
        groups = groups_behind(run, output)
        if groups is not None:
            return min(int(counts[run.groups.names.index(group)]) for group in groups)
    return int(counts.min())


def _units_by_group(run: Run) -> Array:
    plan = run.need_plan("Counting units")
    design = plan.design
    if plan.one_pass:
        return np.full(len(run.groups.names) if run.groups else 1, plan.one_pass.fewest)
    if run.groups:
        group = run.groups.codes
    elif design.sizes:
        group = np.repeat(np.arange(len(design.sizes)), design.sizes)
    else:
        return np.array([plan.size])
    if design.clusters is not None:  # Count each cluster once in each group that it meets.
        group = np.unique(group * design.n + design.clusters) // design.n
    return np.bincount(group, plan.counted.counts if plan.counted else None)


def data_summaries(run: Run, kind: type) -> list[Any]:
    """For each output, its kernel's summary of the data if that is of this kind, or else None."""
    none = [None] * len(run.names)
    if run.evaluator is None:
        return none
    if run.plan and run.plan.counted and run.plan.size > MOST_EXPANDED:
        return none
    if run.evaluator.call.counted:  # Repeating the rows is costly, so see first if it would help.
        summaries = run.evaluator.data_summaries()
        if not any(isinstance(summary, kind) for summary in summaries):
            return none
    units: Any = expanded(run, "This interval")
    summaries = run.remember("data summaries", units.evaluator.data_summaries)
    return [summary if isinstance(summary, kind) else None for summary in summaries]


def has_data_summary(kind: type, run: Run) -> Array:
    return np.array([summary is not None for summary in data_summaries(run, kind)])


def effective_units(run: Run, output: int) -> float:
    """How many units of equal influence would give as steady a variance."""
    if run.jackknife is None or run.outputs.facts[output].smooth is False:
        return math.inf
    influence = run.jackknife().influence()
    values = run.remember("influence", influence.divided)[:, output]
    with np.errstate(all="ignore"):
        squares = np.square(values / np.abs(values).max())
        counted = squares if influence.counts is None else influence.counts * squares
        return float(counted.sum() ** 2 / (counted @ squares))

"""The values that a statistic can reach, as lopsided resamples of the data show them."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.engine.further_calls import tried_on
from resamplekit.result import Run
from resamplekit.schemes import Lopsided, Plan, lopsided_units, units_of

_RESAMPLES = 400
_CANDIDATES = 3 * _RESAMPLES


def lopsided_values(run: Run) -> Array:
    """A row of outputs for each such resample. There are none unless whole units are drawn."""
    plan = run.plan
    traits = run.traits
    if plan is None or run.evaluator is None or run.data is None or plan.counted:
        return np.empty((0, len(run.names)))
    if not traits.exchangeable or plan.scheme.yields != "rows":
        return np.empty((0, len(run.names)))
    widths = [sum(_columns(array) for array in rows.arrays()) for rows in run.data.members]
    return tried_on(run, "lopsided resamples", partial(_lopsided_plan, plan, sum(widths)))


def _columns(array: Array) -> int:
    return math.prod(np.shape(array)[1:])


def _lopsided_plan(plan: Plan, columns: int) -> tuple[Plan, int]:
    """With no more distinct units than columns plus one, a fit would be perfect or arbitrary."""
    units = units_of(plan.design)
    stream = plan.stream.child("lopsided")
    chosen: list[int] = []
    for candidate in range(_CANDIDATES):
        distinct = np.count_nonzero(np.bincount(lopsided_units(units, stream, candidate)))
        if distinct > columns + 1:
            chosen.append(candidate)
        if len(chosen) == _RESAMPLES:
            break
    scheme = Lopsided(np.array(chosen))
    return replace(plan, scheme=scheme, stream=stream, step="lopsided resample"), len(chosen)

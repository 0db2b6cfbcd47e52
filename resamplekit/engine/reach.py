"""The values that a statistic can reach, as lopsided resamples of the data show them."""

from dataclasses import replace
from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.engine.further_calls import tried_on
from resamplekit.result import Run
from resamplekit.schemes import CONCENTRATIONS, ChosenUnits, Plan, lopsided_units, units_of

_RESAMPLES = 400
_FEW_ROWS = 20  # Here limits are wide and the probes are cheap, so twice as many are drawn.
_ROUNDS = 3  # Through all the concentrations, since some draws have too few distinct units.


def lopsided_values(run: Run) -> Array:
    """A row of outputs for each such resample. There are none unless whole units are drawn."""
    plan = run.plan
    traits = run.traits
    if plan is None or run.evaluator is None or plan.counted:
        return np.empty((0, len(run.names)))
    if not traits.exchangeable or plan.scheme.yields != "rows":
        return np.empty((0, len(run.names)))
    columns = run.evaluator.call.data.width
    return tried_on(run, "lopsided resamples", partial(_lopsided_plan, plan, columns))


def _lopsided_plan(plan: Plan, columns: int) -> tuple[Plan, int]:
    """With no more distinct units than columns plus one, a fit would be perfect or arbitrary."""
    units = units_of(plan.design)
    stream = plan.stream.child("lopsided")
    wanted = 2 * _RESAMPLES if plan.design.n <= _FEW_ROWS else _RESAMPLES
    chosen = np.empty((0, units.count), np.intp)
    for turn in range(_ROUNDS * CONCENTRATIONS):
        drawn = lopsided_units(units, stream, turn, wanted // CONCENTRATIONS)
        distinct = 1 + np.count_nonzero(np.diff(np.sort(drawn)), axis=1)
        chosen = np.vstack([chosen, drawn[distinct > columns + 1]])[:wanted]
        if len(chosen) == wanted:
            break
    scheme = ChosenUnits(chosen)
    return replace(plan, scheme=scheme, stream=stream, step="lopsided resample"), len(chosen)

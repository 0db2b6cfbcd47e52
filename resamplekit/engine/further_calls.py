"""Calls of the statistic after the run, which its outputs share however they are picked or mapped."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.engine.running.runner import complete, evaluation
from resamplekit.recorder import recording
from resamplekit.result import Run, find
from resamplekit.schemes import Plan
from resamplekit.statistic import Evaluated, Evaluator


def values_on(run: Run, key: Hashable, label: str, plan: Plan, count: int) -> Array:
    """The outputs on the first `count` draws of a plan, which `key` identifies."""
    if run.mapped_from is not None:
        before, step = run.mapped_from
        return run.remember(key, lambda: step.apply(values_on(before, key, label, plan, count)))
    if run.whole is not None:
        return own_columns(run, values_on(run.whole, key, label, plan, count))

    def compute() -> Array:
        task = evaluation(label, run.need_evaluator(label), plan, count)
        return complete(task, run.settings.unsaved).values

    return run.remember(key, compute)


def tried_on(run: Run, label: str, make_plan: Callable[[], tuple[Plan, int]]) -> Array:
    """The same on draws that the user never asked for, so errors give NaN and warnings are dropped."""
    if run.mapped_from is not None:
        before, step = run.mapped_from
        values = tried_on(before, label, make_plan)
        mapped = partial(_tolerant, lambda span: step.apply(values[span]), len(run.names))
        return run.remember(label, lambda: mapped(range(len(values))).values)
    if run.whole is not None:
        return own_columns(run, tried_on(run.whole, label, make_plan))

    def compute() -> Array:
        plan, count = make_plan()
        evaluator = run.need_evaluator(label)
        if not count:
            return np.empty((0, evaluator.estimate.size))
        task = evaluation(label, evaluator, plan, count)
        on_draws = partial(_values, evaluator, plan)
        task = replace(task, compute=partial(_tolerant, on_draws, evaluator.estimate.size))
        with recording():
            return complete(task, run.settings.unsaved).values

    return run.remember(label, compute)


def own_columns(run: Run, of_whole: Array) -> Array:
    """A picked run's share of values whose last axis is the outputs that it was picked from.

    Working on those and picking afterwards gives an output the same digits, alone or among others.
    """
    if run.whole is None:
        return of_whole
    return of_whole.take(np.atleast_1d(find(run.whole.names, list(run.names))), axis=-1)


def _values(evaluator: Evaluator, plan: Plan, span: range) -> Array:
    return evaluator(plan, span).values


def _tolerant(compute: Callable[[range], Array], width: int, span: range) -> Evaluated:
    if not span:
        return Evaluated(np.empty((0, width)))
    try:
        with recording(), np.errstate(all="ignore"):
            return Evaluated(compute(span))
    except Exception:
        if len(span) == 1:
            return Evaluated(np.full((1, width), np.nan))
    singles = [_tolerant(compute, width, range(j, j + 1)).values for j in span]
    return Evaluated(np.concatenate(singles))

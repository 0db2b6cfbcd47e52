"""Outputs of `map` that are a monotone function of one earlier output, as an odds ratio is."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._distribution import Limit, distributions_of
from resamplekit.ci._recipe import Rule
from resamplekit.result import Run, find
from resamplekit.statistic import Step

_MOST_INPUTS, _ROWS_CHECKED = 100, 50
_LEVELS = (0.005, 0.05, 0.25, 0.5, 0.75, 0.95, 0.995)


def mapped_rules(run: Run, rules_of: Callable[[Run], list[Rule]]) -> dict[int, Rule]:
    """For each such output, the earlier one's rule with its limits mapped."""
    whole = run.whole or run
    if whole.mapped_from is None or len(whole.mapped_from[0].names) > _MOST_INPUTS:
        return {}
    (before, step), rules = whole.mapped_from, {}
    nudges = np.diag(1e-6 * (np.abs(before.t0) + 1e-3))
    with np.errstate(all="ignore"):
        moves = step.apply(before.t0 - nudges) != whole.t0
    for j, place in enumerate(np.atleast_1d(find(whole.names, list(run.names)))):
        if len(inputs := np.flatnonzero(moves[:, place])) != 1:
            continue
        f, i = partial(_along, step, before.t0, inputs[0], place), int(inputs[0])
        if np.allclose(
            f(before.t[:_ROWS_CHECKED, i]), run.t[:_ROWS_CHECKED, j], 1e-9, 0, True
        ) and (rule := _mapped(rules_of(before.at([i]))[0], f, before.t[:, i], run.t[:, j])):
            rules[j] = replace(rule, dist=distributions_of(run)[j])
    return rules


def _along(step: Step, t0: Array, source: int, output: int, values: Array) -> Array:
    """One output, as one input takes these values and the others stay at their estimates."""
    rows = np.tile(t0, (len(values), 1))
    rows[:, source] = values
    try:
        with np.errstate(all="ignore"):
            return step.apply(rows)[:, output]
    except (ArithmeticError, ValueError):  # A limit may lie outside the function's domain.
        return np.full(len(values), np.nan)


def _mapped(rule: Rule, f: Callable[[Array], Array], inputs: Array, outputs: Array) -> Rule | None:
    limits = np.array([rule.limit(p).value for p in _LEVELS])
    known = ~np.isnan(inputs)
    order = np.argsort(np.concatenate([limits, inputs[known]]), kind="stable")
    values = np.concatenate([f(limits), outputs[known]])[order]
    rising, falling = (values[1:] >= values[:-1]).all(), (values[1:] <= values[:-1]).all()
    if rising == falling:
        return None

    def at(p: float) -> Limit:
        limit = rule.limit(p if rising else 1 - p)
        step = limit.error if math.isfinite(limit.error) else 0.0
        value, low, high = f(limit.value + np.array([0, -step, step])).tolist()
        error = abs(high - low) / 2
        return limit._replace(value=value, error=error if math.isfinite(error) else 0.0)

    detail = f"{rule.detail}, with its limits then transformed".lstrip(", ")
    return replace(rule, at=at, detail=detail, bounds=(-math.inf, math.inf))

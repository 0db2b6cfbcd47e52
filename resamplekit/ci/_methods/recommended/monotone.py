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

_MOST_INPUTS = 100
_REPLICATES_CHECKED = 50
_LEVELS = (0.005, 0.05, 0.25, 0.5, 0.75, 0.95, 0.995)


def mapped_rules(run: Run, rules_of: Callable[[Run], list[Rule]]) -> dict[int, Rule]:
    """For each such output, the earlier one's rule with its limits mapped."""
    whole = run.whole or run
    if whole.mapped_from is None:
        return {}
    before, step = whole.mapped_from
    if len(before.names) > _MOST_INPUTS:
        return {}
    nudges = np.diag(1e-6 * (np.abs(before.t0) + 1e-3))
    with np.errstate(all="ignore"):
        depends = step.apply(before.t0 - nudges) != whole.t0  # Inputs × outputs.

    rules = {}
    for j, place in enumerate(np.atleast_1d(find(whole.names, list(run.names)))):
        sources = np.flatnonzero(depends[:, place]).tolist()
        if len(sources) != 1:
            continue
        function = partial(_along, step, before.t0, sources[0], place)
        inputs = before.t[:, sources[0]]
        outputs = run.t[:, j]
        if not _explains(function, inputs, outputs):
            continue
        (source_rule,) = rules_of(before.at(sources))
        rule = _mapped(source_rule, function, inputs, outputs)
        if rule is not None:
            rules[j] = replace(rule, dist=distributions_of(run)[j])
    return rules


def _explains(function: Callable[[Array], Array], inputs: Array, outputs: Array) -> bool:
    """Whether the first replicates of the output follow from this one input alone."""
    found = function(inputs[:_REPLICATES_CHECKED])
    return np.allclose(found, outputs[:_REPLICATES_CHECKED], rtol=1e-9, atol=0, equal_nan=True)


def _along(step: Step, t0: Array, source: int, output: int, values: Array) -> Array:
    """One output, as one input takes these values and the others stay at their estimates."""
    rows = np.tile(t0, (len(values), 1))
    rows[:, source] = values
    try:
        with np.errstate(all="ignore"):
            return step.apply(rows)[:, output]
    except (ArithmeticError, ValueError):  # A limit may lie outside the function's domain.
        return np.full(len(values), np.nan)


def _mapped(
    rule: Rule, function: Callable[[Array], Array], inputs: Array, outputs: Array
) -> Rule | None:
    """None unless the function is monotone over the replicates and the usual limits."""
    limits = np.array([rule.limit(p).value for p in _LEVELS])
    known = ~np.isnan(inputs)
    order = np.argsort(np.concatenate([limits, inputs[known]]), kind="stable")
    values = np.concatenate([function(limits), outputs[known]])[order]
    rising = (values[1:] >= values[:-1]).all()
    falling = (values[1:] <= values[:-1]).all()
    if rising == falling:  # It is constant, or it turns.
        return None

    def at(p: float) -> Limit:
        limit = rule.limit(p if rising else 1 - p)
        step = limit.error if math.isfinite(limit.error) else 0.0
        value, low, high = function(limit.value + np.array([0, -step, step])).tolist()
        error = abs(high - low) / 2
        return limit._replace(value=value, error=error if math.isfinite(error) else 0.0)

    detail = "with its limits then transformed"
    if rule.detail:
        detail = f"{rule.detail}, {detail}"
    return replace(rule, at=at, detail=detail, bounds=(-math.inf, math.inf))

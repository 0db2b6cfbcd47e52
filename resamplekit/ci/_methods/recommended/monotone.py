"""Outputs of `map` that are a monotone function of one earlier output, as an odds ratio is.

The function may have a pole, where it jumps from one infinity to the other, as 1 / v does.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.outputs import about_statistic
from resamplekit.ci._checks.poles import POLE, has_pole
from resamplekit.ci._distribution import End, Limit, distributions_of
from resamplekit.ci._recipe import Rule
from resamplekit.result import ContrastStep, Run, find
from resamplekit.statistic import Step

Function = Callable[[Array], Array]

_MOST_INPUTS = 100
_MOST_CALLS = 50_000  # Of the function, to see that no other input matters.
_LEVELS = (0.005, 0.05, 0.25, 0.5, 0.75, 0.95, 0.995)
_PATH = np.linspace(0, 1, 33)
_ZOOMS = 4
_HALVINGS = 60
_BLOW_UP = 1e3  # A jump that grows so much as it is narrowed down is a pole.


class _Pole(NamedTuple):
    """Two inputs that lie just on either side of it."""

    left: float
    right: float


def mapped_rules(run: Run, rules_of: Callable[[Run], list[Rule]]) -> dict[int, Rule]:
    """For each such output, the earlier one's rule with its limits mapped."""
    whole = run.whole or run
    if whole.mapped_from is None:
        return {}
    before, step = whole.mapped_from
    if isinstance(step, ContrastStep) or len(before.names) > _MOST_INPUTS:
        return {}
    nudges = np.diag(1e-6 * (np.abs(before.t0) + 1e-3))
    with np.errstate(all="ignore"):
        unmoved = step.apply(before.t0[np.newaxis])
        depends = step.apply(before.t0 - nudges) != unmoved  # Inputs × outputs.

    candidates = {}
    for j, place in enumerate(np.atleast_1d(find(whole.names, list(run.names)))):
        sources = np.flatnonzero(depends[:, place]).tolist()
        if len(sources) != 1:
            continue
        function = partial(_along, step, before.t0, sources[0], place)
        if _explains(function, before, sources[0], run.values[:, j]):
            candidates[j] = (sources[0], function)
    if not candidates:
        return {}

    sources = sorted({source for source, _ in candidates.values()})
    source_rules = dict(zip(sources, rules_of(before.at(sources)), strict=True))
    rules = {}
    for j, (source, function) in candidates.items():
        rule = _mapped(source_rules[source], function, before, source, run.values[:, j])
        if rule is not None:
            rules[j] = replace(rule, dist=distributions_of(run)[j])
    return rules


def _explains(function: Function, before: Run, source: int, outputs: Array) -> bool:
    """Whether the output's replicates follow from this one input alone.

    Of many inputs, only some replicates are redone, but all must then lie on one monotone curve.
    """
    if len(before.names) == 1:
        return True
    inputs = before.values[:, source]
    count = min(len(inputs), _MOST_CALLS // len(before.names))
    checked = np.argsort(inputs)[np.linspace(0, len(inputs) - 1, count).round().astype(int)]
    found = function(inputs[checked])
    return np.allclose(found, outputs[checked], rtol=1e-9, atol=0, equal_nan=True)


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
    rule: Rule, function: Function, before: Run, source: int, outputs: Array
) -> Rule | None:
    """None unless the function is monotone, but for a pole, over the replicates and usual limits."""
    inputs = before.values[:, source]
    known = ~np.isnan(inputs)
    limits = np.array([rule.limit(p).value for p in _LEVELS])
    x = np.concatenate([limits, inputs[known]])
    order = np.argsort(x, kind="stable")
    x = x[order]
    y = np.concatenate([function(limits), outputs[known]])[order]
    if np.isnan(y).any():
        return None
    rises = np.count_nonzero(y[1:] > y[:-1])
    falls = np.count_nonzero(y[1:] < y[:-1])
    if rises == falls or min(rises, falls) > 1:  # It is constant, or it turns.
        return None
    direction = 1 if rises > falls else -1
    pole = None
    if min(rises, falls) == 1:
        pole = _first_pole(function, x, y, direction)
        # The reciprocal of a ratio with a pole may have none, so it gets a pick of its own.
        if pole is None or has_pole(before, source, distributions_of(before)[source]):
            return None

    limits_of_map = _MappedLimits(rule, function, direction, pole)
    return replace(
        rule,
        at=partial(limits_of_map, upper=False),
        upper_at=partial(limits_of_map, upper=True),
        notes=[*about_statistic(before, source), *rule.notes],
        details=(
            *rule.details,
            "then transformed, as the estimate was",
        ),
        bounds=(-math.inf, math.inf),
    )


@dataclass(frozen=True, eq=False)
class _MappedLimits:
    """`direction` is 1 if the function rises, and -1 if it falls."""

    source: Rule
    function: Function
    direction: int
    pole: _Pole | None  # If the replicates or the usual limits showed one.

    def __call__(self, p: float, upper: bool) -> Limit:
        limit = self.source.limit(p, upper)
        opposite = self.source.limit(1 - p, not upper)
        if self.direction < 0:
            limit, opposite = opposite, limit
        if self._holds_pole(limit.value, opposite.value):
            return Limit(math.inf if p > 0.5 else -math.inf, note=POLE, end=End.OF_DATA)
        step = limit.error if math.isfinite(limit.error) else 0.0
        value, low, high = self.function(limit.value + np.array([0, -step, step])).tolist()
        error = abs(high - low) / 2
        if math.isfinite(value):
            value = self._extreme_up_to(limit.value, value)
        return limit._replace(value=value, error=error if math.isfinite(error) else 0.0)

    def _holds_pole(self, *limits: float) -> bool:
        """Whether one lies strictly within the source's limits and its estimate."""
        ends = [end for end in (self.source.dist.t0, *limits) if not math.isnan(end)]
        if not ends:
            return False
        low = min(ends)
        high = max(ends)
        pole = self.pole
        if pole is None and math.isfinite(high - low):
            x = np.linspace(low, high, len(_PATH))
            pole = _first_pole(self.function, x, self.function(x), self.direction)
        return pole is not None and low < pole.left and pole.right < high

    def _extreme_up_to(self, limit: float, value: float) -> float:
        """The function's extreme between the estimate and a limit, at which it has this value."""
        start = self.source.dist.t0
        stop = limit
        if not math.isfinite(stop - start):
            return value
        sign = self.direction if stop > start else -self.direction
        for _ in range(_ZOOMS):
            x = start + _PATH * (stop - start)
            heights = np.nan_to_num(sign * self.function(x), nan=-math.inf)
            best = int(heights.argmax())
            if best == len(x) - 1 or heights[best] <= sign * value:
                break
            value = sign * float(heights[best])
            start = x[max(best - 1, 0)]
            stop = x[best + 1]
        return value


def _first_pole(function: Function, x: Array, y: Array, direction: int) -> _Pole | None:
    """Where y first moves against its direction as x rises, if it passes through infinity there."""
    heights = direction * y
    breaks = np.flatnonzero(heights[1:] < heights[:-1])
    if not len(breaks):
        return None
    left, right = x[breaks[0] : breaks[0] + 2].tolist()
    top, bottom = heights[breaks[0] : breaks[0] + 2].tolist()
    for _ in range(_HALVINGS):
        middle = (left + right) / 2
        height = direction * float(function(np.array([middle]))[0])
        if height >= top:
            left = middle
            top = height
        elif height <= bottom:
            right = middle
            bottom = height
        else:  # It turns, or is undefined.
            return None
    finite = np.abs(y[np.isfinite(y)])
    if not len(finite) or min(top, -bottom) <= _BLOW_UP * np.median(finite):
        return None
    return _Pole(left, right)

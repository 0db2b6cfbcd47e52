"""Transforms: working on one scale, and reporting on another."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks import replicates as _diagnostics
from resamplekit.ci._checks.advice import Doubt
from resamplekit.ci._checks.replicates import AT_EDGE
from resamplekit.ci._distribution import EPS, Distribution, Limit, distributions_of
from resamplekit.ci._recipe import Recipe, Rule
from resamplekit.errors import Note
from resamplekit.result import Run
from resamplekit.schemes import Traits
from resamplekit.statistic import NATURAL_SCALES
from resamplekit.text import last_place

Function = Callable[[Any], Any]
Formula = Callable[[Distribution, float], Limit]
Transform = str | tuple[Function, Function] | None

_NO_SCALE = Note(
    'Where transform="auto" knows no natural scale, as for your own functions and for derived '
    'outputs, none was used. Name one if it suits: "log", "logit" or "atanh".'
)
_FAR, _HALVINGS = 1e100, 100


@dataclass(frozen=True)
class Scale:
    name: str
    forward: Function
    inverse: Function
    derivative: Function | None = None

    @property
    def detail(self) -> str:
        return f"on the {self.name} scale"

    def apply(self, values: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(self.forward(values), dtype=np.float64)

    def slope(self, values: Array, reach: Array) -> Array:
        """The absolute derivative. `reach` is a distance over which the function is about linear."""
        with np.errstate(all="ignore"):
            if self.derivative is not None:
                return np.abs(self.derivative(values))
            step = np.maximum(1e-5 * reach, 1e-9 * np.abs(values)) + np.finfo(float).tiny
            return np.abs(self.apply(values + step) - self.apply(values - step)) / (2 * step)

    def undo(self, u: float) -> tuple[float, Note | None]:
        return float(np.asarray(self.inverse(np.array([u])), dtype=np.float64)[0]), None

    def back(self, limit: Limit) -> Limit:
        with np.errstate(all="ignore"):
            value, note = self.undo(limit.value)
            low, high = (self.undo(limit.value + sign * limit.error)[0] for sign in (-1, 1))
        error = abs(high - low) / 2 if limit.error and low != high else 0.0
        return Limit(value, error, limit.quantile, note)


@dataclass(frozen=True, kw_only=True)
class _Branch(Scale):
    """A user's transform, on the stretch around the estimate where it is increasing."""

    t0: float
    u0: float
    slack: float  # The error of a round trip, on the transformed scale.

    def apply(self, values: Array) -> Array:
        moved = super().apply(values)
        with np.errstate(invalid="ignore"):
            past_a_pole = np.sign(values - self.t0) * (moved - self.u0) < -self.slack
        return np.where(past_a_pole, np.nan, moved)

    def undo(self, u: float) -> tuple[float, Note | None]:
        if math.isnan(u) or self._reaches(u):
            return super().undo(u)
        side = math.copysign(1, u - self.u0)
        inside, outside = self.u0, self.u0 + side * min(abs(u - self.u0), 1e18 * self.slack)
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if self._reaches(middle) else (inside, middle)
        if self._maps(side * _FAR, inside, 1e-4):  # It levels off, as 1 / x does.
            return side * math.inf, AT_EDGE
        edge = super().undo(inside)[0]
        return round(edge, -last_place(abs(edge - self.t0), digits=6)) + 0.0, AT_EDGE

    def _reaches(self, u: float) -> bool:
        return self._maps(super().undo(u)[0], u, 1e-6)

    def _maps(self, x: float, u: float, share: float) -> bool:
        moved = float(self.apply(np.array([x]))[0])
        return moved == u or abs(moved - u) <= self.slack + share * abs(u - self.u0) < math.inf


_NAMED = {
    name: Scale(name, natural.forward, natural.inverse, natural.derivative)
    for name, natural in NATURAL_SCALES.items()
}


def scales_for(transform: Transform, run: Run) -> tuple[list[Scale | None], list[Note]]:
    """The scale of each output, and a note if "auto" knows none for some."""
    if not (isinstance(transform, str) and transform == "auto"):
        t0, t = run.t0, run.t
        return [_as_scale(transform, *output) for output in zip(t0, t.T, strict=True)], []
    if not run.saved.has_facts:
        run.need_evaluator('transform="auto"')
    scales = [_NAMED.get(facts.transform or "") for facts in run.outputs.facts]
    return scales, [] if all(scales) else [_NO_SCALE]


def on_scale(run: Run, formula: Formula, convention: str, transform: Transform) -> Recipe:
    """The recipe that applies a formula to the transformed replicates, and maps its limits back."""
    scales, notes = scales_for(transform, run)
    outputs = zip(distributions_of(run, convention), run.t.T, scales, strict=True)
    rules = [
        _transformed(formula, dist, t, scale, run.traits)
        if scale
        else Rule(dist, partial(formula, dist))
        for dist, t, scale in outputs
    ]
    return Recipe(rules, notes, transformable=transform is None)


def _transformed(
    formula: Formula, dist: Distribution, t: Array, scale: Scale, traits: Traits
) -> Rule:
    if not dist.usable or (refusal := outside_domain(dist, scale)):
        return Rule(dist, dist.limit, refusal if dist.usable else (), used=0, detail=scale.detail)
    centre, kept = scale.apply(np.array([dist.t0]))[0], dist.values if traits.as_drawn else t
    moved, notes = Distribution.of(centre, scale.apply(kept), dist.convention, EPS, traits), []
    advice = "No transform is needed for {}.", ("bca", "percentile")
    if moved.size < dist.size:
        what, cause = f"replicates {scale.detail}", " They lie outside its domain."
        notes += _diagnostics.about_dropped(moved, what, cause, *advice)
    if moved.usable and any(map(math.isinf, moved.range)):
        text = (
            f"Some replicates are infinite {scale.detail}, which can push a limit to the edge of the "
            "range."
        )
        notes.append(Doubt(text, math.isinf(formula(moved, 0.5).value), *advice))
    return Rule(
        dist, lambda p: scale.back(formula(moved, p)), notes, moved.size, detail=scale.detail
    )


def outside_domain(dist: Distribution, scale: Scale) -> list[Note]:
    if np.isfinite(scale.apply(np.array([dist.t0]))[0]):
        return []
    return [
        Note(f"The estimate, {dist.t0:g}, is not finite {scale.detail}. Drop transform=.", True)
    ]


def _as_scale(transform: Transform, t0: float, t: Array) -> Scale | None:
    """The increasing function that `transform` stands for, checked on the replicates `t`."""
    if transform is None:
        return None
    if isinstance(transform, str) and transform in _NAMED:
        return _NAMED[transform]
    if not isinstance(transform, tuple | list) or [*map(callable, transform)] != [True, True]:
        raise ValueError(
            'transform must be "log", "logit", "atanh", "log1p", "auto" or a pair (function, inverse) that '
            f"works on arrays; got {transform!r}."
        )
    return _branch(*transform, float(t0), t)


def _branch(forward: Function, inverse: Function, t0: float, t: Array) -> Scale:
    scale = Scale("transformed", forward, inverse)
    points = np.unique(np.append(t, t0))
    moved = scale.apply(points)
    points, moved = points[np.isfinite(moved)], moved[np.isfinite(moved)]
    if not len(points):
        return scale
    if not np.allclose(inverse(moved), points, 1e-6, 1e-9 * np.ptp(points)):
        raise ValueError(
            "The second function of transform= does not undo the first on these replicates. "
            "Pass (function, inverse), for a function that is monotone over their range."
        )
    if len(points) > 1 and math.copysign(1, np.median(np.diff(moved))) < 0:
        scale = Scale(scale.name, lambda x: -forward(x), lambda u: inverse(-u))
    u0 = float(scale.apply(np.array([t0]))[0])
    trip = np.abs(np.abs(scale.apply(np.asarray(inverse(moved)))) - np.abs(moved))
    slack = 4 * float(np.quantile(trip, 0.9)) + 1e-14 * (abs(u0) + float(np.median(np.abs(moved))))
    return _Branch(scale.name, scale.forward, scale.inverse, t0=t0, u0=u0, slack=slack)

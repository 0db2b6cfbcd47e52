"""Transforms: working on one scale, and reporting on another."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.advice import NoteWithCures
from resamplekit.ci._checks.failures import about_dropped
from resamplekit.ci._distribution import EPS, Distribution, End, Limit, distributions_of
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
_AT_EDGE = Note(
    "A limit left the range of the transform, so it was set to the edge of that range. The data "
    "do not bound the value on that side."
)
_NEEDS_NONE = "No transform is needed for {}."
_INVARIANT_METHODS = ("bca", "percentile")
_FAR = 1e100
_HALVINGS = 100


@dataclass(frozen=True)
class Scale:
    """An increasing function, with its inverse."""

    name: str
    forward: Function
    inverse: Function
    derivative: Function | None = None

    @property
    def details(self) -> tuple[str, ...]:
        """For the methods text."""
        return (f"computed {self.detail}",) if self.detail else ()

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

    def invert(self, u: float) -> float:
        return float(np.asarray(self.inverse(np.array([u])), dtype=np.float64)[0])

    def undo(self, u: float) -> Limit:
        """The limit that is `u` on this scale."""
        return Limit(self.invert(u))

    def back(self, limit: Limit) -> Limit:
        """A limit and its Monte Carlo error, on the original scale."""
        with np.errstate(all="ignore"):
            undone = self.undo(limit.value)
            low = self.undo(limit.value - limit.error).value
            high = self.undo(limit.value + limit.error).value
        error = abs(high - low) / 2 if limit.error and low != high else 0.0
        return Limit(undone.value, error, limit.quantile, undone.note, undone.end)


@dataclass(frozen=True, kw_only=True)
class _Branch(Scale):
    """A user's transform, on the stretch around the estimate where it is increasing."""

    t0: float
    u0: float  # The estimate, transformed.
    slack: float  # The error of a round trip, on the transformed scale.

    def apply(self, values: Array) -> Array:
        moved = super().apply(values)
        with np.errstate(invalid="ignore"):
            past_a_pole = np.sign(values - self.t0) * (moved - self.u0) < -self.slack
        return np.where(past_a_pole, np.nan, moved)

    def undo(self, u: float) -> Limit:
        if math.isnan(u) or self._is_in_range(u):
            return super().undo(u)
        return Limit(self._edge_towards(u), note=_AT_EDGE, end=End.OF_TRANSFORM)

    def _edge_towards(self, u: float) -> float:
        """The value at which the transform's range ends, found by bisection."""
        side = math.copysign(1, u - self.u0)
        inside = self.u0
        outside = self.u0 + side * min(abs(u - self.u0), 1e18 * self.slack)
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            if self._is_in_range(middle):
                inside = middle
            else:
                outside = middle
        if self._maps(side * _FAR, inside, 1e-4):  # It levels off, as 1 / x does.
            return side * math.inf
        edge = self.invert(inside)
        place = last_place(abs(edge - self.t0), digits=6)
        return round(edge, -place) + 0.0  # Adding 0 turns -0.0 into 0.0.

    def _is_in_range(self, u: float) -> bool:
        return self._maps(self.invert(u), u, 1e-6)

    def _maps(self, x: float, u: float, share: float) -> bool:
        """Whether x maps to u, give or take this share of u's distance from the estimate."""
        moved = float(self.apply(np.array([x]))[0])
        if moved == u:
            return True
        allowed = self.slack + share * abs(u - self.u0)
        return math.isfinite(allowed) and abs(moved - u) <= allowed


_NAMED = {
    name: Scale(name, natural.forward, natural.inverse, natural.derivative)
    for name, natural in NATURAL_SCALES.items()
}


def scales_for(transform: Transform, run: Run) -> tuple[list[Scale | None], list[Note]]:
    """The scale of each output, and a note if "auto" knows none for some."""
    if isinstance(transform, str) and transform == "auto":
        return _natural_scales(run)
    return [_as_scale(transform, t0, t) for t0, t in zip(run.t0, run.t.T, strict=True)], []


def _natural_scales(run: Run) -> tuple[list[Scale | None], list[Note]]:
    if not run.saved.has_facts:
        run.need_evaluator('transform="auto"')
    names = [facts.transform for facts in run.outputs.facts]
    scales = [None if name is None else _NAMED[name] for name in names]
    return scales, [_NO_SCALE] if None in names else []


def on_scale(run: Run, formula: Formula, convention: str, transform: Transform) -> Recipe:
    """The recipe that applies a formula to the transformed replicates, and maps its limits back."""
    scales, notes = scales_for(transform, run)
    rules = []
    for dist, t, scale in zip(distributions_of(run, convention), run.t.T, scales, strict=True):
        if scale is None:
            rules.append(Rule(dist, partial(formula, dist)))
        else:
            rules.append(_transformed(formula, dist, t, scale, run.traits))
    return Recipe(rules, notes, transformable=transform is None)


def _transformed(
    formula: Formula, dist: Distribution, t: Array, scale: Scale, traits: Traits
) -> Rule:
    if not dist.usable:
        return Rule(dist, dist.limit, used=0, details=scale.details)
    refusal = about_domain(dist, scale)
    if refusal:
        return Rule(dist, dist.limit, refusal, used=0, details=scale.details)
    centre = scale.apply(np.array([dist.t0]))[0]
    # A scheme that rescales its replicates must do so after the transform.
    replicates = dist.values if traits.as_drawn else t
    moved = Distribution.of(centre, scale.apply(replicates), dist.convention, EPS, traits)

    notes = []
    if moved.size < dist.size:
        what = f"replicates {scale.detail}"
        cause = "They lie outside its domain."
        notes += about_dropped(moved, what, cause, _NEEDS_NONE, _INVARIANT_METHODS)
    if moved.usable and not moved.finite:
        text = (
            f"Some replicates are infinite {scale.detail}, which can push a limit to the edge of the "
            "range."
        )
        centre_is_infinite = math.isinf(formula(moved, 0.5).value)
        notes.append(NoteWithCures(text, centre_is_infinite, _NEEDS_NONE, _INVARIANT_METHODS))

    def at(p: float) -> Limit:
        return scale.back(formula(moved, p))

    return Rule(dist, at, notes, used=moved.size, details=scale.details)


def about_domain(dist: Distribution, scale: Scale) -> list[Note]:
    """A note if the estimate lies outside the transform's domain."""
    if np.isfinite(scale.apply(np.array([dist.t0]))[0]):
        return []
    text = f"The estimate, {dist.t0:g}, is not finite {scale.detail}. Drop transform=."
    return [Note(text, serious=True)]


def _as_scale(transform: Transform, t0: float, t: Array) -> Scale | None:
    """The increasing function that `transform` stands for, checked on the replicates `t`."""
    if transform is None:
        return None
    if isinstance(transform, str) and transform in _NAMED:
        return _NAMED[transform]
    if isinstance(transform, tuple | list) and len(transform) == 2:
        forward, inverse = transform
        if callable(forward) and callable(inverse):
            return _branch(forward, inverse, float(t0), t)
    names = ", ".join(f'"{name}"' for name in _NAMED)
    raise ValueError(
        f'transform must be {names}, "auto" or a pair (function, inverse) that works on arrays; '
        f"got {transform!r}."
    )


def _branch(forward: Function, inverse: Function, t0: float, t: Array) -> Scale:
    scale = Scale("transformed", forward, inverse)
    points = np.unique(np.append(t, t0))
    moved = scale.apply(points)
    in_domain = np.isfinite(moved)
    if not in_domain.any():
        return scale
    points = points[in_domain]
    moved = moved[in_domain]
    if not np.allclose(inverse(moved), points, rtol=1e-6, atol=1e-9 * np.ptp(points)):
        raise ValueError(
            "The second function of transform= does not undo the first on these replicates. "
            "Pass (function, inverse), for a function that is monotone over their range."
        )
    decreasing = len(points) > 1 and np.signbit(np.median(np.diff(moved)))
    if decreasing:
        scale = Scale(scale.name, lambda x: -forward(x), lambda u: inverse(-u))
    u0 = float(scale.apply(np.array([t0]))[0])
    round_trip = scale.apply(np.asarray(inverse(moved)))
    trip_errors = np.abs(np.abs(round_trip) - np.abs(moved))
    magnitude = abs(u0) + float(np.median(np.abs(moved)))
    slack = 4 * float(np.quantile(trip_errors, 0.9)) + 1e-14 * magnitude
    return _Branch(scale.name, scale.forward, scale.inverse, t0=t0, u0=u0, slack=slack)

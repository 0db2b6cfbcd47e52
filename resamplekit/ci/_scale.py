"""Transforms: working on one scale, and reporting on another."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._column import Limit
from resamplekit.errors import Note
from resamplekit.result.boot_result import BootResult, origin_of

Function = Callable[[Any], Any]
Transform = str | tuple[Function, Function] | None

_NO_SCALE = Note(
    'Where transform="auto" knows no natural scale, as for your own functions and for derived '
    'outputs, none was used. Name one if it suits: "log", "logit" or "atanh".'
)


@dataclass(frozen=True)
class Scale:
    name: str
    forward: Function
    inverse: Function
    derivative: Function | None = None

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

    def back(self, limit: Limit) -> Limit:
        points = limit.value + np.array([0.0, -limit.error, limit.error])
        with np.errstate(all="ignore"):
            value, low, high = np.asarray(self.inverse(points), dtype=np.float64).tolist()
        return limit._replace(value=value, error=abs(high - low) / 2 if limit.error else 0.0)


_NAMED = {
    "log": Scale("log", np.log, np.exp, lambda t: 1 / t),
    "logit": Scale(
        "logit",
        lambda t: np.log(t) - np.log1p(-t),
        lambda u: 1 / (1 + np.exp(-u)),
        lambda t: 1 / (t * (1 - t)),
    ),
    "atanh": Scale("atanh", np.arctanh, np.tanh, lambda t: 1 / (1 - t * t)),
}


def scales_for(transform: Transform, result: BootResult) -> tuple[list[Scale | None], list[Note]]:
    """The scale of each output, and a note if "auto" knows none for some."""
    if not (isinstance(transform, str) and transform == "auto"):
        return [_as_scale(transform, result.t)] * len(result.names), []
    whole = origin_of(result).whole or result
    evaluator = origin_of(whole).need_evaluator('transform="auto"')
    known = dict(zip(whole.names, evaluator.transforms(), strict=True))
    scales = [_NAMED.get(known[name] or "") for name in result.names]
    return scales, [] if all(scales) else [_NO_SCALE]


def describe_scales(scales: list[Scale | None]) -> tuple[str, ...]:
    return tuple(f"on the {scale.name} scale" if scale else "" for scale in scales)


def _as_scale(transform: Transform, t: Array) -> Scale | None:
    """The increasing function that `transform` stands for, checked on the replicates `t`."""
    if transform is None:
        return None
    if isinstance(transform, str) and transform in _NAMED:
        return _NAMED[transform]
    if not isinstance(transform, tuple | list) or [*map(callable, transform)] != [True, True]:
        raise ValueError(
            'transform must be "log", "logit", "atanh", "auto" or a pair (function, inverse) that '
            f"works on arrays; got {transform!r}."
        )
    forward, inverse = transform
    scale = Scale("transformed", forward, inverse)
    points = np.unique(t)
    moved = scale.apply(points)
    points, moved = points[np.isfinite(moved)], moved[np.isfinite(moved)]
    if len(points) and not np.allclose(inverse(moved), points, 1e-6, 1e-9 * np.ptp(points)):
        raise ValueError(
            "The second function of transform= does not undo the first on these replicates. "
            "Pass (function, inverse), for a function that is monotone over their range."
        )
    if len(points) > 1 and math.copysign(1, np.median(np.diff(moved))) < 0:
        return Scale(scale.name, lambda x: -forward(x), lambda u: inverse(-u))
    return scale

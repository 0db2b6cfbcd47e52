"""The ways to set one value against another."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import check_choice
from resamplekit.statistic._facts import Facts, Point


@dataclass(frozen=True)
class Contrast:
    kind: str
    formula: Callable[[Array, Array], Array]
    template: str
    null: float
    transform: str | None = None

    def __call__(self, a: Array, b: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.formula(a, b)

    def facts(self, a: Facts, b: Facts) -> Facts:
        facts, point = self._of_values(a, b), self._point(a._point, b._point)
        return facts if point is None else replace(facts, _point=point)

    def _point(self, a: Point | None, b: Point | None) -> Point | None:
        if not a or not b or a.contrast or b.contrast or (a.curve, a.name) != (b.curve, b.name):
            return None
        return Point(a.curve, a.name, (a.x + b.x) / 2, contrast=self.kind)

    def _of_values(self, a: Facts, b: Facts) -> Facts:
        smooth = False if False in (a.smooth, b.smooth) else a.smooth and b.smooth
        known = {"smooth": smooth, "cells": a.cells and b.cells, "null": self.null}
        known["censored"] = a.censored or b.censored
        if self.transform is None:
            return Facts(range=(a.range[0] - b.range[1], a.range[1] - b.range[0]), **known)  # type: ignore[arg-type]
        if self.kind == "odds ratio" or all(
            f.range[0] >= 0 or f.transform == "log" for f in (a, b)
        ):
            return Facts(range=(self.null - 1, math.inf), transform=self.transform, **known)  # type: ignore[arg-type]
        return Facts(**known)  # type: ignore[arg-type]

    def check(self, *estimates: Array) -> None:
        if self.kind == "odds ratio" and any(((e < 0) | (e > 1)).any() for e in estimates):
            raise ValueError('An odds ratio needs shares, from 0 to 1. Use kind="ratio" otherwise.')


def _lift(a: Array, b: Array) -> Array:
    return a / b - 1


def _odds_ratio(a: Array, b: Array) -> Array:
    return a * (1 - b) / (b * (1 - a))


_CONTRASTS = {
    each.kind: each
    for each in (
        Contrast("difference", np.subtract, "{} - {}", 0.0),
        Contrast("ratio", np.divide, "{} / {}", 1.0, "log"),
        Contrast("lift", _lift, "{} / {} - 1", 0.0, "log1p"),
        Contrast("odds ratio", _odds_ratio, "odds({}) / odds({})", 1.0, "log"),
    )
}


def contrast_of(kind: str) -> Contrast:
    check_choice(kind, "kind", _CONTRASTS)
    return _CONTRASTS[kind]

"""The ways to set one value against another."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, check_choice
from resamplekit.statistic._facts import Facts, Point

SIGN_CHANGE = Note(
    "The ratio's denominator reached zero or changed sign in {count} resamples, so the ratio may "
    "have no finite interval and this one can mislead. Report the numerator and the denominator, "
    "or their difference: rk.stats.contrast(rk.stats.mean).",
    serious=True,
    fact=(
        "In {count} resamples the denominator reached zero or changed sign, so no finite "
        "interval may be valid."
    ),
)
NEGATIVE_REFERENCE = Note(
    "The reference is negative, so the lift, a / b - 1, has the opposite sign to the change: a gain "
    'shows as a loss. Use kind="difference".',
    serious=True,
    fact=(
        "The reference is negative, so the relative change has the opposite sign to the difference."
    ),
)


@dataclass(frozen=True)
class Contrast:
    kind: str
    formula: Callable[[Array, Array], Array]
    template: str  # Of its name, from those of the two sides.
    null: float
    transform: str | None = None

    def __call__(self, a: Array, b: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.formula(a, b)

    @property
    def divides(self) -> bool:
        """Whether the reference is its denominator."""
        return self.kind in ("ratio", "lift")

    def reversed_by(self, reference: Array) -> Array:
        """For each value of the reference, whether it makes a gain look like a loss."""
        return np.logical_and(self.kind == "lift", np.ravel(reference) < 0)

    def facts(self, a: Facts, b: Facts) -> Facts:
        """Of the contrast of two outputs with these facts."""
        facts = Facts(
            smooth=_both_smooth(a, b),
            cells=a.cells and b.cells,
            null=self.null,
            censored=a.censored or b.censored,
            _point=self._point(a._point, b._point),
        )
        if self.transform is None:
            return replace(facts, range=(a.range[0] - b.range[1], a.range[1] - b.range[0]))
        if self.kind == "odds ratio" or (_is_nonnegative(a) and _is_nonnegative(b)):
            return replace(facts, range=(self.null - 1, math.inf), transform=self.transform)
        return facts

    def check(self, *estimates: Array) -> None:
        if self.kind != "odds ratio":
            return
        values = np.concatenate([np.ravel(estimate) for estimate in estimates])
        outside = values[(values < 0) | (values > 1)]
        if len(outside):
            raise ValueError(
                f"An odds ratio needs proportions, from 0 to 1; got {outside[0]:.4g}. For other "
                'values use kind="ratio".'
            )

    def _point(self, a: Point | None, b: Point | None) -> Point | None:
        """Two curves can be set against each other at a point that they share."""
        if a is None or b is None or a.contrast or b.contrast:
            return None
        if a.curve != b.curve or a.name != b.name:
            return None
        return a._replace(
            x=(a.x + b.x) / 2, cases=0.0, contrast=self.kind, baseline=None, y_label=""
        )


def _both_smooth(a: Facts, b: Facts) -> bool | None:
    if a.smooth is False or b.smooth is False:
        return False
    return True if a.smooth and b.smooth else None


def _is_nonnegative(facts: Facts) -> bool:
    return facts.range[0] >= 0 or facts.transform == "log"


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

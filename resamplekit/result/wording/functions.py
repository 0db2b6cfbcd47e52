"""Telling which function `map` was given, from its values in every replicate, so that names stay true."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.result.wording.title import Title, folded, with_article

_UNKNOWN = "transformed value"
_FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "exponential": np.exp,
    "logarithm": np.log,
    "reciprocal": lambda x: 1 / x,
    "square root": np.sqrt,
    "square": np.square,
    "negative": np.negative,
    "complement": lambda x: 1 - x,
    "absolute value": np.abs,
    "inverse logit": lambda x: 1 / (1 + np.exp(-x)),
}
# Where each takes a difference's and a ratio's value of no effect.
_NULLS = {("exponential", 0.0): 1.0, ("logarithm", 1.0): 0.0, ("reciprocal", 1.0): 1.0}


class Function(NamedTuple):
    name: str  # "" if it only changes the units.
    factor: float = 1.0

    @property
    def is_known(self) -> bool:
        return self.name != _UNKNOWN

    def null(self, before: float | None) -> float | None:
        if before is None:
            return None
        return _NULLS.get((self.name, before)) if self.name else before * self.factor

    def title(self, before: Title) -> Title:
        if not self.name:
            return before if self.factor == 1 else _multiplied(before, f"{self.factor:,.6g}")
        if before.given:
            given = f"{self.name.capitalize()} of {with_article(before.given)}"
            return before._replace(given=given)
        if self.name == "exponential" and before.exponential:
            return before._replace(
                measure=before.exponential, heading=before.exponential, exponential=""
            )
        if before.factor:
            return before._replace(function=_UNKNOWN, factor="")
        if before.contrast and before.function:
            return before._replace(function=f"{self.name} of the {before.function}")
        return folded(before)._replace(function=self.name, exponential="")


def _multiplied(title: Title, factor: str) -> Title:
    times = f" × {factor}"
    if title.given:
        return title._replace(given=title.given + times)
    if title.contrast:
        return title._replace(factor=title.factor + times)
    is_per_unit = title.measure == "coefficient" and title.exponential
    exponential = f"{title.exponential} per {factor} units" if is_per_unit else ""
    title = folded(title)
    measure = title.measure and title.measure + times
    return title._replace(
        measure=measure, heading=(title.heading or "statistic") + times, exponential=exponential
    )


def recognized(before: Array, after: Array) -> Function:
    """From the same rows of values, before and after it."""
    with np.errstate(all="ignore"):
        ratios = (after / before).ravel()
        factor = next(iter(ratios[np.isfinite(ratios)].tolist()), 0.0)
        if factor > 0 and _agree(factor * before, after):
            return Function("", factor)
        for name, function in _FUNCTIONS.items():
            if _agree(function(before[:1]), after[:1]) and _agree(function(before), after):
                return Function(name)
    return Function(_UNKNOWN)


def _agree(first: Array, second: Array) -> bool:
    return np.allclose(first, second, rtol=1e-9, atol=0, equal_nan=True)

"""Limits that a statistic of unknown range may be unable to take. The rules are our own."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._distribution import Distribution, Limit
from resamplekit.errors import Note

_USUAL_BOUNDS = (-1.0, 0.0, 1.0)
_SHARE_OF_RANGE = 0.05  # A bound is approached if values come so near, of all that they span,
_SHARE_OF_DISTANCE = 0.3  # and of its distance from the estimate.
_FEWEST_NEAR_ONE = 3  # In some unit of measurement, any statistic has an extreme near 1.
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Reach:
    """What is known of the values that one output can take."""

    dist: Distribution
    lopsided: Callable[[], Array]  # Its values in lopsided resamples. They cost calls.

    def checked(self, limit: Limit) -> Limit:
        """The limit clipped at a confirmed bound, or with a note if it passes a likely one."""
        if limit.end is not None or not math.isfinite(limit.value) or math.isinf(self.dist.t0):
            return limit
        side = 1 if limit.value > self.dist.t0 else -1
        passed = [bound for bound in _USUAL_BOUNDS[::side] if side * (limit.value - bound) > 0]
        if not self._uncrossed(passed, self._seen, side):
            return limit

        reached = np.concatenate([self._seen, _finite(self.lopsided())])
        likely = self._uncrossed(passed, reached, side)
        if not likely:
            return limit
        for bound in likely:
            if self._is_approached(bound, _finite(reached)):
                return _clipped(limit, bound)
        return limit._replace(note=_may_be_impossible(likely[0], side))

    @property
    def _seen(self) -> Array:
        """The estimate and the extreme replicates. An infinite one crosses the bounds on its side."""
        values = self.dist.values
        finite = _finite(np.append(values, self.dist.t0))
        return np.array([self.dist.t0, finite.min(), finite.max(), *values[np.isinf(values)]])

    def _uncrossed(self, bounds: list[float], values: Array, side: int) -> list[float]:
        slack = _ROUNDING * np.ptp(_finite(self._seen)) + self.dist.tolerance
        farthest = (side * values).max()
        return [bound for bound in bounds if farthest <= side * bound + slack]

    def _is_approached(self, bound: float, reached: Array) -> bool:
        near = min(
            _SHARE_OF_RANGE * np.ptp(reached), _SHARE_OF_DISTANCE * abs(self.dist.t0 - bound)
        )
        count = np.count_nonzero(np.abs(reached - bound) <= near)
        return int(count) >= (1 if bound == 0 else _FEWEST_NEAR_ONE)


def _finite(values: Array) -> Array:
    return values[np.isfinite(values)]


def _clipped(limit: Limit, bound: float) -> Limit:
    note = Note(
        f"A limit was clipped at {bound:g}, which lopsided resamples approached and never crossed."
    )
    detail = f"clipped at {bound:g} (a bound that no resample passed, however unevenly drawn)"
    return Limit(bound, 0.0, limit.quantile, note, detail=detail)


def _may_be_impossible(bound: float, side: int) -> Note:
    where = "above" if side > 0 else "below"
    stated = f"(-np.inf, {bound:g})" if side > 0 else f"({bound:g}, np.inf)"
    return Note(
        f"A limit lies {where} {bound:g}, which no resample passed, so it may be a value that the "
        "statistic cannot take. It was not clipped. If you know the range, state it before rk.boot: "
        f"statistic.facts = rk.statistic.Facts(range={stated}).",
        serious=True,
        fact=f"A limit lies {where} {bound:g}, which may not be a possible value.",
    )

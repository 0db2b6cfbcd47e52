"""The wild test's p-value at any null, and the nulls that it does not reject."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.models._wild_test.algebra import Curves

_TIE = 1e-9
_FAR = 1e6  # In standard errors. What is not rejected this far off is taken to be unbounded.


class Tail(NamedTuple):
    pvalue: float
    reached: int
    used: int


class _Limit(NamedTuple):
    value: float
    error: float = 0.0  # Monte Carlo.
    far: float = 0.0  # The p-value of the farthest null on this side.


class Limits(NamedTuple):
    low: float
    high: float
    low_error: float
    high_error: float
    gap: tuple[float, float] | None  # A stretch of rejected nulls between the limits.
    in_gap: bool  # Whether the tested null lies in it.
    far: float  # The larger p-value of the farthest nulls, on the sides that can have a limit.


@dataclass(frozen=True, eq=False)
class Tally:
    """One count serves the test and its interval. A null is known by its observed t."""

    curves: Curves
    alternative: str
    exact: bool

    def _extreme(self, null: Array, t: float | Array) -> Array:
        slack = _TIE * np.maximum(1, np.abs(t))
        if self.alternative == "two-sided":
            return np.abs(null) >= np.abs(t) - slack
        if self.alternative == "greater":
            return null >= t - slack
        return null <= t + slack

    @property
    def _observed(self) -> int:
        """Among random draws, the data count as one more."""
        return 0 if self.exact else 1

    def tail(self, t: float) -> Tail:
        null = self.curves.at(t)
        reached = int(np.count_nonzero(self._extreme(null, t)))
        used = len(null) - int(np.count_nonzero(np.isnan(null)))
        return Tail((reached + self._observed) / (used + self._observed), reached, used)

    def error(self, p: float, used: int) -> float:
        return 0.0 if self.exact else math.sqrt(p * (1 - p) / max(used, 1))

    def invert(self, alpha: float, observed: float) -> Limits:
        """The outermost nulls with p above alpha. p need not be monotone, so all of it is traced."""
        ends, p = self._steps()
        grid = (ends[:-1] + ends[1:]) / 2
        alpha += 1e-12  # 1 - 0.9 is below 0.1, and p = 0.1 rejects.
        low = _Limit(-math.inf)
        high = _Limit(math.inf)
        if self.alternative != "less":  # The low limit has the largest t.
            low = self._limit(grid, p, alpha)
        if self.alternative != "greater":
            high = self._limit(grid[::-1], p[::-1], alpha)
        gap, in_gap = self._gap(ends, p > alpha, observed)
        far = max(low.far, high.far)
        return Limits(low.value, high.value, low.error, high.error, gap, in_gap, far)

    def _limit(self, grid: Array, p: Array, alpha: float) -> _Limit:
        """The limit that lies towards the end of the grid."""
        value = self.curves.estimate - self.curves.se * self._edge(grid, p, alpha, halvings=64)
        # Three errors either way, so that a distant stretch which another seed may keep is seen.
        p_error = self.error(alpha, self.curves.numbers.shape[1])
        step = min(3 * p_error, alpha / 2, (1 - alpha) / 2)
        error = 0.0
        if step and math.isfinite(value):
            outer = self._edge(grid, p, alpha - step, halvings=4)
            inner = self._edge(grid, p, alpha + step, halvings=4)
            error = self.curves.se * abs(outer - inner) / 2 * p_error / step
        return _Limit(value, error, float(p[-1]))

    def _steps(self) -> tuple[Array, Array]:
        """p as a step function of t: the ends of its steps, and its value on each."""
        cuts = _crossings(self.curves)
        middles = (cuts[:-1] + cuts[1:]) / 2
        null = self.curves.at(middles)
        states = np.array([self._extreme(null, middles), ~np.isnan(null)], np.int8)
        jumps = np.diff(states, axis=1)
        moves = jumps.any(axis=0)
        places = cuts[1:-1][moves]
        order = np.argsort(places)
        counts = np.column_stack([states[:, 0].sum(axis=1), jumps[:, moves][:, order]])
        reached, used = counts.cumsum(axis=1) + self._observed
        ends = np.concatenate([[-_FAR], places[order], [_FAR]])
        wide = np.diff(ends) > _TIE * np.maximum(1, np.abs(ends[1:]))  # Not mere rounding.
        return np.append(ends[:-1][wide], _FAR), (reached / np.maximum(used, 1))[wide]

    def _gap(self, ends: Array, kept: Array, t: float) -> tuple[tuple[float, float] | None, bool]:
        """The gap that holds the tested null, or else the widest."""
        steps = np.flatnonzero(kept)
        apart = np.diff(steps) > 1
        if not apart.any():
            return None, False
        starts = ends[steps[:-1][apart] + 1]
        stops = ends[steps[1:][apart]]
        holds = (starts < t) & (t < stops)
        j = np.argmax(holds if holds.any() else stops - starts)
        low = self.curves.estimate - self.curves.se * stops[j]
        high = self.curves.estimate - self.curves.se * starts[j]
        return (low, high), bool(holds.any())

    def _edge(self, grid: Array, p: Array, alpha: float, halvings: int) -> float:
        """The last t along the grid that is not rejected."""
        kept = np.flatnonzero(p > alpha)
        if not len(kept):
            return math.nan
        if kept[-1] == len(grid) - 1:
            return math.copysign(math.inf, grid[-1])
        inside, outside = grid[kept[-1] : kept[-1] + 2].tolist()
        for _ in range(halvings):
            middle = (inside + outside) / 2
            if self.tail(middle).pvalue > alpha:
                inside = middle
            else:
                outside = middle
        return float(inside)


def _crossings(curves: Curves) -> Array:
    """For each draw, a sorted column with every t at which it may start or cease to count."""
    n0, n1, v0, v1, v2 = curves.numbers
    cuts = [_roots(np.array([v2, v1, v0 - n1**2, -2 * n0 * n1, -(n0**2)]))]  # Its square is t^2.
    if curves.subtracts:
        cuts.append(_roots(np.array([v2, v1, v0])))
    far = np.full(len(n0), _FAR)
    return np.sort(np.vstack([-far, *cuts, far]).clip(-_FAR, _FAR), axis=0)


def _roots(coefficients: Array) -> Array:
    """The real parts of each column's roots. A cut too many does no harm."""
    scaled = coefficients / np.maximum(np.abs(coefficients).max(axis=0), 1e-300)
    lead = np.where(np.abs(scaled[0]) < 1e-20, 1e-20, scaled[0])
    companion = np.tile(np.eye(len(scaled) - 1, k=-1), (len(lead), 1, 1))
    companion[:, 0] = -(scaled[1:] / lead).T
    return np.linalg.eigvals(companion).real.T

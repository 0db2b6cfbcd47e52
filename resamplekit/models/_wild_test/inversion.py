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
        return null >= t - slack if self.alternative == "greater" else null <= t + slack

    def tail(self, t: float) -> Tail:
        extreme = self._extreme(null := self.curves.at(t), t)
        reached = int(np.count_nonzero(extreme))
        used = len(null) - int(np.count_nonzero(np.isnan(null)))
        return Tail((reached + (not self.exact)) / (used + (not self.exact)), reached, used)

    def error(self, p: float, used: int) -> float:
        return 0.0 if self.exact else math.sqrt(p * (1 - p) / max(used, 1))

    def invert(self, alpha: float, observed: float) -> Limits:
        """The outermost nulls with p above alpha. p need not be monotone, so all of it is traced."""
        ends, p = self._steps()
        grid = (ends[:-1] + ends[1:]) / 2
        alpha += 1e-12  # 1 - 0.9 is below 0.1, and p = 0.1 rejects.
        # Three errors either way, so that a distant stretch which another seed may keep is seen.
        error = self.error(alpha, self.curves.numbers.shape[1])
        step = min(3 * error, alpha / 2, (1 - alpha) / 2)
        sides = {"less": (False, True), "greater": (True, False)}.get(
            self.alternative, (True, True)
        )
        limits, errors, far = [-math.inf, math.inf], [0.0, 0.0], 0.0
        for side, order in enumerate((1, -1)):  # The low limit has the largest t.
            if not sides[side]:
                continue
            ts, ps = grid[::order], p[::order]
            limits[side] = self.curves.estimate - self.curves.se * self._edge(ts, ps, alpha, 64)
            far = max(far, ps[-1])
            if step and math.isfinite(limits[side]):
                outer, inner = (self._edge(ts, ps, alpha + s, 4) for s in (-step, step))
                errors[side] = self.curves.se * abs(outer - inner) / 2 * error / step
        gap = self._gap(ends, p > alpha, observed)
        low, high = limits
        return Limits(low, high, errors[0], errors[1], *gap, float(far))

    def _steps(self) -> tuple[Array, Array]:
        """p as a step function of t: the ends of its steps, and its value on each."""
        cuts = _crossings(self.curves)
        middles = (cuts[:-1] + cuts[1:]) / 2
        null = self.curves.at(middles)
        states = np.array([self._extreme(null, middles), ~np.isnan(null)], np.int8)
        jumps = np.diff(states, axis=1)
        moves = jumps.any(axis=0)
        order = np.argsort(places := cuts[1:-1][moves])
        counts = np.column_stack([states[:, 0].sum(axis=1), jumps[:, moves][:, order]])
        reached, used = counts.cumsum(axis=1) + (not self.exact)
        ends = np.concatenate([[-_FAR], places[order], [_FAR]])
        wide = np.diff(ends) > _TIE * np.maximum(1, np.abs(ends[1:]))  # Not mere rounding.
        return np.append(ends[:-1][wide], _FAR), (reached / np.maximum(used, 1))[wide]

    def _gap(self, ends: Array, kept: Array, t: float) -> tuple[tuple[float, float] | None, bool]:
        """The gap that holds the tested null, or else the widest."""
        steps = np.flatnonzero(kept)
        if not (apart := np.diff(steps) > 1).any():
            return None, False
        starts, stops = ends[steps[:-1][apart] + 1], ends[steps[1:][apart]]
        holds = (starts < t) & (t < stops)
        j = np.argmax(holds if holds.any() else stops - starts)
        low, high = (self.curves.estimate - self.curves.se * each[j] for each in (stops, starts))
        return (low, high), bool(holds.any())

    def _edge(self, grid: Array, p: Array, alpha: float, halvings: int) -> float:
        """The last t along the grid that is not rejected."""
        if not len(kept := np.flatnonzero(p > alpha)):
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

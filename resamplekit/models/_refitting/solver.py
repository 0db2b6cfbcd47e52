"""Batches of linear and generalized linear fits on one design matrix.

The design is made orthonormal once, so the normal equations of each refit are well conditioned and
their pivots show a loss of rank. Under separation the steps never shrink while the working weights
vanish, so that too ends in a small pivot, and never passes for convergence.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from resamplekit._types import Array

_RANK_TOLERANCE = 1e-12
_LEAST_PIVOT, _LEAST_SHARED_PIVOT = 1e-12, 1e-6  # On a fit's own basis, and on the full data's.
_TOLERANCE, _MOST_STEPS, _MOST_DAMPED_STEPS = 1e-8, 30, 2000
_CELLS = 2**15


@dataclass(frozen=True, eq=False)
class Problem:
    """`family` is statsmodels', or None for least squares. `means` is its range."""

    x: Array
    y: Array
    prior: Array
    offset: Array
    family: Any = None
    means: tuple[float, float] = (-np.inf, np.inf)
    start: Array | None = None  # Where to begin, should the usual start give impossible means.

    def on(self, y: Array, counts: Array) -> "Problem":
        prior = self.prior * counts
        kept = prior != 0
        return replace(self, x=self.x[kept], y=y[kept], prior=prior[kept], offset=self.offset[kept])


class Solver:
    """Fits a problem from a cold start, and then its resamples from that fit."""

    def __init__(self, problem: Problem) -> None:
        self.problem, p = problem, problem.x.shape[1]
        self.params, self.last_step = np.full(p, np.nan), np.zeros(p)
        if len(problem.y) >= p:
            with np.errstate(all="ignore"):
                self._fit()

    def refit(self, y: Array, counts: Array) -> Array:
        """The coefficients for each row of responses and of counts; either may have just one row."""
        y, counts = np.broadcast_arrays(y, counts)
        size = max(1, _CELLS // y.shape[1])
        spans = [slice(start, start + size) for start in range(0, len(y), size)]
        with np.errstate(all="ignore"):
            each = [self._descend(y[s], counts[s] * self.problem.prior) for s in spans]
        params = np.concatenate(each)
        for b in np.flatnonzero(np.isnan(params).any(axis=1)):  # A second opinion, from scratch.
            params[b] = Solver(self.problem.on(y[b], counts[b])).params
        return params

    def _fit(self) -> None:
        problem = self.problem
        x, y, prior, offset, family = (
            problem.x,
            problem.y,
            problem.prior,
            problem.offset,
            problem.family,
        )
        eta = y if family is None else family.link(family.starting_mu(y))
        weights, scores = self._working(y, prior, eta)
        if (to_params := orthonormalizer(x * np.sqrt(weights)[:, np.newaxis])) is None:
            return
        self.to_params = to_params
        self.basis, self.unit = np.ascontiguousarray((x @ to_params).T), np.abs(eta).mean()
        self.params = to_params @ (self.basis @ (weights * (eta - offset) + scores))
        impossible = np.isnan(self._working(y, prior, x @ self.params + offset)[1]).any()
        if impossible and problem.start is not None:
            self.params = problem.start
        self.params = self._climb(self.params)
        self.eta = x @ self.params + offset

    def _climb(self, params: Array) -> Array:
        """Fisher scoring that shortens any step which overshoots or gives impossible means."""
        y, prior, family = self.problem.y, self.problem.prior, self.problem.family
        eta = self.problem.x @ params + self.problem.offset
        weights, scores = self._working(y, prior, eta)
        for _ in range(_MOST_DAMPED_STEPS):
            (step,), (move,) = self._steps(weights[np.newaxis], scores[np.newaxis], _LEAST_PIVOT)
            if family is None or not self._is_large(move, eta):
                return params + self.to_params @ step
            rise, share, self.last_step = scores @ move, 1.0, self.to_params @ step
            while share > _TOLERANCE:
                weights, scores = self._working(y, prior, eta + share * move)
                if (slope := scores @ move) >= -rise / 2:
                    break
                share *= 0.5 if np.isnan(slope) else max(rise / (rise - slope), 0.1)
            else:
                break
            params, eta = params + share * self.to_params @ step, eta + share * move
        return np.full_like(params, np.nan)

    def _is_large(self, moves: Array, eta: Array) -> Any:
        """False for a failed step too."""
        return (np.abs(moves) > _TOLERANCE * (self.unit + np.abs(eta))).any(axis=-1)

    def _descend(self, y: Array, prior: Array) -> Array:
        """Plain Fisher scoring from the full fit. Each row stops on its own; one that fails is NaN."""
        travel, active = np.zeros((len(y), len(self.params))), np.arange(len(y))
        eta = self.eta[np.newaxis]
        for _ in range(_MOST_STEPS):
            steps, moves = self._steps(*self._working(y, prior, eta), _LEAST_SHARED_PIVOT)
            travel[active] += steps
            if self.problem.family is None:
                break
            eta = eta + moves
            going = self._is_large(moves, eta)
            if not going.all():
                active, y, prior, eta = active[going], y[going], prior[going], eta[going]
            if not len(active):
                break
        else:
            travel[active] = np.nan
        # Not a matrix product, whose rounding would depend on the size of the batch.
        return self.params + (travel[:, np.newaxis] * self.to_params).sum(axis=-1)

    def _working(self, y: Array, prior: Array, eta: Array) -> tuple[Array, Array]:
        """The working weights and the scores of the linear predictor."""
        family, (low, high) = self.problem.family, self.problem.means
        if family is None:
            return prior, prior * (y - eta)
        mu = family.link.inverse(eta)
        slope = family.link.deriv(mu)
        gain = 1 / (slope * family.variance(mu))
        if not low <= mu.min() <= mu.max() <= high:  # That matters only in rows that are present.
            gain = np.where(prior == 0, 0, np.where((low <= mu) & (mu <= high), gain, np.nan))
        return prior * (gain / slope), prior * (gain * (y - mu))

    def _steps(self, weights: Array, scores: Array, floor: float) -> tuple[Array, Array]:
        from resamplekit.models._refitting import kernels as _kernels

        p, n = self.basis.shape
        steps, moves = np.empty((len(scores), p)), np.zeros(scores.shape)
        weights, scores = np.ascontiguousarray(weights), np.ascontiguousarray(scores)
        work = np.empty((p, p)), np.empty(n)
        _kernels.newton_steps(self.basis, weights, scores, floor, work, steps, moves)
        return steps, moves


def orthonormalizer(x: Array) -> Array | None:
    """The matrix that makes the columns of `x` orthonormal, or None if they are not independent."""
    scales = np.abs(x).max(axis=0)
    if len(x) < x.shape[1] or not (np.isfinite(scales) & (scales > 0)).all():
        return None
    triangle = np.linalg.qr(x / scales, mode="r")
    singular = np.linalg.svd(triangle, compute_uv=False)
    if singular[-1] <= _RANK_TOLERANCE * singular[0]:
        return None
    return np.linalg.inv(triangle) / scales[:, np.newaxis]

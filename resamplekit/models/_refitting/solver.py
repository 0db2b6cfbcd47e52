"""Batches of linear and generalized linear fits on one design matrix.

The design is made orthonormal once, so the normal equations of each refit are well conditioned and
their pivots show a loss of rank. Under separation the steps never shrink while the working weights
vanish, so that too ends in a small pivot, and never passes for convergence.

Some weights may be negative, as a survey's replicate weights can be. A fit is then the root of the
weighted estimating equations, or NaN if the weighted information is not positive definite.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting.columns import Columns, prior_weights, total_offset

_RANK_TOLERANCE = 1e-12
_LEAST_PIVOT = 1e-12  # On a fit's own basis.
_LEAST_SHARED_PIVOT = 1e-6  # On the full data's basis.
_TOLERANCE = 1e-8
_MOST_STEPS = 30
_MOST_DAMPED_STEPS = 2000
_MOST_LIMIT_STEPS = 60
_SETTLED = 1e-9
_BATCH_ELEMENTS = 2**15
_NEGLIGIBLE = 0.01  # As a share of the largest move of the linear predictor.
_MEAN_RANGES = {"Gaussian": (-np.inf, np.inf), "Binomial": (0.0, 1.0)}


def mean_range(distribution: Any) -> tuple[float, float]:
    """For a statsmodels family, or None for least squares."""
    name = "Gaussian" if distribution is None else type(distribution).__name__
    return _MEAN_RANGES.get(name, (0.0, np.inf))


@dataclass(frozen=True, eq=False)
class Problem:
    x: Array
    y: Array
    prior: Array
    offset: Array
    distribution: Any  # A statsmodels family, or None for least squares.
    start: Array | None  # Where to begin, should the usual start give impossible means.

    @classmethod
    def of(cls, columns: Columns, distribution: Any, start: Array | None = None) -> "Problem":
        prior = prior_weights(columns)
        offset = total_offset(columns)
        return cls(columns["exog"], columns["endog"], prior, offset, distribution, start)

    @property
    def mean_range(self) -> tuple[float, float]:
        return mean_range(self.distribution)

    def resampled(self, y: Array, counts: Array) -> "Problem":
        prior = self.prior * counts
        kept = prior != 0
        return replace(self, x=self.x[kept], y=y[kept], prior=prior[kept], offset=self.offset[kept])


class Solver:
    """Fits a problem from a cold start, and then its resamples from that fit."""

    def __init__(self, problem: Problem) -> None:
        n, p = problem.x.shape
        self.problem = problem
        self.params = np.full(p, np.nan)
        self.last_step = np.zeros(p)
        if n >= p:
            with np.errstate(all="ignore"):
                self._fit()

    def refit(self, y: Array, counts: Array) -> Array:
        """The coefficients for each row of responses and of counts; either may have just one row."""
        y, counts = np.broadcast_arrays(y, counts)
        size = max(1, _BATCH_ELEMENTS // y.shape[1])
        spans = [slice(start, start + size) for start in range(0, len(y), size)]
        with np.errstate(all="ignore"):
            batches = [self._descend(y[span], counts[span] * self.problem.prior) for span in spans]
        params = np.concatenate(batches)
        for b in np.flatnonzero(np.isnan(params).any(axis=1)):  # Try these again, from scratch.
            params[b] = Solver(self.problem.resampled(y[b], counts[b])).params
        return params

    def limit(self) -> Array | None:
        """For a fit that fails, coefficients whose fitted means are those of the likelihood's supremum.

        Means settle though a coefficient runs off or is not identified. None if they do not, or if the
        outcome is separated in every row, since new rows could then be given any mean.
        """
        problem = self.problem
        if (problem.prior < 0).any():
            return None
        scales = np.abs(problem.x).max(axis=0)
        scales[scales == 0] = 1
        x = problem.x / scales
        link = None if problem.distribution is None else problem.distribution.link
        mu = problem.y if link is None else problem.distribution.starting_mu(problem.y)
        eta = mu if link is None else link(mu)
        for _ in range(_MOST_LIMIT_STEPS):
            weights, scores = self._working(problem.y, problem.prior, eta)
            root = np.sqrt(weights)
            response = root * (eta - problem.offset) + np.where(root > 0, scores / root, 0)
            if not np.isfinite(response).all():
                return None
            params = np.linalg.lstsq(x * root[:, np.newaxis], response, rcond=_RANK_TOLERANCE)[0]
            eta = x @ params + problem.offset
            if link is None:
                return params / scales
            previous = mu
            mu = link.inverse(eta)
            if np.abs(mu - previous).max() <= _SETTLED * np.abs(mu).max():
                fits_all = np.allclose(mu, problem.y, rtol=0, atol=1e-6)
                return None if fits_all else params / scales
        return None

    def runaway_signs(self) -> Array:
        """For a failed fit, the way that each coefficient ran off under separation; otherwise 0.

        It is separated if the last step only took rows nearer to outcomes at the end of their range.
        """
        problem = self.problem
        moves = np.where(problem.prior != 0, problem.x @ self.last_step, 0)
        least = _NEGLIGIBLE * np.abs(moves).max()
        low, high = problem.mean_range
        at_the_end = problem.y == np.where(moves > 0, high, low)
        separated = (at_the_end | (np.abs(moves) <= least)).all()
        moving = np.abs(self.last_step) * np.abs(problem.x).max(axis=0) > least
        return np.where(moving & separated, np.sign(self.last_step), 0).astype(int)

    def _fit(self) -> None:
        problem = self.problem
        eta = problem.y
        if problem.distribution is not None:
            eta = problem.distribution.link(problem.distribution.starting_mu(problem.y))
        weights, scores = self._working(problem.y, problem.prior, eta)
        to_params = orthonormalizer(problem.x * np.sqrt(np.abs(weights))[:, np.newaxis])
        if to_params is None:
            return
        self.to_params = to_params
        self.basis = np.ascontiguousarray((problem.x @ to_params).T)
        self.unit = np.abs(eta).mean()
        start = to_params @ (self.basis @ (weights * (eta - problem.offset) + scores))
        _, scores = self._working(problem.y, problem.prior, problem.x @ start + problem.offset)
        if np.isnan(scores).any() and problem.start is not None:
            start = problem.start
        self.params = self._climb(start)
        self.eta = problem.x @ self.params + problem.offset

    def _climb(self, params: Array) -> Array:
        """Fisher scoring that shortens any step which overshoots or gives impossible means."""
        problem = self.problem
        eta = problem.x @ params + problem.offset
        weights, scores = self._working(problem.y, problem.prior, eta)
        for _ in range(_MOST_DAMPED_STEPS):
            (step,), (move,) = self._steps(weights[np.newaxis], scores[np.newaxis], _LEAST_PIVOT)
            if problem.distribution is None or not self._is_large(move, eta):
                return params + self.to_params @ step
            self.last_step = self.to_params @ step
            shortened = self._line_search(eta, move, rise=scores @ move)
            if shortened is None:
                break
            share, weights, scores = shortened
            params = params + share * self.to_params @ step
            eta = eta + share * move
        return np.full_like(params, np.nan)

    def _line_search(
        self, eta: Array, move: Array, rise: float
    ) -> tuple[float, Array, Array] | None:
        """The share of a move to take, and the working weights and scores where that ends."""
        share = 1.0
        while share > _TOLERANCE:
            weights, scores = self._working(self.problem.y, self.problem.prior, eta + share * move)
            slope = scores @ move
            if slope >= -rise / 2:
                return share, weights, scores
            share *= 0.5 if np.isnan(slope) else max(rise / (rise - slope), 0.1)
        return None

    def _is_large(self, moves: Array, eta: Array) -> Any:
        """False for a failed step too."""
        return (np.abs(moves) > _TOLERANCE * (self.unit + np.abs(eta))).any(axis=-1)

    def _descend(self, y: Array, prior: Array) -> Array:
        """Plain Fisher scoring from the full fit. Each row stops on its own; one that fails is NaN."""
        travel = np.zeros((len(y), len(self.params)))
        active = np.arange(len(y))
        eta = self.eta[np.newaxis]
        for _ in range(_MOST_STEPS):
            steps, moves = self._steps(*self._working(y, prior, eta), _LEAST_SHARED_PIVOT)
            travel[active] += steps
            if self.problem.distribution is None:
                break
            eta = eta + moves
            going = self._is_large(moves, eta)
            if not going.all():
                active, y, prior, eta = (each[going] for each in (active, y, prior, eta))
            if not len(active):
                break
        else:
            travel[active] = np.nan
        # Not a matrix product, whose rounding would depend on the size of the batch.
        return self.params + (travel[:, np.newaxis] * self.to_params).sum(axis=-1)

    def _working(self, y: Array, prior: Array, eta: Array) -> tuple[Array, Array]:
        """The working weights and the scores of the linear predictor."""
        distribution = self.problem.distribution
        if distribution is None:
            return prior, prior * (y - eta)
        mu = distribution.link.inverse(eta)
        slope = distribution.link.deriv(mu)
        gain = 1 / (slope * distribution.variance(mu))
        low, high = self.problem.mean_range
        if not (low <= mu.min() and mu.max() <= high):
            gain = np.where((low <= mu) & (mu <= high), gain, np.nan)
            gain = np.where(prior == 0, 0, gain)  # An impossible mean matters only in a drawn row.
        return prior * (gain / slope), prior * (gain * (y - mu))

    def _steps(self, weights: Array, scores: Array, floor: float) -> tuple[Array, Array]:
        from resamplekit.models._refitting import kernels

        p, n = self.basis.shape
        weights = np.ascontiguousarray(weights)
        scores = np.ascontiguousarray(scores)
        work = (np.empty((p, p)), np.empty(n))
        steps = np.empty((len(scores), p))
        moves = np.zeros(scores.shape)
        kernels.newton_steps(self.basis, weights, scores, floor, work, steps, moves)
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

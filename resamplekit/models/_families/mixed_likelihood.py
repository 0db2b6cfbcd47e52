"""The profiled (restricted) likelihood of a linear mixed model, and its maximum.

A group's covariance is s2 (I + Z L L' Z'). Given L, the fixed effects and s2 have closed forms. L is
unconstrained, so a variance of zero is an ordinary smooth minimum, which the optimizer reaches.
"""

from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting.solver import orthonormalizer

_ZERO = 1e-3  # A standard deviation, relative to the residuals', on columns of unit size.
_FLAT = 1e-3


@dataclass(frozen=True, eq=False)
class Solution:
    fixed: Array
    factor: Array  # L, for the columns of Z as given.
    scale: float
    deviance: float


class Likelihood:
    """`pattern` says which parameter each element of L holds, from 1; 0 is a structural zero."""

    def __init__(
        self, y: Array, x: Array, z: Array, groups: Array, pattern: Array, reml: bool
    ) -> None:
        to_params = orthonormalizer(x)
        if to_params is None:
            raise np.linalg.LinAlgError
        self.pattern = pattern
        self.reml = reml
        self.df = len(y) - x.shape[1] if reml else len(y)
        # Orthonormal columns and least squares residuals keep the cross-products well conditioned.
        basis = x @ to_params
        self.to_params = to_params
        self.ols = basis.T @ y
        w = np.column_stack([basis, y - basis @ self.ols])
        owner = np.diag(pattern)  # Columns of Z that share a variance are scaled together.
        sizes = np.sqrt(np.bincount(owner, (z**2).mean(axis=0))[owner])
        self.sizes = np.where(sizes > 0, sizes, 1.0)
        parts = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
        z = z / self.sizes
        self.zz = np.array([z[rows].T @ z[rows] for rows in parts])
        self.zw = np.array([z[rows].T @ w[rows] for rows in parts])
        self.ww = w.T @ w

    def maximum(self) -> Solution | None:
        from scipy.optimize import minimize

        theta = np.zeros(self.pattern.max())
        theta[np.diag(self.pattern) - 1] = 0.7
        found = minimize(self._objective, theta, jac=True, method="BFGS", options={"gtol": 1e-6})
        if not np.abs(found.jac).max() < _FLAT * max(1, self.df / 1000):
            return None
        theta = np.where(np.abs(found.x) < _ZERO, 0, found.x)
        return self.at(np.append(0, theta)[self.pattern] / self.sizes[:, np.newaxis])

    def at(self, factor: Array) -> Solution:
        deviance, _, beta, rss = self._profile(factor * self.sizes[:, np.newaxis])
        return Solution(self.to_params @ (self.ols + beta), factor, rss / self.df, deviance)

    def _objective(self, theta: Array) -> tuple[float, Array]:
        factor = np.append(0, theta)[self.pattern]
        deviance, slope, _, _ = self._profile(factor)
        return deviance, np.bincount(self.pattern.ravel(), (2 * slope @ factor).ravel())[1:]

    def _profile(self, factor: Array) -> tuple[float, Array, Array, float]:
        """The deviance, its derivative by L L', the fixed effects and the residual sum of squares."""
        inner = np.eye(len(factor)) + factor.T @ self.zz @ factor
        woodbury = factor @ np.linalg.inv(inner) @ factor.T
        shrunk = woodbury @ self.zw
        ww = self.ww - np.einsum("gqi,gqj->ij", self.zw, shrunk)
        zw = self.zw - self.zz @ shrunk
        xx = ww[:-1, :-1]
        beta = np.linalg.solve(xx, ww[:-1, -1])
        rss = ww[-1, -1] - beta @ ww[:-1, -1]
        zx = zw[..., :-1]
        scores = zw[..., -1] - zx @ beta
        deviance = np.linalg.slogdet(inner)[1].sum() + self.df * np.log(rss)
        slope = (self.zz - self.zz @ woodbury @ self.zz).sum(axis=0)
        slope -= self.df / rss * scores.T @ scores
        if self.reml:
            deviance += np.linalg.slogdet(xx)[1]
            slope -= np.einsum("gqi,gri->qr", zx @ np.linalg.inv(xx), zx)
        return deviance, slope, beta, rss

"""Pooling estimates from resamples that were each imputed several times (von Hippel and Bartlett 2021)."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.result.reference import Reference


class Pooled(NamedTuple):
    """One output's one-way analysis of variance, with the resamples as its groups."""

    estimate: float
    se: float
    df: float
    mc_error: float  # Of the estimate.
    is_conservative: bool = False  # Whether `se` is that of the resamples' means.


def pool(values: Array) -> Pooled:
    """From resamples × imputations. A resample with any NaN is left out."""
    values = values[~np.isnan(values).any(axis=1)]
    R, m = values.shape
    if R < 2:
        return Pooled(float(values.mean()) if R else math.nan, math.nan, math.nan, math.nan)
    with np.errstate(invalid="ignore"):
        means = values.mean(axis=1)
        estimate = float(means.mean())
    if not math.isfinite(estimate):  # One infinite value says nothing of the others.
        return Pooled(
            float(np.sort(values, axis=None)[values.size // 2]), math.inf, R - 1, math.inf
        )
    scale = float(np.abs(values - estimate).max())  # So that no square overflows.
    if scale == 0:
        return Pooled(estimate, 0.0, R - 1, 0.0)

    deviations = (values - estimate) / scale
    between = m * float(deviations.mean(axis=1).var(ddof=1))
    within = float(deviations.var(axis=1, ddof=1).mean())
    mc_error = scale * math.sqrt(between / (R * m))
    if between < within:
        return Pooled(estimate, scale * math.sqrt(between / m), R - 1, mc_error, True)
    from_between = between * (R + 1) / (R * m)
    from_within = within / m
    variance = from_between - from_within
    df = variance**2 / (from_between**2 / (R - 1) + from_within**2 / (R * (m - 1)))
    return Pooled(estimate, scale * math.sqrt(variance), df, mc_error)


@dataclass(frozen=True, eq=False)
class PooledReference(Reference):
    """`t` holds each resample's mean. Its variance has a part from imputing, which is taken out."""

    imputations: Array  # Resamples × imputations × outputs.

    @cached_property
    def _pooled(self) -> list[Pooled]:
        return [pool(values) for values in np.moveaxis(self.imputations, 2, 0)]

    @property
    def se(self) -> Array:
        return np.array([each.se for each in self._pooled])

    def cov(self) -> Array:
        of_means = super().cov()
        known = (~np.isnan(self.t)).astype(float)
        R = known.T @ known
        _, m, k = self.imputations.shape
        with np.errstate(all="ignore"):
            residuals = np.nan_to_num(self.imputations - self.t[:, np.newaxis]).reshape(-1, k)
            within = residuals.T @ residuals / (R * (m - 1))
            pooled = of_means * (R + 1) / R - within / m
        is_conservative = np.array([each.is_conservative for each in self._pooled])
        return np.where(is_conservative | is_conservative[:, np.newaxis], of_means, pooled)

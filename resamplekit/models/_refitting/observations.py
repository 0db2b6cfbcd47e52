"""New observations of a regression: each replicate's estimates, with a new error term."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.schemes import Stream

_BEYOND_CHANCE = 3.3  # In standard errors: p is 0.001. This rule and the next are our own.
_MOST_DISPERSION = 1.2


@dataclass(frozen=True, eq=False, kw_only=True)
class NewObservations(ABC):
    remark: str  # For the methods text.
    notes: tuple[Note, ...] = ()

    @abstractmethod
    def __call__(self, estimates: Array, stream: Stream, replicates: range) -> Array:
        """A row of observations for each row of estimates."""


@dataclass(frozen=True, eq=False, kw_only=True)
class AroundPrediction(NewObservations):
    """The prediction, less its error: that of the estimates, less a new error term."""

    design: Array
    offset: Array
    fitted: Array  # The fit's own estimates.
    # A row of new errors for each replicate, and the factor on its estimates' error.
    errors: Callable[[Stream, range, int], tuple[Array, Array | float]]

    def __call__(self, estimates: Array, stream: Stream, replicates: range) -> Array:
        errors, factor = self.errors(stream, replicates, len(self.design))
        missed = np.einsum("rp,np->rn", estimates - self.fitted, self.design)
        return self.design @ self.fitted + self.offset - factor * missed + errors


@dataclass(frozen=True, eq=False)
class ResidualErrors:
    pool: Array
    factor: float

    def __call__(self, stream: Stream, replicates: range, size: int) -> tuple[Array, float]:
        return self.pool[stream.integers(replicates, len(self.pool), size)], self.factor


@dataclass(frozen=True, eq=False)
class NormalErrors:
    """Each replicate is divided by a scale of its own, as a refit would find: that gives Student's t."""

    sd: float
    df: int

    def __call__(self, stream: Stream, replicates: range, size: int) -> tuple[Array, Array]:
        from scipy.special import chdtri, ndtri

        uniforms = stream.uniforms(replicates, 1 + size)
        factor = np.sqrt(self.df / chdtri(self.df, uniforms[:, :1]))
        return factor * self.sd * ndtri(uniforms[:, 1:]), factor


@dataclass(frozen=True, eq=False, kw_only=True)
class FromDistribution(NewObservations):
    simulate: Callable[[Array, np.random.Generator], Array]  # From one replicate's estimates.
    size: int

    def __call__(self, estimates: Array, stream: Stream, replicates: range) -> Array:
        observations = np.full((len(replicates), self.size), np.nan)
        for row, own, r in zip(observations, estimates, replicates, strict=True):
            if np.isnan(own).any():
                continue
            try:
                with np.errstate(all="ignore"):
                    row[:] = self.simulate(own, stream.generator(r))
            except (
                ValueError
            ):  # A mean lies outside its range. The replicate is NaN, and is counted.
                continue
        return observations


def about_unequal_spread(fitted: Array, residuals: Array) -> tuple[Note, ...]:
    from scipy.stats import spearmanr

    if np.ptp(fitted) <= 1e-10 * np.abs(fitted).max():
        return ()
    correlation = spearmanr(fitted, np.abs(residuals)).statistic
    if not abs(correlation) * math.sqrt(len(fitted) - 1) > _BEYOND_CHANCE:
        return ()
    text = (
        f"The residuals' spread {'grows' if correlation > 0 else 'shrinks'} with the fitted value (a rank "
        f"correlation of {correlation:.2f}), but every new error is drawn from one distribution. The "
        "intervals are too narrow for some rows, and too wide for others. Transform the response, or "
        "use a GLM whose variance follows its mean."
    )
    return (
        Note(
            text,
            serious=True,
            fact=(
                "The residuals' spread varies with the fitted value, which the prediction "
                "intervals do not allow for."
            ),
        ),
    )


def about_overdispersion(counts: Array, means: Array, coefficients: int) -> tuple[Note, ...]:
    df = len(counts) - coefficients
    pearson = np.sum((counts - means) ** 2 / means)
    spread = math.sqrt(2 * df + np.sum(1 / means))
    if pearson <= max(_MOST_DISPERSION * df, df + _BEYOND_CHANCE * spread):
        return ()
    text = (
        f"The counts vary {pearson / df:.1f} times as much as Poisson counts do, so the prediction "
        "intervals are too narrow. Fit a NegativeBinomial model."
    )
    return (Note(text, serious=True),)

"""The distribution that standard errors, intervals and tests read. Only here is a scheme's scale used."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resamplekit._types import Array
from resamplekit.result.summaries import bias_and_se, norm
from resamplekit.schemes import Traits


@dataclass(frozen=True, eq=False)
class Reference:
    """Replicates `t` that vary as the estimate does, around a `centre` that is None for their mean."""

    t0: Array
    t: Array
    centre: Array | None
    traits: Traits

    @classmethod
    def of(cls, t0: Array, t: Array, traits: Traits) -> "Reference":
        centre = t0 if traits.centre == "estimate" else None
        with np.errstate(all="ignore"):
            scale = traits.scale * traits.inflation**0.5
            if scale != 1:
                t = t0 + scale * (t - t0)
            if traits.variance_factor is not None:
                factors = np.reshape(traits.variance_factor, (-1, 1))
                if centre is None:
                    centre = _mean_of_counted(t0, t, factors)
                # Stretched so that their ordinary variance about the centre is the stated one.
                known = (~np.isnan(t)).sum(axis=0)
                t = _stretched(t, centre, np.sqrt(factors * (known - 1)))
        return cls(t0, t, centre, traits)

    @cached_property
    def _moments(self) -> tuple[Array, Array]:
        """The centre's distance from the estimate, and the spread around it."""
        if self.centre is None:
            return bias_and_se(self.t0, self.t)
        known = ~np.isnan(self.t)
        with np.errstate(all="ignore"):
            se = norm(np.where(known, self.t - self.centre, 0)) / np.sqrt(known.sum(axis=0) - 1)
            return self.centre - self.t0, np.where(known.sum(axis=0) > 1, se, np.nan)

    @property
    def bias(self) -> Array:
        return self._moments[0] if self.traits.shows_bias else np.zeros(len(self.t0))

    @property
    def se(self) -> Array:
        return self._moments[1]

    def cov(self) -> Array:
        """Each pair over the replicates that have both."""
        known = (~np.isnan(self.t)).astype(float)
        with np.errstate(all="ignore"):
            centred = np.where(known, self.t - self.t0 - self._moments[0], 0)
            count = known.T @ known
            sums = centred.T @ known
            if self.centre is not None:  # A stated centre is not estimated again for each pair.
                sums *= 0
            return (centred.T @ centred - sums * sums.T / count) / (count - 1)


def _mean_of_counted(t0: Array, t: Array, factors: Array) -> Array:
    """The mean of the replicates whose factor is not 0."""
    counted = np.where(factors > 0, t, np.nan) if factors.any() else t
    # One infinite replicate would make the mean infinite, and so all the others NaN.
    counted = np.where(np.isinf(counted), np.nan, counted)
    return t0 + bias_and_se(t0, counted)[0]


def _stretched(t: Array, centre: Array, factor: Array) -> Array:
    """Around an infinite centre only a factor of 1 has a meaning; any other gives NaN."""
    kept = ~np.isfinite(centre) & np.isclose(factor, 1)
    return np.where(kept, t, centre + (t - centre) * factor)

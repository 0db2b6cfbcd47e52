"""New shocks for a series, and the scheme that rebuilds it from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting.responses import MULTIPLIERS
from resamplekit.schemes import Design, Scheme, Stream, Traits


@dataclass(frozen=True, eq=False)
class Shocks:
    """The variables' shocks at one time are drawn together, so they keep their correlation."""

    residuals: Array  # Times × variables, as fitted. A time that was not observed is NaN.
    covariance: Array  # For normal shocks.
    method: str
    multipliers: str = "rademacher"

    @cached_property
    def centred(self) -> Array:
        return self.residuals - np.nanmean(self.residuals, axis=0)

    @cached_property
    def pool(self) -> Array:
        return self.centred[~np.isnan(self.centred[:, 0])]

    def draw(self, stream: Stream, replicates: range, times: int) -> Array:
        """Replicates × times × variables."""
        if self.method == "residuals":
            return self.pool.take(stream.integers(replicates, len(self.pool), times), axis=0)
        if self.method == "wild":
            values = MULTIPLIERS[self.multipliers]
            weights = values[stream.integers(replicates, len(values), times)]
            return weights[..., np.newaxis] * np.nan_to_num(self.centred)
        from scipy.special import ndtri

        variables = len(self.covariance)
        normals = ndtri(stream.uniforms(replicates, times * variables))
        return np.einsum("rtj,ij->rti", normals.reshape(-1, times, variables), self._root)

    @cached_property
    def _root(self) -> Array:
        """Of the covariance, which may be singular, and whose variables may differ much in scale."""
        sd = np.sqrt(np.diag(self.covariance))
        unit = np.where(sd > 0, sd, 1)
        values, vectors = np.linalg.eigh(self.covariance / np.outer(unit, unit))
        return unit[:, np.newaxis] * ((vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T)

    @property
    def name(self) -> str:
        if self.method == "wild":
            return f"wild bootstrap ({self.multipliers.title()} weights)"
        return "residual bootstrap" if self.method == "residuals" else "parametric bootstrap"


@dataclass(frozen=True, eq=False)
class RebuiltSeries(Scheme):
    shocks: Shocks
    rebuild: Callable[[Array], Array]  # From a batch of shocks to a batch of series.
    is_corrected: bool = False
    yields = "data"

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        with np.errstate(all="ignore"):  # An explosive series may overflow, and its refit is NaN.
            return self.rebuild(self.shocks.draw(stream, replicates, len(self.shocks.residuals)))

    def realize(self, data: Array, draw: Array) -> Array:
        return draw

    def traits(self, design: Design) -> Traits:
        return Traits(target="corrected", shows_bias=False) if self.is_corrected else Traits()

    def describe(self) -> str:
        corrected = "bias-corrected " if self.is_corrected else ""
        return f"{corrected}recursive {self.shocks.name}"

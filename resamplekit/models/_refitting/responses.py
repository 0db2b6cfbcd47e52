"""Schemes that keep the design matrix, and draw a new response around the fitted values."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.schemes import (
    Design,
    Ordinary,
    Scheme,
    Stream,
    Traits,
    about_units,
    units_of,
)

MULTIPLIERS = {
    "rademacher": np.array([-1.0, 1.0]),
    "webb": np.sqrt([1.5, 1, 0.5, 0.5, 1, 1.5]) * [-1, -1, -1, 1, 1, 1],
}
_FEW_FOR_SIGNS = 12

# Each draws means of w observations with mean mu and dispersion phi.
_Sampler = Callable[[np.random.Generator, Any, Array, Array, float], Array]
SAMPLERS: dict[str, _Sampler] = {
    "Gaussian": lambda rng, _, mu, w, phi: rng.normal(mu, np.sqrt(phi / w)),
    "Binomial": lambda rng, _, mu, w, phi: rng.binomial(np.rint(w).astype(np.int64), mu) / w,
    "Poisson": lambda rng, _, mu, w, phi: rng.poisson(w * mu) / w,
    "Gamma": lambda rng, _, mu, w, phi: rng.gamma(w / phi, mu * phi / w),
    "InverseGaussian": lambda rng, _, mu, w, phi: rng.wald(mu, w / phi),
    "NegativeBinomial": lambda rng, family, mu, w, phi: (
        rng.negative_binomial(w / family.alpha, 1 / (1 + family.alpha * mu)) / w
    ),
}


@dataclass(frozen=True, eq=False)
class _Responses(Scheme):
    fitted: Array
    yields = "data"


@dataclass(frozen=True, eq=False)
class Residuals(_Responses):
    """`pool` holds residuals of equal variance, and `spread` gives each row its own back."""

    pool: Array
    spread: Array

    def draw(self, design: Design, stream: Stream, replicates: range) -> Any:
        return Ordinary().draw(design, stream, replicates)

    def realize(self, data: Array, draw: Array) -> Array:
        return self.fitted + self.spread * self.pool[draw]

    def describe(self) -> str:
        return "residual bootstrap"


@dataclass(frozen=True, eq=False)
class Wild(_Responses):
    multipliers: str

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        units = units_of(design)
        values = MULTIPLIERS[self.multipliers]
        return units.spread(values[stream.integers(replicates, len(values), units.count)])

    def realize(self, data: Array, draw: Array) -> Array:
        return self.fitted + draw * (data - self.fitted)

    def traits(self, design: Design) -> Traits:
        return Traits(citation="Liu 1988; Webb 2023" if self.multipliers == "webb" else "Liu 1988")

    def check(self, design: Design) -> list[Note]:
        count = units_of(design).count
        notes = about_units(design)
        if self.multipliers == "rademacher" and count < _FEW_FOR_SIGNS:
            text = (
                f"Rademacher weights for {count} clusters or rows have only {2**count:,} patterns of "
                'signs. Pass weights="webb" for more.'
            )
            notes.append(Note(text, serious=True))
        return notes

    def describe(self) -> str:
        return f"wild bootstrap ({self.multipliers.title()} weights)"


@dataclass(frozen=True, eq=False)
class Simulated(_Responses):
    distribution: str
    family: Any
    prior: Array
    dispersion: float

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        return np.array([stream.generator(r) for r in replicates], dtype=object)

    def realize(self, data: Array, draw: np.random.Generator) -> Array:
        return SAMPLERS[self.distribution](
            draw, self.family, self.fitted, self.prior, self.dispersion
        )

    def describe(self) -> str:
        return "parametric bootstrap"

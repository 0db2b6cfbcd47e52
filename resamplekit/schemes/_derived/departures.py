"""Departures from the data that show how a statistic behaves: very small ones, and very large."""

from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array
from resamplekit.schemes._interface.design import Design, Units, units_of
from resamplekit.schemes._interface.scheme import Scheme
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._random.stream import Stream, draw_gammas

_MOST_CONCENTRATION = 0.5
_CONCENTRATIONS = 10


@dataclass(frozen=True, eq=False)
class ExtraCopies(Scheme):
    """Draw j is the data `times` over, and ``copies[j]`` more of each unit in ``copied[j]``."""

    times: int
    copied: Array
    copies: Array

    def traits(self, design: Design) -> Traits:
        return Traits(fixed_size=False)

    def draw(self, design: Design, stream: Stream, replicates: range) -> list[Array]:
        units = units_of(design)
        draws = []
        for j in replicates:
            counts = np.full(units.count, self.times)
            counts[self.copied[j]] += self.copies[j]
            draws.append(units.rows_of(np.repeat(np.arange(units.count), counts)))
        return draws


@dataclass(frozen=True, eq=False)
class Lopsided(Scheme):
    """Dirichlet-multinomial resamples, in which a few units of each stratum take most places.

    Draw j is candidate ``chosen[j]``. Candidates take turns at concentrations from 2 / n to 1 / 2.
    """

    chosen: Array

    def draw(self, design: Design, stream: Stream, replicates: range) -> list[Array]:
        units = units_of(design)
        return [units.rows_of(lopsided_units(units, stream, self.chosen[j])) for j in replicates]


def lopsided_units(units: Units, stream: Stream, candidate: int) -> Array:
    """The units of one candidate, each in the slot of a unit of its own stratum."""
    own = range(candidate, candidate + 1)
    sizes = np.diff(units.bounds)
    starts = units.bounds[:-1]
    turn = candidate % _CONCENTRATIONS / (_CONCENTRATIONS - 1)
    least = np.minimum(2 / sizes, _MOST_CONCENTRATION)
    concentration = least ** (1 - turn) * _MOST_CONCENTRATION**turn

    gammas = draw_gammas(stream.child("shares"), own, np.repeat(concentration, sizes))[0]
    gammas += np.finfo(float).tiny  # All of a stratum's may underflow.
    shares = gammas / np.repeat(np.add.reduceat(gammas, starts), sizes)

    # The shares of stratum s add up from s to s + 1.
    stratum = np.repeat(np.arange(len(sizes)), sizes)
    points = stratum + stream.child("places").uniforms(own, units.count)[0]
    positions = np.searchsorted(np.cumsum(shares), points)
    positions = np.clip(positions, starts[stratum], units.bounds[1:][stratum] - 1)
    return units.at_positions(positions[np.newaxis])[0]

"""Departures from the data that show how a statistic behaves: very small ones, and very large."""

from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array
from resamplekit.schemes._interface.design import Design, Units, units_of
from resamplekit.schemes._interface.scheme import Scheme
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._random.stream import Stream, draw_gammas

_MOST_CONCENTRATION = 0.5
CONCENTRATIONS = 10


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
class ChosenUnits(Scheme):
    """Draw j is row j of a matrix of units."""

    drawn: Array

    def draw(self, design: Design, stream: Stream, replicates: range) -> list[Array] | Array:
        drawn = self.drawn[replicates.start : replicates.stop]
        return drawn if design.clusters is None else units_of(design).rows_of_each(drawn)


def lopsided_units(units: Units, stream: Stream, turn: int, count: int) -> Array:
    """Dirichlet-multinomial resamples, in which a few units of each stratum take most places.

    Each `turn` has its own concentration, from 2 / n to 1 / 2. Units keep to their stratum's slots.
    """
    own = range(turn * count, (turn + 1) * count)
    sizes = np.diff(units.bounds)
    starts = units.bounds[:-1]
    share = turn % CONCENTRATIONS / (CONCENTRATIONS - 1)
    least = np.minimum(2 / sizes, _MOST_CONCENTRATION)
    concentration = least ** (1 - share) * _MOST_CONCENTRATION**share

    gammas = draw_gammas(stream.child("shares"), own, np.repeat(concentration, sizes))
    gammas += np.finfo(float).tiny  # All of a stratum's may underflow.
    shares = gammas / np.repeat(np.add.reduceat(gammas, starts, axis=1), sizes, axis=1)

    # The shares of stratum s add up from s to s + 1.
    stratum = np.repeat(np.arange(len(sizes)), sizes)
    points = stratum + stream.child("places").uniforms(own, units.count)
    pairs = zip(np.cumsum(shares, axis=1), points, strict=True)
    positions = np.array([totals.searchsorted(each) for totals, each in pairs])
    return units.at_positions(np.clip(positions, starts[stratum], units.bounds[1:][stratum] - 1))

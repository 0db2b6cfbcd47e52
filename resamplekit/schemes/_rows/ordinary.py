"""Drawing rows or clusters with replacement, within strata."""

from dataclasses import dataclass
from typing import final

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.schemes._interface.design import Design, units_of
from resamplekit.schemes._interface.older_attributes import FOR_UNITS, Unlisted
from resamplekit.schemes._interface.scheme import Scheme, storable
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._random.stream import Stream, count_units, draw_positions

_EXCHANGEABLE = Traits(exchangeable=True)
_FEW_CLUSTERS = 20
_MOST_SHRINKAGE = 0.1


class UnitScheme(Scheme):
    """Resampling of exchangeable units, which is what the jackknife and inner resamples need."""

    intervals = Unlisted(FOR_UNITS)

    def traits(self, design: Design) -> Traits:
        return _EXCHANGEABLE

    def draw_units(self, design: Design, stream: Stream, replicates: range) -> Array:
        units = units_of(design)
        return units.at_positions(draw_positions(stream, replicates, units.bounds))

    def draw(self, design: Design, stream: Stream, replicates: range) -> list[Array] | Array:
        drawn = self.draw_units(design, stream, replicates)
        return drawn if design.clusters is None else units_of(design).rows_of_each(drawn)

    def check(self, design: Design) -> list[Note]:
        return about_units(design)

    def describe(self) -> str:
        return "ordinary bootstrap"


@final
@storable
@dataclass(frozen=True)
class Ordinary(UnitScheme):
    """Draw rows, or whole clusters, with replacement within strata. This is the default.

    Row i of a stratified resample comes from the stratum of row i of the data.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1, scheme=rk.schemes.Ordinary())
    >>> int(result.frequencies(0).sum())
    5
    """

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        units = units_of(design)
        return units.spread(count_units(stream, replicates, units.bounds, units.order))


def about_units(design: Design, studentize: bool = True) -> list[Note]:
    """Warn of designs in which resampling is known to underestimate the variance.

    `studentize` says whether the scheme allows the studentized interval, which the notes then advise.
    """
    if design.strata is None and design.clusters is None:
        return []
    units = units_of(design)
    notes = []
    if design.clusters is not None:
        notes += about_few_clusters(units.count, studentize)
    if design.strata is None:
        return notes
    unit = "row" if design.clusters is None else "cluster"
    sizes = np.diff(units.bounds)
    singletons = np.count_nonzero(sizes == 1)
    if singletons:
        text = (
            f"{singletons} of {len(sizes)} strata have one {unit}, which never varies and so adds no "
            "uncertainty. Merge each with a similar stratum."
        )
        notes.append(_too_narrow(text, studentize=False))
    # A stratum of m units has (m - 1) / m of its variance under resampling.
    shrinkage = len(sizes) / units.count
    if len(sizes) > 1 and shrinkage > _MOST_SHRINKAGE:
        are_samples = len(sizes) == len(design.sizes)
        text = (
            f"The {'samples' if are_samples else 'strata'} are small ({units.count} {unit}s in "
            f"{len(sizes)}), which shrinks the bootstrap variance by about {shrinkage:.0%}, so intervals "
            "are too narrow."
        )
        if len(sizes) > max(2, len(design.sizes)):  # Two are likely the arms that are compared.
            text += " Merge strata if you can."
        notes.append(_too_narrow(text, studentize))
    return notes


def about_few_clusters(count: int, studentize: bool) -> list[Note]:
    if count >= _FEW_CLUSTERS:
        return []
    text = (
        f"With only {count} clusters (fewer than {_FEW_CLUSTERS}), bootstrap intervals "
        "are too narrow. Report the number of clusters."
    )
    return [_too_narrow(text, studentize)]


def _too_narrow(text: str, studentize: bool) -> Note:
    if studentize:
        text += " Studentized intervals suffer least."
    return Note(
        text,
        serious=True,
        of_replicates=True,
    )

"""The rescaled bootstrap for stratified, clustered surveys."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, final

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_numbers
from resamplekit.errors import Note, check_choice
from resamplekit.schemes._interface.design import Design, units_of
from resamplekit.schemes._interface.observed import Observed, check_one_sample
from resamplekit.schemes._interface.scheme import Scheme, storable
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._random.stream import Stream, draw_positions

_LONELY = {
    "raise": "",
    "certainty": " (any stratum of one unit adding no variance)",
    "average": " (any stratum of one unit adding the others' average variance)",
}


@final
@storable
@dataclass(frozen=True, eq=False)
class Survey(Scheme):
    """Rao and Wu's rescaled bootstrap: n - 1 of each stratum's n primary units.

    The units are ``clusters=`` (or else rows), nested in ``strata=``, so ids may repeat from one
    stratum to the next. The design weights are ``sample_weight=``. A unit that is drawn k times has
    its weights multiplied by ``1 + sqrt(1 - n / N) * (k * n / (n - 1) - 1)``, so the statistic must
    take weights. The degrees of freedom are units minus strata.

    Parameters
    ----------
    population : array_like, str or number, optional
        For each row, N: the number of primary units in its stratum's population. It may be a
        column's name, or one number that holds for each stratum. By default N is infinite.
    lonely : {"raise", "certainty", "average"}
        A stratum with one of several units is an error, adds no variance, or adds the average of
        the other strata.

    References
    ----------
    Rao, Wu and Yue (1992). Some recent work on resampling methods for complex surveys.

    Examples
    --------
    >>> import resamplekit as rk
    >>> design = {"strata": [1, 1, 2, 2], "sample_weight": [10] * 4, "scheme": rk.schemes.Survey()}
    >>> result = rk.boot(rk.stats.total, [1, 3, 10, 14], rng=1, **design)
    >>> result.t0, round(result.se)
    (280.0, 45)
    """

    population: Any = None
    lonely: Literal["raise", "certainty", "average"] = "raise"

    yields = "weights"

    def __post_init__(self) -> None:
        check_choice(self.lonely, "lonely", tuple(_LONELY))

    def bind(self, observed: Observed) -> "Survey":
        check_one_sample(observed.design)
        if self.population is None:
            return self
        if isinstance(self.population, Real):
            sizes = as_numbers(np.full(observed.design.n, self.population), "population")
        else:
            sizes = observed.numbers(self.population, "population")
        return replace(self, population=sizes)

    def traits(self, design: Design) -> Traits:
        sizes = np.diff(units_of(design).bounds)
        inflation = 1.0
        if self.lonely == "average":
            others = len(sizes) - int(self._is_lonely(design).sum())
            inflation = len(sizes) / max(1, others)
        return Traits(
            inflation=inflation,
            shows_bias=False,
            survey=True,
            df=max(1, int(sizes.sum()) - len(sizes)),  # `check` refuses a design that has none.
            citation="Rao, Wu and Yue 1992",
        )

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        units = units_of(design)
        sizes = np.diff(units.bounds)
        times = _times_drawn(stream, replicates, units.bounds)
        correction = np.sqrt(1 - sizes / self._populations(design))
        correction[sizes == 1] = 0  # A lone unit keeps its weight.
        factors = times * np.repeat(correction * sizes / np.maximum(sizes - 1, 1), sizes)
        factors += np.repeat(1 - correction, sizes)
        return units.spread(units.by_unit(factors))

    def check(self, design: Design) -> list[Note]:
        sizes = np.diff(units_of(design).bounds)
        if self.population is not None:
            self._check_population(design, sizes)
        if sizes.max() == 1:
            raise ValueError(
                f"No stratum has two primary units ({len(sizes):,} strata of one), so the variance cannot "
                "be estimated. Merge strata, and check that strata= and clusters= are not swapped."
            )
        lonely = self._is_lonely(design)
        if self.lonely == "raise" and lonely.any():
            raise ValueError(
                f"{lonely.sum()} of {len(sizes)} strata have one primary unit, the first at row "
                f"{_first_rows(design)[lonely][0]}. If you filtered the data, keep every row and use "
                'by=. Otherwise merge such strata, or pass lonely="certainty" or "average".'
            )
        return []

    def describe(self) -> str:
        corrected = "" if self.population is None else "finite-population "
        return f"rescaled {corrected}survey bootstrap{_LONELY[self.lonely]}"

    def _populations(self, design: Design) -> Any:
        """Of each stratum, as they are lined up."""
        return np.inf if self.population is None else self.population[_first_rows(design)]

    def _is_lonely(self, design: Design) -> Array:
        """A unit that is its stratum's whole population has no variance to estimate."""
        return (np.diff(units_of(design).bounds) == 1) & (self._populations(design) != 1)

    def _check_population(self, design: Design, sizes: Array) -> None:
        strata = np.zeros(design.n, int) if design.strata is None else design.strata
        stated = self.population[np.unique(strata, return_index=True)[1]][strata]
        varying = np.flatnonzero(stated != self.population)
        if len(varying):
            raise ValueError(
                f"population varies within the stratum of row {varying[0]}. Give each row the number "
                "of primary units in its stratum's population, and pass strata=."
            )
        short = np.flatnonzero(self._populations(design) < sizes)
        if len(short):
            row = _first_rows(design)[short[0]]
            raise ValueError(
                f"population is {self.population[row]:g} at row {row}, but {sizes[short[0]]:,} units "
                "of that stratum were sampled. Give the number of units, not the sampling fraction."
            )


def _times_drawn(stream: Stream, replicates: range, bounds: Array) -> Array:
    """How often each position is drawn, if each stratum's last draw is left out."""
    count = len(replicates)
    width = bounds[-1]
    drawn = np.delete(draw_positions(stream, replicates, bounds), bounds[1:] - 1, axis=1)
    drawn += width * np.arange(count)[:, np.newaxis]  # So that one bincount serves the batch.
    return np.bincount(drawn.ravel(), minlength=count * width).reshape(count, width)


def _first_rows(design: Design) -> Array:
    """Of each stratum, as they are lined up."""
    units = units_of(design)
    first = units.bounds[:-1] if units.order is None else units.order[units.bounds[:-1]]
    return first if units.of_row is None else units.first_rows[first]

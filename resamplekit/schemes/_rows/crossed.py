"""Two crossed factors, whose levels are drawn on their own."""

from dataclasses import dataclass
from typing import Any, final

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, one_warning
from resamplekit.schemes._interface.design import Design
from resamplekit.schemes._interface.observed import Observed
from resamplekit.schemes._interface.scheme import Scheme, storable
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._random.stream import Stream, count_positions

_FEW_LEVELS = 20  # As for clusters.


@final
@storable
@dataclass(frozen=True, eq=False)
class Crossed(Scheme):
    """Owen's pigeonhole bootstrap, for rows that belong to two factors, such as users and items.

    Each factor's levels are drawn with replacement, and a row is repeated by the product of its two
    levels' counts. Pairs of levels may be missing or repeated. Noise that belongs to neither factor
    is counted about three times, so intervals err on the wide side.

    Parameters
    ----------
    first, second : array_like or str
        A label for each row, or the name of a column.

    References
    ----------
    Owen (2007). The pigeonhole bootstrap. Ann. Appl. Stat. 1.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> user, item = np.divmod(np.arange(900), 30)
    >>> round(rk.boot(np.mean, user + item, rng=1, scheme=rk.schemes.Crossed(user, item)).se, 1)
    2.2
    """

    first: Any
    second: Any

    def __post_init__(self) -> None:
        if self.first is None or self.second is None:
            raise TypeError("Crossed needs two factors. For one, pass it as clusters= instead.")

    def bind(self, observed: Observed) -> "Crossed":
        if observed.design.sizes:
            raise ValueError(
                "Crossed needs one table of rows, not independent samples. Stack them, and use by=."
            )
        with one_warning():
            first = observed.codes(self.first, "first")
            second = observed.codes(self.second, "second")
        for name, codes in (("first", first), ("second", second)):
            if not codes.any():
                raise ValueError(
                    f"The {name} factor has one level, so there is nothing to draw. Drop the scheme, "
                    "and pass the other factor as clusters=."
                )
        return Crossed(first, second)

    def traits(self, design: Design) -> Traits:
        return Traits(factors=(self.first, self.second), citation="Owen 2007")

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        counts = _level_counts(self.first, stream.child("first"), replicates)
        counts *= _level_counts(self.second, stream.child("second"), replicates)
        return counts

    def draw(self, design: Design, stream: Stream, replicates: range) -> list[Array]:
        rows = np.arange(design.n)
        return [rows.repeat(counts) for counts in self.weights(design, stream, replicates)]

    def check(self, design: Design) -> list[Note]:
        if design.strata is not None or design.clusters is not None:
            raise ValueError(
                "Crossed draws the levels of its two factors, which can neither keep the sizes of "
                "strata nor keep other clusters whole. Drop strata= and clusters=; for groups, use by=."
            )
        fewer, more = sorted(self._levels())
        texts = []
        pairs = len(np.unique(self.first * more + self.second))
        if pairs == more:
            texts.append(
                "The factors are nested, not crossed: each level of one occurs with a single level of "
                "the other. Drawing both overestimates the variance; pass the coarser as clusters= instead."
            )
        if fewer < _FEW_LEVELS:
            texts.append(
                f"One factor has only {fewer} levels (fewer than {_FEW_LEVELS}), so intervals may be "
                "too narrow. Report the number of levels."
            )
        return [Note(text, serious=True) for text in texts]

    def describe(self) -> str:
        if not all(_are_codes(factor) for factor in (self.first, self.second)):  # Not yet bound.
            return "pigeonhole bootstrap"
        first, second = self._levels()
        return f"pigeonhole bootstrap (crossed factors with {first:,} and {second:,} levels)"

    def _levels(self) -> tuple[int, int]:
        return int(self.first.max()) + 1, int(self.second.max()) + 1


def _level_counts(codes: Array, stream: Stream, replicates: range) -> Array:
    """How often each row's level is drawn."""
    counts = count_positions(stream, replicates, np.array([0, codes.max() + 1]))
    return counts.astype(np.int64).take(codes, axis=1)  # A product may not fit in a byte.


def _are_codes(factor: Any) -> bool:
    return isinstance(factor, np.ndarray) and factor.dtype.kind == "i"

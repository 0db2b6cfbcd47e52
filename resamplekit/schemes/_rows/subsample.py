"""Samples of m units out of n, whose deviations are scaled to the full data."""

import math
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import final

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, check_choice, check_count
from resamplekit.schemes._interface.design import Design, units_of
from resamplekit.schemes._interface.scheme import Scheme, storable
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._random.stream import Stream
from resamplekit.schemes._rows.ordinary import about_units

_MOST_ROUNDING = 0.1  # Of a stratum's share. It moves that stratum's standard error by about 5%.


@final
@storable
@dataclass(frozen=True)
class Subsample(Scheme):
    """Draw m of the n rows, or clusters: for extremes, and wherever else the bootstrap fails.

    Deviations from the estimate are multiplied by ``(m / n) ** rate``. Without replacement and at a
    rate of 0.5, they are also divided by ``sqrt(1 - m / n)``. ``result.t`` stays as drawn. The
    interval is basic; percentile, BC, BCa and HDI are refused.

    Parameters
    ----------
    m : int
        The units in each draw: many, but a small share of n. Strata and independent samples share
        them in proportion to their sizes.
    replace : bool
    rate : float
        The estimate's error shrinks as ``n ** -rate``: 0.5 for a mean or a median, and 1 for the end
        of a range at which the density is above 0.

    References
    ----------
    Politis and Romano (1994a). Large sample confidence regions based on subsamples under minimal
    assumptions. Ann. Statist. 22.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> x = np.arange(1000) / 1000
    >>> result = rk.boot(np.max, x, rng=1, scheme=rk.schemes.Subsample(32, rate=1))
    >>> f"{rk.ci.basic(result):.3f}"
    '0.999 (95% CI 0.999 to 1.002)'
    """

    m: int
    _: KW_ONLY
    replace: bool = False
    rate: float = 0.5

    def __post_init__(self) -> None:
        check_choice(self.replace, "replace", (True, False))
        rate = self.rate
        if isinstance(rate, bool) or not isinstance(rate, Real) or not 0 < float(rate) < math.inf:
            raise ValueError(
                f"rate must be a number above 0: 0.5 for a mean, 1 for a maximum; got {rate!r}."
            )
        object.__setattr__(self, "m", check_count(self.m, "m", 2))
        object.__setattr__(self, "replace", bool(self.replace))
        object.__setattr__(self, "rate", float(rate))

    def traits(self, design: Design) -> Traits:
        share = self._shares(design).sum() / units_of(design).count
        scale = share**self.rate
        if not self.replace and self.rate == 0.5:
            scale /= math.sqrt(1 - share)
        return Traits(scale=float(scale), rate=self.rate, citation="Politis and Romano 1994a")

    def draw(self, design: Design, stream: Stream, replicates: range) -> list[Array] | Array:
        from resamplekit.schemes._random import kernels

        units = units_of(design)
        shares = self._shares(design)
        uniforms = stream.uniforms(replicates, self.m)
        drawn = np.empty(uniforms.shape, np.intp)
        taken = np.zeros(units.count, bool)
        kernels.draw_subsets(uniforms, units.bounds, shares, self.replace, taken, drawn)
        drawn = np.sort(drawn if units.order is None else units.order[drawn], axis=1)
        return drawn if design.clusters is None else units.rows_of_each(drawn)

    def check(self, design: Design) -> list[Note]:
        units = units_of(design)
        notes = about_units(design, studentize=False)
        rounding = np.abs(self._shares(design) * units.count / np.diff(units.bounds) / self.m - 1)
        if rounding.max() > _MOST_ROUNDING:
            text = (
                f"m={self.m:,} does not divide in proportion among the strata or samples: one's share "
                f"is off by {rounding.max():.0%}, which distorts the interval. Raise m, or merge strata."
            )
            notes.append(
                Note(
                    text,
                    serious=True,
                    fact="The subsamples are not in proportion to the strata, which distorts the interval.",
                )
            )
        return notes

    def describe(self) -> str:
        how = "with" if self.replace else "without"
        return f"m-out-of-n bootstrap (m = {self.m:,}, {how} replacement, rate {self.rate:g})"

    def _shares(self, design: Design) -> Array:
        """How many units each stratum gives, by largest remainders. It raises if m does not suit."""
        units = units_of(design)
        unit = "rows" if design.clusters is None else "clusters"
        most = units.count if self.replace else units.count - 1
        if self.m > most:
            raise ValueError(
                f"m={self.m:,} is too many for {units.count:,} {unit}: the limit is {most:,}. Take a "
                f"small share of them, such as m={max(2, math.isqrt(units.count))}."
            )
        sizes = np.diff(units.bounds)
        shares, remainders = np.divmod(sizes * self.m, units.count)
        largest_first = np.argsort(-remainders, kind="stable")
        shares[largest_first[: self.m - shares.sum()]] += 1
        if not shares.all():
            raise ValueError(
                f"m={self.m:,} leaves a stratum or sample with no {unit}. Raise m to at least "
                f"{math.ceil(units.count / sizes.min()):,}, or merge the small strata."
            )
        return shares

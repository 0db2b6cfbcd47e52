"""Means, totals and ratios of means."""

from dataclasses import replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_numbers
from resamplekit.errors import Note, warn
from resamplekit.statistic import (
    SIGN_CHANGE,
    AdditiveKernel,
    Facts,
    FeatureSums,
    Kernel,
    Summands,
    additive,
    from_kernel,
)
from resamplekit.stats._weighted import SMOOTH, WeightedKernel, as_pair, typical

_ON_LOG_SCALE = Facts(transform="log", smooth=True)
_OF_ZEROS_AND_ONES = Facts(range=(0, 1), transform="log", smooth=True, cells=True)


class Mean(WeightedKernel, AdditiveKernel):
    """Its tally is the total weight, and the weighted sum about `centre`."""

    _takes_negative_weights = True

    def __init__(
        self, x: Array, sample_weight: Any, notes: tuple[Note, ...] = (), *, centred: bool = True
    ) -> None:
        super().__init__(len(x), sample_weight)
        self.centre = typical(x) if centred else 0.0
        self.x = x - self.centre
        self.notes = notes
        self.facts = _facts_of_mean(x)

    def tally(self, weights: Array) -> Array:
        from resamplekit.stats import _kernels

        sums = np.empty((len(weights), 2))
        _kernels.weighted_sums(self.weigh(weights), self.x, sums)
        return sums

    @staticmethod
    def _summands(x: Any, **options: Any) -> Summands:
        return Summands([as_numbers(x, "x")])

    def _tally_from(self, sums: FeatureSums) -> Array:
        self.centre = sums.centre[0]
        return np.column_stack([sums.weight, sums.centred[:, 0]])

    def evaluate(self, tally: Array) -> Array:
        return self.centre + tally[:, 1] / tally[:, 0]

    def jackknife(self, counts: Array) -> Array:
        total, weighted = self.tally(counts).T[:, :, np.newaxis]
        left = total - self.copy_weight
        return (weighted / total - self.x) * (self.copy_weight / np.where(left > 0, left, np.nan))

    def present(self, value: Array) -> Any:
        warn(self.notes)  # A plain call has no result to carry them.
        return super().present(value)


def _facts_of_mean(x: Array) -> Facts:
    if x.min() < 0:
        return SMOOTH
    if x.max() <= 1 and ((x == 0) | (x == 1)).all():
        return _OF_ZEROS_AND_ONES
    return _ON_LOG_SCALE


class Total(Mean):
    def __init__(self, x: Array, sample_weight: Any, notes: tuple[Note, ...] = ()) -> None:
        super().__init__(x, sample_weight, notes)
        self.facts = replace(SMOOTH if x.min() < 0 else _ON_LOG_SCALE, grows=True)

    def evaluate(self, tally: Array) -> Array:
        return self.centre * tally[:, 0] + tally[:, 1]

    def jackknife(self, counts: Array) -> Array:
        return np.tile(-self.copy_weight * (self.x + self.centre), (len(counts), 1))


class Ratio(WeightedKernel, AdditiveKernel):
    """Its tally is the two means."""

    _is_quotient = True
    _takes_negative_weights = True

    def __init__(self, numerator: Array, denominator: Array, sample_weight: Any) -> None:
        super().__init__(len(numerator), sample_weight)
        self.means = Mean(numerator, sample_weight), Mean(denominator, sample_weight)
        self.sign = np.sign((denominator * self.copy_weight).sum())
        self.facts = SMOOTH if any(mean.facts is SMOOTH for mean in self.means) else _ON_LOG_SCALE

    def tally(self, weights: Array) -> list[Array]:
        return [mean.evaluate(mean.tally(weights)) for mean in self.means]

    @staticmethod
    def _summands(numerator: Any, denominator: Any, **options: Any) -> Summands:
        return Summands(as_pair(numerator=numerator, denominator=denominator))

    def _tally_from(self, sums: FeatureSums) -> list[Array]:
        self.sign = np.sign(sums.total(1)[0])
        return [
            mean.evaluate(mean._tally_from(sums.select(j))) for j, mean in enumerate(self.means)
        ]

    def evaluate(self, tally: list[Array]) -> Array:
        return tally[0] / tally[1]

    def cautions(self, tally: list[Array]) -> dict[Note, Array]:
        return {SIGN_CHANGE: tally[1] * self.sign <= 0}

    def jackknife(self, counts: Array) -> Array:
        top, bottom = (value[:, np.newaxis] for value in self.tally(counts))
        top_change, bottom_change = (mean.jackknife(counts) for mean in self.means)
        return (top_change - top / bottom * bottom_change) / (bottom + bottom_change)


@additive(Mean)
@from_kernel
def mean(x: Any, *, sample_weight: Any = None) -> Kernel:
    """The mean, ``sum(w * x) / sum(w)``.

    Parameters
    ----------
    x : array_like
        Finite numbers.
    sample_weight : array_like, optional
        Sampling weights. Only their ratios matter.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.mean([1, 2, 3, 4, 10])
    4.0
    """
    return Mean(as_numbers(x, "x"), sample_weight)


@additive(Total)
@from_kernel
def total(x: Any, *, sample_weight: Any = None) -> Kernel:
    """The total, ``sum(w * x)``. For a group that is absent from a resample it is 0.

    Parameters
    ----------
    x : array_like
        Finite numbers.
    sample_weight : array_like, optional
        How many units of the population each row stands for. Here their scale matters.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.total([1, 3, 10, 14], sample_weight=[10, 10, 10, 10])
    280.0
    """
    return Total(as_numbers(x, "x"), sample_weight)


total.facts = replace(SMOOTH, grows=True)  # type: ignore[attr-defined]


@additive(Ratio)
@from_kernel
def ratio(numerator: Any, denominator: Any, *, sample_weight: Any = None) -> Kernel:
    """The ratio of two means. `boot` warns if the denominator changes sign in a resample.

    Parameters
    ----------
    numerator, denominator, sample_weight
        As in `mean`, on the same rows.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.ratio([2, 4, 9], [1, 2, 3])
    2.5
    """
    return Ratio(*as_pair(numerator=numerator, denominator=denominator), sample_weight)

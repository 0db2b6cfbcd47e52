"""How far one sample lies above another, free of units."""

from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.statistic import Facts, Placements
from resamplekit.stats._moments import CANCELLED, MomentKernel, Sums, standardized
from resamplekit.stats._ranks import codes_of, net_ranks
from resamplekit.stats._two_samples import TwoSampleKernel, of_two_samples


@of_two_samples
def hedges_g(a: Any, b: Any, *, sample_weight: Any = None) -> TwoSampleKernel:
    """Hedges' g: the mean of `a` less that of `b`, over the pooled standard deviation, times J.

    With m = n − 2, ``J = Γ(m / 2) / (sqrt(m / 2) * Γ((m - 1) / 2))`` removes the bias for normal
    samples of equal spread. As in `var`, n counts the rows whose weight is not zero.

    Parameters
    ----------
    a, b : array_like
        Finite numbers. For independent samples, pass ``paired=False`` to `resamplekit.boot`.
    sample_weight : (array_like, array_like), optional
        The sampling weights of each. Only their ratios within a sample matter.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> round(rk.stats.hedges_g([2, 3, 4], [1, 2, 3]), 3)
    0.798
    """
    return HedgesG(a, b, sample_weight)


class _Sample(NamedTuple):
    sums: Sums
    rows: Array

    @property
    def squares(self) -> Array:
        """The sum of squares, with weights that average 1."""
        return self.sums.squares * self.rows / self.sums.total


class HedgesG(TwoSampleKernel, MomentKernel):
    facts = Facts(smooth=True, null=0.0)
    effort = 2

    def __init__(self, a: Any, b: Any, sample_weight: Any) -> None:
        super().__init__(a, b, sample_weight)
        self.samples = self.split(standardized(self.x)[0])

    def tally(self, weights: Array) -> list[_Sample]:
        weighed = self.weigh(weights)
        sums = list(map(Sums.of, self.split(weighed), self.samples))
        if weighed.dtype.kind != "f":
            return [_Sample(own, own.total) for own in sums]
        copies = (1 if weights.dtype.kind == "f" else weights) * (weighed != 0)
        rows = [own.sum(axis=1, keepdims=True, dtype=np.float64) for own in self.split(copies)]
        return list(map(_Sample, sums, rows))

    def evaluate(self, tally: list[_Sample]) -> Array:
        a, b = tally
        return (_gap(a, b) * _factor(a.rows + b.rows - 2) / np.sqrt(a.squares + b.squares))[:, 0]

    def jackknife(self, counts: Array) -> Array:
        a, b = self.tally(counts)
        value = self.evaluate([a, b])[:, np.newaxis]
        factor = _factor(a.rows + b.rows - 3)
        changes, cancelled = [], []
        sides = zip((1, -1), (a, b), (b, a), self.samples, self.copy_weights(), strict=True)
        for sign, (sums, rows), other, x, weight in sides:
            rest = np.where(rows > 1, sums.total - weight, np.nan)
            left = sums.squares - np.square(sums.pulls(x, weight))
            gap = _gap(a, b) - sign * (x - sums.origin - sums.offset) * weight / rest
            deleted = gap * factor / np.sqrt(left * (rows - 1) / rest + other.squares)
            changes.append(np.where(weight > 0, deleted - value, 0))
            cancelled.append(left < CANCELLED * sums.squares)
        return self.redo(np.hstack(changes), value, counts, np.hstack(cancelled))


def _gap(a: _Sample, b: _Sample) -> Array:
    return (a.sums.origin - b.sums.origin) + (a.sums.offset - b.sums.offset)


def _factor(df: Array) -> Array:
    """J times the root of the degrees of freedom. With fewer than two, no J removes the bias."""
    from scipy.special import poch

    return np.sqrt(2) * poch(np.where(df > 1, (df - 1) / 2, np.nan), 0.5)


@of_two_samples
def cliffs_delta(a: Any, b: Any, *, sample_weight: Any = None) -> TwoSampleKernel:
    """Cliff's delta: the chance that a value of `a` is above one of `b`, less that it is below.

    It is 2 AUC − 1, so `resamplekit.ci.score` serves it.

    Parameters
    ----------
    a, b, sample_weight
        As in `hedges_g`.

    Returns
    -------
    float

    References
    ----------
    Cliff (1993). Dominance statistics: ordinal analyses to answer ordinal questions. Psychol.
    Bull. 114.

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.cliffs_delta([2, 4], [1, 3])
    0.5
    """
    return CliffsDelta(a, b, sample_weight)


class CliffsDelta(TwoSampleKernel):
    facts = Facts(range=(-1, 1), transform="atanh", smooth=True, null=0.0)
    effort = 4

    def __init__(self, a: Any, b: Any, sample_weight: Any) -> None:
        super().__init__(a, b, sample_weight)
        self.codes = self.split(codes_of(self.x))

    def tally(self, weights: Array) -> list[Array]:
        return self.split(self.weigh(weights))

    def evaluate(self, tally: list[Array]) -> Array:
        net = np.einsum("ri,ri->r", tally[0], self._dominance(tally, 0))
        return (net / _total(tally[0])[:, 0]).clip(-1, 1)

    def jackknife(self, counts: Array) -> Array:
        # Delta is the mean dominance within either sample, so this is the jackknife of a mean.
        tally = self.tally(counts)
        value = self.evaluate(tally)[:, np.newaxis]
        changes = []
        for side, weight in enumerate(self.copy_weights()):
            left = _total(tally[side]) - weight
            share = weight / np.where(left > 0, left, np.nan)
            changes.append((value - self._dominance(tally, side)) * share)
        return np.hstack(changes)

    def _data_summary(self, output: int) -> Placements:
        tally = self.tally(np.ones((1, self.n), np.uint8))
        a, b = ((1 + self._dominance(tally, side)[0]) / 2 for side in (0, 1))
        return Placements(a, b, low=-1.0)

    def _dominance(self, tally: list[Array], side: int) -> Array:
        """For each row of one sample, the delta between it alone and the other sample."""
        other = tally[1 - side]
        net = net_ranks(other, self.codes[1 - side], self.codes[side])
        sign = 1 if side == 0 else -1
        return sign * net / _total(other)


def _total(weights: Array) -> Array:
    return weights.sum(axis=1, keepdims=True, dtype=np.float64)

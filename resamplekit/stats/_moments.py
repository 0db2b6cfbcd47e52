"""Variances and correlations."""

from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_numbers
from resamplekit.statistic import (
    AdditiveKernel,
    Facts,
    FeatureSums,
    Kernel,
    Spread,
    Summands,
    additive,
    from_kernel,
)
from resamplekit.stats._weighted import POSITIVE_SCALE, WeightedKernel, as_pair, typical

CANCELLED = 1e-5  # If a deletion leaves less of the sum of squares, subtraction has lost digits.


class Sums(NamedTuple):
    """Columns with a row per replicate. The mean is ``origin + offset``."""

    total: Array
    origin: Array
    offset: Array
    squares: Array

    @classmethod
    def of(cls, weights: Array, x: Array) -> "Sums":
        from resamplekit.stats import _kernels

        out = np.empty((len(weights), 4))
        _kernels.central_sums(weights, x, out)
        return cls(*out.T[:, :, np.newaxis])

    @classmethod
    def of_feature(cls, sums: FeatureSums, j: int) -> "Sums":
        origin = np.full(len(sums.weight), sums.centre[j])
        columns = sums.weight, origin, sums.centred[:, j] / sums.weight, sums.central(j, j)
        return cls(*(column[:, np.newaxis] for column in columns))

    @property
    def mean(self) -> Array:
        return self.origin + self.offset

    def pulls(self, x: Array, weight: Array | float) -> Array:
        """For each row, the root of what its deletion takes from the sum of squares."""
        deviations = x - self.origin - self.offset
        return deviations * np.sqrt(weight * self.total / (self.total - weight))


class MomentKernel(WeightedKernel):
    def redo(self, changes: Array, value: Array, counts: Array, imprecise: Array) -> Array:
        """Evaluate some deletions outright. At most two rows of a resample can be imprecise."""
        replicate, row = np.nonzero(imprecise & (counts > 0))
        if len(row):
            fewer = counts[replicate]
            fewer[np.arange(len(row)), row] -= 1
            changes[replicate, row] = self.evaluate(self.tally(fewer)) - value[replicate, 0]
        return changes


class Variance(MomentKernel, AdditiveKernel):
    facts = POSITIVE_SCALE
    _takes_negative_weights = True

    def __init__(self, x: Array, sample_weight: Any, ddof: float, root: bool) -> None:
        super().__init__(len(x), sample_weight)
        self.x, self.scale = standardized(x)
        self.ddof = ddof
        self.root = root

    def tally(self, weights: Array) -> tuple[Sums, Array]:
        """The sums, and the number of rows that have any weight."""
        weighed = self.weigh(weights)
        sums = Sums.of(weighed, self.x)
        if weighed.dtype.kind != "f":
            return sums, sums.total
        copies = 1 if weights.dtype.kind == "f" else weights
        return sums, (copies * (weighed != 0)).sum(axis=1, keepdims=True, dtype=np.float64)

    @staticmethod
    def _summands(x: Any, **options: Any) -> Summands:
        return Summands([as_numbers(x, "x")], products=((0, 0),))

    def _tally_from(self, sums: FeatureSums) -> tuple[Sums, Array]:
        self.scale = 1.0  # These sums are in the data's own unit.
        return Sums.of_feature(sums, 0), sums.live[:, np.newaxis]

    def evaluate(self, tally: tuple[Sums, Array]) -> Array:
        sums, rows = tally
        return self._value(sums.squares, sums.total, rows)[:, 0]

    def jackknife(self, counts: Array) -> Array:
        sums, rows = self.tally(counts)
        weight = self.copy_weight
        left = sums.squares - np.square(sums.pulls(self.x, weight))
        value = self._value(sums.squares, sums.total, rows)
        changes = self._value(left, sums.total - weight, rows - np.sign(weight)) - value
        return self.redo(changes, value, counts, left < CANCELLED * sums.squares)

    def _data_summary(self, output: int) -> Spread:
        sd = self.x.std()
        z = (self.x - self.x.mean()) / (sd if sd > 0 else 1)
        return Spread(float((z * z) @ z) / self.n, float((z * z) @ (z * z)) / self.n)

    def _value(self, squares: Array, total: Array, rows: Array) -> Array:
        divisor = np.where(rows > self.ddof, total * (rows - self.ddof), np.nan)
        variance = squares * (rows / divisor)
        return np.sqrt(variance) * self.scale if self.root else variance * self.scale * self.scale


class CrossSums(NamedTuple):
    """Columns with a row per replicate."""

    x: Sums
    y: Sums
    cross: Array  # The sum of products about the means.
    has_negative_weight: Array | bool = False


class Correlation(MomentKernel, AdditiveKernel):
    facts = Facts(range=(-1, 1), transform="atanh", smooth=True, null=0.0)
    _takes_negative_weights = True

    def __init__(self, x: Array, y: Array, sample_weight: Any) -> None:
        super().__init__(len(x), sample_weight)
        self.x, x_scale = standardized(x)
        self.y, y_scale = standardized(y)
        self.scales = x_scale, y_scale

    def tally(self, weights: Array) -> CrossSums:
        from resamplekit.stats import _kernels

        weighed = self.weigh(weights)
        x = Sums.of(weighed, self.x)
        y = Sums.of(weighed, self.y)
        cross = np.empty((len(weights), 1))
        _kernels.cross_sums(weighed, self.x, self.y, x.mean.ravel(), y.mean.ravel(), cross.ravel())
        if weights.dtype.kind != "f":
            return CrossSums(x, y, cross)
        return CrossSums(x, y, cross, weights.min(axis=1, keepdims=True) < 0)

    @staticmethod
    def _summands(x: Any, y: Any, **options: Any) -> Summands:
        return Summands(as_pair(x=x, y=y), products=((0, 0), (1, 1), (0, 1)))

    def _tally_from(self, sums: FeatureSums) -> CrossSums:
        cross = sums.central(0, 1)[:, np.newaxis]
        return CrossSums(Sums.of_feature(sums, 0), Sums.of_feature(sums, 1), cross)

    def evaluate(self, tally: CrossSums) -> Array:
        value = _unclipped_correlation(tally.x.squares, tally.y.squares, tally.cross)
        # Only negative weights can take it past 1 by more than rounding error.
        return np.where(tally.has_negative_weight, value, value.clip(-1, 1))[:, 0]

    def jackknife(self, counts: Array) -> Array:
        x, y, cross, _ = self.tally(counts)
        dx = x.pulls(self.x, self.copy_weight)
        dy = y.pulls(self.y, self.copy_weight)
        x_left = x.squares - dx * dx
        y_left = y.squares - dy * dy
        value = correlation_from(x.squares, y.squares, cross)
        changes = correlation_from(x_left, y_left, cross - dx * dy) - value
        imprecise = (x_left < CANCELLED * x.squares) | (y_left < CANCELLED * y.squares)
        return self.redo(changes, value, counts, imprecise)


def correlation_from(xx: Array, yy: Array, xy: Array) -> Array:
    """From sums of squares and products about the means. Rounding cannot take it past 1."""
    return _unclipped_correlation(xx, yy, xy).clip(-1, 1)


def _unclipped_correlation(xx: Array, yy: Array, xy: Array) -> Array:
    return np.where((xx > 0) & (yy > 0), xy / np.sqrt(xx) / np.sqrt(yy), np.nan)


def standardized(x: Array) -> tuple[Array, float]:
    """`x` about a typical value, in a power-of-two unit, so that squares cannot overflow."""
    centred = x - typical(x)
    exponent = int(np.frexp(np.abs(centred).max())[1]) - 1
    return np.ldexp(centred, -exponent), 2.0**exponent


@additive(Variance)
@from_kernel
def var(x: Any, *, ddof: float = 1, sample_weight: Any = None) -> Kernel:
    """The variance: the weighted mean squared deviation, times ``n / (n - ddof)``.

    Here n counts the rows whose weight is not zero.

    Parameters
    ----------
    x, sample_weight
        As in `mean`.
    ddof : float
        Subtracted from the number of rows in the divisor. NumPy's default is 0.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.var([1, 2, 3, 4, 10])
    12.5
    """
    return Variance(as_numbers(x, "x"), sample_weight, float(ddof), root=False)


@additive(Variance)
@from_kernel
def std(x: Any, *, ddof: float = 1, sample_weight: Any = None) -> Kernel:
    """The standard deviation: the root of `var`.

    Parameters
    ----------
    x, sample_weight
        As in `mean`.
    ddof : float
        Subtracted from the number of rows in the divisor. NumPy's default is 0.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.std([1, 3, 5])
    2.0
    """
    return Variance(as_numbers(x, "x"), sample_weight, float(ddof), root=True)


@additive(Correlation)
@from_kernel
def correlation(x: Any, y: Any, *, sample_weight: Any = None) -> Kernel:
    """Pearson's correlation. It is NaN if either variable is constant.

    Parameters
    ----------
    x, y, sample_weight
        As in `mean`, on the same rows.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> round(rk.stats.correlation([1, 2, 3], [1, 3, 2]), 9)
    0.5
    """
    return Correlation(*as_pair(x=x, y=y), sample_weight)

"""Metrics of a numeric prediction, from its errors."""

from typing import Any, ClassVar

import numpy as np

from resamplekit._types import Array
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
from resamplekit.stats import (
    CANCELLED,
    POSITIVE_SCALE,
    Mean,
    MomentKernel,
    Variance,
    WeightedKernel,
    as_pair,
)


def _errors(y_true: Any, y_pred: Any) -> Array:
    truth, predicted = as_pair(y_true=y_true, y_pred=y_pred)
    return truth - predicted


class _MeanLoss(MomentKernel, AdditiveKernel):
    """Its tally is the mean loss. That is not centred, so that no errors give exactly zero."""

    loss: ClassVar[np.ufunc]
    facts = POSITIVE_SCALE
    _takes_negative_weights = True

    def __init__(self, errors: Array, sample_weight: Any) -> None:
        super().__init__(len(errors), sample_weight)
        self.errors = errors
        self.mean = Mean(self.loss(errors), sample_weight, centred=False)

    def tally(self, weights: Array) -> Array:
        return self.mean.evaluate(self.mean.tally(weights))

    @classmethod
    def _summands(cls, y_true: Any, y_pred: Any, **options: Any) -> Summands:
        return Summands([cls.loss(_errors(y_true, y_pred))], uncentred=(0,))

    def _tally_from(self, sums: FeatureSums) -> Array:
        return self.mean.evaluate(self.mean._tally_from(sums))

    def evaluate(self, tally: Array) -> Array:
        return tally

    def jackknife(self, counts: Array) -> Array:
        mean = self.tally(counts)[:, np.newaxis]
        left = mean + self.mean.jackknife(counts)
        value = self.evaluate(mean)
        changes = self.evaluate(np.maximum(left, 0)) - value
        return self.redo(changes, value, counts, left < CANCELLED * mean)


class _Absolute(_MeanLoss):
    loss = np.abs


class _Squared(_MeanLoss):
    loss = np.square

    def _data_summary(self, output: int) -> Spread:
        """In units of the root mean square, since the errors are squared about zero."""
        unit = np.sqrt(np.square(self.errors).mean())
        z = self.errors / (unit if unit > 0 else 1)
        return Spread(float(np.mean((z - z.mean()) ** 3)), float(np.mean(np.square(z * z))))


class _Root(_Squared):
    def evaluate(self, tally: Array) -> Array:
        return np.sqrt(tally)


class _Explained(WeightedKernel, AdditiveKernel):
    """Its tally is the mean squared error, and the variance of the truth."""

    facts = Facts(range=(-np.inf, 1), smooth=True, null=0.0)
    effort = 3
    _takes_negative_weights = True

    def __init__(self, truth: Array, predicted: Array, sample_weight: Any) -> None:
        super().__init__(len(truth), sample_weight)
        self.error = _Squared(truth - predicted, sample_weight)
        self.variance = Variance(truth, sample_weight, ddof=0, root=False)

    def tally(self, weights: Array) -> tuple[Array, Array]:
        return self.error.tally(weights), self.variance.evaluate(self.variance.tally(weights))

    @staticmethod
    def _summands(y_true: Any, y_pred: Any, **options: Any) -> Summands:
        return Summands.joined([_Squared._summands(y_true, y_pred), Variance._summands(y_true)])

    def _tally_from(self, sums: FeatureSums) -> tuple[Array, Array]:
        variance = self.variance.evaluate(self.variance._tally_from(sums.select(1)))
        return self.error._tally_from(sums.select(0)), variance

    def evaluate(self, tally: tuple[Array, Array]) -> Array:
        error, variance = tally
        return 1 - error / np.where(variance > 0, variance, np.nan)

    def jackknife(self, counts: Array) -> Array:
        error, variance = (each[:, np.newaxis] for each in self.tally(counts))
        left = error + self.error.jackknife(counts), variance + self.variance.jackknife(counts)
        return self.evaluate(left) - self.evaluate((error, variance))

    def _data_summary(self, output: int) -> Spread:
        return self.error._data_summary(output)


@additive(_Absolute)
@from_kernel
def mae(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> Kernel:
    """The mean absolute error.

    Parameters
    ----------
    y_true, y_pred : array_like
        One finite number a row.
    sample_weight : array_like, optional

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.mae([1, 2, 3, 4], [1, 2, 3, 8])
    1.0
    """
    return _Absolute(_errors(y_true, y_pred), sample_weight)


@additive(_Squared)
@from_kernel
def mse(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> Kernel:
    """The mean squared error.

    Parameters
    ----------
    y_true, y_pred, sample_weight
        As in `mae`.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.mse([1, 2, 3, 4], [1, 2, 3, 8])
    4.0
    """
    return _Squared(_errors(y_true, y_pred), sample_weight)


@additive(_Root)
@from_kernel
def rmse(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> Kernel:
    """The root of the mean squared error.

    Parameters
    ----------
    y_true, y_pred, sample_weight
        As in `mae`.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.rmse([1, 2, 3, 4], [1, 2, 3, 8])
    2.0
    """
    return _Root(_errors(y_true, y_pred), sample_weight)


@additive(_Explained)
@from_kernel
def r2(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> Kernel:
    """One minus the mean squared error over the variance of `y_true`, with divisor n.

    It is not the squared correlation, and is negative for predictions that do worse than the mean.
    It is NaN if `y_true` is constant, where scikit-learn gives 0 or 1.

    Parameters
    ----------
    y_true, y_pred, sample_weight
        As in `mae`.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.r2([0, 0, 4, 4], [1, 1, 3, 3])
    0.75
    """
    return _Explained(*as_pair(y_true=y_true, y_pred=y_pred), sample_weight)

"""Metrics of a numeric prediction, from its errors."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.statistic import Facts, Kernel, Spread, from_kernel
from resamplekit.stats import CANCELLED, POSITIVE_SCALE, Mean, MomentKernel, Variance, as_pair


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
    truth, predicted = as_pair(y_true=y_true, y_pred=y_pred)
    return _MeanLoss(np.abs(truth - predicted), sample_weight)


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
    return _Squared(*as_pair(y_true=y_true, y_pred=y_pred), sample_weight)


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
    return _Root(*as_pair(y_true=y_true, y_pred=y_pred), sample_weight)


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


class _MeanLoss(MomentKernel):
    facts = POSITIVE_SCALE
    _takes_negative_weights = True

    def __init__(self, losses: Array, sample_weight: Any) -> None:
        super().__init__(len(losses), sample_weight)
        self.mean = Mean(losses, sample_weight)
        # Uncentred, so that a resample without errors gives exactly zero.
        self.mean.centre, self.mean.x = 0.0, losses

    def tally(self, weights: Array) -> Array:
        return self.mean.evaluate(self.mean.tally(weights))

    def evaluate(self, tally: Array) -> Array:
        return self._finish(tally)

    def jackknife(self, counts: Array) -> Array:
        mean = self.tally(counts)[:, np.newaxis]
        left, value = mean + self.mean.jackknife(counts), self._finish(mean)
        changes = self._finish(np.maximum(left, 0)) - value
        return self.redo(changes, value, counts, left < CANCELLED * mean)

    def _finish(self, mean: Array) -> Array:
        return mean


class _Squared(_MeanLoss):
    def __init__(self, truth: Array, predicted: Array, sample_weight: Any) -> None:
        self.errors = truth - predicted
        super().__init__(np.square(self.errors), sample_weight)

    def _data_summary(self, output: int) -> Spread:
        """In units of the root mean square, since the errors are squared about zero."""
        z = self.errors / (np.sqrt(np.square(self.errors).mean()) or 1)
        return Spread(float(np.mean((z - z.mean()) ** 3)), float(np.mean(np.square(z * z))))


class _Root(_Squared):
    def _finish(self, mean: Array) -> Array:
        return np.sqrt(mean)


class _Explained(Kernel):
    facts = Facts(range=(-np.inf, 1), smooth=True, null=0.0)
    compact = True
    _self_contained = True
    _takes_negative_weights = True
    effort = 3

    def __init__(self, truth: Array, predicted: Array, sample_weight: Any) -> None:
        self.n, self.error = len(truth), _Squared(truth, predicted, sample_weight)
        self.variance = Variance(truth, sample_weight, ddof=0, root=False)

    def tally(self, weights: Array) -> tuple[Array, Array]:
        return self.error.tally(weights), self.variance.evaluate(self.variance.tally(weights))

    def evaluate(self, tally: tuple[Array, Array]) -> Array:
        error, variance = tally
        return 1 - error / np.where(variance > 0, variance, np.nan)

    def jackknife(self, counts: Array) -> Array:
        error, variance = (each[:, np.newaxis] for each in self.tally(counts))
        left = error + self.error.jackknife(counts), variance + self.variance.jackknife(counts)
        return self.evaluate(left) - self.evaluate((error, variance))

    def _data_summary(self, output: int) -> Spread:
        return self.error._data_summary(output)

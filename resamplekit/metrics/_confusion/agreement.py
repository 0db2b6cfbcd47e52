"""One number for how well predictions agree with the truth."""

from functools import partial
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.metrics._confusion.cells import encode
from resamplekit.metrics._confusion.kernel import Confusion, Totals, divide, fill_value, is_nonzero
from resamplekit.statistic import Kernel, additive, from_kernel
from resamplekit.stats import NONNEGATIVE, PROPORTION, SHARE, SIGNED_SHARE


@additive(Confusion)
@from_kernel
def accuracy(
    y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None
) -> Kernel:
    """The share of rows whose prediction is wholly right.

    Parameters
    ----------
    y_true, y_pred : array_like
        Labels, or multilabel indicator matrices.
    normalize : bool
        If False, the number of such rows.
    sample_weight : array_like, optional

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.accuracy([[0, 1], [1, 1]], [[1, 1], [1, 1]])
    0.5
    """
    cells = encode(y_true, y_pred, None, sample_weight)
    facts = PROPORTION if normalize else NONNEGATIVE
    return Confusion(cells, partial(_accuracy, normalize), facts, extra=cells.exact_matches())


def _accuracy(normalize: bool, t: Totals) -> Array:
    return t.extra[:, 0] / (t.total[:, 0] if normalize else 1)


@additive(Confusion)
@from_kernel
def balanced_accuracy(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, adjusted: bool = False
) -> Kernel:
    """The mean recall of the classes that `y_true` holds.

    Parameters
    ----------
    y_true, y_pred : array_like
        Labels.
    sample_weight : array_like, optional
    adjusted : bool
        Rescale so that chance scores 0.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.balanced_accuracy([0, 0, 0, 1], [0, 0, 0, 0])
    0.5
    """
    cells = encode(y_true, y_pred, None, sample_weight).need_single_label("balanced_accuracy")
    facts = SIGNED_SHARE if adjusted else SHARE
    return Confusion(cells, partial(_balanced_accuracy, adjusted), facts, by_class=True)


def _balanced_accuracy(adjusted: bool, t: Totals) -> Array:
    support = t.tp + t.fn
    classes = is_nonzero(support).sum(axis=1)
    score = divide(t.tp, support, 0).sum(axis=1) / classes
    return divide(classes * score - 1, classes - 1, np.nan) if adjusted else score


@additive(Confusion)
@from_kernel
def mcc(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, zero_division: Any = None
) -> Kernel:
    """The Matthews correlation coefficient, for two or more classes.

    Parameters
    ----------
    y_true, y_pred : array_like
        Labels.
    sample_weight : array_like, optional
    zero_division : {0, 1, np.nan}, optional
        The value when either side holds one class only: NaN by default, 0 in scikit-learn.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.mcc([0, 0, 1, 1], [1, 1, 0, 0])
    -1.0
    """
    cells = encode(y_true, y_pred, None, sample_weight).need_single_label("mcc")
    return Confusion(cells, partial(_mcc, fill_value(zero_division)), SIGNED_SHARE)


def _mcc(fill: float, t: Totals) -> Array:
    true = (t.tp + t.fn) / t.total
    pred = (t.tp + t.fp) / t.total
    covariance = (t.tp / t.total - true * pred).sum(axis=1)
    return divide(covariance, np.sqrt(_gini_impurity(true) * _gini_impurity(pred)), fill)


def _gini_impurity(shares: Array) -> Array:
    """Exactly 0 for one class, whatever the rounding error."""
    has_several = is_nonzero(shares).sum(axis=1) > 1
    return np.where(has_several, 1 - np.square(shares).sum(axis=1), 0.0)

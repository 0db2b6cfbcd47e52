"""The public metrics of probabilities: each is the mean of a loss per row."""

from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.data.columns import as_array, check_lengths, to_floats
from resamplekit.errors import check_choice
from resamplekit.metrics._labels import as_indicators, as_positive, one_hot
from resamplekit.statistic import Kernel, from_kernel
from resamplekit.stats._means import Mean, Total

_ROUNDING = 0.05  # Published probabilities are often rounded, so their sums miss 1.


@from_kernel
def brier(
    y_true: Any,
    y_proba: Any,
    *,
    sample_weight: Any = None,
    pos_label: Any = None,
    labels: Any = None,
    scale_by_half: bool | Literal["auto"] = "auto",
) -> Kernel:
    """The Brier score: the mean squared error of predicted probabilities.

    Parameters
    ----------
    y_true : array_like
        Labels, or their one-hot matrix.
    y_proba : array_like
        The probability of the positive class, or a column for each class.
    sample_weight : array_like, optional
    pos_label : optional
        The class of a single column of probabilities. Booleans, 0/1 and −1/1 need none.
    labels : array_like, optional
        The class of each column. By default, the classes in sorted order.
    scale_by_half : bool or "auto"
        Halve the sum over classes, so that it lies in [0, 1]. "auto" does so for two classes.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.brier([0, 1], [0.5, 1.0])
    0.125
    """
    check_choice(scale_by_half, "scale_by_half", (True, False, "auto"))
    truth, proba, _ = _read(y_true, y_proba, pos_label, labels)
    halve = proba.shape[1] == 2 if scale_by_half == "auto" else scale_by_half
    return Mean(np.square(truth - proba).sum(axis=1) / (2 if halve else 1), sample_weight)


@from_kernel
def log_loss(
    y_true: Any,
    y_proba: Any,
    *,
    normalize: bool = True,
    sample_weight: Any = None,
    pos_label: Any = None,
    labels: Any = None,
) -> Kernel:
    """The mean of minus the log of the probability given to the true class.

    As in scikit-learn, probabilities are kept one machine epsilon away from 0 and 1.

    Parameters
    ----------
    y_true, y_proba, sample_weight, pos_label, labels
        As in `brier`.
    normalize : bool
        If False, the sum instead of the mean.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> round(rk.metrics.log_loss([0, 1], [0.5, 0.5]), 4)
    0.6931
    """
    truth, proba, eps = _read(y_true, y_proba, pos_label, labels)
    losses = -(truth * np.log(np.clip(proba, eps, 1 - eps))).sum(axis=1)
    return (Mean if normalize else Total)(losses, sample_weight)


def _read(y_true: Any, y_proba: Any, pos_label: Any, labels: Any) -> tuple[Array, Array, float]:
    """Indicators and probabilities with a column per class, and the epsilon of the input's type."""
    truth, given = as_array(y_true, "y_true"), as_array(y_proba, "y_proba")
    check_lengths(y_true=len(truth), y_proba=len(given))
    proba = to_floats(given, "y_proba")
    eps = float(np.finfo(given.dtype if given.dtype.kind == "f" else np.float64).eps)
    if proba.min() < 0 or proba.max() > 1:
        raise ValueError("y_proba must hold probabilities, from 0 to 1, not scores or percentages.")
    if proba.ndim == 1 == truth.ndim:
        named = pos_label is None and labels is not None
        positive = one_hot(truth, 2, labels)[0][:, 1] if named else as_positive(truth, pos_label)
        return np.column_stack([~positive, positive]), np.column_stack([1 - proba, proba]), eps
    if proba.ndim != 2 or (truth.ndim > 1 and truth.shape != proba.shape):
        raise ValueError(f"y_proba needs a column for each class; got shape {proba.shape}.")
    if np.abs(proba.sum(axis=1) - 1).max() > _ROUNDING:
        raise ValueError("Each row of y_proba must sum to 1. Divide the rows by their sums.")
    if truth.ndim == 2:
        return as_indicators(truth, "y_true"), proba, eps
    return one_hot(truth, proba.shape[1], labels)[0], proba, eps

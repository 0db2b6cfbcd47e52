"""The public metrics that are a ratio of counts. `from_kernel` makes each a plain function."""

from typing import Any, Literal

from resamplekit.metrics import _rates
from resamplekit.metrics._cells import encode
from resamplekit.statistic import Kernel, from_kernel

Average = Literal["binary", "micro", "macro", "weighted", "samples"] | None


@from_kernel
def precision(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = None,
    average: Average = "binary",
    sample_weight: Any = None,
    zero_division: Any = None,
) -> Kernel:
    """Precision, or positive predictive value: ``TP / (TP + FP)``.

    Parameters
    ----------
    y_true, y_pred : array_like
        Labels, or multilabel indicator matrices.
    labels : array_like, optional
        The classes to report or average over, in order. By default, those present.
    pos_label : optional
        The positive class, for ``average="binary"``. Booleans, 0/1 and −1/1 need none.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None
        As in scikit-learn. None gives a value per class.
    sample_weight : array_like, optional
    zero_division : {0, 1, np.nan}, optional
        What an undefined value counts as. By default it is NaN alone, and 0 inside an average.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.precision([1, 1, 0, 0], [1, 0, 1, 0])
    0.5
    """
    cells = encode(y_true, y_pred, labels, sample_weight)
    return _rates.rate_kernel(_rates.precision, cells, pos_label, average, zero_division)


@from_kernel
def recall(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = None,
    average: Average = "binary",
    sample_weight: Any = None,
    zero_division: Any = None,
) -> Kernel:
    """Recall, or sensitivity: ``TP / (TP + FN)``.

    Parameters
    ----------
    y_true, y_pred, labels, pos_label, average, sample_weight, zero_division
        As in `precision`.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.recall(["ill", "ill", "well"], ["ill", "well", "well"], pos_label="ill")
    0.5
    """
    cells = encode(y_true, y_pred, labels, sample_weight)
    return _rates.rate_kernel(_rates.recall, cells, pos_label, average, zero_division)


@from_kernel
def specificity(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = None,
    average: Average = "binary",
    sample_weight: Any = None,
    zero_division: Any = None,
) -> Kernel:
    """Specificity: ``TN / (TN + FP)``, each class against the rest.

    Parameters
    ----------
    y_true, y_pred, labels, pos_label, average, sample_weight, zero_division
        As in `precision`.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.specificity([1, 0, 0], [1, 1, 0])
    0.5
    """
    cells = encode(y_true, y_pred, labels, sample_weight)
    return _rates.rate_kernel(_rates.specificity, cells, pos_label, average, zero_division)


@from_kernel
def npv(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = None,
    average: Average = "binary",
    sample_weight: Any = None,
    zero_division: Any = None,
) -> Kernel:
    """Negative predictive value: ``TN / (TN + FN)``, each class against the rest.

    Parameters
    ----------
    y_true, y_pred, labels, pos_label, average, sample_weight, zero_division
        As in `precision`.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.npv([1, 1, 0], [1, 0, 0])
    0.5
    """
    cells = encode(y_true, y_pred, labels, sample_weight)
    return _rates.rate_kernel(_rates.npv, cells, pos_label, average, zero_division)


@from_kernel
def f1(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = None,
    average: Average = "binary",
    sample_weight: Any = None,
    zero_division: Any = None,
) -> Kernel:
    """The F1 score: ``2 TP / (2 TP + FP + FN)``.

    Parameters
    ----------
    y_true, y_pred, labels, pos_label, average, sample_weight, zero_division
        As in `precision`.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.f1([0, 1, 2, 0, 1, 2], [0, 2, 1, 0, 0, 1], average=None)
    array([0.8, 0. , 0. ])
    """
    cells = encode(y_true, y_pred, labels, sample_weight)
    return _rates.rate_kernel(_rates.f_score(1), cells, pos_label, average, zero_division)


@from_kernel
def fbeta(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float,
    labels: Any = None,
    pos_label: Any = None,
    average: Average = "binary",
    sample_weight: Any = None,
    zero_division: Any = None,
) -> Kernel:
    """The F-beta score: ``(1 + β²) TP / ((1 + β²) TP + β² FN + FP)``.

    Parameters
    ----------
    beta : float
        How many times as much recall matters as precision.
    y_true, y_pred, labels, pos_label, average, sample_weight, zero_division
        As in `precision`.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.fbeta([1, 1, 0], [1, 0, 0], beta=0)
    1.0
    """
    cells = encode(y_true, y_pred, labels, sample_weight)
    return _rates.rate_kernel(_rates.f_score(beta), cells, pos_label, average, zero_division)

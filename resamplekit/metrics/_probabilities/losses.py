"""Metrics of probabilities: each is the mean of a loss per row."""

from typing import Any, Literal, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_array, as_vector, check_lengths, list_labels
from resamplekit.errors import Note, check_choice
from resamplekit.metrics._inputs.columns import given_names, like_truth, one_hot, places_of
from resamplekit.metrics._inputs.labels import as_classes, as_indicators, as_positive
from resamplekit.metrics._inputs.risks import as_probabilities
from resamplekit.statistic import Facts, Kernel, Summands, additive, from_kernel
from resamplekit.stats import POSITIVE_SCALE, Mean, Total

_ROUNDING = 0.05  # Published probabilities are often rounded, so their sums miss 1.
_BRIER_UP_TO = {most: Facts(range=(0, most), transform="log", smooth=True) for most in (1, 2)}


class Forecast(NamedTuple):
    """Indicators and probabilities with a column per class."""

    truth: Array
    proba: Array
    eps: float  # Of the type that the probabilities came in.
    notes: tuple[Note, ...] = ()


class _Brier(Mean):
    def __init__(self, forecast: Forecast, scale_by_half: Any, sample_weight: Any) -> None:
        losses = _squared_errors(forecast, scale_by_half)
        super().__init__(losses, sample_weight, forecast.notes)
        most = 1 if _is_halved(forecast, scale_by_half) else 2
        # Rounded probabilities, or several true classes in a row, can pass the usual bound.
        self.facts = _BRIER_UP_TO[most] if losses.max() <= most else POSITIVE_SCALE

    @staticmethod
    def _summands(*data: Any, **options: Any) -> Summands:
        forecast = _read_partition(*data, **options)
        return Summands([_squared_errors(forecast, options["scale_by_half"])], labels=data[:1])


def _is_halved(forecast: Forecast, scale_by_half: Any) -> bool:
    return forecast.proba.shape[1] == 2 if scale_by_half == "auto" else scale_by_half


def _squared_errors(forecast: Forecast, scale_by_half: Any) -> Array:
    errors = np.square(forecast.truth - forecast.proba).sum(axis=1)
    return errors / 2 if _is_halved(forecast, scale_by_half) else errors


class _LogLoss(Mean):
    def __init__(self, forecast: Forecast, sample_weight: Any) -> None:
        super().__init__(_log_losses(forecast), sample_weight, forecast.notes)
        self.facts = POSITIVE_SCALE

    @staticmethod
    def _summands(*data: Any, **options: Any) -> Summands:
        return Summands([_log_losses(_read_partition(*data, **options))], labels=data[:1])


class _TotalLogLoss(_LogLoss, Total):
    """Their sum, and not their mean."""


def _log_losses(forecast: Forecast) -> Array:
    proba = np.clip(forecast.proba, forecast.eps, 1 - forecast.eps)
    return -(forecast.truth * np.log(proba)).sum(axis=1)


@additive(_Brier)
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
        The probability of the positive class, or a column for each class. A frame's columns are
        matched by name if they are named after the classes.
    sample_weight : array_like, optional
    pos_label : optional
        The class of a single column of probabilities. Booleans, 0/1 and −1/1 need none.
    labels : array_like, optional
        The class of each unnamed column; by default, sorted. A single column is for the last, but
        always for 1 among 0/1 or −1/1. scikit-learn sorts `labels` first, so an order that changes
        the value gets a warning.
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
    return _Brier(_read(y_true, y_proba, pos_label, labels), scale_by_half, sample_weight)


@additive(_LogLoss)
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
    kernel = _LogLoss if normalize else _TotalLogLoss
    return kernel(_read(y_true, y_proba, pos_label, labels), sample_weight)


def _read(y_true: Any, y_proba: Any, pos_label: Any, labels: Any) -> Forecast:
    truth = as_array(y_true, "y_true")
    given = as_array(y_proba, "y_proba")
    check_lengths(y_true=len(truth), y_proba=len(given))
    proba = as_probabilities(given)
    eps = _epsilon(given)
    if truth.ndim == 1 and proba.ndim == 1:
        return _read_one_column(y_true, truth, proba, eps, pos_label, labels)
    if proba.ndim != 2 or (truth.ndim > 1 and truth.shape != proba.shape):
        raise ValueError(f"y_proba needs a column for each class; got shape {proba.shape}.")
    sums = proba.sum(axis=1)
    worst = sums[np.abs(sums - 1).argmax()]
    if abs(worst - 1) > _ROUNDING:
        raise ValueError(
            f"Each row of y_proba must sum to 1, but one sums to {worst:g}. Divide the rows by "
            "their sums."
        )
    if truth.ndim == 2:
        return Forecast(as_indicators(truth, "y_true"), like_truth(proba, y_proba, y_true), eps)
    indicators, proba, classes = one_hot(y_true, truth, y_proba, proba, labels)
    if places_of(classes, given_names(y_proba)) is not None:
        return Forecast(indicators, proba, eps)
    reading = "The columns were read in that order"
    notes = _about_unsorted(classes, reading, "name them after the classes in a frame")
    return Forecast(indicators, proba, eps, notes)


def _read_one_column(
    y_true: Any, truth: Array, proba: Array, eps: float, pos_label: Any, labels: Any
) -> Forecast:
    if pos_label is None and labels is not None:
        both = np.column_stack([1 - proba, proba])
        indicators, _, classes = one_hot(y_true, truth, None, both, labels)
        if _positive_label(None, classes) == classes[1]:
            reading = f"The probabilities were read as those of {classes[1]!r}"
            notes = _about_unsorted(classes, reading, "pass pos_label=")
            return Forecast(indicators, both, eps, notes)
    return _of_two_classes(as_positive(truth, pos_label), proba, eps)


def _read_partition(y_true: Any, y_proba: Any, **options: Any) -> Forecast:
    """As `_read`, but the classes are not checked: that needs those of all the partitions."""
    codes, classes = as_classes(as_vector(y_true, "y_true"), "y_true")
    wanted = _positive_label(options["pos_label"], options["labels"])
    positive = np.array([label == wanted for label in classes])[codes]
    given = as_vector(y_proba, "y_proba")
    return _of_two_classes(positive, as_probabilities(given), _epsilon(given))


def _positive_label(pos_label: Any, labels: Any) -> Any:
    """The class that a single column of probabilities is for."""
    if pos_label is not None:
        return pos_label
    if labels is None:
        return 1
    classes = as_vector(labels, "labels").tolist()
    return 1 if classes in ([1, 0], [1, -1]) else classes[-1]


def _of_two_classes(positive: Array, proba: Array, eps: float) -> Forecast:
    truth = np.column_stack([~positive, positive])
    return Forecast(truth, np.column_stack([1 - proba, proba]), eps)


def _epsilon(given: Array) -> float:
    return float(np.finfo(given.dtype if given.dtype.kind == "f" else np.float64).eps)


def _about_unsorted(classes: list[Any], reading: str, cure: str) -> tuple[Note, ...]:
    if classes == sorted(classes):
        return ()
    text = (
        f"labels=[{list_labels(classes)}] is not sorted. {reading}, but scikit-learn sorts the "
        f"labels first. For its reading, sort labels; for this one without the warning, {cure}."
    )
    return (Note(text, serious=True, fact=""),)

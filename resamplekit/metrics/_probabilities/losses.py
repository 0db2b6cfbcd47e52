"""Metrics of probabilities: each is the mean of a loss per row."""

from typing import Any, Literal, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_array, check_lengths, list_labels, to_floats
from resamplekit.errors import Note, check_choice
from resamplekit.metrics._inputs.columns import given_names, like_truth, one_hot, places_of
from resamplekit.metrics._inputs.labels import as_indicators, as_positive
from resamplekit.statistic import Facts, Kernel, from_kernel
from resamplekit.stats import POSITIVE_SCALE, Mean, Total

_ROUNDING = 0.05  # Published probabilities are often rounded, so their sums miss 1.
_BRIER_UP_TO = {most: Facts(range=(0, most), transform="log", smooth=True) for most in (1, 2)}


class Forecast(NamedTuple):
    """Indicators and probabilities with a column per class."""

    truth: Array
    proba: Array
    eps: float  # Of the type that the probabilities came in.
    notes: tuple[Note, ...] = ()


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
    truth, proba, _, notes = _read(y_true, y_proba, pos_label, labels)
    halve = proba.shape[1] == 2 if scale_by_half == "auto" else scale_by_half
    losses = np.square(truth - proba).sum(axis=1) / (2 if halve else 1)
    kernel, most = Mean(losses, sample_weight, notes), 1 if halve else 2
    # Rounded probabilities, or several true classes in a row, can pass the usual bound.
    kernel.facts = _BRIER_UP_TO[most] if losses.max() <= most else POSITIVE_SCALE
    return kernel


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
    truth, proba, eps, notes = _read(y_true, y_proba, pos_label, labels)
    losses = -(truth * np.log(np.clip(proba, eps, 1 - eps))).sum(axis=1)
    kernel = (Mean if normalize else Total)(losses, sample_weight, notes)
    kernel.facts = POSITIVE_SCALE
    return kernel


def _read(y_true: Any, y_proba: Any, pos_label: Any, labels: Any) -> Forecast:
    truth, given = as_array(y_true, "y_true"), as_array(y_proba, "y_proba")
    check_lengths(y_true=len(truth), y_proba=len(given))
    proba = to_floats(given, "y_proba")
    eps = float(np.finfo(given.dtype if given.dtype.kind == "f" else np.float64).eps)
    if proba.min() < 0 or proba.max() > 1:
        raise ValueError("y_proba must hold probabilities, from 0 to 1, not scores or percentages.")
    if proba.ndim == 1 == truth.ndim:
        both = np.column_stack([1 - proba, proba])
        if pos_label is None and labels is not None:
            indicators, _, classes = one_hot(y_true, truth, None, both, labels)
            if classes not in ([1, 0], [1, -1]):
                reading = f"The probabilities were read as those of {classes[1]!r}"
                return Forecast(
                    indicators, both, eps, _unsorted(classes, reading, "pass pos_label=")
                )
        positive = as_positive(truth, pos_label)
        return Forecast(np.column_stack([~positive, positive]), both, eps)
    if proba.ndim != 2 or (truth.ndim > 1 and truth.shape != proba.shape):
        raise ValueError(f"y_proba needs a column for each class; got shape {proba.shape}.")
    if np.abs(proba.sum(axis=1) - 1).max() > _ROUNDING:
        raise ValueError("Each row of y_proba must sum to 1. Divide the rows by their sums.")
    if truth.ndim == 2:
        return Forecast(as_indicators(truth, "y_true"), like_truth(proba, y_proba, y_true), eps)
    indicators, proba, classes = one_hot(y_true, truth, y_proba, proba, labels)
    if places_of(classes, given_names(y_proba)) is not None:
        return Forecast(indicators, proba, eps)
    reading, cure = "The columns were read in that order", "name them after the classes in a frame"
    return Forecast(indicators, proba, eps, _unsorted(classes, reading, cure))


def _unsorted(classes: list[Any], reading: str, cure: str) -> tuple[Note, ...]:
    text = (
        f"labels=[{list_labels(classes)}] is not sorted. {reading}, but scikit-learn sorts the "
        f"labels first. For its reading, sort labels; for this one without the warning, {cure}."
    )
    return () if classes == sorted(classes) else (Note(text, serious=True),)

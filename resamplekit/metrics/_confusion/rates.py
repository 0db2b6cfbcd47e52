"""Precision, recall and their relatives: a ratio of counts, per class or averaged."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.data import list_labels
from resamplekit.errors import check_choice
from resamplekit.metrics._confusion.cells import Cells, encode
from resamplekit.metrics._confusion.kernel import Confusion, Totals, divide, fill_value, is_nonzero
from resamplekit.metrics._inputs.labels import positive_class
from resamplekit.statistic import Kernel, additive, from_kernel
from resamplekit.stats import PROPORTION

Ratio = Callable[[Totals], tuple[Array, Array]]
Average = Literal["binary", "micro", "macro", "weighted", "samples"] | None
_AVERAGES = (None, "binary", "micro", "macro", "weighted", "samples")


@additive(Confusion)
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
    return rate_kernel(precision_ratio, cells, pos_label, average, zero_division)


def precision_ratio(t: Totals) -> tuple[Array, Array]:
    return t.tp, t.tp + t.fp


@additive(Confusion)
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
    return rate_kernel(recall_ratio, cells, pos_label, average, zero_division)


def recall_ratio(t: Totals) -> tuple[Array, Array]:
    return t.tp, t.tp + t.fn


@additive(Confusion)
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
    return rate_kernel(specificity_ratio, cells, pos_label, average, zero_division)


def specificity_ratio(t: Totals) -> tuple[Array, Array]:
    tn = t.tn
    return tn, tn + t.fp


@additive(Confusion)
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
    return rate_kernel(npv_ratio, cells, pos_label, average, zero_division)


def npv_ratio(t: Totals) -> tuple[Array, Array]:
    tn = t.tn
    return tn, tn + t.fn


@additive(Confusion)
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
    return rate_kernel(f_score(1), cells, pos_label, average, zero_division)


@additive(Confusion)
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
    return rate_kernel(f_score(beta), cells, pos_label, average, zero_division)


def f_score(beta: float) -> Ratio:
    if not isinstance(beta, Real) or not beta >= 0:
        raise ValueError(f"beta must be a number of 0 or more; got {beta!r}.")
    return recall_ratio if math.isinf(beta) else partial(_f_score, beta**2)


def _f_score(weight: float, t: Totals) -> tuple[Array, Array]:
    return (1 + weight) * t.tp, (1 + weight) * t.tp + weight * t.fn + t.fp


@dataclass(frozen=True)
class Rate:
    """A ratio and the way it is averaged, as a function of `Totals`."""

    ratio: Ratio
    average: str | None
    zero_division: Any
    fixed: bool

    def __call__(self, t: Totals) -> Array:
        fill = fill_value(self.zero_division, averaged=self.average not in (None, "binary"))
        if self.average == "samples":
            return divide(t.extra[:, 0], t.extra[:, 1], np.nan)
        numerator, denominator = self.ratio(t)
        if self.average in (None, "binary"):
            values = divide(numerator, denominator, fill)
            return values if self.average is None else values[:, 0]
        counted = is_nonzero(t.seen) | self.fixed
        if self.average == "micro":
            return divide((numerator * counted).sum(1), (denominator * counted).sum(1), fill)
        values = divide(numerator, denominator, fill)
        counted &= ~np.isnan(values)
        macro = _mean(values, counted, np.nan)
        return macro if self.average == "macro" else _mean(values, counted * (t.tp + t.fn), macro)

    def by_sample(self, cells: Cells) -> Array:
        """For each cell, the ratio over its labels, and whether that is defined."""
        true = cells.true[:, cells.chosen]
        pred = cells.pred[:, cells.chosen]
        tp, fp, fn = (m.sum(axis=1) for m in (true & pred, ~true & pred, true & ~pred))
        size = np.full(len(tp), len(cells.chosen))
        fill = fill_value(self.zero_division, averaged=True)
        values = divide(*self.ratio(Totals(tp, fp, fn, size, size, size)), fill)
        return np.column_stack([np.nan_to_num(values), ~np.isnan(values)])


def _mean(values: Array, weights: Array, otherwise: Any) -> Array:
    terms = np.where(is_nonzero(weights), values * weights, 0)
    return divide(terms.sum(axis=1), weights.sum(axis=1), otherwise)


def rate_kernel(
    ratio: Ratio, cells: Cells, pos_label: Any, average: Any, zero_division: Any
) -> Confusion:
    check_choice(average, "average", _AVERAGES)
    fill_value(zero_division)  # Checks it.
    if average == "binary":
        cells = positive_only(cells, pos_label)
    if average == "samples" and not cells.multilabel:
        raise ValueError('average="samples" is for multilabel input. Use "micro" or "macro".')
    rate = Rate(ratio, average, zero_division, cells.fixed)
    return Confusion(
        cells,
        rate,
        PROPORTION,
        extra=rate.by_sample(cells) if average == "samples" else None,
        labels=cells.chosen_names if average is None else None,
        by_class=average in (None, "macro", "weighted"),
    )


def positive_only(cells: Cells, pos_label: Any) -> Cells:
    """The same cells, with the positive class as the only one to report."""
    found = [] if cells.multilabel else cells.classes[: max(*cells.true, *cells.pred) + 1]
    if cells.multilabel or len(found) > 2:
        what = f"The labels are {list_labels(found)}" if found else "The input is multilabel"
        raise ValueError(
            f'{what}, so average="binary" does not apply. Pass average="macro", "micro", '
            '"weighted" or None (in boot, through kwargs=).'
        )
    place = positive_class(found, pos_label)
    chosen = np.array([len(found) if place is None else place])  # Absent: a class with no rows.
    return replace(cells, classes=[*found, None], chosen=chosen, fixed=True)

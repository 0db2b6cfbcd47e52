"""Precision, recall and their relatives: a ratio of counts, per class or averaged."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data.columns import list_labels
from resamplekit.errors import check_choice
from resamplekit.metrics._cells import Cells
from resamplekit.metrics._confusion import Confusion, Totals
from resamplekit.metrics._labels import positive_class

Ratio = Callable[[Totals], tuple[Array, Array]]
AVERAGES = (None, "binary", "micro", "macro", "weighted", "samples")


def precision(t: Totals) -> tuple[Array, Array]:
    return t.tp, t.tp + t.fp


def recall(t: Totals) -> tuple[Array, Array]:
    return t.tp, t.tp + t.fn


def specificity(t: Totals) -> tuple[Array, Array]:
    return (tn := t.tn), tn + t.fp


def npv(t: Totals) -> tuple[Array, Array]:
    return (tn := t.tn), tn + t.fn


def f_score(beta: float) -> Ratio:
    if not isinstance(beta, Real) or not beta >= 0:
        raise ValueError(f"beta must be a number of 0 or more; got {beta!r}.")
    return recall if math.isinf(beta) else partial(_f_score, beta**2)


def _f_score(weight: float, t: Totals) -> tuple[Array, Array]:
    return (1 + weight) * t.tp, (1 + weight) * t.tp + weight * t.fn + t.fp


def fill_value(zero_division: Any, *, averaged: bool = False) -> float:
    """What an undefined value counts as."""
    if zero_division is None or zero_division == "warn":
        return 0.0 if averaged else math.nan
    if isinstance(zero_division, Real) and (zero_division in (0, 1) or math.isnan(zero_division)):
        return float(zero_division)
    raise ValueError(f"zero_division must be 0, 1 or np.nan; got {zero_division!r}.")


def divide(numerator: Array, denominator: Array, fill: float) -> Array:
    with np.errstate(all="ignore"):
        return np.where(denominator > 0, numerator / denominator, fill)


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
        counted = (t.seen > 0) | self.fixed
        if self.average == "micro":
            return divide((numerator * counted).sum(1), (denominator * counted).sum(1), fill)
        values = divide(numerator, denominator, fill)
        counted &= ~np.isnan(values)
        macro = _mean(values, counted, np.nan)
        return macro if self.average == "macro" else _mean(values, counted * (t.tp + t.fn), macro)

    def by_sample(self, cells: Cells) -> Array:
        """For each cell, the ratio over its labels, and whether that is defined."""
        true, pred = cells.true[:, cells.chosen], cells.pred[:, cells.chosen]
        tp, fp, fn = (m.sum(axis=1) for m in (true & pred, ~true & pred, true & ~pred))
        size = np.full(len(tp), len(cells.chosen))
        fill = fill_value(self.zero_division, averaged=True)
        values = divide(*self.ratio(Totals(tp, fp, fn, size, size, size)), fill)
        return np.column_stack([np.nan_to_num(values), ~np.isnan(values)])


def _mean(values: Array, weights: Array, otherwise: Any) -> Array:
    return divide(np.where(weights > 0, values * weights, 0).sum(1), weights.sum(1), otherwise)


def rate_kernel(
    ratio: Ratio, cells: Cells, pos_label: Any, average: Any, zero_division: Any
) -> Confusion:
    check_choice(average, "average", AVERAGES)
    fill_value(zero_division)
    if average == "binary":
        cells = positive_only(cells, pos_label)
    if average == "samples" and not cells.multilabel:
        raise ValueError('average="samples" is for multilabel input. Use "micro" or "macro".')
    rate = Rate(ratio, average, zero_division, cells.fixed)
    kernel = Confusion(
        cells,
        rate,
        extra=rate.by_sample(cells) if average == "samples" else None,
        labels=cells.chosen_names if average is None else None,
        by_class=average in (None, "macro", "weighted"),
    )
    kernel.transform = "logit"
    return kernel


def positive_only(cells: Cells, pos_label: Any) -> Cells:
    """The same cells, with the positive class as the only one to report."""
    found = [] if cells.multilabel else cells.classes[: max(*cells.true, *cells.pred) + 1]
    if not 0 < len(found) <= 2:
        what = f"The labels are {list_labels(found)}" if found else "The input is multilabel"
        raise ValueError(
            f'{what}, so average="binary" does not apply. Pass average="macro", "micro", '
            '"weighted" or None (in boot, through kwargs=).'
        )
    place = positive_class(found, pos_label)
    chosen = np.array([len(found) if place is None else place])  # Absent: a class with no rows.
    return replace(cells, classes=[*found, None], chosen=chosen, fixed=True)

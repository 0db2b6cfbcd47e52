"""Truth and prediction, encoded once as the distinct kinds of row that occur."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_array, as_weights, check_lengths, factorize, sort_labels
from resamplekit.metrics._inputs.columns import column_names, like_truth
from resamplekit.metrics._inputs.labels import as_classes, as_indicators, check_labels


@dataclass(frozen=True, eq=False)
class Cells:
    """The occupied cells of the confusion matrix: never more than there are rows.

    `true` and `pred` hold a class for each cell or, for multilabel input, a row of indicators.
    Rows of zero weight have cells of their own, which are not `live`: they make a class present,
    as in scikit-learn, and count for nothing else.
    """

    of_row: Array
    true: Array
    pred: Array
    live: Array
    classes: list[Any]
    names: list[str]
    chosen: Array  # The places of the classes to report.
    fixed: bool  # Whether the classes to report stay put when a resample lacks some.
    weights: Array | None

    @property
    def multilabel(self) -> bool:
        return self.true.ndim == 2

    @property
    def chosen_names(self) -> tuple[str, ...]:
        return tuple(self.names[k] for k in self.chosen)

    def outcomes(self) -> list[tuple[Array, ...]]:
        """The (cell, class) pairs that are true positives, false positives and false negatives."""
        true, pred = self.true, self.pred
        if self.multilabel:
            return [np.nonzero(true & pred), np.nonzero(~true & pred), np.nonzero(true & ~pred)]
        right = np.flatnonzero(true == pred)
        wrong = np.flatnonzero(true != pred)
        return [(right, true[right]), (wrong, pred[wrong]), (wrong, true[wrong])]

    def exact_matches(self) -> Array:
        """A column that marks the cells in which the whole prediction is right."""
        return (self.true == self.pred).reshape(len(self.live), -1).all(axis=1, keepdims=True)

    def chosen_pairs(self) -> tuple[Array, Array, Array]:
        """The cells whose truth and prediction are both chosen classes, and the places of those."""
        place = np.full(len(self.classes), -1)
        place[self.chosen] = np.arange(len(self.chosen))
        inside = np.flatnonzero((place[self.true] >= 0) & (place[self.pred] >= 0))
        return inside, place[self.true[inside]], place[self.pred[inside]]

    def marks(self, rows: Array, columns: Array, width: int) -> Any:
        """A sparse matrix with a row per cell, and ones at the given places."""
        from scipy import sparse

        return sparse.coo_array(
            (np.ones(len(rows)), (rows, columns)), shape=(len(self.live), width)
        )

    def need_single_label(self, metric: str) -> "Cells":
        if self.multilabel:
            raise ValueError(f"{metric} takes one label per row. Compute it for each column.")
        return self


def encode(y_true: Any, y_pred: Any, labels: Any, sample_weight: Any) -> Cells:
    true = as_array(y_true, "y_true")
    pred = as_array(y_pred, "y_pred")
    check_lengths(y_true=len(true), y_pred=len(pred))
    if true.shape != pred.shape or true.ndim > 2:
        raise ValueError(
            f"y_true has shape {true.shape} and y_pred {pred.shape}. Both must be labels, or both "
            "indicator matrices; turn class probabilities into labels with argmax."
        )
    multilabel = true.ndim == 2
    if multilabel:
        of_row, true, pred, classes = _multilabel(true, like_truth(pred, y_pred, y_true))
    else:
        of_row, true, pred, classes = _single_label(true, pred)

    chosen = classes if labels is None else check_labels(labels, classes, only_found=multilabel)
    classes = list(dict.fromkeys([*classes, *chosen]))
    names = column_names(y_true, len(classes)) if multilabel else list(map(str, classes))
    place = {label: k for k, label in enumerate(classes)}

    weights = as_weights(sample_weight, len(of_row), takes_negative=True)
    live = np.ones(len(true), bool)
    if weights is not None and not weights.all():
        of_row, codes = factorize(2 * of_row + (weights != 0), "cells")
        former, has_weight = np.divmod(codes, 2)
        true, pred = true[former], pred[former]
        live = has_weight > 0
        weights = np.where(weights != 0, weights, 1)  # A cell that is not live counts its rows.
    return Cells(
        of_row=of_row.astype(np.uint8 if len(true) <= 256 else np.uint32),
        true=true,
        pred=pred,
        live=live,
        classes=classes,
        names=names,
        chosen=np.array([place[label] for label in chosen]),
        fixed=labels is not None or multilabel,
        weights=weights,
    )


def _single_label(true: Array, pred: Array) -> tuple[Array, Array, Array, list[Any]]:
    """Each row's cell, each cell's true and predicted class, and the classes."""
    codes, true_classes = as_classes(true, "y_true")
    pred_codes, pred_classes = as_classes(pred, "y_pred")
    classes = sort_labels({*true_classes, *pred_classes}, "y_true and y_pred")
    codes *= len(pred_classes)  # In place, since there may be very many rows.
    codes += pred_codes
    of_row, pairs = factorize(codes, "cells")
    row, column = np.divmod(pairs, len(pred_classes))
    place = {label: k for k, label in enumerate(classes)}
    true_places = np.array([place[label] for label in true_classes])
    pred_places = np.array([place[label] for label in pred_classes])
    return of_row, true_places[row], pred_places[column], classes


def _multilabel(true: Array, pred: Array) -> tuple[Array, Array, Array, list[Any]]:
    """As `_single_label`, with a row of indicators for a class."""
    true = as_indicators(true, "y_true")
    pred = as_indicators(pred, "y_pred")
    packed = np.ascontiguousarray(np.packbits(np.hstack([true, pred]), axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, of_row = np.unique(keys, return_index=True, return_inverse=True)
    return of_row, true[first], pred[first], list(range(true.shape[1]))

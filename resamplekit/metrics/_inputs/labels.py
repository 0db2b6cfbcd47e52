"""Checking labels and scores, and finding the positive class."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import (
    as_array,
    as_vector,
    categories,
    check_lengths,
    factorize,
    is_too_wide,
    list_labels,
    to_floats,
)
from resamplekit.errors import Note

LOST_CLASS = Note(
    "{count} resamples lacked a class of the true labels. As in scikit-learn, an average then runs "
    "over the classes present, unless labels= is given. Passing the labels as strata= keeps them all."
)


def as_classes(labels: Array, name: str) -> tuple[Array, list[Any]]:
    """A code for each row, and the classes in sorted order."""
    codes, classes = factorize(labels, name)
    fractions = [c for c in classes if isinstance(c, float) and not c.is_integer()]
    if fractions:
        raise ValueError(
            f"{name} must hold class labels, but holds values such as {fractions[0]:g}. If these "
            "are probabilities or scores, threshold them first, as in p >= 0.5; and check that the "
            "true labels come first."
        )
    return codes, [int(c) if isinstance(c, float) else c for c in classes]


def refuse_scores(column: Any, name: str) -> None:
    """Check a partition's pandas column of labels. Scores would make a class of every row."""
    if column.dtype.kind == "f":
        as_classes(np.asarray(column.dropna().unique(), np.float64), name)


def as_indicators(matrix: Array, name: str) -> Array:
    if matrix.dtype.kind not in "biuf" or not np.isin(matrix, (0, 1)).all():
        raise ValueError(
            f"{name} has several columns, so it must be an indicator matrix of 0 and 1. If these "
            "are probabilities, threshold them first, as in p >= 0.5."
        )
    return matrix.astype(bool)


def check_labels(labels: Any, found: list[Any], only_found: bool = False) -> list[Any]:
    """The `labels` argument as a list."""
    codes, classes = as_classes(as_vector(labels, "labels"), "labels")
    if len(classes) < len(codes):
        raise ValueError(
            f"labels names a class twice: it has {len(codes)} entries for {len(classes)} classes. "
            "List each once."
        )
    if only_found and not set(classes) <= set(found):
        raise ValueError(f"labels must be column numbers: {list_labels(found)}.")
    if all(isinstance(label, str) for label in classes) != isinstance(found[0], str):
        raise ValueError(
            f"labels={list_labels(classes)} are of another type than those found: "
            f"{list_labels(found)}. Convert one to the other."
        )
    return [classes[code] for code in codes]


def positive_class(classes: list[Any], pos_label: Any) -> int | None:
    """The place of the positive class among at most two; None if these rows lack it."""
    if pos_label is None:
        if not (set(classes) <= {0, 1} or set(classes) <= {-1, 1}):
            raise ValueError(
                f"The labels are {list_labels(classes)}. Say which is positive with pos_label= "
                '(in boot, kwargs={"pos_label": ...}).'
            )
        pos_label = 1
    if pos_label in classes:
        return classes.index(pos_label)
    if len(classes) > 1 or isinstance(pos_label, str) != isinstance(classes[0], str):
        raise ValueError(
            f"pos_label={pos_label!r} is not among the labels found: {list_labels(classes)}."
        )
    return None


def as_positive(y_true: Array, pos_label: Any, name: str = "y_true") -> Array:
    """A mask of the positive rows."""
    codes, classes = as_classes(y_true, name)
    if len(classes) > 2:
        raise ValueError(
            f"{name} must hold two classes, but holds {list_labels(classes)}. Compare one class "
            "with the rest, as in y == label."
        )
    place = positive_class(classes, pos_label)
    return np.zeros(len(codes), bool) if place is None else codes == place


def as_scores(values: Any, name: str = "y_score") -> Array:
    """Floats, or whole numbers too large for them. Ordered levels give their places, from 0."""
    array = as_array(values, name)
    levels = categories(values, ordered=True)
    if levels is not None:
        codes, found = factorize(array, name)
        return np.array([levels.index(level) for level in found], np.float64)[codes]
    if isinstance(array.flat[0], str):
        raise TypeError(
            f"{name} holds text, such as {str(array.flat[0])!r}, which has no order. Pass numbers, "
            "or an ordered categorical whose later levels mean positive."
        )
    return array if is_too_wide(array) else to_floats(array, name)


def as_binary(y_true: Any, y_score: Any, pos_label: Any) -> tuple[Array, Array]:
    """A mask of the positive rows, and one score for each row."""
    positive = as_positive(as_vector(y_true, "y_true"), pos_label)
    score = as_scores(y_score)
    check_lengths(y_true=len(positive), y_score=len(score))
    if score.ndim != 1:
        raise ValueError("y_score has several columns. Pass the positive class's column.")
    return positive, score

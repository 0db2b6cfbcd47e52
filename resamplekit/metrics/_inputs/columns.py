"""Which class each column stands for: by its name where a frame has one, else by position."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import categories, list_labels
from resamplekit.metrics._inputs.labels import as_classes, check_labels

_BOOLEANS = {"False": "0", "false": "0", "True": "1", "true": "1"}


def column_names(frame: Any, count: int) -> list[str]:
    names = _names(frame)
    return list(map(str, names if names else range(count)))


def given_names(frame: Any) -> list[Any]:
    """The columns' names, unless they are only the numbers that pandas fills in."""
    names = _names(frame)
    is_range = type(getattr(frame, "columns", None)).__name__ == "RangeIndex"
    return [] if is_range and names == list(range(len(names))) else names


def places_of(wanted: Sequence[Any], names: Sequence[Any]) -> list[int] | None:
    """Where each wanted label is among `names`, if the two match one to one."""
    for spell in (str, _spelling):
        place = {spell(name): j for j, name in enumerate(names)}
        keys = list(map(spell, wanted))
        if len(place) == len(names) == len(keys) and set(keys) == set(place):
            return [place[key] for key in keys]
    return None


def arranged(matrix: Array, frame: Any, wanted: Sequence[Any]) -> Array:
    """The values of `frame`, with its columns in the order wanted if they bear those names."""
    names = given_names(frame)
    if matrix.ndim != 2 or not names or not wanted or names == list(wanted):
        return matrix
    order = places_of(wanted, names)
    if order is not None:
        return matrix[:, order]
    # Numbers that overlap in part say nothing: they may count the columns from 0 or from 1.
    words = {label for label in wanted if isinstance(label, str) and not label.isdigit()}
    if any(name in words and name != label for name, label in zip(names, wanted, strict=True)):
        raise ValueError(
            f"The columns {list_labels(names)} match {list_labels(wanted)} only in part, and not "
            "in order. Rename them, or pass .to_numpy() to match by position."
        )
    return matrix


def like_truth(matrix: Array, frame: Any, y_true: Any) -> Array:
    """Multilabel predictions or scores, with their columns in the order of those of `y_true`."""
    return arranged(matrix, frame, _names(y_true))


def one_hot(
    y_true: Any, truth: Array, frame: Any, scores: Array, labels: Any
) -> tuple[Array, Array, list[Any]]:
    """Indicators and scores with a column per class, and those classes."""
    codes, found = as_classes(truth, "y_true")
    count = scores.shape[1]
    classes = found if labels is None else check_labels(labels, found)
    if labels is None and len(found) < count:
        classes = _with_absent(found, y_true, given_names(frame), count)
    if len(classes) != count or not set(found) <= set(classes):
        reason = ", as a resample may lack a rare class" if len(found) < count else ""
        raise ValueError(
            f"There are {count} columns of scores, but y_true holds {list_labels(found)}{reason}. "
            "Pass labels= with the class of each column, or a frame whose columns are named after "
            "the classes."
        )
    place = np.array([classes.index(label) for label in found])
    return place[codes, np.newaxis] == np.arange(count), arranged(scores, frame, classes), classes


def _with_absent(found: list[Any], y_true: Any, names: list[Any], count: int) -> list[Any]:
    """All the classes, if the columns' names or a categorical's levels tell what the rows lack."""
    # Columns 0, 1, 2 may merely count the classes 1, 2, 3, of which a resample lacks the last.
    if list(map(_spelling, names)) == list(map(str, range(count))):
        names = []
    for known in (names, categories(y_true)):
        if known is None:
            continue
        if isinstance(found[0], str):
            classes: set[Any] = set(map(str, known))
        else:
            classes = {int(s) for s in map(_spelling, known) if s.removeprefix("-").isdecimal()}
        if len(classes) == count and set(found) <= classes:
            return sorted(classes)
    return found


def _names(frame: Any) -> list[Any]:
    # The `columns` of a pyarrow table are its values.
    if hasattr(type(frame), "column_names"):
        return list(frame.column_names)
    return list(frame.columns) if hasattr(type(frame), "columns") else []


def _spelling(label: Any) -> str:
    """One text for 1, 1.0, "1" and True: polars and CSV files turn every name into text."""
    text = str(label)
    return _BOOLEANS.get(text, text.removesuffix(".0"))

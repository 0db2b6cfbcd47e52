"""Which class is positive, and what counts as a score."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data.columns import as_array, categories, factorize, list_labels, to_floats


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
    if len(classes) > 1:
        raise ValueError(
            f"pos_label={pos_label!r} is not among the labels found: {list_labels(classes)}."
        )
    return None


def as_positive(y_true: Array, pos_label: Any, name: str = "y_true") -> Array:
    """A mask of the positive rows."""
    codes, classes = factorize(y_true, name)
    if len(classes) > 2:
        raise ValueError(
            f"{name} must hold two classes, but holds {list_labels(classes)}. Compare one class "
            "with the rest, as in y == label, and check that the labels come before the scores."
        )
    place = positive_class(classes, pos_label)
    return np.zeros(len(codes), bool) if place is None else codes == place


def as_scores(values: Any, name: str = "y_score") -> Array:
    """Floats. An ordered categorical gives the places of its levels, from 0."""
    array = as_array(values, name)
    if (levels := categories(values, ordered=True)) is not None:
        codes, found = factorize(array, name)
        return np.array([levels.index(level) for level in found], np.float64)[codes]
    if isinstance(array.flat[0], str):
        raise TypeError(
            f"{name} holds text, such as {str(array.flat[0])!r}, which has no order. Pass numbers, "
            "or an ordered categorical whose later levels mean positive."
        )
    return to_floats(array, name)

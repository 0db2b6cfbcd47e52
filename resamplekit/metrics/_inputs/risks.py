"""Reading a binary outcome and its predicted probabilities."""

from typing import Any

from resamplekit._types import Array
from resamplekit.data import as_array, as_vector, check_lengths, to_floats
from resamplekit.metrics._inputs.labels import as_positive


def as_risks(y_true: Any, y_proba: Any, pos_label: Any) -> tuple[Array, Array]:
    """A mask of the positive rows, and each row's probability of being positive."""
    positive = as_positive(as_vector(y_true, "y_true"), pos_label)
    given = as_array(y_proba, "y_proba")
    check_lengths(y_true=len(positive), y_proba=len(given))
    if given.ndim != 1:
        raise ValueError("y_proba has several columns. Pass the positive class's column.")
    return positive, as_probabilities(given)


def as_probabilities(values: Array, name: str = "y_proba") -> Array:
    proba = to_floats(values, name)
    if proba.min() < 0 or proba.max() > 1:
        raise ValueError(
            f"{name} must hold probabilities, from 0 to 1, not scores or percentages; it has values "
            f"from {proba.min():g} to {proba.max():g}."
        )
    return proba

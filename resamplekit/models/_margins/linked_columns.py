"""Predictors that are tied to the variable in the data, and so cannot stay as they are when it is set."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note

_MOST_ROWS = 2000
_MOST_LEVELS = 10
_MOST_COLUMNS = 20
_LEAST_EXPECTED = 5  # Rows in a cell, for its being empty to be no chance.


def about_linked_columns(predictors: Any, variable: Any) -> list[Note]:
    """`predictors` is a pandas frame of the columns that the formula reads."""
    some = predictors.iloc[:: -(-len(predictors) // _MOST_ROWS)]
    forms = _forms(some[variable])
    numeric = [name for name in some if name != variable and some[name].dtype.kind in "biuf"]
    columns = {name: np.asarray(some[name], np.float64) for name in numeric[:_MOST_COLUMNS]}
    for name, column in columns.items():
        others = [other for key, other in columns.items() if key != name]
        if _follows_from(column, forms, others):
            text = (
                f"The column {name} was computed from {variable} before the fit, so it keeps its observed "
                f"values when {variable} is set, and the means are wrong. Write that term in the "
                f"formula, as in I({variable} ** 2) or {variable}:x."
            )
            return [
                Note(
                    text,
                    serious=True,
                    fact=f"The term {name} kept its observed values when {variable} was set.",
                )
            ]
        if some[variable].dtype.kind in "biuf" and _exclude_each_other(forms[0], column):
            text = (
                f"No row has both {variable} and {name} at 1, as for dummies of one factor, but setting "
                f"{variable} makes such rows. If they are dummies, put the factor itself in the formula."
            )
            return [Note(text, serious=True)]
    return []


def _forms(variable: Any) -> list[Array]:
    """The usual functions of a number, of which it is the first; or the dummies of a factor."""
    if variable.dtype.kind not in "biuf":
        levels = variable.unique()[:_MOST_LEVELS]
        return [np.asarray(variable == level, np.float64) for level in levels]
    x = np.asarray(variable, np.float64)
    if len(np.unique(x)) <= _MOST_LEVELS:  # Its powers would fit any function of so few values.
        return [x, x**2]
    with np.errstate(all="ignore"):
        forms = [x, (x - x.mean()) ** 2, (x - x.mean()) ** 3, np.log(x), np.sqrt(x)]
    return [form for form in forms if np.isfinite(form).all()]


def _follows_from(column: Array, forms: list[Array], others: list[Array]) -> bool:
    """Whether it is a sum of the forms and the others, and of their products; but not of those alone."""
    without = [np.ones(len(column)), *others]
    terms = [*without, *forms, *(form * other for form in forms for other in others)]
    if len(np.unique(np.column_stack([column, *terms]), axis=0)) < 2 * len(terms):
        return False  # So few distinct rows can fit by chance.
    return _lies_in_span(column, terms) and not _lies_in_span(column, without)


def _lies_in_span(column: Array, terms: list[Array]) -> bool:
    matrix = np.column_stack(terms)
    sizes = np.abs(matrix).max(axis=0)
    matrix = matrix / np.where(sizes > 0, sizes, 1)
    residuals = column - matrix @ np.linalg.lstsq(matrix, column)[0]
    return bool(np.abs(residuals).max() <= 1e-7 * np.ptp(column))


def _exclude_each_other(first: Array, second: Array) -> bool:
    if not (np.isin(first, (0, 1)).all() and np.isin(second, (0, 1)).all()):
        return False
    return bool(first @ second == 0 and first.sum() * second.mean() >= _LEAST_EXPECTED)

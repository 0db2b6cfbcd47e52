"""The design matrix that the fit's rows would have if one variable were set to a value."""

import re
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_vector, group_names, level_codes, list_labels
from resamplekit.errors import Note, check_memory
from resamplekit.models._margins.linked_columns import about_linked_columns
from resamplekit.models._refitting.fit_rows import FitRows
from resamplekit.models._refitting.formula import design_matrix, named_in


class Settings(NamedTuple):
    designs: dict[str, Array]  # By the name of the value.
    notes: list[Note]
    numbers: list[float]  # The values, if the variable is continuous.


def read_settings(rows: FitRows, variable: Any, values: Any) -> Settings:
    regressors = _regressors(rows)
    if not np.isscalar(variable) or variable not in regressors:
        raise ValueError(
            f"variable={variable!r} is not one of the formula's predictors, which are "
            f"{list_labels(regressors)}. Name one column of the data, and not a term."
        )
    kept = _kept_rows(rows)
    observed = rows.table[variable].iloc[kept]
    notes = about_linked_columns(rows.table[regressors].iloc[kept], variable)
    if _is_categorical(observed, rows.formula, variable):
        settings = _observed_levels(observed, values, variable)
        numbers = []
    else:
        settings = _numbers(observed, values, variable)
        numbers = list(settings.values())
        notes += _about_extrapolation(observed, settings, variable)
    check_memory(
        24 * len(settings) * rows.fit.model.exog.size, f"{len(settings):,} values", "Pass fewer."
    )
    designs = {name: _design(rows, kept, variable, value) for name, value in settings.items()}
    return Settings(designs, notes, numbers)


def _regressors(rows: FitRows) -> list[Any]:
    if not rows.formula or rows.table is None:
        raise ValueError(
            "boot_margins needs a fit from a formula, as by statsmodels.formula.api, so that "
            "interactions and splines follow the variable. This one was made from arrays."
        )
    return named_in(rows.formula.partition("~")[2], rows.table)


def _kept_rows(rows: FitRows) -> Array:
    kept = rows.in_frame
    exog = rows.fit.model.exog
    if kept is None or not _agree(design_matrix(rows.fit.model.data, rows.table)[kept], exog):
        raise ValueError(
            "The formula's data were sorted or changed after the fit, so they no longer give its design "
            "matrix. Fit the model again on the data as they are now."
        )
    return kept


def _agree(first: Array, second: Array) -> bool:
    return np.allclose(first, second, rtol=1e-9, atol=1e-12, equal_nan=True)


def _is_categorical(observed: Any, formula: str, variable: Any) -> bool:
    is_wrapped = re.search(rf"\bC\(\s*(Q\(['\"])?{re.escape(str(variable))}(?!\w)", formula)
    return bool(is_wrapped) or observed.dtype.kind not in "iuf" or observed.nunique() <= 2


def _observed_levels(observed: Any, values: Any, variable: Any) -> dict[str, Any]:
    """Each in the column's own type. By default all, in categorical or else sorted order."""
    first_rows = np.unique(level_codes(observed, "variable"), return_index=True)[1]
    levels = observed.iloc[first_rows]
    by_name = dict(zip(group_names(as_vector(levels, "variable")), levels, strict=True))
    if values is None:
        return by_name
    chosen = {}
    for value in _listed(values):
        matches = [name for name, level in by_name.items() if level == value]
        if not matches:
            raise ValueError(
                f"The model never saw {variable} = {value!r}, so it cannot predict for it. Its rows "
                f"have {list_labels(levels.tolist())}."
            )
        chosen[matches[0]] = by_name[matches[0]]
    return chosen


def _numbers(observed: Any, values: Any, variable: Any) -> dict[str, Any]:
    if values is None:
        quartiles = ", ".join(f"{each:g}" for each in observed.quantile([0.25, 0.75]))
        raise ValueError(
            f"{variable} is numeric, with {observed.nunique():,} distinct values. Say which to set it "
            f"to, as in values=[{quartiles}]."
        )
    numbers = np.array(_listed(values))
    if numbers.dtype.kind not in "iuf" or not np.isfinite(numbers).all():
        raise ValueError(
            f"{variable} is numeric, so values must be finite numbers; got {values!r:.60}."
        )
    names = [f"{number:.12g}" for number in numbers]
    return dict(zip(names, numbers.tolist(), strict=True))


def _listed(values: Any) -> list[Any]:
    listed = [values] if np.ndim(values) == 0 else list(values)
    listed = [each.item() if isinstance(each, np.generic) else each for each in listed]
    if not listed or len(set(listed)) < len(listed):
        raise ValueError(f"values must hold one value or more, each once; got {values!r:.60}.")
    return listed


def _design(rows: FitRows, kept: Array, variable: Any, value: Any) -> Array:
    """Setting half the rows must give those what setting all does, and leave the others be."""
    half = np.arange(len(kept)) % 2 == 0
    design = _design_with(rows, kept, variable, value)[kept]
    mixed = _design_with(rows, kept[half], variable, value)[kept]
    if not _agree(mixed, np.where(half[:, np.newaxis], design, rows.fit.model.exog)):
        raise ValueError(
            f"A term of the formula computes something from the whole column {variable}, such as its "
            "mean or its quantiles, and that changes when the column is set to one value. Use center() "
            "or standardize(), which remember the fit's data, or write the number in the formula."
        )
    if not np.isfinite(design).all():
        raise ValueError(
            f"The formula has no finite value at {variable} = {value!r}. Leave it out."
        )
    return design


def _design_with(rows: FitRows, changed: Array, variable: Any, value: Any) -> Array:
    column = rows.table[variable]
    if column.dtype.kind in "iuf" and not _is_categorical(column, rows.formula, variable):
        column = column.astype(np.float64)  # The value may be a fraction.
    column = column.copy()
    column.iloc[changed] = value
    frame = rows.table.copy(deep=False)
    frame[variable] = column
    try:
        return design_matrix(rows.fit.model.data, frame)
    except Exception as error:  # Each formula engine has errors of its own.
        raise ValueError(
            f"The formula cannot be evaluated with {variable} set to {value!r}, as when a spline never "
            f"saw such a value, or a term needs the column to vary: {error}"
        ) from error


def _about_extrapolation(observed: Any, settings: dict[str, Any], variable: Any) -> list[Note]:
    low = observed.min()
    high = observed.max()
    outside = [name for name, value in settings.items() if not low <= value <= high]
    if not outside:
        return []
    text = (
        f"The model saw {variable} only from {low:g} to {high:g}, so the mean at {', '.join(outside)} "
        "is extrapolated, and rests on the model's form alone. Keep values= within that range."
    )
    return [Note(text, serious=True)]

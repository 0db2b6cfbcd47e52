"""A regression at new rows: their design matrix, and their mean response."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_array, as_numbers, as_rows, is_pandas, list_labels, to_floats
from resamplekit.errors import Note
from resamplekit.models._bootstrap.coefficients import Estimand
from resamplekit.models._prediction.target import Target
from resamplekit.models._refitting.columns import GROUP, Columns, present, same_groups, total_offset
from resamplekit.models._refitting.family import Options
from resamplekit.models._refitting.fit_rows import FitRows
from resamplekit.models._refitting.formula import design_matrix, named_in
from resamplekit.recorder import recording
from resamplekit.statistic import Facts, Point


@dataclass(frozen=True, eq=False)
class MeanResponse(Estimand):
    new: Columns
    labels: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.labels

    @property
    def facts(self) -> Facts:
        return self.family.mean_facts

    def of(self, estimates: Array) -> Array:
        return self.family.inverse_link(self._predictor(estimates))

    def errors(self, columns: Columns, options: Options) -> Array | None:
        """By the delta method."""
        results = self.family.refit(columns, options=options)
        if results is None:
            return None
        x = self.new["exog"]
        with recording(), np.errstate(all="ignore"):
            covariance = np.asarray(results.cov_params())[: x.shape[1], : x.shape[1]]
            se = np.sqrt((x @ covariance * x).sum(axis=1))
            predictor = self._predictor(np.asarray(results.params)[np.newaxis])[0]
            low, high = (self.family.inverse_link(predictor + step * se) for step in (-1e-3, 1e-3))
        return np.abs(high - low) / 2e-3

    def _predictor(self, estimates: Array) -> Array:
        x = self.new["exog"]
        # Not a matrix product, whose rounding would depend on the size of the batch.
        return np.einsum("rp,np->rn", estimates[:, : x.shape[1]], x) + total_offset(self.new)


def at_new_rows(rows: FitRows, columns: Columns, new: Any, offsets: Mapping[str, Any]) -> Target:
    """Without `new`, at the fit's own rows."""
    if new is None:
        own = present(columns, "exog", "offset", "exposure")
        frame = None if rows.in_frame is None else rows.table.iloc[rows.in_frame]
        labels = _labels(rows.index, rows.n)
    else:
        frame = as_frame(new)
        own = {"exog": _design(rows, frame, new)}
        labels = _labels(None if frame is None else frame.index, len(own["exog"]))
    own |= _offsets(columns, own, offsets)
    return Target(
        mean=MeanResponse(rows.family, own, labels),
        observations=partial(rows.family.new_observations, rows.fit, columns, own),
        shape=(len(labels),),
        points=_points(rows, frame, own["exog"], labels),
        notes=() if new is None else _about_groups(rows, columns, frame),
    )


def _about_groups(rows: FitRows, columns: Columns, frame: Any) -> tuple[Note, ...]:
    if not rows.family.simulates_groups or frame is None or rows.in_frame is None:
        return ()
    table = rows.table.iloc[rows.in_frame]
    predictors = named_in(rows.formula, table)
    others = [name for name in frame if name in table and name not in predictors]
    named = [name for name in others if same_groups(table[name], columns[GROUP])]
    if not named:
        return ()
    text = (
        f"The column {named[0]!r} of new is not used. Each row is predicted for a new group of its own, "
        "so nothing that is known of a group counts, and rows share no random effect. Drop the column "
        "if that is meant."
    )
    return (Note(text, serious=True, fact="Each prediction is for a new group of its own."),)


def as_frame(new: Any) -> Any:
    """Named columns as a pandas frame; None if they have no names."""
    import pandas as pd

    if is_pandas(new, "DataFrame"):
        return new
    if is_pandas(new, "Series") and all(isinstance(label, str) for label in new.index):  # One row.
        return new.to_frame().T.infer_objects()
    if isinstance(new, Mapping):
        is_one_row = all(map(np.isscalar, new.values()))
        return pd.DataFrame([new] if is_one_row else dict(new))
    if np.isscalar(new):
        raise TypeError(f"new must hold rows of predictors; got {new!r}. Pass R and steps by name.")
    columns = as_rows(new, "new")
    names = columns.column_names()
    return (
        pd.DataFrame({name: np.asarray(columns.column(name)) for name in names}) if names else None
    )


def as_matrix(new: Any, like: Any) -> Array:
    """The columns that the fit had in `like`: by name if both have names, and otherwise in order."""
    frame = as_frame(new)
    width = 1 if np.ndim(like) == 1 else np.shape(like)[1]
    if frame is not None and is_pandas(like, "DataFrame"):
        lacking = [name for name in like.columns if name not in frame.columns]
        if lacking:
            raise ValueError(f"new lacks the fit's column(s) {list_labels(lacking)}. Add them.")
        frame = frame[list(like.columns)]
    matrix = to_floats(as_array(new if frame is None else frame, "new"), "new")
    if matrix.ndim == 1:
        matrix = matrix[:, np.newaxis] if width == 1 else matrix[np.newaxis]
    if matrix.shape[1:] != (width,) or not np.isfinite(matrix).all():
        raise ValueError(
            f"new must be finite, with the fit's {width} column(s), any constant among them; got shape "
            f"{matrix.shape}."
        )
    return matrix


def _design(rows: FitRows, frame: Any, new: Any) -> Array:
    data = rows.fit.model.data
    if not rows.formula:
        return as_matrix(new, data.orig_exog)
    if frame is None:
        raise TypeError(
            "The fit has a formula, so new must be a frame or a dict of its predictors."
        )
    if not len(frame):
        raise ValueError("new has no rows. Give it one for each prediction.")
    try:
        design = design_matrix(data, frame)
    except Exception as error:  # Each formula engine has errors of its own.
        raise ValueError(
            "The formula cannot be evaluated on new, as when it lacks a column or has a level that the "
            f"model never saw: {error}"
        ) from error
    incomplete = np.count_nonzero(~np.isfinite(design).all(axis=1))
    if incomplete:
        raise ValueError(
            f"{incomplete:,} row(s) of new have missing or infinite predictors. Drop them."
        )
    _check_row_by_row(rows, frame, design)
    return design


def _check_row_by_row(rows: FitRows, frame: Any, design: Array) -> None:
    """A term such as x - x.mean() would be taken about the mean of the new rows."""
    import pandas as pd

    if rows.table is None:
        return
    names = [name for name in named_in(rows.formula.partition("~")[2], rows.table) if name in frame]
    if not names:
        return
    together = pd.concat([frame[names], rows.table[names]])
    try:
        beside_the_data = design_matrix(rows.fit.model.data, together)[: len(frame)]
    except Exception:  # The formula reads something else too, so this cannot tell.
        return
    if not np.allclose(beside_the_data, design, rtol=1e-6, atol=1e-12):
        raise ValueError(
            "A term of the formula computes something from a whole column, such as its mean, and would "
            "do so afresh for the new rows. Use center() or standardize(), which remember the fit's data."
        )


def _offsets(columns: Columns, own: Columns, given: Mapping[str, Any]) -> Columns:
    found = {}
    for name, values in given.items():
        is_used = name in columns and total_offset(present(columns, "exog", name)).any()
        if values is None and is_used and name not in own:
            raise ValueError(f"The fit has an {name}, so pass the new rows' own, as {name}=.")
        if values is not None and name not in columns:
            raise ValueError(f"The fit has no {name}. Drop {name}=.")
        if values is not None:
            found[name] = _for_each_row(values, name, len(own["exog"]))
    return found


def _for_each_row(values: Any, name: str, count: int) -> Array:
    numbers = as_numbers(np.atleast_1d(values), name)
    if len(numbers) not in (1, count):
        raise ValueError(
            f"{name} has {len(numbers):,} values for {count:,} rows. Pass one, or one each."
        )
    if name == "exposure" and numbers.min() <= 0:
        raise ValueError(f"exposure must be above 0; got {numbers.min():g}.")
    return np.broadcast_to(numbers, count)


def _labels(index: Any, count: int) -> tuple[str, ...]:
    """A number alone would be taken for a position."""
    if index is None or not index.is_unique:
        index = range(count)
    return tuple(label if isinstance(label, str) else f"row {label}" for label in index)


def _points(
    rows: FitRows, frame: Any, design: Array, labels: tuple[str, ...]
) -> tuple[Point, ...] | None:
    """The rows lie on a curve if just one predictor varies, and it is a number."""
    if frame is not None and rows.formula:
        names = named_in(rows.formula.partition("~")[2], frame)
        varying = {name: np.asarray(frame[name]) for name in names if frame[name].nunique() > 1}
    else:
        varying = {
            name: x for name, x in zip(rows.family.names, design.T, strict=False) if np.ptp(x)
        }
    if len(varying) != 1:
        return None
    ((name, x),) = varying.items()
    if x.dtype.kind not in "iuf":
        return None
    response = rows.formula.partition("~")[0].strip() or str(rows.fit.model.endog_names)
    places = zip(labels, x.tolist(), strict=True)
    return tuple(Point("regression", *each, x_label=str(name), y_label=response) for each in places)

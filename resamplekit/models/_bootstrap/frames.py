"""A refit's own rows of the user's data, as ``refit.model.data.frame``."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_rows, is_name, is_pandas
from resamplekit.models._refitting.columns import CLUSTER, GROUP, Columns, drawn_groups
from resamplekit.models._refitting.fit_rows import FitRows
from resamplekit.models._refitting.formula import named_in
from resamplekit.models._refitting.labels import told_apart


class _Numbered(np.ndarray):
    """A response that remembers which rows `boot` took from it.

    A column of row numbers would change what `sample` gives, and the digest by which a checkpoint
    knows its data.
    """

    rows: Array | None = None

    def take(self, indices: Any, axis: Any = None) -> "_Numbered":  # type: ignore[override]
        drawn = np.asarray(self).take(indices, axis).view(_Numbered)
        drawn.rows = indices
        return drawn


def with_row_numbers(columns: Columns) -> Columns:
    return columns | {"endog": columns["endog"].view(_Numbered)}


def split_row_numbers(resample: Columns) -> tuple[Columns, Array | None]:
    """The plain columns, and the rows that were drawn, if those are known."""
    response = resample["endog"]
    if not isinstance(response, _Numbered):
        return resample, None
    return resample | {"endog": np.asarray(response)}, response.rows


@dataclass(frozen=True, eq=False)
class Frames:
    """A copy of the formula's data, on the rows that the fit kept."""

    kept: Any = None  # A container of rows; None for a fit that has no such data.
    refusal: str = ""  # Why there are no frames, if so.
    response: Any = None  # The column that is the response, if one is.
    behind_response: tuple[Any, ...] = ()  # Otherwise, the columns that serve only to compute it.
    ids: Mapping[Any, str] = field(default_factory=dict)  # From a column to GROUP or CLUSTER.

    def drawn(self, data: Any, columns: Columns, rows: Array | None) -> Any:
        """The frame of resampled cases. `data` is the refit's ``model.data``."""
        if self.kept is None:
            return self._without_formula(data)
        if rows is None:
            raise ValueError(
                "The scheme makes new data and draws no rows, so refits have no model.data.frame. "
                "Read model.endog and model.exog instead."
            )
        frame = self._take(rows, data)
        for name, key in self.ids.items():
            original = np.asarray(self.kept.column(name))
            copies = drawn_groups(columns) if key == GROUP else columns[CLUSTER]
            drawn = original[rows]
            labels = told_apart(drawn, copies, original)
            if labels is not drawn:
                frame = self.kept.with_labels(frame, name, labels)
        return frame

    def with_response(self, data: Any, response: Array) -> Any:
        """The frame of all the rows, with a new response."""
        if self.kept is None:
            return self._without_formula(data)
        frame = self._take(np.arange(self.kept.n), data)
        if self.response is None:
            return frame
        return self.kept.with_labels(frame, self.response, response.copy())

    def _take(self, rows: Array, data: Any) -> Any:
        frame = self.kept.take(rows)
        if is_pandas(frame, "DataFrame"):
            frame.index = data.row_labels
        return frame

    def _without_formula(self, data: Any) -> Any:
        """The response and the design matrix, which are all that a fit of arrays knows."""
        import pandas as pd

        if self.refusal:
            raise ValueError(self.refusal)
        response = pd.DataFrame(data.endog, data.row_labels, np.atleast_1d(data.ynames))
        if data.exog is None:
            return response
        design = pd.DataFrame(data.exog, data.row_labels, _regressor_names(data))
        return pd.concat([response, design], axis=1)


def _regressor_names(data: Any) -> list[Any]:
    """A model of a series lists its lags too, but its regressors keep their own names."""
    if is_pandas(data.orig_exog, "DataFrame"):
        return list(data.orig_exog.columns)
    return data.xnames[: data.exog.shape[1]]


def read_frames(rows: FitRows, columns: Columns, clusters: Any) -> Frames:
    if rows.table is None:
        return Frames()
    positions = rows.in_frame
    if positions is None or rows.have_moved(positions, codes=np.arange(rows.n)):
        return Frames(
            refusal="The formula's data were sorted or changed after the fit, so refits have no "
            "model.data.frame. Fit the model again on the data as they are now."
        )
    table = rows.table.iloc[positions]
    if is_pandas(rows.frame, "DataFrame"):
        kept = as_rows(table)
    elif isinstance(rows.frame, Mapping):
        kept = as_rows({name: np.asarray(rows.frame[name])[positions] for name in table})
    else:
        kept = as_rows(as_rows(rows.frame).take(positions))

    left, _, right = rows.formula.partition("~")
    regressors = named_in(right, table)
    outcomes = [name for name in named_in(left, table) if name not in regressors]
    # New ids in a column that the formula reads would change what it predicts.
    others = [name for name in table if name not in (*regressors, *outcomes)]
    ids = _id_columns(table, others, rows, columns, clusters)
    if len(outcomes) == 1 and np.array_equal(table[outcomes[0]], columns["endog"]):
        return Frames(kept, response=outcomes[0], ids=ids)
    return Frames(kept, behind_response=tuple(outcomes), ids=ids)


def _id_columns(
    table: Any, names: list[Any], rows: FitRows, columns: Columns, clusters: Any
) -> dict[Any, str]:
    """The first of these columns to hold the fit's groups, and likewise the clusters."""
    wanted = {}
    if GROUP in rows.family.levels:
        wanted[GROUP] = rows.family.levels[GROUP][columns[GROUP]]
    if clusters is not None:
        wanted[CLUSTER] = np.asarray(rows.values(clusters, "clusters"))
    elif CLUSTER in columns and GROUP not in columns:
        wanted[CLUSTER] = np.asarray(rows.family.own_clusters(rows.fit, columns))
    if is_name(clusters) and clusters in names:
        names = [clusters, *names]
    ids: dict[Any, str] = {}
    for key, labels in wanted.items():
        matches = (name for name in names if _holds(table[name], labels))
        first = next(matches, None)
        if first is not None:
            ids.setdefault(first, key)
    return ids


def _holds(column: Any, labels: Array) -> bool:
    if column.ndim != 1 or column.isna().any():
        return False
    return np.array_equal(np.asarray(column, object), np.asarray(labels, object).ravel())


def attach_frame(data: Any, make: Callable[[Any], Any]) -> None:
    """Give a refit's ``model.data`` a frame, which is made only if the statistic reads it."""
    data.__class__ = _with_frame(data.__class__)
    data.make_frame = make


@cache
def _with_frame(kind: type) -> type:
    def frame(data: Any) -> Any:
        return data.make_frame(data)

    def reduce(data: Any, protocol: int) -> tuple[Any, ...]:
        """A copy or a pickle is of statsmodels' own class."""
        state = data.__getstate__() | {"frame": data.frame}
        del state["make_frame"]
        return object.__new__, (kind,), state

    return type(kind.__name__, (kind,), {"frame": cached_property(frame), "__reduce_ex__": reduce})

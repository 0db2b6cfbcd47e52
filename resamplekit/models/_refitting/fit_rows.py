"""Matching the user's variables, such as strata or clusters, to the rows that a fit kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import is_name, is_pandas, level_codes, list_labels, misaligned
from resamplekit.errors import Note
from resamplekit.models._refitting.columns import same_groups
from resamplekit.models._refitting.family import Family
from resamplekit.models._refitting.formula import named_in, then_and_now


@dataclass(frozen=True, eq=False)
class FitRows:
    """A fit keeps the user's own frame, which has the dropped rows too, and may have changed since."""

    fit: Any
    family: Family

    @property
    def n(self) -> int:
        return len(self.fit.model.endog)

    @property
    def index(self) -> Any:
        """The pandas labels of the rows that were kept, or None."""
        return self.fit.model.data.row_labels

    @property
    def labels(self) -> Any:
        """The index or, without one, the places of the kept rows if any were dropped."""
        if self.index is not None:
            return self.index
        return self._by_position(self.n + len(self._dropped)) if self._dropped else None

    @property
    def frame(self) -> Any:
        """The formula's data, or None."""
        return getattr(self.fit.model.data, "frame", None)

    @property
    def formula(self) -> str:
        return str(getattr(self.fit.model, "formula", ""))

    @cached_property
    def column_names(self) -> list[Any]:
        if isinstance(self.frame, Mapping):
            return list(self.frame)
        return list(getattr(self.frame, "columns", []))

    @cached_property
    def table(self) -> Any:
        """The formula's data as a pandas frame, or None. Of a dict, that is its full-length vectors."""
        import pandas as pd

        if is_pandas(self.frame, "DataFrame"):
            return self.frame
        vectors = {name: self.frame[name] for name in self.column_names}
        vectors = {name: np.asarray(each) for name, each in vectors.items() if np.ndim(each) == 1}
        lengths = [len(vectors[name]) for name in named_in(self.formula, vectors)]
        if not lengths:
            return None
        full_length = max(lengths)
        return pd.DataFrame({name: v for name, v in vectors.items() if len(v) == full_length})

    @cached_property
    def in_frame(self) -> Array | None:
        """The position of each kept row in the formula's data, if that can be told."""
        if self.table is None:
            return None
        rows = self._by_index(self.frame)
        if rows is None:
            rows = self._by_position(len(self.table))
        if rows is None:  # GEE does not record the rows that its formula dropped.
            complete = self.table[named_in(self.formula, self.table)].notna().all(axis=1)
            rows = np.flatnonzero(complete)
        return rows if len(rows) == self.n else None

    def codes(self, variable: Any, name: str) -> Array:
        """A code for each row that the fit kept."""
        return level_codes(self.values(variable, name), name)

    def values(self, variable: Any, name: str) -> Any:
        """The value for each row that the fit kept. `name` is what errors call the variable."""
        column = self._column(variable, name) if is_name(variable) else variable
        rows = self._by_index(column)
        if rows is not None:
            kept = column.iloc[rows]
        else:
            rows = self._positions(len(column), name)
            kept = column if len(column) == self.n else np.asarray(column, dtype=object)[rows]
        codes = level_codes(kept, name)
        if is_pandas(variable, "Series", "DataFrame"):
            self._check_order(variable, kept, name)
        if self._from_a_changed_frame(column, rows, codes):
            raise ValueError(
                f"The formula's data were sorted or changed after the fit, so {name} can no longer be "
                "matched to the fit's rows. Fit the model again on the data as they are now."
            )
        return kept

    def about_order(self, **variables: Any) -> list[Note]:
        """For indexes that cannot be matched by label: the fit has none, or its labels repeat."""
        if self.index is not None and self.index.is_unique:
            return []
        return misaligned({"the fit's data": self.fit.model.data.orig_endog, **variables})

    def have_moved(self, rows: Array, codes: Array) -> bool:
        """Whether these rows of the frame no longer hold the fit's rows, group by group."""
        then, now = then_and_now(self.fit.model.data, self.table, rows)
        if np.allclose(then, now, rtol=1e-9, atol=0):
            return False
        return not _groups_keep_their_rows(then, now, codes)

    @property
    def _dropped(self) -> list[int]:
        return list(getattr(self.fit.model.data, "missing_row_idx", []))

    def _column(self, label: Any, name: str) -> Any:
        if label in self.column_names:
            return self.frame[label]
        if label in self.family.lost_variables:
            return self.family.lost_variables[label]
        if not self.column_names:
            cure = "Pass a label per row."
        else:
            cure = f"They are {list_labels(self.column_names)}."
        if self.column_names and self.family.trims_frame:
            cure += (
                ' With missing="drop", statsmodels keeps only the columns in the formulas, so pass '
                f"the column itself: {name}=data[{label!r}]."
            )
        raise ValueError(f"{name}={label!r} is not a column of the formula's data. {cure}")

    def _by_index(self, column: Any) -> Array | None:
        if not is_pandas(column, "Series", "DataFrame") or self.index is None:
            return None
        if not column.index.is_unique or not self.index.isin(column.index).all():
            return None
        return column.index.get_indexer(self.index)

    def _by_position(self, length: int) -> Array | None:
        """The kept rows among so many, from statsmodels' record of those that it dropped."""
        if length == self.n:
            return np.arange(length)
        if length == self.n + len(self._dropped):
            return np.delete(np.arange(length), self._dropped)
        return None

    def _without_record(self, length: int) -> Array | None:
        """The kept rows among so many, where statsmodels has no record of those that it dropped."""
        if self.table is None or length < self.n:
            return None
        if length == len(self.table):
            rows = self.in_frame
        elif self.family.trims_frame and self.index.dtype.kind in "iu":
            rows = np.asarray(self.index, np.int64)  # A default index still holds the positions.
        else:
            return None
        if rows is None or rows[0] < 0 or rows[-1] >= length or (np.diff(rows) <= 0).any():
            return None
        return rows

    def _positions(self, length: int, name: str) -> Array:
        rows = self._by_position(length)
        if rows is None:
            rows = self._without_record(length)
        if rows is not None:
            return rows
        size = f"{self.n:,} rows"
        if self._dropped:
            size += f", or {self.n + len(self._dropped):,} with those that it dropped"
        raise ValueError(
            f"{name} has {length:,} labels, but the fit has {size}. Pass a label per row, a Series "
            "with the data's index, or the name of one column."
        )

    def _check_order(self, variable: Any, kept: Any, name: str) -> None:
        """Refuse a pandas object that gives other values by position than by label."""
        rows = self._by_position(len(variable))
        if rows is None or self._by_index(variable) is None:
            return
        if not np.array_equal(np.asarray(kept), np.asarray(variable)[rows]):
            raise ValueError(
                f"The index of {name} is in another order than the fit's rows. Pass the column's name, "
                "or reorder it with .loc; to match by position, pass .to_numpy()."
            )

    def _from_a_changed_frame(self, column: Any, rows: Array, codes: Array) -> bool:
        if self.table is None or len(self.table) != len(column) or not self.have_moved(rows, codes):
            return False
        # Labels that were set aside before the change are still right.
        return any(same_groups(np.asarray(column), v.to_numpy()) for _, v in self.table.items())


def _groups_keep_their_rows(then: Array, now: Array, codes: Array) -> bool:
    """Whether enough variables to tell the rows apart still have the same values in each group.

    Ranks are compared, so that a column may have been rescaled or logged.
    """
    ranks = _ranks(then)
    group_starts = len(codes) * codes.astype(np.int64)
    before = np.sort(ranks + group_starts)
    after = np.sort(_ranks(now) + group_starts)
    intact = ranks[(before == after).all(axis=1)]
    if not len(intact):
        return False
    return len(np.unique(intact.T, axis=0)) == len(np.unique(then, axis=0))


def _ranks(matrix: Array) -> Array:
    """A row of dense ranks for each column."""
    return np.array([np.unique(column, return_inverse=True)[1] for column in matrix.T])

"""Containers of rows, chosen by position and handed back as the kind that came in."""

import copy
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data.copies import is_pandas, snapshot

_EXACT_BELOW = 2**53  # From here on, float64 merges whole numbers.
_SMALL_FRAME = 2**15  # Values. Up to here, pandas spends more time on its checks than on copying.
_GATHERED = 2**18  # Values taken at a time.
INDEX = ("the index",)  # Stands for a pandas index among the names of columns.


class Rows(ABC):
    """A private copy of one argument of the statistic."""

    def __init__(self, data: Any, n: int) -> None:
        self.data = data
        self.n = n

    @abstractmethod
    def take(self, index: Array) -> Any:
        """A new container with these rows."""

    def take_each(self, indices: Iterable[Array]) -> Iterable[Any]:
        return map(self.take, indices)

    def whole(self) -> Any:
        """A copy that the statistic is free to change."""
        return self.take(np.arange(self.n))

    def column_names(self) -> list[Any]:
        return []

    def column(self, name: Any) -> Any:
        return self.data[name]

    def arrays(self) -> Iterable[Any]:
        """The contents, column by column where the columns may differ in type."""
        names = self.column_names()
        return map(self.column, names) if names else [self.data]

    def holding(self, values: list[Any]) -> Any:
        """A vector of this kind with these values."""
        kind = np.asarray(self.data).dtype
        return np.array(values, kind if kind.kind in "biuf" else None)

    def labels(self) -> dict[Any, Any]:
        """The named columns, and an index that travels with the rows."""
        return {name: self.column(name) for name in self.column_names()}

    def with_column(self, sample: Any, name: Any, index: Array) -> Any:
        """`sample`, with one column taken from other rows."""
        return self.with_labels(sample, name, self.column(name)[index])

    def with_labels(self, sample: Any, name: Any, values: Array) -> Any:
        """`sample`, with new values under a key of `labels`."""
        sample[name] = values
        return sample


class ArrayRows(Rows):
    """NumPy arrays, masked or not, and pandas' extension arrays and indexes."""

    def take(self, index: Array) -> Any:
        return self.data.take(index, axis=0)

    def whole(self) -> Any:
        return self.data.copy()

    def take_each(self, indices: Iterable[Array]) -> Iterable[Any]:
        is_plain_vector = type(self.data) is np.ndarray and self.data.ndim == 1
        if is_plain_vector and isinstance(indices, np.ndarray):
            return self.data.take(indices)  # One gather for the batch; iterating yields its rows.
        return super().take_each(indices)


class RecordRows(ArrayRows):
    def column_names(self) -> list[Any]:
        return list(self.data.dtype.names)

    def arrays(self) -> Iterable[Any]:
        return [self.data]


class SparseRows(Rows):
    def take(self, index: Array) -> Any:
        return self.data[index]

    def arrays(self) -> Iterable[Any]:
        return self.data.data, self.data.indices, self.data.indptr


class PandasRows(Rows):
    """Handled without narwhals, which rejects duplicate column names."""

    def __init__(self, data: Any) -> None:
        super().__init__(snapshot(data), len(data))
        self.range_index = sys.modules["pandas"].RangeIndex
        self.renumber = has_default_index(data)

    def take(self, index: Array) -> Any:
        sample = self.data.take(index)
        if self.renumber:
            sample.index = self.range_index(len(index))
        return sample

    def take_each(self, indices: Iterable[Array]) -> Iterable[Any]:
        if isinstance(indices, np.ndarray) and indices.ndim == 2 and len(indices) > 2:
            if self._is_bare and self._is_matrix:
                return self._from_matrix(indices)
            if self._is_bare and self.renumber:
                return self._from_one_take(indices)
        return super().take_each(indices)

    @cached_property
    def _is_bare(self) -> bool:
        """Whether it is small, and holds nothing but values and labels."""
        data = self.data
        pandas = sys.modules["pandas"]
        return (
            type(data) in (pandas.DataFrame, pandas.Series)
            and 0 < data.size <= _SMALL_FRAME
            and not data.attrs
            and data.flags.allows_duplicate_labels
        )

    @cached_property
    def _is_matrix(self) -> bool:
        kinds = set(self.data.dtypes) if self.data.ndim == 2 else set()
        if len(kinds) != 1 or not all(isinstance(k, np.dtype) and k.kind in "biuf" for k in kinds):
            return False
        # Sums along a row round by the layout in memory, so it must be the one that `take` gives.
        return bool(self.data.take([0, 0]).to_numpy().T.flags.c_contiguous)

    def _from_matrix(self, indices: Array) -> Iterator[Any]:
        data = self.data
        numbers = self.range_index(indices.shape[1])
        by_column = np.ascontiguousarray(data.to_numpy().T)
        for index in indices:
            labels = numbers.view() if self.renumber else data.index.take(index)
            values = by_column.take(index, axis=1).T
            yield type(data)(values, index=labels, columns=data.columns.view(), copy=False)

    def _from_one_take(self, indices: Array) -> Iterator[Any]:
        size = indices.shape[1]
        numbers = self.range_index(size)
        step = max(1, _GATHERED // self.data.size)
        for first in range(0, len(indices), step):
            some = indices[first : first + step]
            stacked = self.data.take(some.ravel())
            for j in range(len(some)):
                # A view would lie otherwise in memory, and so could round otherwise.
                sample = stacked.iloc[j * size : (j + 1) * size].copy()
                sample.index = numbers.view()
                yield sample

    def whole(self) -> Any:
        return self.data.copy(deep=True)

    def column_names(self) -> list[Any]:
        return list(getattr(self.data, "columns", []))

    def with_column(self, sample: Any, name: Any, index: Array) -> Any:
        return self.with_labels(sample, name, self.data[name].array.take(index))

    def holding(self, values: list[Any]) -> Any:
        series = sys.modules["pandas"].Series(super().holding(values))
        is_categorical = self.data.ndim == 1 and self.data.dtype == "category"
        levels = self.data.dtype.categories if is_categorical else ()
        return series.astype(self.data.dtype) if set(values) <= set(levels) else series

    def labels(self) -> dict[Any, Any]:
        if self.renumber:
            return super().labels()
        return {INDEX: self.data.index} | super().labels()

    def with_labels(self, sample: Any, name: Any, values: Array) -> Any:
        if name is not INDEX:
            return super().with_labels(sample, name, values)
        single = sample.index.nlevels == 1
        return sample.set_axis(values).rename_axis(sample.index.name if single else None)


class FrameRows(Rows):
    """Polars, and any other frame or series that narwhals knows."""

    def __init__(self, frame: Any) -> None:
        # Gathering copies the buffers, which may be shared with the caller's NumPy arrays.
        super().__init__(frame[np.arange(len(frame))].to_native(), len(frame))

    @property
    def frame(self) -> Any:
        return _as_frame(self.data)

    def take(self, index: Array) -> Any:
        return self.frame[index].to_native()

    def column_names(self) -> list[Any]:
        return list(getattr(self.frame, "columns", []))

    def with_column(self, sample: Any, name: Any, index: Array) -> Any:
        return _as_frame(sample).with_columns(self.frame[name][index]).to_native()

    def with_labels(self, sample: Any, name: Any, values: Array) -> Any:
        import narwhals

        column = narwhals.new_series(name, values, backend=self.frame.implementation)
        return _as_frame(sample).with_columns(column).to_native()


class ColumnRows(Rows):
    """A dict of columns."""

    def __init__(self, data: Mapping[Any, Any], name: str) -> None:
        self.columns = {key: as_rows(value, f"{name}[{key!r}]") for key, value in data.items()}
        lengths = {key: rows.n for key, rows in self.columns.items()}
        if len(set(lengths.values())) > 1:
            raise ValueError(
                f"The columns of {name} differ in length: {lengths}. Give each column one value "
                "per row, or pass separate samples as a tuple with paired=False."
            )
        plain = {key: rows.data for key, rows in self.columns.items()}
        super().__init__(plain, max(lengths.values(), default=0))

    def take(self, index: Array) -> Any:
        return {key: rows.take(index) for key, rows in self.columns.items()}

    def column_names(self) -> list[Any]:
        return list(self.columns)

    def with_column(self, sample: Any, name: Any, index: Array) -> Any:
        return self.with_labels(sample, name, self.columns[name].take(index))


def has_default_index(data: Any) -> bool:
    """Whether it is a pandas object whose index only numbers the rows, as a resample's then does."""
    if not is_pandas(data, "Series", "DataFrame") or not is_pandas(data.index, "RangeIndex"):
        return False
    return (data.index.start, data.index.step, data.index.name) == (0, 1, None)


def as_rows(data: Any, name: str = "data") -> Rows:
    """Copy `data` into the container that suits it."""
    if isinstance(data, Sequence) and not isinstance(data, str | bytes):
        data = list_to_array(data)
    if isinstance(data, np.ndarray) and data.ndim > 0:
        kind = RecordRows if data.dtype.names else ArrayRows
        return kind(snapshot(data), len(data))
    if isinstance(data, Mapping):
        return ColumnRows(data, name)
    if is_pandas(data, "Series", "DataFrame"):
        return PandasRows(data)
    if _is_pandas_array(data):
        return ArrayRows(copy.deepcopy(data), len(data))
    if hasattr(data, "tocsr"):
        return SparseRows(data.tocsr(copy=True), data.shape[0])
    frame = _as_frame(data)
    if frame is not data:
        return FrameRows(frame)
    raise TypeError(
        f"{name} must have rows in memory: a list, an array, a pandas or polars object or a dict of "
        f"columns; got {type(data).__module__.split('.')[0]}'s {type(data).__name__}. Call .collect() "
        "on a lazy frame first, or .compute() on one of Dask's."
    )


def list_to_array(items: Sequence[Any]) -> Array:
    """Like ``np.array``, but ragged items stay whole, and NaN or 1 among strings stays itself."""
    try:
        array = np.array(items)
    except ValueError:
        return np.fromiter(items, dtype=object, count=len(items))
    if array.dtype.kind == "U":
        objects = np.array(items, dtype=object)
        if not all(isinstance(item, str) for item in objects.flat):
            return objects
    # NumPy makes floats of a list with whole numbers on both sides of 2**63.
    if array.dtype.kind == "f" and array.size and np.abs(array).max() >= _EXACT_BELOW:
        objects = np.array(items, dtype=object)
        if is_too_wide(objects):
            exact = np.frompyfunc(int, 1, 1)(objects)
            return exact.astype(np.uint64) if array.min() >= 0 else exact
    return array


def is_too_wide(array: Array) -> bool:
    """Whether these are whole numbers that float64 may merge."""
    kind = array.dtype.kind
    whole = kind in "iu" or (kind == "O" and all(isinstance(v, Integral) for v in array.flat))
    return whole and max(int(array.max()), -int(array.min())) >= _EXACT_BELOW


def _is_pandas_array(data: Any) -> bool:
    pandas = sys.modules.get("pandas")
    if pandas is None:
        return False
    return isinstance(data, pandas.Index | pandas.api.extensions.ExtensionArray)


def _as_frame(data: Any) -> Any:
    import narwhals

    return narwhals.from_native(data, eager_only=True, allow_series=True, pass_through=True)

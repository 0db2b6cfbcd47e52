"""Shapes, conversions, and putting statistics together."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._stand_in import Held
from resamplekit.tracing._values.reducing import count
from resamplekit.tracing._values.rows import Rows, elementwise, joined, lined_up
from resamplekit.tracing._values.summaries import (
    Number,
    Table,
    as_summary,
    numbers_of,
    on_summaries,
    tape_of,
)
from resamplekit.tracing._vocabulary.table import attribute, function, harmless, method


@dataclass(frozen=True, eq=False)
class Transposed(Held):
    """``matrix.T``, whose items are its columns."""

    columns: tuple[Rows, ...]


def as_array(item: Any) -> Any:
    """What NumPy makes of it. Constants stay as they are."""
    if isinstance(item, Rows):
        return item.as_array()
    if isinstance(item, Table):
        return replace(item, places=np.asarray(item.places))
    return item


@function("numpy", "array", "asarray")
def _array(items: Any, dtype: Any = None) -> Any:
    if isinstance(items, Number):
        raise UntraceableError("it makes an array with no axes")
    if isinstance(items, list | tuple):
        items = as_summary(tape_of(items), items)
    array = as_array(items)
    if dtype is None:
        return array
    if np.dtype(dtype) != np.float64:
        raise UntraceableError(f"it makes an array of {dtype}")
    if isinstance(array, Rows) and array.is_fixed:
        return array.holding(array.data.astype(np.float64))
    return elementwise(np.multiply, np.multiply, array, np.float64(1))


@method((Rows, Table), "to_numpy")
def _to_numpy(items: Any, dtype: Any = None) -> Any:
    return _array(items, dtype)


@attribute((Rows, Table), "values")
def _values(items: Any) -> Any:
    if isinstance(items, Rows) and not isinstance(items.data.values, np.ndarray):
        return _extension_array(items)
    return as_array(items)


def _extension_array(rows: Rows) -> Rows:
    """Text with nothing missing compares as an array of objects does."""
    if rows.data.dtype != "str" or rows.data.hasnans:
        raise UntraceableError(f".values of a column of type {rows.data.dtype} is no NumPy array")
    return rows.as_array()


@method((Rows, Table), "copy")
def _copy(items: Any) -> Any:
    return items


@method(Table, "tolist", "to_list")
def _to_list(table: Table) -> list[Any]:
    return [
        _as_python(each) if isinstance(each, Number) else _to_list(each) for each in _items(table)
    ]


@method(Table, "to_dict")
def _to_dict(table: Table) -> dict[Any, Number]:
    return dict(zip(table.places.index, _to_list(table), strict=True))


@method(Number, "item")
def _as_python(number: Number) -> Number:
    return number.as_type(np.asarray(number.value.example).item())


@method(Table, "__iter__")
def _items(table: Table) -> list[Any]:
    if table.is_labelled and table.places.ndim == 2:
        raise UntraceableError("it loops over a frame")
    items = [table.rearranged(each) for each in np.asarray(table.places)]
    return [_as_python(each) for each in items] if table.is_labelled else items  # type: ignore[arg-type]


@function("builtins", "len")
def length(items: Any) -> Any:
    if isinstance(items, Rows):
        return count(items)
    return len(items.places if isinstance(items, Table) else items)


@function("numpy", "shape")
@attribute((Rows, Table), "shape")
def _shape(items: Any) -> tuple[Any, ...]:
    if isinstance(items, Table):
        return tuple(items.places.shape)
    return (count(items), *items.data.shape[1:])


@function("numpy", "size")
@attribute((Rows, Table), "size")
def _size(items: Any) -> Any:
    if isinstance(items, Table):
        return int(items.places.size)
    if items.data.ndim == 1:
        return count(items)
    return on_summaries(int.__mul__, np.multiply, count(items), items.data.shape[1])


@attribute((Rows, Table), "ndim")
def _ndim(items: Any) -> int:
    return int(items.places.ndim if isinstance(items, Table) else items.data.ndim)


@attribute((Rows, Table), "T")
def _transposed(items: Any) -> Any:
    if isinstance(items, Table):
        return items.rearranged(items.places.T)
    if items.data.ndim == 1:
        return items
    if items.is_frame:
        raise UntraceableError("it transposes a frame")
    return Transposed(tuple(items.columns()))


@method(Transposed, "__iter__")
def _columns(transposed: Transposed) -> tuple[Rows, ...]:
    return transposed.columns


@method(Transposed, "__getitem__")
def _column(transposed: Transposed, place: int) -> Rows:
    return transposed.columns[int(place)]


@function("numpy", "ravel")
@method((Rows, Table), "ravel", "flatten")
def _ravel(items: Any) -> Any:
    items = as_array(items)
    if isinstance(items, Table):
        return items.rearranged(items.places.ravel())
    if items.data.ndim == 2 and items.data.shape[1] != 1:
        raise UntraceableError("it flattens a matrix of rows")
    return items if items.data.ndim == 1 else items.column(0)


@function("numpy", "concatenate", "hstack")
def _concatenate(parts: Any) -> Any:
    if any(isinstance(part, Rows) for part in parts):
        return joined([as_array(part) for part in parts])
    summaries = [as_summary(tape_of(parts), part) for part in parts]
    if any(isinstance(each, Table) and each.places.ndim > 1 for each in summaries):
        raise UntraceableError("it joins matrices of statistics")
    return _array([number for each in summaries for number in numbers_of(each)])


@function("numpy", "column_stack")
def _column_stack(columns: Any) -> Rows:
    arrays = [as_array(column) for column in columns]
    if not all(each.is_fixed for each in arrays):
        raise UntraceableError("it stacks rows that depend on a statistic of the rows")
    return lined_up(arrays).holding(np.column_stack([each.read() for each in arrays]))


@function("pandas", "Series")
def _series(data: Any, index: Any = None, *, name: Any = None) -> Table:
    import pandas as pd

    if isinstance(data, dict) and index is None:
        index, data = pd.Series(dict.fromkeys(data, 0)).index, list(data.values())
    if not isinstance(data, list | tuple) and not (
        isinstance(data, Table) and not data.is_labelled
    ):
        raise UntraceableError("pd.Series is traced for a dict, list or array of statistics")
    table = _array(data)
    return replace(table, places=pd.Series(table.places, index))


@function("numpy", "diag")
def _diagonal(table: Table) -> Any:
    if table.places.ndim != 2:
        raise UntraceableError("it makes a diagonal matrix")
    return table.rearranged(np.diag(table.places))


harmless("numpy", "arange", "linspace", "triu_indices", "tril_indices")

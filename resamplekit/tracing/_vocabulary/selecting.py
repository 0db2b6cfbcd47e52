"""Picking columns by name or place, rows by a mask, and the entries of a table of statistics."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NoReturn

import numpy as np

from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._stand_in import COLUMN, Held, not_in_vocabulary
from resamplekit.tracing._values.rows import Rows, masked
from resamplekit.tracing._values.summaries import Table
from resamplekit.tracing._vocabulary.table import attribute, method


@dataclass(frozen=True, eq=False)
class Indexer(Held):
    """``.loc`` and its kin."""

    target: Rows | Table
    name: str


for _name in ("loc", "iloc", "at", "iat"):
    attribute((Rows, Table), _name)(partial(Indexer, name=_name))


@attribute(Rows, COLUMN)
def named_column(rows: Rows, name: str) -> Rows:
    if rows.is_frame and name in rows.data.columns and not hasattr(type(rows.data), name):
        return rows.column(name)
    if rows.is_frame and not hasattr(type(rows.data), name):
        raise UntraceableError(f"the frame has no column {name!r}")
    raise not_in_vocabulary(f".{name}")


@attribute(Table, COLUMN)
def _named_entry(table: Table, name: str) -> Any:
    if table.is_labelled and name in table.places and not hasattr(type(table.places), name):
        return table.rearranged(table.places[name])
    raise not_in_vocabulary(f".{name}")


class _Names(tuple[Any, ...]):
    """A frame's ``columns``, which pandas compares one by one."""

    def __eq__(self, other: object) -> NoReturn:
        raise UntraceableError("it computes with the names of the columns")

    __ne__ = __add__ = __mul__ = __eq__
    __hash__ = tuple.__hash__


attribute(Rows, "columns")(lambda frame: _Names(frame.data.columns))


@method(Rows, "__getitem__")
def _getitem(rows: Rows, key: Any) -> Rows:
    if isinstance(key, Rows):
        return masked(rows, key)
    if rows.is_frame:
        return by_name(rows, key)
    if not rows.is_pandas and isinstance(key, tuple) and len(key) == 2:
        return _by_place(_some_rows(rows, key[0], key[1]), key[1])
    return _some_rows(rows, key)


@method(Table, "__getitem__")
def _entries(table: Table, key: Any) -> Any:
    return table.rearranged(table.places[_constant(key)])


@method(Indexer, "__getitem__")
def _indexed(indexer: Indexer, key: Any) -> Any:
    target = indexer.target
    if isinstance(target, Table):
        return target.rearranged(getattr(target.places, indexer.name)[_constant(key)])
    if not isinstance(key, tuple):
        return _some_rows(target, key)
    rows, columns = key
    if indexer.name == "iloc":
        columns = target.data.columns[_constant(columns)]
    elif isinstance(columns, slice):
        columns = target.data.loc[:, columns].columns
    return _some_rows(by_name(target, columns if np.isscalar(columns) else list(columns)), rows)


def by_name(frame: Rows, key: Any) -> Rows:
    if np.isscalar(key):
        return frame.column(key)
    if not isinstance(key, list) or not all(type(name) in (str, int) for name in key):
        raise UntraceableError(
            "it picks rows by their place or label, which depends on their order"
        )
    if len(set(key)) < len(key):
        raise UntraceableError("it picks a column twice")
    frame.charge(4)
    varying = {name: value for name, value in frame.varying_columns.items() if name in key}
    return replace(frame, data=frame.data[key], varying_columns=varying)


def _some_rows(rows: Rows, key: Any, columns: Any = 0) -> Rows:
    if isinstance(key, slice) and key == slice(None):
        return rows
    if not isinstance(columns, int | slice):  # NumPy would pair them with the rows.
        raise UntraceableError("it indexes rows and columns by arrays at once")
    return masked(rows, key)


def _by_place(matrix: Rows, columns: Any) -> Rows:
    if type(columns) is int and matrix.data.ndim == 2:
        return matrix.column(columns)
    if not matrix.is_fixed:
        raise UntraceableError("it reshapes rows that depend on a statistic of the rows")
    return matrix.holding(matrix.data[:, _constant(columns)])


def _constant(key: Any) -> Any:
    for part in key if isinstance(key, tuple | list) else [key]:
        if isinstance(part, tuple | list):
            _constant(part)
        elif not (part is None or np.isscalar(part) or isinstance(part, slice | np.ndarray)):
            raise UntraceableError("it picks statistics by their values")
    return key


def _rearranging(name: str, table: Table, *arguments: Any, **options: Any) -> Any:
    if {"inplace", "fill_value", "key"} & options.keys() or (
        name != "reshape" and len(arguments) > 1
    ):
        raise TypeError(*options)
    return table.rearranged(getattr(table.places, name)(*_constant(arguments), **options))


for _name in (
    "unstack",
    "stack",
    "xs",
    "reshape",
    "sort_index",
    "rename",
    "add_prefix",
    "add_suffix",
):
    method(Table, _name)(partial(_rearranging, _name))

"""The columns that a statistic gets, and the groups that it is computed in."""

from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.data.columns import as_vector, check_lengths, crossed_codes, level_codes
from resamplekit.data.dataset import Dataset, is_name
from resamplekit.data.labels import group_names
from resamplekit.data.rows import ArrayRows, as_rows
from resamplekit.errors import TooLargeError

_MOST_GROUPS = 10_000


class Groups(NamedTuple):
    """A code for each row, and the name that each code stands for."""

    codes: Array
    names: tuple[str, ...]


def as_columns_option(columns: Any) -> Any:
    """One name as it is, or several as a list."""
    if columns is None or is_name(columns):
        return columns
    names = list(columns)
    if not names or not all(map(is_name, names)):
        raise TypeError(
            f"columns must be a column's name, or a list of names; got {columns!r:.60}."
        )
    return names


def select(data: Dataset, columns: Any) -> Dataset:
    """The named columns as the arguments. Each independent sample stays one argument."""
    if columns is None:
        return data
    names = [columns] if is_name(columns) else columns
    found = [data.parts(name, "columns") for name in names]
    if not data.independent:
        members = tuple(as_rows(column) for (column,) in found)
        return Dataset(members, is_tuple=len(names) > 1, independent=False)
    samples = []
    for own in zip(*found, strict=True):
        sample = dict(zip(names, own, strict=True)) if len(own) > 1 else own[0]
        samples.append(as_rows(sample))
    return Dataset(tuple(samples), is_tuple=True, independent=True)


def find_groups(data: Dataset, by: Any) -> Groups:
    """The groups that occur, in categorical or else sorted order."""
    if data.independent:
        raise ValueError("by= divides the rows of one data set. Stack the samples, or drop it.")
    variables = by if data.names_columns(by) else [by]
    columns = [_as_label_column(data.parts(variable, "by")[0]) for variable in variables]
    codes = np.zeros(data.n, np.intp)
    for column in columns:
        own = level_codes(column, "by")
        check_lengths(data=data.n, by=len(own))
        codes = crossed_codes(codes, own)
    count = codes.max() + 1
    if count > _MOST_GROUPS:
        raise TooLargeError(
            f"by= has {count:,} groups, and the limit is {_MOST_GROUPS:,}. Bin it first."
        )
    row_of_group = np.empty(count, np.intp)
    row_of_group[codes] = np.arange(data.n)
    names = [group_names(as_vector(as_rows(column).take(row_of_group), "by")) for column in columns]
    return Groups(codes, tuple(", ".join(parts) for parts in zip(*names, strict=True)))


def _as_label_column(values: Any) -> Any:
    """Tuples as one label each. NumPy would make a matrix of them."""
    items = values
    kind = type(getattr(values, "dtype", None)).__name__
    if kind == "List":  # polars holds tuples as lists or as structs.
        items = [None if item is None else tuple(item) for item in values.to_list()]
    elif kind == "Struct":
        items = [None if item is None else tuple(item.values()) for item in values.to_list()]
    if not isinstance(items, list) or not any(isinstance(item, tuple) for item in items[:1]):
        return values
    if len(items[0]) == 1:  # The rows of one column.
        return values
    return np.fromiter(items, object, len(items))


def with_groups(data: Dataset, groups: Groups) -> Dataset:
    """The codes travel with their rows, as a last argument."""
    members = (*data.members, ArrayRows(groups.codes, data.n))
    return Dataset(members, data.is_tuple, False, groups.names)

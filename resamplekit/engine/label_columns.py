"""A statistic's arguments as columns of labels, whether they came as a tuple, a frame or a matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_rows, as_vector, factorize, is_pandas, sort_labels
from resamplekit.statistic import Evaluator, Levels

_MOST_COLUMNS = 4  # Of one frame or matrix. More are covariates, and not a contingency table.


@dataclass(frozen=True, eq=False)
class Argument:
    """Its columns' levels. `table` is the argument itself, unless that is one column."""

    columns: list[Levels]
    table: Any = None

    def holding(self, codes: list[Array]) -> Any:
        """An argument of the same kind, whose rows have these levels in each column."""
        pairs = zip(self.columns, codes, strict=True)
        columns = [as_rows(column.values).take(own) for column, own in pairs]
        if self.table is None:
            return columns[0]
        rows = as_rows(self.table)
        if not rows.column_names():
            return np.column_stack(columns)
        table = rows.take(np.zeros(len(codes[0]), np.intp))
        if is_pandas(table, "DataFrame"):
            table = table.reset_index(drop=True)
        for name, column in zip(rows.column_names(), columns, strict=True):
            table = rows.with_labels(table, name, column)
        return table


def label_columns(evaluator: Evaluator, most_levels: int) -> list[Argument] | None:
    """Of each argument, and last of any groups. None if the data are not labels."""
    kernel = evaluator.parts[0].description.kernel if len(evaluator.parts) == 1 else None
    stated = None if kernel is None else kernel._levels()
    if stated:
        return [Argument([levels]) for levels in stated]
    call = evaluator.call
    # Only a statistic of cell counts vouches that its data are labels: a mean's may be measurements.
    is_built_in = evaluator.is_built_in
    is_known = is_built_in and any(facts.cells for part in evaluator.parts for facts in part.facts)
    own_data = call.own_data if is_built_in else [_binary_part(data) for data in call.own_data]
    by_argument = [_columns_of(data) for data in own_data]
    if max(map(len, by_argument)) > _MOST_COLUMNS:
        return None
    try:
        coded = [[factorize(as_vector(c, "data"), "data") for c in own] for own in by_argument]
    except (TypeError, ValueError):
        return None
    shared = _shared_levels({label for own in coded for _, each in own for label in each}, is_known)
    arguments = []
    for data, columns, own in zip(own_data, by_argument, coded, strict=True):
        recoded = []
        for column, (codes, labels) in zip(columns, own, strict=True):
            levels = shared if shared or is_known else _shared_levels(set(labels), is_known)
            if not 2 <= len(levels) <= most_levels:
                return None
            recoded.append(_recoded(column, codes, labels, levels))
        arguments.append(Argument(recoded, None if columns[0] is data else data))
    if call.data.groups:
        groups = Levels(np.arange(len(call.data.groups)), call.data.originals()[-1])
        arguments.append(Argument([groups]))
    return arguments


def _binary_part(data: Any) -> Any:
    """A frame without its other columns. A function that reads one of those then raises."""
    if not isinstance(data, dict) and len(np.shape(data)) != 2:
        return data
    rows = as_rows(data)
    names = rows.column_names()
    binary = [name for name in names if _is_binary(rows.column(name))]
    if len(binary) in (0, len(names)):
        return data
    if isinstance(data, dict):
        return {name: data[name] for name in binary}
    return data[binary] if is_pandas(data, "DataFrame") else data.select(binary)


def _is_binary(column: Any) -> bool:
    try:
        _, labels = factorize(as_vector(column, "data"), "data")
    except (TypeError, ValueError):
        return False
    return len(labels) <= 2 and bool(_shared_levels(set(labels), is_known=False))


def _columns_of(data: Any) -> list[Any]:
    if type(data) is np.ndarray and data.ndim == 2 and data.shape[1] > 1:
        return list(data.T)
    if isinstance(data, dict) or len(np.shape(data)) == 2:
        rows = as_rows(data)
        return [rows.column(name) for name in rows.column_names()] or [data]
    return [data]


def _shared_levels(labels: set[Any], is_known: bool) -> list[Any]:
    """Labels that any column has are possible in all, and zeros alone imply ones.

    An unknown function's data count as labels only if they are binary.
    """
    if labels <= {0, 1}:
        return [0, 1]
    try:
        found = sort_labels(labels, "data")
    except (TypeError, ValueError):
        return []
    if is_known or (len(found) <= 2 and isinstance(found[0], str)):
        return found
    return []


def _recoded(column: Any, codes: Array, labels: list[Any], levels: list[Any]) -> Levels:
    places = np.array([levels.index(label) for label in labels])
    return Levels(as_rows(column).holding(levels), places[codes])

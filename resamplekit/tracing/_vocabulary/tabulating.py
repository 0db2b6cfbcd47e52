"""Frequency tables, and the tables that pandas builds from groups or from constants."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._stand_in import ConstantSeries, Held, call_back
from resamplekit.tracing._values.groups import Groups
from resamplekit.tracing._values.reducing import count
from resamplekit.tracing._values.rows import Rows, elementwise, masked
from resamplekit.tracing._values.summaries import Number, Table, on_summaries
from resamplekit.tracing._vocabulary.row_wise import notna
from resamplekit.tracing._vocabulary.table import attribute, function, method


@dataclass(frozen=True, eq=False)
class Frequencies(Held):
    """``value_counts()``. Its order changes between resamples, so only its labels may be used."""

    table: Table


@method(Rows, "value_counts")
def _value_counts(rows: Rows, normalize: bool = False) -> Frequencies:
    if rows.is_frame:
        raise TypeError("a frame")
    counts: Any = Groups.of(rows, rows, observed=False).each(count)
    if normalize:
        counts = call_back(lambda table: table / table.sum(), counts)
    in_order = rows.data.value_counts().index
    return Frequencies(counts.rearranged(counts.places.loc[in_order]))


@method(Frequencies, "__getitem__")
def _frequency(frequencies: Frequencies, label: Any) -> Any:
    if not np.isscalar(label):
        raise UntraceableError("the order of value_counts depends on the rows. Use sort_index()")
    return frequencies.table.rearranged(frequencies.table.places[label])


@attribute(Frequencies, "loc")
def _by_label(frequencies: Frequencies) -> Frequencies:
    return frequencies


@method(Frequencies, "sort_index")
def _sorted(frequencies: Frequencies) -> Any:
    return frequencies.table.rearranged(frequencies.table.places.sort_index())


@function("pandas", "crosstab")
def _crosstab(index: Rows, columns: Rows, *, normalize: bool | str = False) -> Any:
    """A cell may be empty, but a resample that lacks a whole row or column is in doubt."""
    import pandas as pd

    is_complete = elementwise(np.logical_and, np.logical_and, notna(index), notna(columns))
    first, second = masked(index, is_complete), masked(columns, is_complete)
    down, across = (Groups.of(each, each, observed=False) for each in (first, second))
    for margin in (down, across):
        margin.each(count)
    cells = [count(first.at(np.intersect1d(a, b))) for a in down.members for b in across.members]
    table = Table.like(pd.DataFrame(0, down.sizes.index, across.sizes.index), cells)
    first.charge(100)
    return call_back(_normalized, table, normalize)


def _normalized(table: Any, normalize: bool | str) -> Any:
    if normalize is False:
        return table
    if normalize == "index":
        return (table.T / table.sum(axis=1)).T
    if normalize == "columns":
        return table / table.sum()
    if normalize is True or normalize == "all":
        return table / table.sum().sum()
    raise TypeError("normalize")


@method(Rows, "pivot_table")
def _pivot_table(frame: Rows, values: str, index: str, columns: str, aggfunc: str = "mean") -> Any:
    if not all(isinstance(each, str) for each in (values, index, columns, aggfunc)):
        raise TypeError("a list")
    frame.charge(40)
    return call_back(lambda d: d.groupby([index, columns])[values].agg(aggfunc).unstack(), frame)


@method(Table, "diff")
def _diff(series: Table) -> Table:
    if series.places.ndim != 1:
        raise TypeError("a frame")
    numbers = [number.as_type(np.float64(1)) for number in series.flat()]
    pairs = zip(numbers[1:], numbers, strict=False)
    changes: list[Any] = [on_summaries(np.subtract, np.subtract, *pair) for pair in pairs]
    missing = Number(series.tape, series.tape.number(np.float64("nan")))
    return Table.like(series.places, [missing, *changes])


@method(Table, "__setitem__")
def _with_column(frame: Table, label: Any, column: Table) -> Table:
    is_frame = frame.is_labelled and frame.places.ndim == 2
    if not is_frame or not np.isscalar(label) or not isinstance(column, Table):
        raise UntraceableError("it assigns to the entries of a table of statistics")
    places = frame.places.copy()
    places[label] = column.places + len(frame.numbers)
    numbers: tuple[Number, ...] = (*frame.numbers, *column.numbers)
    return Table(frame.tape, numbers, places).rearranged(places)  # type: ignore[return-value]


@method(ConstantSeries, "__getitem__")
def _constant(constants: ConstantSeries, label: Any) -> Any:
    if not np.isscalar(label):
        raise UntraceableError("it looks up several labels in a Series. Use .map")
    return constants.series[label]


@method(ConstantSeries, "sum")
def _total(constants: ConstantSeries) -> Any:
    return constants.series.sum()

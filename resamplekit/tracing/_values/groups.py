"""Rows in groups, as after ``groupby``."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.tracing._refusal import MissingGroupError, UntraceableError
from resamplekit.tracing._values.reducing import count_of
from resamplekit.tracing._values.rows import Rows, lined_up
from resamplekit.tracing._values.summaries import Number, Table, on_summaries

_MOST_GROUPS = 200


@dataclass(frozen=True, eq=False)
class Groups:
    rows: Rows
    sizes: Any  # A Series, whose index holds the groups' keys in their sorted order.
    members: tuple[Array, ...]  # Each group's places among the rows.
    key_columns: tuple[Any, ...] | None  # None if a key is no column's name.
    has_tuple_keys: bool  # In a loop, if the keys came as a list.
    are_chosen: bool  # Whether the columns were named. If not, pandas may leave the keys out.

    @classmethod
    def of(cls, rows: Rows, by: Any, **options: Any) -> "Groups":
        keys = by if isinstance(by, list) else [by]
        named = [key for key in keys if not isinstance(key, Rows)]
        if not all(rows.is_frame and np.isscalar(key) and key in rows.data for key in named):
            raise UntraceableError("it groups by something other than columns")
        columns = [key if isinstance(key, Rows) else rows.column(key) for key in keys]
        lined_up([rows, *columns])
        if rows.mask is not None or not all(each.is_fixed for each in (rows, *columns)):
            raise UntraceableError("it groups rows that depend on a statistic of the rows")
        if rows.tape.is_partition:
            raise UntraceableError("a partition of a Dask frame may lack a group. Use by= or masks")
        rows.charge(6)
        rows.tape.has_groups = True
        grouped = rows.data.groupby([column.data for column in columns], **options)
        sizes = grouped.size()
        return cls(
            rows,
            sizes,
            _members(grouped, sizes.to_numpy()),
            key_columns=tuple(named) if len(named) == len(keys) else None,
            has_tuple_keys=isinstance(by, list),
            are_chosen=not rows.is_frame,
        )

    def of_columns(self, rows: Rows) -> "Groups":
        return replace(self, rows=rows, are_chosen=True)

    def each(self, statistic: Callable[[Rows], Any]) -> Table:
        """A Series with a number for each group."""
        tape = self.rows.tape
        before = tape.plain_nanoseconds
        numbers = [self._of_group(statistic, places) for places in self.members]
        tape.plain_nanoseconds = before  # pandas takes all the groups in one pass.
        self.rows.charge(4)
        return Table.like(self.sizes, numbers)

    def aggregate(self, statistic: Callable[[Rows], Any]) -> Table:
        """`statistic` takes a vector. A frame's columns each get their own."""
        if not self.rows.is_frame:
            return self.each(statistic)
        if not self.are_chosen:
            raise UntraceableError("it aggregates a frame without naming the columns")
        columns = self.rows.data.columns
        return self.side_by_side(
            {name: self.of_columns(self.rows.column(name)).each(statistic) for name in columns}
        )

    def side_by_side(self, tables: dict[Any, Table]) -> Table:
        import pandas as pd

        template = pd.DataFrame(0, self.sizes.index, list(tables))
        by_group = zip(*(table.flat() for table in tables.values()), strict=True)
        return Table.like(template, [number for row in by_group for number in row])

    def _of_group(self, statistic: Callable[[Rows], Any], places: Array) -> Number:
        group = self.rows_of(places)
        number = statistic(group)
        if not isinstance(number, Number):
            raise UntraceableError("a function of each group returns something other than a number")
        return replace(number, group_size=count_of(group.tape, group.subset))

    def rows_of(self, places: Array) -> Rows:
        """A resample without the group would lack its label, so the count must not be 0."""
        group = self.rows.at(places)
        on_summaries(np.divide, np.divide, 1.0, count_of(group.tape, group.subset))
        return group


def _members(grouped: Any, sizes: Array) -> tuple[Array, ...]:
    if len(sizes) > _MOST_GROUPS:
        raise UntraceableError(f"it makes more than {_MOST_GROUPS} groups")
    codes = np.nan_to_num(grouped.ngroup().to_numpy(), nan=-1).astype(np.int16)
    order = np.argsort(codes, kind="stable")
    order = order[codes[order] >= 0]
    if not sizes.all() or not np.array_equal(np.bincount(codes[order]), sizes):
        raise MissingGroupError("a group has no rows")
    return tuple(np.split(order, np.cumsum(sizes)[:-1]))

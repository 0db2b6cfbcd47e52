"""What is left once the rows are reduced: numbers, and small tables of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from resamplekit.data import is_pandas
from resamplekit.tracing._program.tape import MOST_STEPS, Tape, Value
from resamplekit.tracing._refusal import MissingGroupError, UntraceableError
from resamplekit.tracing._values.arithmetic import cast, record


@dataclass(frozen=True, eq=False)
class Number:
    tape: Tape
    value: Value
    group_size: "Number | None" = None  # Of the group that it belongs to, if any.

    def as_type(self, example: Any) -> "Number":
        return replace(self, value=cast(self.tape, self.value, example))


@dataclass(frozen=True, eq=False)
class Table:
    """`places` is the array, Series or frame of a plain call, but holds places among `numbers`.

    So the user's own library picks, reshapes and aligns them.
    """

    tape: Tape
    numbers: tuple[Number, ...]
    places: Any

    @classmethod
    def like(cls, template: Any, numbers: Sequence[Number]) -> "Table":
        """With the shape and labels of `template`, and the one type that NumPy would give them."""
        tape = numbers[0].tape
        common = np.result_type(*{type(number.value.example) for number in numbers}).type(1)
        return cls(tape, tuple(number.as_type(common) for number in numbers), _numbered(template))

    @property
    def is_labelled(self) -> bool:
        return not isinstance(self.places, np.ndarray)

    def flat(self) -> list[Number]:
        return [self.numbers[place] for place in np.ravel(self.places).tolist()]

    def rearranged(self, places: Any) -> "Table | Number":
        """`places` came from this table's own, by a step that only moves them."""
        whole = np.asarray(places)
        if whole.dtype.kind != "i" or not whole.size:
            raise MissingGroupError("a table of statistics has labels with no value")
        return (
            self.numbers[int(whole)] if whole.ndim == 0 else Table(self.tape, self.numbers, places)
        )


def as_summary(tape: Tape, item: Any) -> Table | Number:
    """Lists become tables, as for ``np.array``."""
    if isinstance(item, Table | Number):
        return item
    if isinstance(item, np.ndarray) and item.size > MOST_STEPS:
        raise UntraceableError("a large array meets a statistic of the rows")
    if isinstance(item, list | tuple | np.ndarray) and np.iterable(item) and len(item):
        parts = [as_summary(tape, each) for each in item]
        shapes = {np.shape(part.places) if isinstance(part, Table) else () for part in parts}
        if len(shapes) > 1:
            raise UntraceableError("it stacks arrays of different shapes")
        numbers = [number for part in parts for number in numbers_of(part)]
        return Table.like(np.empty((len(parts), *shapes.pop())), numbers)
    return Number(tape, tape.number(item))


def numbers_of(summary: Table | Number) -> list[Number]:
    return summary.flat() if isinstance(summary, Table) else [summary]


def tape_of(items: Iterable[Any]) -> Tape:
    """That of the first stand-in among them, at any depth."""
    pending = list(items)
    while pending:
        item = pending.pop()
        if isinstance(item, Table | Number):
            return item.tape
        if isinstance(item, list | tuple):
            pending += item
    raise UntraceableError("rows are put in a list or a dict")


def on_summaries(
    plain: Callable[..., Any], function: Callable[..., Any], *operands: Any
) -> Table | Number:
    """`plain` is what the user called, and `function` does the same on a batch."""
    tape = tape_of(operands)
    summaries = [as_summary(tape, each) for each in operands]
    tables = [each for each in summaries if isinstance(each, Table)]
    if not tables:
        return _on_numbers(plain, function, [numbers_of(each)[0] for each in summaries])
    zeros = sum(0 * table.places for table in tables)
    columns = [_spread(each, zeros) for each in summaries]
    return Table.like(
        zeros, [_on_numbers(plain, function, row) for row in zip(*columns, strict=True)]
    )


def _on_numbers(
    plain: Callable[..., Any], function: Callable[..., Any], numbers: Sequence[Number]
) -> Number:
    tape = numbers[0].tape
    values = [number.value for number in numbers]
    example = plain(*(value.example for value in values))
    if isinstance(example, np.ndarray):  # As from np.where.
        example = example[()]
    tape.plain_nanoseconds += 100
    group_size = next((number.group_size for number in numbers if number.group_size), None)
    return Number(tape, record(tape, function, values, example), group_size)


def _spread(summary: Table | Number, zeros: Any) -> list[Number]:
    if isinstance(summary, Number):
        return [summary] * np.size(zeros)
    aligned = summary.places + zeros
    if not isinstance(zeros, np.ndarray) and not all(map(_are_equal, aligned.axes, zeros.axes)):
        raise UntraceableError("it combines tables whose levels are in different orders")
    return numbers_of(summary.rearranged(aligned))


def _are_equal(labels: Any, others: Any) -> bool:
    return bool(labels.equals(others)) and (labels.nlevels == 1 or labels.names == others.names)


def _numbered(template: Any) -> Any:
    places = np.arange(np.size(template)).reshape(np.shape(template))
    if is_pandas(template, "Series"):
        return type(template)(places, template.index)
    if is_pandas(template, "DataFrame"):
        return type(template)(places, template.index, template.columns)
    return places

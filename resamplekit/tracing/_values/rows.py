"""Rows of the data, and the steps that treat each row on its own.

Those run once, on the real data and in the user's own library.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.tracing._program.resamples import Subset
from resamplekit.tracing._program.steps import Constant
from resamplekit.tracing._program.tape import Tape, Value
from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._values.arithmetic import record
from resamplekit.tracing._values.summaries import Number, Table, on_summaries

# Nanoseconds that a step takes in a plain call, at the least.
_NUMPY_STEP = 1000
_PANDAS_STEP = 25_000
_EACH_VALUE = 0.5


@dataclass(frozen=True, eq=False)
class Rows:
    """An array, Series or frame, whose first axis runs along `subset`.

    Rows *vary* if they depend on a reduction, as x - x.mean() does. Then `data` only shows their type.
    """

    tape: Tape
    data: Any
    subset: Subset
    index: int | None = (
        None  # pandas objects with the same number have equal labels in any resample.
    )
    varying: Value | None = None  # Of a vector.
    varying_columns: Mapping[Any, Value] = field(default_factory=dict)  # Of a frame.
    mask: Value | None = None  # Which rows are kept, if that varies. `data` still has them all.
    _columns: dict[Any, "Rows"] = field(default_factory=dict, init=False)

    @property
    def is_pandas(self) -> bool:
        return self.index is not None

    @property
    def is_frame(self) -> bool:
        return self.is_pandas and self.data.ndim == 2

    @property
    def is_fixed(self) -> bool:
        return self.varying is None and not self.varying_columns

    def read(self) -> Any:
        """The data, for a step that uses every column."""
        if self.is_frame:
            self.tape.columns_read.update(self.data.columns)
        self.charge()
        return self.data

    def charge(self, steps: float = 1) -> None:
        """Add to the guess at the time of a plain call."""
        fixed = _PANDAS_STEP if self.is_pandas else _NUMPY_STEP
        self.tape.plain_nanoseconds += steps * (
            fixed + _EACH_VALUE * self.data.size * self.tape.scale
        )

    def holding(self, data: Any, varying: Value | None = None) -> "Rows":
        """The same rows, with the values that a row-wise step gave."""
        if np.shape(data)[:1] != (len(self.subset.rows),) or np.ndim(data) > 2:
            raise UntraceableError("a step changes the number of rows, or gives over two axes")
        is_array = type(data) is np.ndarray
        if not is_array and not (self.is_pandas and type(data).__name__ in ("Series", "DataFrame")):
            raise UntraceableError(f"a step turns the rows into a {type(data).__name__}")
        index = None if is_array else self.index
        return Rows(self.tape, data, self.subset, index, varying, mask=self.mask)

    def column(self, label: Any) -> "Rows":
        """By name in a frame, and by place in an array. It is one object, so its steps are shared."""
        if label not in self._columns:
            data = self.data[label] if self.is_pandas else self.data[:, label]
            self._columns[label] = self.holding(data, self.varying_columns.get(label))
        if self.is_pandas:
            self.tape.columns_read.add(label)
            self.tape.plain_nanoseconds += _PANDAS_STEP / 2
        return self._columns[label]

    def columns(self) -> list["Rows"]:
        labels = self.data.columns if self.is_pandas else range(self.data.shape[1])
        return [self.column(label) for label in labels]

    def as_array(self) -> "Rows":
        if not self.is_pandas:
            return self
        if self.varying_columns:
            raise UntraceableError("a frame with a column such as x - x.mean() becomes an array")
        return self.holding(np.asarray(self.read()), self.varying)

    def value(self) -> Value:
        """This vector as an input of the program."""
        if self.varying is not None:
            return self.varying
        example = example_of(self.data)
        values = np.array(self.data, bool if isinstance(example, np.bool_) else np.float64)
        return self.tape.typed(self.tape.record(Constant((), values), self), example)

    def notice_weights(self) -> None:
        """For a step that would weight other rows by these."""
        weights = self.tape.weights_of(self.subset)
        if weights is None or self.data.ndim != 1 or self.data.dtype.kind not in "iuf":
            return
        if self.is_fixed and np.array_equal(self.data, weights) and len(set(weights[:99])) > 1:
            self.tape.applies_weights = True

    def at(self, places: Array) -> "Rows":
        """Some of these rows, which must be fixed and keep their order."""
        self.charge(2)
        return Rows(
            self.tape, self.data.take(places, axis=0), self.subset.where(places), self.index
        )


def example_of(vector: Any) -> Any:
    if (
        vector.ndim != 1
        or not isinstance(vector.dtype, np.dtype)
        or vector.dtype.kind not in "biuf"
    ):
        kind = f"type {vector.dtype}" if vector.ndim == 1 else "several columns"
        raise UntraceableError(f"rows of {kind} meet a statistic of the rows")
    return vector.dtype.type(1)


def lined_up(operands: Sequence[Rows]) -> Rows:
    """One that stands for them all, if they match row by row in every resample."""
    first = max(operands, key=lambda rows: rows.is_pandas)
    for other in operands:
        if not first.subset.matches(other.subset) or first.mask != other.mask:
            raise UntraceableError(
                "it combines different rows, which are matched by place or label"
            )
        if other.is_pandas and other.index != first.index:
            raise UntraceableError("it combines pandas objects whose indexes differ")
    return first


def elementwise(
    plain: Callable[..., Any], function: Callable[..., Any] | None, *operands: Any
) -> Rows | Table | Number:
    """`plain` is what the user called. `function` does the same on a batch, if anything does."""
    rows = [each for each in operands if isinstance(each, Rows)]
    if not rows and function is not None:
        return on_summaries(plain, function, *operands)
    first = lined_up(rows)
    if any(each.data.ndim != first.data.ndim for each in rows):
        raise UntraceableError("it combines a vector of rows with a matrix or a frame")
    if function is np.multiply:
        for each in rows:
            each.notice_weights()
    data = plain(*(_plain_operand(each, first) for each in operands))
    if all(each.is_fixed for each in rows) and not any(isinstance(x, Number) for x in operands):
        return first.holding(data)
    if function is None:
        raise UntraceableError("this step gets a statistic of the rows, or rows that depend on one")
    inputs = [_input(each, first.tape) for each in operands]
    return first.holding(data, record(first.tape, function, inputs, example_of(data), first.subset))


def _plain_operand(operand: Any, rows: Rows) -> Any:
    if isinstance(operand, Rows):
        return operand.read()
    if isinstance(operand, Number):
        return operand.value.example
    if operand is None or np.isscalar(operand):
        return operand
    if isinstance(operand, list | tuple | np.ndarray) and rows.data.ndim == 2:
        along_columns = np.asarray(operand)
        if along_columns.ndim == 1 and along_columns.dtype != object:
            return operand
    raise UntraceableError("it combines the rows with an array or a table, by place or by label")


def _input(operand: Any, tape: Tape) -> Value:
    if isinstance(operand, Rows):
        return operand.value()
    return operand.value if isinstance(operand, Number) else tape.number(operand)


def masked(rows: Rows, keep: Any) -> Rows:
    """``rows[keep]``."""
    if not isinstance(keep, Rows) or keep.data.ndim != 1 or keep.data.dtype.kind != "b":
        raise UntraceableError(
            "it picks rows by their place or label, which depends on their order"
        )
    lined_up([rows, keep])
    if rows.is_fixed and keep.is_fixed and rows.mask is None:
        is_kept = keep.data.to_numpy(bool, na_value=False) if keep.is_pandas else keep.data
        return rows.at(np.flatnonzero(is_kept))
    rows.charge(2)
    mask = keep.value()
    if rows.mask is not None:
        mask = record(rows.tape, np.logical_and, [rows.mask, mask], np.True_, rows.subset)
    return replace(rows, mask=mask)


def joined(vectors: Sequence[Any]) -> Rows:
    """``np.concatenate(vectors)``."""
    for each in vectors:
        is_plain = isinstance(each, Rows) and each.is_fixed and each.mask is None
        if not is_plain or each.data.ndim != 1:
            raise UntraceableError("it joins something other than vectors of the data")
    subset = Subset(np.concatenate([each.subset.rows for each in vectors]), is_joined=True)
    return Rows(vectors[0].tape, np.concatenate([each.read() for each in vectors]), subset)


def with_column(frame: Rows, label: Any, column: Any) -> Rows:
    """``frame[label] = column``, as a new frame."""
    if isinstance(column, Rows):
        lined_up([frame, column])
    if not np.isscalar(label) or not (isinstance(column, Rows) or np.isscalar(column)):
        raise UntraceableError("it assigns something other than one column")
    frame.charge(3)
    data = frame.data.copy(deep=False)
    data[label] = column.data if isinstance(column, Rows) else column
    varying = {name: value for name, value in frame.varying_columns.items() if name != label}
    if isinstance(column, Rows) and column.varying is not None:
        varying[label] = column.varying
    return replace(frame, data=data, varying_columns=varying)

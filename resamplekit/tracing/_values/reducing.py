"""Recording the reduction of some rows to a number."""

from collections.abc import Sequence

import numpy as np

from resamplekit._types import Array
from resamplekit.tracing._program.quantiles import Extreme, Quantile
from resamplekit.tracing._program.reductions import Column, Mean, Reduction, Sum
from resamplekit.tracing._program.resamples import Subset
from resamplekit.tracing._program.rounding import LARGEST_WHOLE
from resamplekit.tracing._program.steps import FixedReduction, VaryingReduction
from resamplekit.tracing._program.tape import Tape
from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._values.expansion import Expansion, plus, times
from resamplekit.tracing._values.rows import Rows, lined_up
from resamplekit.tracing._values.summaries import Number


def reduce(reduction: Reduction, *vectors: Rows, skips_missing: bool) -> Number:
    """With `skips_missing`, a row is left out if it is missing in any of the vectors."""
    first = lined_up(vectors)
    tape = first.tape
    types = [_numpy_type(each) for each in vectors]
    for each in vectors:
        each.charge(_steps_of(reduction, each))
    if type(reduction) is Sum:
        first.notice_weights()
    are_fixed = first.mask is None and all(each.is_fixed for each in vectors)
    expanded = None if are_fixed else _expanded(reduction, first, skips_missing)
    if expanded is not None:
        return expanded
    if are_fixed:
        step = _fixed(reduction, vectors, types, skips_missing)
        place = tape.record(step, (reduction, vectors, skips_missing))
    else:
        place = _varying(reduction, vectors, skips_missing)
    example = _result_type(reduction, np.result_type(*types))(1)
    if isinstance(example, np.bool_):  # A reduction gives floats.
        return Number(tape, tape.typed(place, 1.0)).as_type(example)
    return Number(tape, tape.typed(place, example))


def count(rows: Rows) -> Number:
    """``len(rows)``."""
    tape = rows.tape
    tape.reads_size = True
    if rows.mask is None:
        return count_of(tape, rows.subset)
    inputs = (rows.mask.place, rows.mask.place)
    place = tape.record(VaryingReduction(inputs, rows.subset, Sum(), False, True), inputs)
    return Number(tape, tape.typed(place, 1))


def count_of(tape: Tape, subset: Subset) -> Number:
    ones = Column(np.ones(len(subset.rows)), are_whole=True)
    place = tape.record(_on_kernel(tape, Sum(), subset, [ones]), subset)
    return Number(tape, tape.typed(place, 1))


def _fixed(
    reduction: Reduction, vectors: Sequence[Rows], types: list[np.dtype], skips_missing: bool
) -> FixedReduction:
    subset = vectors[0].subset
    columns = [_floats(each) for each in vectors]
    if not all(np.isfinite(column).all() for column in columns):
        if skips_missing:
            is_kept = _complete(columns)
            subset = subset.where(is_kept)
            columns = [column[is_kept] for column in columns]
        if not np.isfinite(columns).all():
            raise UntraceableError(
                "it reduces values that are infinite, or missing and not skipped"
            )
    described = []
    for values, dtype in zip(columns, types, strict=True):
        column = Column(values, are_whole=dtype.kind != "f" or _are_whole(values))
        if dtype.kind in "iu":
            _check_whole_numbers(reduction, column, dtype)
        described.append(column)
    return _on_kernel(vectors[0].tape, reduction, subset, described)


def _complete(columns: list[Array]) -> Array:
    return np.asarray(~np.isnan(columns).any(axis=0))


def _on_kernel(
    tape: Tape, reduction: Reduction, subset: Subset, columns: list[Column]
) -> FixedReduction:
    weights = tape.weights_of(subset)
    return FixedReduction((), subset, 1, reduction.of_no_rows, reduction, tuple(columns), weights)


def _expanded(reduction: Reduction, vector: Rows, skips_missing: bool) -> Number | None:
    """The sum or the mean from those of fixed rows, if it is a polynomial in them."""
    tape = vector.tape
    if not isinstance(reduction, Sum) or vector.mask is not None or not tape.may_expand:
        return None
    expansion = Expansion(tape)
    polynomial = expansion.of(vector.value().place)
    if polynomial is None:
        return None
    is_kept = _complete(list(expansion.centred.values()))
    if not is_kept.all() and not skips_missing:
        return None
    subset = vector.subset if is_kept.all() else vector.subset.where(is_kept)
    total = None
    for term, coefficient in polynomial.items():
        if not term:
            reduced = 1 if isinstance(reduction, Mean) else count_of(tape, subset)
        else:
            step = _on_kernel(tape, reduction, subset, [Column(expansion.values(term)[is_kept])])
            place = tape.record(step, (reduction, term, subset))
            reduced = Number(tape, tape.typed(place, np.float64(1)))
        part = times(coefficient, reduced)
        total = part if total is None else plus(total, part)
    return total


def _varying(reduction: Reduction, vectors: Sequence[Rows], skips_missing: bool) -> int:
    first = vectors[0]
    tape = first.tape
    values = [each.value() for each in vectors]
    mask = first.mask or tape.number(True)
    inputs = (mask.place, *(value.place for value in values))
    are_whole = all(value.is_whole for value in values)
    if are_whole and type(reduction) is Quantile and first.data.dtype.itemsize < 8:
        raise UntraceableError("it takes a quantile of narrow integers, which may wrap around")
    step = VaryingReduction(inputs, first.subset, reduction, skips_missing, are_whole)
    return tape.record(step, (reduction, inputs, skips_missing))


def _numpy_type(vector: Rows) -> np.dtype:
    if vector.data.ndim != 1:
        raise UntraceableError("it gives a matrix or a frame where a vector is traced")
    dtype = vector.data.dtype
    if dtype.kind not in "biuf" or dtype.itemsize > 8:
        raise UntraceableError(f"it reduces values of type {dtype}")
    return np.dtype(f"{dtype.kind}{dtype.itemsize}")


def _floats(vector: Rows) -> Array:
    data = vector.data
    if isinstance(data.dtype, np.dtype):
        return np.array(data, np.float64)
    values = data.to_numpy(np.float64, na_value=np.nan)
    if not np.array_equal(np.isnan(values), data.isna()):
        raise UntraceableError("a nullable column holds NaN, which pandas does not skip there")
    return values


def _are_whole(values: Array) -> bool:
    return all((part == np.rint(part)).all() for part in (values[:8], values))


def _check_whole_numbers(reduction: Reduction, column: Column, dtype: np.dtype) -> None:
    if not len(column.values):
        return
    most = column.size * len(column.values) if type(reduction) is Sum else column.size
    wraps = type(reduction) is Quantile and np.ptp(column.values) > np.iinfo(dtype).max
    if most >= LARGEST_WHOLE or wraps:
        raise UntraceableError(
            f"it reduces values of type {dtype} that are large enough to overflow"
        )


def _result_type(reduction: Reduction, dtype: np.dtype) -> type:
    if dtype.kind == "f" or isinstance(reduction, Extreme):
        return dtype.type
    if type(reduction) is Sum:
        return np.uint64 if dtype.kind == "u" else np.int64
    return np.float64


def _steps_of(reduction: Reduction, vector: Rows) -> float:
    """The time that it takes in a plain call, in elementwise steps."""
    if type(reduction) is Quantile:
        return 15
    if isinstance(reduction, Sum | Extreme):
        return 1 if vector.is_pandas else 2.5
    return 2 if vector.is_pandas else 10

"""Sums, means, spreads and quantiles, each by its own library's rules for NaN, ddof and axes."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from functools import reduce as fold
from typing import Any

import numpy as np

from resamplekit.tracing._program.quantiles import Extreme, Quantile
from resamplekit.tracing._program.reductions import Mean, Reduction, Spread, Sum
from resamplekit.tracing._program.rounding import if_present, inexactly, is_number, zero_if_missing
from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._stand_in import call_back
from resamplekit.tracing._values.groups import Groups
from resamplekit.tracing._values.reducing import count, reduce
from resamplekit.tracing._values.rows import Rows, elementwise, joined
from resamplekit.tracing._values.summaries import Number, Table, as_summary, on_summaries, tape_of
from resamplekit.tracing._vocabulary.containers import as_array
from resamplekit.tracing._vocabulary.row_wise import as_floats, astype, fixed_step, notna
from resamplekit.tracing._vocabulary.selecting import by_name
from resamplekit.tracing._vocabulary.table import composed, function, method

_WITHOUT_OPTIONS = {
    "sum": Sum(),
    "mean": Mean(),
    "median": Quantile(0.5),
    "min": Extreme(0.0),
    "max": Extreme(1.0),
}
_SPREADS = ("var", "std")
_DOWN = (0, "index")
_ACROSS = (1, -1, "columns")
_DEFAULT = "the library's default"


def _reduction(name: str, ddof: float | None, default_ddof: int) -> Reduction:
    if name in _SPREADS:
        return Spread(float(default_ddof if ddof is None else ddof), root=name == "std")
    if ddof is not None:
        raise TypeError("ddof")
    return _WITHOUT_OPTIONS[name]


def along(
    target: Any,
    reduction: Reduction,
    axis: Any = None,
    skips_missing: bool = False,
    of_each_row: Callable[[Any], Any] | None = None,
) -> Any:
    """`of_each_row` is the library's own call, which serves if the axis runs across the columns."""
    if isinstance(target, list | tuple):
        target = as_summary(tape_of(target), target)
    if isinstance(target, Table):
        return _of_table(target, reduction, axis, skips_missing)
    if target.data.ndim == 1:
        if axis not in (None, -1, *_DOWN):
            raise TypeError("axis")
        return reduce(reduction, target, skips_missing=skips_missing)
    if axis in _ACROSS and of_each_row is not None:
        return fixed_step(target, of_each_row)
    if axis is None:
        return reduce(reduction, joined(target.columns()), skips_missing=skips_missing)
    if axis not in _DOWN:
        raise TypeError("axis")
    before = target.tape.plain_nanoseconds
    numbers = [reduce(reduction, each, skips_missing=skips_missing) for each in target.columns()]
    target.tape.plain_nanoseconds = before  # The library takes all the columns in one call.
    target.charge(6)
    return Table.like(across(target), numbers)


def across(matrix: Rows) -> Any:
    """A template with an entry for each column."""
    return matrix.data.columns.to_series() if matrix.is_frame else np.empty(matrix.data.shape[1])


def _is_pandas(target: Any) -> bool:
    return target.is_labelled if isinstance(target, Table) else target.is_pandas


def _method(
    name: str,
    target: Any,
    axis: Any = _DEFAULT,
    *,
    ddof: float | None = None,
    skipna: bool | None = None,
    numeric_only: bool = False,
) -> Any:
    is_pandas = _is_pandas(target)
    if numeric_only:
        dtypes = target.data.dtypes.items()
        target = by_name(target, [label for label, dtype in dtypes if dtype.kind in "biuf"])
    reduction = _reduction(name, ddof, default_ddof=int(is_pandas))
    if skipna is not None and not is_pandas:
        raise TypeError("skipna")
    if axis is None and is_pandas and not _is_vector(target):
        raise UntraceableError("pandas' versions differ on axis=None for a frame")
    if axis == _DEFAULT:
        axis = 0 if is_pandas else None
    options = {"ddof": ddof, "skipna": skipna}
    given = {key: value for key, value in options.items() if value is not None}
    of_each_row = operator.methodcaller(name, axis=1, **given)
    return along(target, reduction, axis, is_pandas and skipna is not False, of_each_row)


def _is_vector(target: Any) -> bool:
    return (target.places if isinstance(target, Table) else target.data).ndim == 1


def _numpy_function(name: str, target: Any, axis: Any = None, *, ddof: float | None = None) -> Any:
    """Most call the object's own method, so that a Series skips NaN, though with NumPy's ddof."""
    plain = name.removeprefix("nan")
    if plain in _SPREADS and ddof is None:
        ddof = 0
    if isinstance(target, Rows | Table) and name == plain and name != "median":
        return _method(name, target, axis, ddof=ddof)
    options = {} if ddof is None else {"ddof": ddof}
    of_each_row = partial(getattr(np, name), axis=1, **options)
    if isinstance(target, Rows) and target.is_frame and name != "median":
        raise UntraceableError(f"np.{name} gets a frame")
    return along(as_array(target), _reduction(plain, ddof, 0), axis, name != plain, of_each_row)


def _of_groups(name: str, groups: Groups, *, ddof: float | None = None) -> Table:
    return groups.aggregate(partial(_of_one_group, _reduction(name, ddof, default_ddof=1)))


def _of_one_group(reduction: Reduction, vector: Rows) -> Number:
    dtype = vector.data.dtype
    if type(reduction) is Sum and dtype.kind in "iu" and dtype.itemsize < 8:
        raise UntraceableError(f"a group's sum of {dtype} has a type that depends on its value")
    return reduce(reduction, vector, skips_missing=True)


for _name in (*_WITHOUT_OPTIONS, *_SPREADS):
    method((Rows, Table), _name)(partial(_method, _name))
    method(Groups, _name)(partial(_of_groups, _name))
    function("numpy", _name)(partial(_numpy_function, _name))
    function("numpy", f"nan{_name}")(partial(_numpy_function, f"nan{_name}"))
function("numpy", "amin")(partial(_numpy_function, "min"))
function("numpy", "amax")(partial(_numpy_function, "max"))


def _of_table(table: Table, reduction: Reduction, axis: Any, skips_missing: bool) -> Any:
    of_numbers = partial(_of_numbers, reduction, skips_missing)
    if axis is None or table.places.ndim == 1:
        return of_numbers(table.flat())
    axis = {"index": 0, "columns": 1}.get(axis, axis)
    lines = np.moveaxis(np.asarray(table.places), axis, -1)
    numbers = [
        of_numbers([table.numbers[place] for place in line])
        for line in lines.reshape(-1, lines.shape[-1]).tolist()
    ]
    return Table.like(table.places.sum(axis=axis), numbers)


def _of_numbers(reduction: Reduction, skips_missing: bool, numbers: list[Any]) -> Any:
    """With weights no plain call steps in, so groups that are absent are left out here."""
    numbers = [_missing_if_absent(number) for number in numbers]
    if isinstance(reduction, Extreme):
        picks = (np.fmin, np.fmax) if skips_missing else (np.minimum, np.maximum)
        pick = picks[int(reduction.q)]
        return fold(partial(on_summaries, pick, pick), numbers)
    if isinstance(reduction, Quantile):
        raise UntraceableError("it takes a quantile of several statistics")
    if not numbers[0].value.is_whole:  # The library may add them in another order.
        numbers = [on_summaries(inexactly, inexactly, number) for number in numbers]
    are_present: list[Any] = [1] * len(numbers)
    if skips_missing:
        are_present = [on_summaries(float, is_number, number) for number in numbers]
        numbers = [on_summaries(inexactly, zero_if_missing, number) for number in numbers]
    return call_back(_moment, numbers, are_present, reduction)


def _missing_if_absent(number: Number) -> Any:
    if number.group_size is None:
        return number
    if number.value.is_logical:
        number = number.as_type(np.int64(1))
    own = replace(number, group_size=None)
    return on_summaries(lambda value, _: value, if_present, own, number.group_size)


def _moment(numbers: list[Any], are_present: list[Any], reduction: Reduction) -> Any:
    if type(reduction) is Sum:
        return sum(numbers)
    size = sum(are_present)
    mean = sum(numbers) / size
    if not isinstance(reduction, Spread):
        return mean
    squares = sum(
        own * (number - mean) ** 2 for own, number in zip(are_present, numbers, strict=True)
    )
    variance = squares / (size - reduction.ddof)
    return variance**0.5 if reduction.root else variance


def _quantile(q: Any, whole: int = 1) -> Quantile:
    if not 0 <= q <= whole:
        raise UntraceableError(f"a quantile's level is {q}")
    return Quantile(float(q / whole))


def _numpy_quantile(
    whole: int, skips_missing: bool, a: Any, q: Any, axis: Any = None, *, method: str = "linear"
) -> Any:
    if method != "linear":
        raise UntraceableError(f"a quantile has method={method!r}")
    array = as_array(a)
    if np.isscalar(q):
        return along(array, _quantile(q, whole), axis, skips_missing)
    each = [along(array, _quantile(level, whole), axis, skips_missing) for level in q]
    return as_summary(array.tape, each)


for _name, _whole in (("quantile", 1), ("percentile", 100)):
    function("numpy", _name)(partial(_numpy_quantile, _whole, False))
    function("numpy", f"nan{_name}")(partial(_numpy_quantile, _whole, True))


@method(Rows, "quantile")
def _pandas_quantile(rows: Rows, q: Any = 0.5) -> Any:
    import pandas as pd

    if np.isscalar(q):
        return along(rows, _quantile(q), 0, skips_missing=True)
    numbers = [reduce(_quantile(level), rows, skips_missing=True) for level in q]
    return Table.like(pd.Series(0, pd.Index(q, dtype=float)), numbers)


@method(Groups, "quantile")
def _quantile_of_groups(groups: Groups, q: float = 0.5) -> Table:
    return groups.aggregate(partial(_of_one_group, _quantile(q)))


@method(Rows, "count")
def _count_present(rows: Rows) -> Any:
    rows.tape.reads_size = True
    return along(notna(rows), Sum(), 0)


@method(Groups, "count")
def _count_of_groups(groups: Groups) -> Table:
    return groups.aggregate(_count_present)


@method(Groups, "size")
def _size_of_groups(groups: Groups) -> Table:
    return groups.each(count)


@function("numpy", "count_nonzero")
def _count_nonzero(rows: Rows) -> Any:
    return along(astype(as_array(rows), bool), Sum())


@method((Rows, Groups), "sem")
@composed
def _sem(values: Any, *, ddof: int = 1) -> Any:
    return values.std(ddof=ddof) / values.count() ** 0.5


@function("numpy", "ptp")
def _range(a: Any) -> Any:
    highest, lowest = (along(as_array(a), Extreme(q)) for q in (1.0, 0.0))
    return on_summaries(np.subtract, np.subtract, highest, lowest)


@function("numpy", "average")
def _average(a: Any, *, weights: Any = None) -> Any:
    values = as_array(a)
    if weights is None:
        return along(values, Mean())
    weights = as_array(weights)
    if isinstance(weights, Rows | Table):
        weights = as_floats(weights)
    products = elementwise(np.multiply, np.multiply, as_floats(values), weights)
    total = along(weights, Sum()) if isinstance(weights, Rows | Table) else np.sum(weights)
    if not _is_vector(products):
        raise TypeError("weights")
    return on_summaries(np.divide, np.divide, along(products, Sum()), total)


@function("numpy", "dot")
def _numpy_dot(a: Any, b: Any) -> Any:
    return _dot(as_array(a), as_array(b))


@method((Rows, Table), "dot")
def _dot(a: Any, b: Any) -> Any:
    """Of two vectors. pandas aligns their labels, but does not skip NaN."""
    if any(isinstance(each, Number) or np.isscalar(each) for each in (a, b)):
        raise TypeError("a number")
    products = as_array(elementwise(operator.mul, np.multiply, a, b))
    if not _is_vector(products) or _type_of(products) not in (np.float64, np.int64):
        raise UntraceableError("a dot product is traced for two vectors of 64-bit numbers")
    return along(products, Sum())


def _type_of(array: Rows | Table) -> Any:
    return array.data.dtype.type if isinstance(array, Rows) else type(array.flat()[0].value.example)


@function("numpy", "diff")
def _differences(table: Any) -> Any:
    if isinstance(table, Rows):
        raise UntraceableError("np.diff of the rows depends on their order")
    table = as_array(as_summary(tape_of([table]), table))
    later, earlier = (table.rearranged(table.places[..., own]) for own in np.s_[1:, :-1])
    return on_summaries(np.subtract, np.subtract, later, earlier)

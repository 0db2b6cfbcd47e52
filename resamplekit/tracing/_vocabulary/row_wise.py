"""Steps that treat each row, or each number, on its own."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import methodcaller
from types import FunctionType
from typing import Any

import numpy as np

from resamplekit.tracing._program.rounding import Rounding, clip_between, inexactly
from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._stand_in import ConstantSeries, Held, Rule
from resamplekit.tracing._values.arithmetic import cast
from resamplekit.tracing._values.rows import Rows, elementwise, example_of
from resamplekit.tracing._values.summaries import Number, Table
from resamplekit.tracing._vocabulary.containers import as_array
from resamplekit.tracing._vocabulary.table import attribute, composed, family, function, method

ANY = (Rows, Table, Number)
_OPERATORS = {
    **{"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "pow": np.power},
    **{"eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal},
    **{"gt": np.greater, "ge": np.greater_equal},
}


@family
def _ufunc(candidate: Any) -> Rule | None:
    """Those of NumPy and scipy.special. One from ``np.frompyfunc`` could do anything."""
    if not isinstance(candidate, np.ufunc) or candidate.signature or candidate.nout != 1:
        return None
    if all("O" in types for types in candidate.types):
        return None

    def rule(*operands: Any) -> Any:
        if len(operands) != candidate.nin:
            raise UntraceableError(f"{candidate.__name__} writes to an array")
        return elementwise(candidate, candidate, *operands)

    return rule


def fixed_step(rows: Any, step: Callable[[Any], Any]) -> Any:
    """One that only the user's library can take, so the rows must be fixed."""
    return elementwise(step, None, rows)


def _constants(*options: Any) -> None:
    for option in options:
        if isinstance(option, dict):
            _constants(*option.values())
        elif isinstance(option, list | tuple):
            _constants(*option)
        elif isinstance(option, ANY):
            raise UntraceableError("an option of this step depends on the data")


def _operator_method(name: str, ufunc: np.ufunc, own: Any, other: Any) -> Any:
    if isinstance(own, Rows) and own.data.ndim == 1:
        return elementwise(lambda a, b: getattr(a, name)(b), ufunc, own, other)
    raise UntraceableError(f".{name}() of a frame is not in the vocabulary")


for _name, _batched in _OPERATORS.items():
    method(Rows, _name)(partial(_operator_method, _name, _batched))


@function("numpy", "where")
def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    return elementwise(np.where, np.where, *map(as_array, (condition, if_true, if_false)))


@function("numpy", "select")
def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    chosen = default
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        chosen = where(condition, choice, chosen)
    return chosen


def _upcast(rows: Rows, *others: Any) -> Rows:
    """pandas widens whole numbers only if a new value needs it, so their type depends on the resample."""
    dtypes = list(rows.data.dtypes) if rows.is_frame else [rows.data.dtype]
    for dtype in dtypes:
        if dtype.kind in "bu" or (dtype.kind == "i" and dtype.itemsize < 8):
            raise UntraceableError(f"it replaces values of type {dtype}. Use .astype(float) first")
    given = (rows, *others)
    varies = any(isinstance(x, Number) or (isinstance(x, Rows) and not x.is_fixed) for x in given)
    return astype(rows, float) if varies and dtypes[0].kind == "i" else rows


@method(Rows, "where")
def _keep_where(rows: Rows, cond: Any, other: Any = np.nan) -> Any:
    rows = _upcast(rows, cond, other)
    return elementwise(lambda c, own, rest: own.where(c, rest), np.where, cond, rows, other)


@method(Rows, "mask")
def _replace_where(rows: Rows, cond: Any, other: Any = np.nan) -> Any:
    rows = _upcast(rows, cond, other)
    return elementwise(lambda c, rest, own: own.mask(c, rest), np.where, cond, other, rows)


@method(Rows, "fillna")
def _fillna(rows: Rows, value: Any) -> Any:
    return elementwise(lambda _, fill, own: own.fillna(fill), np.where, isna(rows), value, rows)


@function("pandas", "isna", "isnull")
@method(Rows, "isna", "isnull")
def isna(rows: Any) -> Any:
    import pandas as pd

    return elementwise(pd.isna, np.isnan, rows)


@function("pandas", "notna", "notnull")
@method(Rows, "notna", "notnull")
def notna(rows: Any) -> Any:
    return elementwise(np.logical_not, np.logical_not, isna(rows))


@function("numpy", "clip")
@method(ANY, "clip")
def _clip(values: Any, low: Any = None, high: Any = None, /, **named: Any) -> Any:
    for name in ("lower", "min", "a_min"):
        low = named.pop(name, low)
    for name in ("upper", "max", "a_max"):
        high = named.pop(name, high)
    if named:
        raise TypeError(*named)
    if isinstance(values, Rows) and values.is_pandas:
        rows = _upcast(values, low, high)
        return elementwise(_clip_series, clip_between, rows, *_or_infinite(low, high))
    if isinstance(values, Table) and values.is_labelled:
        return elementwise(clip_between, clip_between, values, *_or_infinite(low, high))
    if low is not None:
        values = elementwise(np.maximum, np.maximum, values, low)
    return values if high is None else elementwise(np.minimum, np.minimum, values, high)


def _or_infinite(low: Any, high: Any) -> tuple[Any, Any]:
    for bound in (low, high):
        if not (
            bound is None
            or isinstance(bound, Number)
            or (np.isscalar(bound) and not np.isnan(bound))
        ):
            raise UntraceableError("pandas' clip gets a bound that is not a number")
    return -np.inf if low is None else low, np.inf if high is None else high


def _clip_series(series: Any, low: Any, high: Any) -> Any:
    return series.clip(low, high)


@method(ANY, "abs")
def _abs(values: Any) -> Any:
    return elementwise(np.absolute, np.absolute, values)


@function("numpy", "round", "around")
@method(ANY, "round")
def rounded(values: Any, decimals: int = 0) -> Any:
    _constants(decimals)
    to_decimals = Rounding(decimals)
    if isinstance(values, Rows) and values.is_fixed:
        return fixed_step(values, to_decimals)
    # Python and NumPy break ties differently.
    return elementwise(to_decimals, to_decimals, elementwise(inexactly, inexactly, values))


@method(Rows, "between")
@composed
def _between(values: Any, left: Any, right: Any, inclusive: str = "both") -> Any:
    above = values >= left if inclusive in ("both", "left") else values > left
    below = values <= right if inclusive in ("both", "right") else values < right
    return above & below


@method(ANY, "astype")
def astype(values: Any, dtype: Any) -> Any:
    if isinstance(values, Rows) and values.is_fixed:
        if dtype == "category":
            raise UntraceableError("its categories depend on the rows that are drawn")
        return fixed_step(values, methodcaller("astype", dtype))
    example = np.dtype(dtype).type(1)
    if isinstance(values, Number):
        return values.as_type(example)
    if isinstance(values, Table):
        return Table.like(values.places, [each.as_type(example) for each in values.flat()])
    data = values.read().astype(dtype)
    return values.holding(data, cast(values.tape, values.value(), example_of(data), values.subset))


def as_floats(values: Any) -> Any:
    """Floats keep their own precision."""
    is_float = isinstance(values, Rows) and values.data.dtype.kind == "f"
    return values if is_float else astype(values, float)


@method(Rows, "isin")
def _isin(rows: Rows, values: Any) -> Any:
    _constants(values)
    return fixed_step(rows, methodcaller("isin", values))


@function("numpy", "isin")
def _numpy_isin(rows: Rows, test_elements: Any, *, invert: bool = False) -> Any:
    _constants(test_elements)
    return fixed_step(as_array(rows), lambda x: np.isin(x, test_elements, invert=invert))


@function("numpy", "digitize")
def _digitize(rows: Rows, bins: Any, right: bool = False) -> Any:
    _constants(bins)
    return fixed_step(as_array(rows), lambda x: np.digitize(x, bins, right))


@function("pandas", "cut")
def _cut(rows: Rows, bins: Any, **options: Any) -> Any:
    import pandas as pd

    _constants(bins, options)
    if np.ndim(bins) == 0 or not rows.is_pandas:
        raise UntraceableError("pd.cut is traced for a Series and a list of edges")
    return fixed_step(rows, lambda x: pd.cut(x, bins, **options))


@method(Rows, "map", "apply")
def _map(rows: Rows, mapping: Any) -> Any:
    """A function must hold no state, which would make it depend on the order of the rows."""
    _constants(mapping)
    if isinstance(mapping, ConstantSeries):
        mapping = mapping.series.to_dict()
    is_stateless = isinstance(mapping, FunctionType) and not (
        mapping.__closure__ or mapping.__defaults__ or mapping.__kwdefaults__
    )
    if not (isinstance(mapping, dict) or is_stateless) or rows.data.ndim != 1:
        raise UntraceableError(
            "map and apply are traced for a Series, and a dict or plain function"
        )
    if rows.data.dtype == object and not all(isinstance(x, str | float) for x in rows.data):
        raise UntraceableError("it maps a column of objects")
    return fixed_step(rows, methodcaller("map", mapping))


@dataclass(frozen=True, eq=False)
class _Text(Held):
    """``series.str``."""

    rows: Rows


def _of_text(name: str, text: _Text, *arguments: Any, **options: Any) -> Any:
    _constants(arguments, options)
    return fixed_step(text.rows, lambda own: getattr(own.str, name)(*arguments, **options))


attribute(Rows, "str")(_Text)
for _name in ("startswith", "endswith", "contains", "lower", "upper", "strip", "len"):
    method(_Text, _name)(partial(_of_text, _name))

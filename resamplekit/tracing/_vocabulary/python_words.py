"""Python's own functions, which insist on real numbers and so are replaced in the traced copy."""

import math
from functools import partial, reduce
from typing import Any

import numpy as np

from resamplekit.tracing._program.quantiles import Extreme
from resamplekit.tracing._program.reductions import Sum
from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._stand_in import call_back
from resamplekit.tracing._values.rows import Rows, elementwise
from resamplekit.tracing._values.summaries import Number, Table, on_summaries
from resamplekit.tracing._vocabulary.containers import as_array
from resamplekit.tracing._vocabulary.reductions import along
from resamplekit.tracing._vocabulary.row_wise import rounded
from resamplekit.tracing._vocabulary.table import function, harmless, method

_MATH = {
    **{name: name for name in ("sqrt", "exp", "expm1", "log1p", "log2", "log10", "fabs", "hypot")},
    **{name: name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    "pow": "power",
}

harmless("builtins", "abs", "dict", "enumerate", "list", "range", "round", "str", "tuple", "zip")
harmless("builtins", "ValueError", "TypeError", "all", "any", "reversed", "sorted")


def _number(value: Any) -> Number:
    if not isinstance(value, Number):
        raise UntraceableError("a function of one number gets several")
    return value


def _converted(example: Any, value: Any) -> Number:
    return _number(value).as_type(example)


for _type in (float, int, bool):
    function("builtins", _type.__name__)(partial(_converted, _type(1)))
function("numpy", "float64")(partial(_converted, np.float64(1)))
function("numpy", "int64")(partial(_converted, np.int64(1)))


def _of_floats(ufunc: np.ufunc, *operands: Any) -> Number:
    return _number(on_summaries(lambda *_: 1.0, ufunc, *operands))


for _name, _twin in _MATH.items():
    function("math", _name)(partial(_of_floats, getattr(np, _twin)))


@function("math", "log")
def _log(x: Any, base: Any = None) -> Number:
    if base is None:
        return _of_floats(np.log, x)
    logs = [_log(each) if isinstance(each, Number) else math.log(each) for each in (x, base)]
    return _of_floats(np.divide, *logs)


@function("math", "floor")
def _floor(x: Any) -> Number:
    return _of_floats(np.floor, x).as_type(1)


@function("math", "ceil")
def _ceil(x: Any) -> Number:
    return _of_floats(np.ceil, x).as_type(1)


@method((Number, Table, Rows), "__round__")
def _round(value: Any, digits: int | None) -> Any:
    if digits is None and isinstance(value, Number):
        return rounded(value).as_type(1)
    if isinstance(value, Number):
        return rounded(value, digits).as_type(value.value.example)  # type: ignore[arg-type]
    return rounded(value, digits or 0)


def _vector(items: Any) -> Any:
    """Python's functions loop over it, so they skip nothing."""
    array = as_array(items)
    if (array.places if isinstance(array, Table) else array.data).ndim != 1:
        raise UntraceableError("it loops over a matrix or a frame")
    return array


@function("builtins", "sum")
def _sum(items: Any) -> Any:
    if isinstance(items, list | tuple):
        if any(isinstance(item, Number) for item in items):  # Python 3.12 compensates its sums.
            return along(items, Sum())
        return call_back(sum, items)
    array = _vector(items)
    if isinstance(array, Rows) and array.data.dtype.kind != "b" and array.data.dtype.itemsize < 8:
        raise UntraceableError("Python's sum gets narrow numbers, and keeps their type")
    if isinstance(array, Rows):
        array.tape.plain_nanoseconds += 30 * len(array.data) * array.tape.scale
    return along(array, Sum())


def _extreme(q: float, *items: Any) -> Any:
    if len(items) == 1 and isinstance(items[0], Rows | Table):
        return along(_vector(items[0]), Extreme(q))
    numbers = items[0] if len(items) == 1 else items
    pick = np.maximum if q else np.minimum
    return _number(reduce(partial(_either, pick), numbers))


def _either(pick: np.ufunc, a: Any, b: Any) -> Any:
    """Python returns one of the two with its own type, which must not matter later."""
    if not isinstance(a, Number) and not isinstance(b, Number):
        return pick(a, b)
    types = {type(each.value.example if isinstance(each, Number) else each) for each in (a, b)}
    if len(types) > 1 and not types <= {int, float, np.int64, np.float64}:
        raise UntraceableError("min or max gets numbers of different narrow types")
    return elementwise(pick, pick, a, b)


function("builtins", "min")(partial(_extreme, 0.0))
function("builtins", "max")(partial(_extreme, 1.0))

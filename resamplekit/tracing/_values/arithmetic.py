"""Recording one elementwise operation, in a form whose rounding can be bounded."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from resamplekit.tracing._program.resamples import Subset
from resamplekit.tracing._program.rounding import COMPARISONS, inexactly
from resamplekit.tracing._program.steps import Constant
from resamplekit.tracing._program.tape import Tape, Value
from resamplekit.tracing._refusal import UntraceableError

_LOGICAL = (np.logical_and, np.logical_or, np.logical_xor, np.logical_not)
_OF_ANY_NUMBER = (*COMPARISONS, np.isnan, np.isfinite, np.isinf, np.where)


def record(
    tape: Tape,
    function: Callable[..., Any],
    inputs: Sequence[Value],
    example: Any,
    subset: Subset | None = None,
) -> Value:
    """`example` has the type that a plain call gives."""
    if function in _LOGICAL:
        inputs = [cast(tape, each, np.True_, subset) for each in inputs]
    if function is np.where:
        inputs = [cast(tape, inputs[0], np.True_, subset), *inputs[1:]]
    if function is np.power and subset is not None and _exponent(tape, inputs[1]) in (2, 3, 4):
        return _power(tape, inputs[0], _exponent(tape, inputs[1]), example, subset)
    _check_types(function, inputs, isinstance(example, bool | np.bool_))
    return tape.apply(function, inputs, example, subset)


def cast(tape: Tape, value: Value, example: Any, subset: Subset | None = None) -> Value:
    wanted = tape.typed(value.place, example)
    if type(wanted.example) is type(value.example) or (wanted.is_logical and value.is_logical):
        return wanted
    if wanted.is_logical:
        return tape.apply(np.not_equal, [value, tape.number(0)], example, subset)
    if wanted.is_whole:
        function = np.absolute if value.is_logical else np.trunc
        return tape.apply(function, [value], example, subset)
    if value.is_logical:
        return tape.apply(np.absolute, [value], example, subset)
    return wanted


def _exponent(tape: Tape, value: Value) -> Any:
    step = tape.steps[value.place]
    return step.value if isinstance(step, Constant) and np.ndim(step.value) == 0 else None


def _power(tape: Tape, base: Value, exponent: float, example: Any, subset: Subset) -> Value:
    """By products, which are some twenty times faster."""
    square = tape.apply(np.square, [base], example, subset)
    if exponent == 2:
        return square
    if exponent == 3:
        power = tape.apply(np.multiply, [square, base], example, subset)
    else:
        power = tape.apply(np.square, [square], example, subset)
    return tape.apply(inexactly, [power], example, subset)


def _check_types(function: Callable[..., Any], inputs: Sequence[Value], is_logical: bool) -> None:
    """A batch holds booleans and float64, so the function must mean the same for those."""
    if not isinstance(function, np.ufunc):
        return
    if is_logical:
        serves = function in _OF_ANY_NUMBER or all(each.is_logical for each in inputs)
        serves = serves and function not in (np.negative, np.subtract)
    else:
        serves = f"{'d' * function.nin}->d" in function.types
    if not serves:
        raise UntraceableError(f"{function.__name__} is applied to a statistic of the rows")

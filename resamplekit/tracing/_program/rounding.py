"""Bounds on how far a batch's values can lie from those of plain calls.

A kernel adds in another order than NumPy does. That is harmless until a value meets a threshold or a
pole, or cancels. So each value carries a bound, and a replicate whose bound matters is redone plainly.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

EPS = float(np.finfo(float).eps)
LARGEST_WHOLE = 2.0**53  # From here on, float64 merges whole numbers.
_LIBRARY_ERROR = 8 * EPS  # Of a function such as log, whose scalar and vector forms may differ.

COMPARISONS = (np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal)
STEPS = (np.floor, np.ceil, np.trunc, np.rint, np.sign)


def if_present(value: Any, size: Any) -> Any:
    """A group's value, which is missing where a resample lacks the group."""
    return np.where(size != 0, value, np.nan)


def clip_between(values: Any, a: Any, b: Any) -> Any:
    """pandas takes the bounds in either order."""
    return np.minimum(np.maximum(values, np.minimum(a, b)), np.maximum(a, b))


def zero_if_missing(value: Any) -> Any:
    return np.where(np.isnan(value), 0.0, value)


def is_number(value: Any) -> Any:
    return 1.0 * ~np.isnan(value)


@dataclass(frozen=True)
class Rounding:
    decimals: int

    def __call__(self, value: Any) -> Any:
        return np.round(value, self.decimals)


def has_jumps(function: Callable[..., Any]) -> bool:
    others = (np.floor_divide, np.remainder, np.fmod)
    return function in (*COMPARISONS, *STEPS, *others) or isinstance(function, Rounding)


# Equal inputs give equal results, by IEEE 754.
_REPRODUCIBLE = {
    *(np.add, np.subtract, np.multiply, np.divide, np.square, np.sqrt, np.negative, np.absolute),
    *(np.minimum, np.maximum, np.fmin, np.fmax, np.where, *STEPS),
    *(zero_if_missing, if_present, is_number, clip_between),
}


class Bounded(NamedTuple):
    """Values, and the most by which those of a plain call may differ. A plain 0.0 means exact."""

    value: Any
    error: Any = 0.0

    @property
    def is_exact(self) -> bool:
        return isinstance(self.error, float) and self.error == 0


def inexactly(value: Any) -> Any:
    """Marks a value that a plain call reaches by other arithmetic."""
    return value


def near_threshold(a: Bounded, b: Bounded) -> Any:
    """Where rounding could turn a comparison."""
    error = a.error + b.error
    return (np.abs(np.subtract(a.value, b.value, dtype=float)) <= error) & (error > 0)


def error_of(function: Callable[..., Any], inputs: Sequence[Bounded], value: Any) -> Any:
    """The bound for `value`, which is the function of these inputs."""
    is_reproducible = function in _REPRODUCIBLE
    if all(each.is_exact for each in inputs):
        return 0.0 if is_reproducible else _LIBRARY_ERROR * np.abs(value)
    rule = _RULES.get(function)
    error = _by_nudging(function, inputs, value) if rule is None else rule(*inputs)
    if not is_reproducible:
        return error + _LIBRARY_ERROR * np.abs(value)
    return error + np.abs(value) * (EPS * (error > 0))


def _of_sum(*terms: Bounded) -> Any:
    return sum(term.error for term in terms if not term.is_exact)


def _of_product(a: Bounded, b: Bounded) -> Any:
    if a.is_exact:
        return np.abs(a.value) * b.error
    if b.is_exact:
        return np.abs(b.value) * a.error
    return (np.abs(a.value) + a.error) * b.error + np.abs(b.value) * a.error


def _of_square(a: Bounded) -> Any:
    return (2 * np.abs(a.value) + a.error) * a.error


def _of_quotient(top: Bounded, bottom: Bounded) -> Any:
    """It is infinite or NaN if the divisor could be 0."""
    size = np.abs(bottom.value)
    least = np.maximum(size - bottom.error, 0)
    return (top.error + np.abs(top.value) * (bottom.error / size)) / least


def _of_choice(condition: Bounded, a: Bounded, b: Bounded) -> Any:
    return np.where(condition.value, a.error, b.error)


def _by_nudging(function: Callable[..., Any], inputs: Sequence[Bounded], value: Any) -> Any:
    """Move each input to both ends of its range. A step shows as a jump, and a domain's end as NaN."""
    total = 0.0
    for j, (own, error) in enumerate(inputs):
        if inputs[j].is_exact:
            continue
        arguments = [each.value for each in inputs]
        changes = []
        for end in (own - error, own + error):
            arguments[j] = end
            changes.append(np.abs(function(*arguments) - value))
        total = total + np.maximum(*changes)
    return total


_RULES: dict[Any, Callable[..., Any]] = {
    **dict.fromkeys((np.add, np.subtract, np.negative, np.absolute, inexactly), _of_sum),
    zero_if_missing: _of_sum,
    if_present: lambda value, size: value.error,
    is_number: lambda value: 0.0,
    np.multiply: _of_product,
    np.square: _of_square,
    np.divide: _of_quotient,
    np.where: _of_choice,
}

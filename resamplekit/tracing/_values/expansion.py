"""Rows such as (x - x.mean()) ** 3, as sums of fixed rows with coefficients that vary.

Their sum is then a formula in the sums of fixed rows, which run on kernels and have a closed-form jackknife.
"""

import operator
from functools import reduce
from itertools import product
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.stats import typical
from resamplekit.tracing._program.rounding import inexactly
from resamplekit.tracing._program.steps import Constant, Elementwise
from resamplekit.tracing._program.tape import Tape, Value
from resamplekit.tracing._values.summaries import Number, as_summary, on_summaries

Term = tuple[
    int, ...
]  # The places of the fixed vectors whose product it is. With no places it is 1.
Polynomial = dict[Term, Any]  # Each term's coefficient: a Number, or a plain 1.

_MOST_TERMS = 10
_MOST_DEGREE = 4


class _NotPolynomialError(Exception):
    pass


class Expansion:
    """Each vector is measured from a typical value of its own, so that little cancels."""

    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self.centred: dict[int, Array] = {}
        self._found: dict[int, Polynomial] = {}

    def of(self, place: int) -> Polynomial | None:
        try:
            return self._polynomial(place)
        except _NotPolynomialError:
            return None

    def values(self, term: Term) -> Array:
        return reduce(operator.mul, (self.centred[place] for place in term))

    def _polynomial(self, place: int) -> Polynomial:
        if place not in self._found:
            found = self._expanded(place)
            if len(found) > _MOST_TERMS or max(map(len, found)) > _MOST_DEGREE:
                raise _NotPolynomialError
            self._found[place] = found
        return self._found[place]

    def _expanded(self, place: int) -> Polynomial:
        step = self.tape.steps[place]
        if isinstance(step, Constant) and np.ndim(step.value):
            return self._of_vector(place, step.value.astype(np.float64))
        if not isinstance(step, Elementwise) or step.subset is None:
            return {(): Number(self.tape, Value(place, np.float64(1)))}
        if step.is_logical or step.limits is not None or step.function not in _RULES:
            raise _NotPolynomialError
        return _RULES[step.function](*map(self._polynomial, step.inputs))

    def _of_vector(self, place: int, values: Array) -> Polynomial:
        present = values[~np.isnan(values)]
        if not len(present) or np.isinf(present).any():
            raise _NotPolynomialError
        centre = typical(present)
        self.centred[place] = values - centre
        # A plain call rounds at the size of the values themselves.
        constant = on_summaries(inexactly, inexactly, as_summary(self.tape, np.float64(centre)))
        return {(place,): 1, (): constant}


def times(a: Any, b: Any) -> Any:
    if isinstance(a, int) and a == 1:
        return b
    return a if isinstance(b, int) and b == 1 else _numbers(np.multiply, a, b)


def plus(a: Any, b: Any) -> Any:
    return _numbers(np.add, a, b)


def _numbers(function: np.ufunc, a: Any, b: Any) -> Any:
    if isinstance(a, Number) or isinstance(b, Number):
        return on_summaries(function, function, a, b)
    return int(function(a, b))


def _gathered(pairs: list[tuple[Term, Any]]) -> Polynomial:
    gathered: Polynomial = {}
    for term, coefficient in pairs:
        gathered[term] = plus(gathered[term], coefficient) if term in gathered else coefficient
    return gathered


def _sum(a: Polynomial, b: Polynomial) -> Polynomial:
    return _gathered([*a.items(), *b.items()])


def _negative(a: Polynomial) -> Polynomial:
    return {term: times(coefficient, -1) for term, coefficient in a.items()}


def _product(a: Polynomial, b: Polynomial) -> Polynomial:
    return _gathered([(tuple(sorted(s + t)), times(a[s], b[t])) for s, t in product(a, b)])


def _quotient(a: Polynomial, b: Polynomial) -> Polynomial:
    if list(b) != [()]:
        raise _NotPolynomialError
    return {term: on_summaries(np.divide, np.divide, own, b[()]) for term, own in a.items()}


_RULES: dict[Any, Any] = {
    np.add: _sum,
    np.subtract: lambda a, b: _sum(a, _negative(b)),
    np.negative: _negative,
    np.multiply: _product,
    np.square: lambda a: _product(a, a),
    np.divide: _quotient,
    inexactly: lambda a: a,
}

"""What the function gets in place of its data, and in place of the libraries' functions.

Each use of a stand-in is looked up in the vocabulary. Anything that would show a value is refused.
"""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import numpy as np

from resamplekit.data import is_pandas
from resamplekit.tracing._program.tape import Tape
from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._values.groups import Groups
from resamplekit.tracing._values.rows import Rows, elementwise
from resamplekit.tracing._values.summaries import Number, Table, as_summary, numbers_of, tape_of

Rule = Callable[..., Any]
_LONGEST_SERIES = 200

# By the class of what a stand-in holds, and the name. The vocabulary fills them.
METHODS: dict[tuple[type, str], Rule] = {}
PROPERTIES: dict[tuple[type, str], Rule] = {}
COLUMN = "a column's name"  # The property that serves any name which is not the library's own.


class Held:
    """Something of the vocabulary's own that a stand-in may hold, such as ``frame.loc``."""


@dataclass(frozen=True, eq=False)
class ConstantSeries(Held):
    """Such as the shares of a standard population, by which to weight the groups' means."""

    series: Any

    def as_table(self, tape: Tape) -> Table:
        return Table.like(self.series, numbers_of(as_summary(tape, self.series.to_numpy())))


def _refusing(what: str) -> Callable[..., NoReturn]:
    def refuse(*_: Any) -> NoReturn:
        raise UntraceableError(what)

    return refuse


class StandIn:
    """Its one attribute is private, since any public name could be a column's."""

    __slots__ = ("_held",)
    __array_ufunc__ = None  # So that NumPy's scalars and arrays leave their operators to ours.
    __hash__ = None  # type: ignore[assignment]

    __bool__ = _refusing("it branches on the data, as if, and, or, assert and sorted do")
    __index__ = _refusing("it uses a statistic as a position or a length")
    __float__ = _refusing("it needs the value of a statistic")
    __array__ = _refusing("it hands the data to a function outside the vocabulary")
    __contains__ = _refusing("it tests whether the data hold a value")
    __repr__ = __str__ = __format__ = _refusing("it turns the data into text")

    def __init__(self, held: Any) -> None:
        self._held = held

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        held = self._held
        kind = type(held)
        if (kind, name) in METHODS and _exists(held, name):
            return partial(apply_rule, f".{name}()", METHODS[kind, name], self)
        if (kind, name) in PROPERTIES and _exists(held, name):
            return wrapped(PROPERTIES[kind, name](held))
        if (kind, COLUMN) in PROPERTIES:
            return wrapped(PROPERTIES[kind, COLUMN](held, name))
        raise not_in_vocabulary(f".{name}")

    def __getitem__(self, key: Any) -> Any:
        return self._special("__getitem__", "indexing", key)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._special("__iter__", "a loop over the data"))

    def __round__(self, digits: int | None = None) -> Any:
        return self._special("__round__", "round()", digits)

    def __matmul__(self, other: Any) -> Any:
        return self._special("dot", "the operator @", other)

    def __setitem__(self, label: Any, column: Any) -> None:
        """The rule returns the changed copy."""
        self._held = self._special("__setitem__", "assignment", label, column)._held

    def _special(self, name: str, what: str, *arguments: Any) -> Any:
        if (type(self._held), name) not in METHODS:
            raise not_in_vocabulary(what)
        return apply_rule(what, METHODS[type(self._held), name], self, *arguments)


class Word:
    """A library's function. Given no stand-in, or no rule, it is simply called."""

    __slots__ = ("_function", "_name", "_rule")

    def __init__(self, function: Any, name: str, rule: Rule | None) -> None:
        self._function = function
        self._name = name
        self._rule = rule

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if self._rule is None:
            return self._function(*arguments, **keywords)
        arguments = tuple(list(each) if isinstance(each, Iterator) else each for each in arguments)
        if _has_stand_in((arguments, keywords)):
            return apply_rule(f"{self._name}()", self._rule, *arguments, **keywords)
        result = self._function(*unwrapped(arguments), **unwrapped(keywords))
        return (
            guarded(result, self._name) if is_pandas(result, "Series") else _unless_pandas(result)
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise not_in_vocabulary(f"{self._name}.{name}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Word) and self._function is other._function

    def __hash__(self) -> int:
        return id(self._function)


def guarded(series: Any, name: str) -> StandIn:
    """A real Series has methods that can reach anything."""
    if len(series) > _LONGEST_SERIES or series.dtype not in (np.float64, np.int64):
        raise UntraceableError(f"it reads {name}, a Series that is long or does not hold numbers")
    return StandIn(ConstantSeries(series.copy()))


def _unless_pandas(result: Any) -> Any:
    if type(result).__module__.startswith("pandas"):
        raise UntraceableError(f"it makes a {type(result).__name__} of constants")
    return result


def not_in_vocabulary(what: str) -> UntraceableError:
    return UntraceableError(f"{what} is not in the vocabulary")


def apply_rule(what: str, rule: Rule, /, *arguments: Any, **keywords: Any) -> Any:
    """A rule's signature lists the options that it follows."""
    try:
        return wrapped(rule(*unwrapped(arguments), **unwrapped(keywords)))
    except UntraceableError:
        raise
    except (TypeError, AttributeError) as error:
        given = "".join(f" {name}=" for name in keywords)
        raise not_in_vocabulary(f"{what} with these arguments{given}") from error


def call_back(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """For a rule: call a function that is written for stand-ins."""
    stand_ins = wrapped(arguments)
    result = function(*stand_ins, **wrapped(keywords))
    for given, stand_in in zip(arguments, stand_ins, strict=True):
        if isinstance(given, Rows) and stand_in._held is not given:
            raise UntraceableError("a function that pandas calls changes its frame")
    return unwrapped(result)


def wrapped(item: Any) -> Any:
    if isinstance(item, Rows | Number | Table | Groups | Held):
        return StandIn(item)
    return _inside(item, wrapped)


def unwrapped(item: Any) -> Any:
    if isinstance(item, StandIn):
        return item._held
    if isinstance(item, Word):  # As in astype(float).
        return item._function
    return _inside(item, unwrapped)


def _inside(item: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(item, dict):
        return {key: convert(each) for key, each in item.items()}
    if isinstance(item, list):
        return [convert(each) for each in item]
    if isinstance(item, tuple):
        return tuple.__new__(type(item), map(convert, item))  # It may be a named tuple.
    return item


def _has_stand_in(item: Any) -> bool:
    if isinstance(item, dict):
        return any(map(_has_stand_in, item.values()))
    if isinstance(item, list | tuple):
        return any(map(_has_stand_in, item))
    return isinstance(item, StandIn)


def _exists(held: Any, name: str) -> bool:
    """Whether a plain call would find it too. An array has no ``median``, for one."""
    if isinstance(held, Rows):
        return hasattr(type(held.data), name)
    if isinstance(held, Table):
        return hasattr(type(held.places), name)
    return hasattr(held.value.example, name) if isinstance(held, Number) else True


def _operate(plain: Callable[..., Any], function: Any, *operands: Any) -> Any:
    kinds = set(map(type, operands))
    if Number in kinds and kinds & {list, tuple}:  # Python may repeat the list.
        raise UntraceableError("an operator joins a list and a statistic")
    if ConstantSeries not in kinds or Rows in kinds:
        return elementwise(plain, function, *operands)
    if kinds & {Number, Table}:
        tape = tape_of(operands)
        tables = [
            each.as_table(tape) if type(each) is ConstantSeries else each for each in operands
        ]
        return elementwise(plain, function, *tables)
    constants = [each.series if type(each) is ConstantSeries else each for each in operands]
    return ConstantSeries(plain(*constants))


def _add_operator(name: str, function: Any, reflects: bool = False) -> None:
    plain = getattr(operator, f"__{name}__")
    rule = partial(_operate, plain, function)
    what = f"the operator {name}"

    def forward(*operands: Any) -> Any:
        return apply_rule(what, rule, *operands)

    def reflected(own: StandIn, other: Any) -> Any:
        return apply_rule(what, rule, other, own)

    def in_place(own: StandIn, other: Any) -> Any:
        if not isinstance(own._held, Number):  # Another name may share its memory.
            raise UntraceableError("it changes an array in place. Write x = x - y for x -= y")
        return forward(own, other)

    setattr(StandIn, f"__{name}__", forward)
    if reflects:
        setattr(StandIn, f"__r{name}__", reflected)
        setattr(StandIn, f"__i{name}__", in_place)


_ARITHMETIC = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "floordiv": np.floor_divide,
    "mod": np.remainder,
    "pow": np.power,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
_OTHER_OPERATORS = {
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "eq": np.equal,
    "ne": np.not_equal,
    "neg": np.negative,
    "abs": np.absolute,
    "invert": np.invert,
}
for _name, _function in (_ARITHMETIC | _OTHER_OPERATORS).items():
    _add_operator(_name, _function, reflects=_name in _ARITHMETIC)

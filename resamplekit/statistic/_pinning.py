"""Functions that keep the variables they read, though a loop has since moved on."""

import copy
import dis
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import lru_cache, partial
from types import CellType, CodeType, FunctionType
from typing import Any

from resamplekit.data import snapshot
from resamplekit.statistic._protocol import Wrapper

Restorer = Callable[[], Any]


class Pinned:
    """Calling it gives the value as it was. That is the value itself, if no name was bound anew.

    It follows partials, the fields of dataclasses, and the functions that a function reads.
    """

    def __init__(self, value: Any) -> None:
        self._restore = _pin(value, set())

    def __call__(self) -> Any:
        return self._restore()

    def __reduce__(self) -> tuple[Any, ...]:
        return Pinned, (self(),)


def _pin(value: Any, seen: set[int]) -> Restorer:
    if id(value) in seen:
        return lambda: value
    if type(value) is partial:
        function = _pin(value.func, seen)
        args, keywords = snapshot((value.args, value.keywords))
        return lambda: partial(function(), *args, **keywords)
    if isinstance(value, FunctionType):
        seen.add(id(value))
        return _pin_function(value, seen)
    if (is_dataclass(value) and not isinstance(value, type)) or isinstance(value, Wrapper):
        fields = getattr(value, "__dict__", {}).items()
        pins = {name: _pin(f, seen) for name, f in fields if callable(f)}
        return partial(_with_fields, value, pins)
    return lambda: value


def _pin_function(function: FunctionType, seen: set[int]) -> Restorer:
    def pin(value: Any) -> Restorer:  # Another module's functions do not read these variables.
        if isinstance(value, FunctionType) and value.__globals__ is function.__globals__:
            return _pin(value, seen)
        return lambda: value

    pins = {name: pin(value) for name, value in _variables(function).items()}
    return partial(_with_variables, function, pins)


def _with_fields(value: Any, pins: dict[str, Restorer]) -> Any:
    changed = _changed(pins, getattr(value, "__dict__", {}))
    if not changed:
        return value
    restored = copy.copy(value)
    vars(restored).update(changed)  # It may be frozen.
    return restored


def _with_variables(function: FunctionType, pins: dict[str, Restorer]) -> FunctionType:
    changed = _changed(pins, _variables(function))
    if not changed:
        return function
    code = function.__code__
    closure = []
    for name, current in zip(code.co_freevars, function.__closure__ or (), strict=True):
        closure.append(CellType(changed.pop(name)) if name in changed else current)
    scope = {**function.__globals__, **changed} if changed else function.__globals__
    restored = FunctionType(code, scope, function.__name__, function.__defaults__, tuple(closure))
    restored.__kwdefaults__ = function.__kwdefaults__
    restored.__dict__ = function.__dict__
    return restored


def _changed(pins: dict[str, Restorer], now: dict[str, Any]) -> dict[str, Any]:
    then = {name: restore() for name, restore in pins.items()}
    return {name: v for name, v in then.items() if name not in now or now[name] is not v}


def _variables(function: FunctionType) -> dict[str, Any]:
    """The outer variables that it reads. Those that it assigns, such as counters, are its own."""
    code = function.__code__
    scope = function.__globals__
    read, assigned = _names(code)
    found = {name: scope[name] for name in read if name in scope}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        try:
            found[name] = cell.cell_contents
        except ValueError:  # Not bound yet, or deleted.
            continue
    return {name: value for name, value in found.items() if name not in assigned}


@lru_cache(256)
def _names(code: CodeType) -> tuple[frozenset[str], frozenset[str]]:
    """The globals that the code reads, and the outer variables that it assigns."""
    steps = list(dis.get_instructions(code))
    read = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    assigned = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    assigned -= set(code.co_cellvars)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            inner_read, inner_assigned = _names(inner)
            read |= inner_read
            assigned |= inner_assigned
    return frozenset(read), frozenset(assigned)

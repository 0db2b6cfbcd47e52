"""A copy of a function, in which every outer name stands for a constant, a word or another such copy.

So it can have no effect but its result. That is settled before it sees a stand-in.
"""

import builtins
import sys
from collections import namedtuple
from functools import partial
from types import CellType, FunctionType, ModuleType
from typing import Any, NoReturn

import numpy as np

from resamplekit.data import is_pandas
from resamplekit.statistic import Traced
from resamplekit.tracing._function.bytecode import names_read
from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._stand_in import guarded, not_in_vocabulary
from resamplekit.tracing._vocabulary import word_for

_LIBRARIES = ("numpy", "pandas", "scipy", "sklearn", "statsmodels", "math", "resamplekit")
_IMMUTABLE = (type(None), bool, int, float, str, bytes, range, slice, np.number, np.bool_, np.str_)
_METHOD_TYPES = (FunctionType, property, classmethod, staticmethod)
_BareTuple = namedtuple("_BareTuple", ())
_MOST_ITEMS = 1000
_MOST_FUNCTIONS = 20


def _refuse_change(*_: Any) -> NoReturn:
    raise UntraceableError("it changes a list or a dict outside itself")


def _frozen(kind: type, *changes: str) -> type:
    return type(f"Frozen{kind.__name__}", (kind,), dict.fromkeys(changes, _refuse_change))


_OF_BOTH = ("pop", "clear", "__setitem__", "__delitem__")
_OF_A_LIST = ("append", "extend", "insert", "remove", "sort", "reverse", "__iadd__", "__imul__")
_FrozenList = _frozen(list, *_OF_BOTH, *_OF_A_LIST)
_FrozenDict = _frozen(dict, *_OF_BOTH, "update", "setdefault", "popitem", "__ior__")


class _Namespace:
    """A library's module, which offers only constants and the vocabulary."""

    def __init__(self, module: ModuleType, name: str) -> None:
        self._module = module
        self._name = name

    def __getattr__(self, name: str) -> Any:
        return Rebinder().rebound(getattr(self._module, name), f"{self._name}.{name}")


class Rebinder:
    def __init__(self) -> None:
        self._copies: dict[FunctionType, FunctionType] = {}

    def rebound(self, value: Any, name: str) -> Any:
        """`name` is what the user calls it."""
        if isinstance(value, _IMMUTABLE):
            return value
        if type(value) in (list, tuple, set, frozenset, dict):
            return self._container(value, name)
        if type(value) is np.ndarray and value.dtype.kind in "biufU":
            view = value.view()
            view.flags.writeable = False
            return view
        if isinstance(value, ModuleType) and _is_a_library(value.__name__):
            return _Namespace(value, name)
        if is_pandas(value, "Series"):
            return guarded(value, name)
        if not callable(value):
            raise UntraceableError(f"it reads {name}, a {type(value).__name__}")
        return self._callable(value, name)

    def _container(self, value: Any, name: str) -> Any:
        if len(value) > _MOST_ITEMS:
            raise UntraceableError(f"{name} has more than {_MOST_ITEMS:,} items")
        items = [self.rebound(item, name) for item in value]
        if type(value) is dict:
            return _FrozenDict(zip(items, self._container(list(value.values()), name), strict=True))
        if type(value) is list:
            return _FrozenList(items)
        return tuple(items) if type(value) is tuple else frozenset(items)

    def _callable(self, value: Any, name: str) -> Any:
        word = word_for(value, name)
        if word is not None:
            return word
        if isinstance(value, Traced):
            return self.rebound(value.statistic, name)
        if type(value) is partial:
            fixed = self.rebound(value.args, name)
            keywords = {key: self.rebound(each, key) for key, each in value.keywords.items()}
            return partial(self.rebound(value.func, name), *fixed, **keywords)
        if isinstance(value, FunctionType) and not _is_of_a_library(value):
            return self._copies.get(value) or self._copy(value)
        if _is_bare_named_tuple(value):
            return value
        raise not_in_vocabulary(name)

    def _copy(self, function: FunctionType) -> FunctionType:
        if len(self._copies) == _MOST_FUNCTIONS:
            raise UntraceableError(f"it calls more than {_MOST_FUNCTIONS} functions")
        code = function.__code__
        names = names_read(code)
        scope: dict[str, Any] = {"__builtins__": {}}
        cells = tuple(CellType() for _ in code.co_freevars)
        copy = FunctionType(code, scope, function.__name__, None, cells)
        self._copies[function] = copy  # First, since it may call itself.

        outer = dict(zip(code.co_freevars, cells, strict=True))
        for name, own in zip(code.co_freevars, function.__closure__ or (), strict=True):
            outer[name].cell_contents = self.rebound(own.cell_contents, name)
        for read in names:
            try:
                if read.is_global:
                    value = self._global(function, read.variable, scope)
                else:
                    value = outer[read.variable].cell_contents
                _check_attributes(value, read.attributes)
            except UntraceableError as error:
                error.place = error.place or (code.co_filename, read.line)
                raise
        copy.__defaults__ = self.rebound(function.__defaults__, "a default")
        copy.__kwdefaults__ = self.rebound(function.__kwdefaults__, "a default")
        return copy

    def _global(self, function: FunctionType, name: str, scope: dict[str, Any]) -> Any:
        """It is entered in the copy's `scope`, unless it is undefined."""
        for source in (function.__globals__, vars(builtins)):
            if name in source and name not in scope:
                scope[name] = self.rebound(source[name], name)
        return scope.get(name)


def _check_attributes(value: Any, attributes: tuple[str, ...]) -> None:
    for attribute in attributes:
        if not isinstance(value, _Namespace):
            return
        value = getattr(value, attribute)


def _is_a_library(module: Any) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES


def _is_of_a_library(function: FunctionType) -> bool:
    module = sys.modules.get(function.__module__)
    return _is_a_library(function.__module__) and vars(module) is function.__globals__


def _is_bare_named_tuple(value: Any) -> bool:
    """A class in which to return the results. A method of its own could do anything."""
    if not isinstance(value, type) or value.__bases__ != (tuple,) or "_fields" not in vars(value):
        return False
    added = [each for name, each in vars(value).items() if name not in vars(_BareTuple)]
    return not any(isinstance(each, _METHOD_TYPES) for each in added)

"""A compiled loop around a user's Numba function.

It is never cached on disk, since Numba's cache would not notice that the function has changed.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numba
from numba import types
from numba.extending import overload

from resamplekit._types import Array

_REAL = (types.Float, types.Integer, types.Boolean)
# Calls that tie code to the caller's thread: Numba's random state, of which each thread has its own;
# its thread pool, which may abort if two threads use it; and Python, for objmode and print. Linear
# algebra takes the GIL only to report a fatal error.
_NEEDS_OWN_THREAD = re.compile(
    r"declare .*@\w*(random_state|parallel_for|get_num_threads)"
    r"|call .*@numba_gil_ensure.*\n(?!.*@Py_FatalError)"
)


def loop_for(function: Any, *arguments: Any) -> Callable[..., bool] | None:
    """`_loop` for arguments like these, or None if it cannot stand in for plain calls."""
    version = next(iter(function.overloads.values())).entry_point  # recompile() replaces it.
    return _compile(tuple(map(numba.typeof, (function, *arguments))), version)


@lru_cache(64)
def _compile(signature: tuple[Any, ...], version: Any) -> Callable[..., bool] | None:
    options: Any = {"nogil": True, "no_cfunc_wrapper": True}  # That wrapper would take the GIL.
    try:
        loop: Any = numba.njit(signature, **options)(_loop)
    except Exception:  # Such as for an output that is a list or a dict.
        return None
    # The loop's code includes all that the function calls, even if that came from a cache.
    code = loop.inspect_llvm(signature)
    calls_c = loop.overloads[signature].library.has_dynamic_globals  # C may keep a state.
    if calls_c or _NEEDS_OWN_THREAD.search(code):
        return None
    return loop


def _loop(function: Any, members: Any, edges: Array, fixed: Any, shape: Any, out: Array) -> bool:
    """Row j of `out` gets the function of stretch j of each member. False if a shape is wrong."""
    for j in range(len(out)):
        if not _store(function(*(_cut(members, edges, 0, j) + fixed)), shape, out, j, 0):
            return False
    return True


def _cut(members: Any, edges: Array, m: int, j: int) -> Any:
    raise NotImplementedError("For compiled code only.")


@overload(_cut, strict=False)
def _cut_for(members: Any, edges: Any, m: Any, j: Any) -> Any:
    if len(members) == 1:
        return lambda members, edges, m, j: (members[0][edges[m, j] : edges[m, j + 1]],)
    return lambda members, edges, m, j: (
        (members[0][edges[m, j] : edges[m, j + 1]],) + _cut(members[1:], edges, m + 1, j)  # noqa: RUF005
    )


def _store(value: Any, shape: Any, out: Array, j: int, k: int) -> bool:
    raise NotImplementedError("For compiled code only.")


@overload(_store, strict=False)
def _store_for(value: Any, shape: Any, out: Any, j: Any, k: Any) -> Any:
    if isinstance(value, _REAL):
        return _store_number
    if isinstance(value, types.Array) and isinstance(value.dtype, _REAL):
        return _store_array
    items: Any = value
    if isinstance(value, types.BaseTuple) and all(isinstance(each, _REAL) for each in items):
        return _store_tuple if len(items) else lambda value, shape, out, j, k: True
    return None


def _store_number(value: Any, shape: Any, out: Array, j: int, k: int) -> bool:
    out[j, k] = value
    return True


def _store_array(value: Any, shape: Any, out: Array, j: int, k: int) -> bool:
    if value.shape != shape:
        return False
    for place, item in enumerate(value.flat):
        out[j, place] = item
    return True


def _store_tuple(value: Any, shape: Any, out: Array, j: int, k: int) -> bool:
    out[j, k] = value[0]
    return _store(value[1:], shape, out, j, k + 1)

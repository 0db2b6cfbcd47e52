"""What a function's code reads from outside, and whether it does anything that a trace would miss."""

import dis
from functools import lru_cache
from itertools import pairwise, takewhile
from types import CodeType
from typing import NamedTuple

from resamplekit.tracing._refusal import UntraceableError

_LONGEST = 6000  # Bytes. Reading more would take milliseconds.
_ATTRIBUTE_READS = ("LOAD_ATTR", "LOAD_METHOD")
_REFUSED = {
    **dict.fromkeys(("STORE_GLOBAL", "DELETE_GLOBAL"), "it assigns to a global variable"),
    **dict.fromkeys(("STORE_ATTR", "DELETE_ATTR"), "it assigns to an attribute"),
    **dict.fromkeys(("MATCH_CLASS", "MATCH_MAPPING", "MATCH_SEQUENCE"), "it tests a type"),
    "PUSH_EXC_INFO": "it has a try or a with statement",
    "IMPORT_NAME": "it imports a module. Import that outside the function",
    "LOAD_BUILD_CLASS": "it defines a class",
}
# Of the constants that it can hold, only arrays have methods that reach further.
_REFUSED_ATTRIBUTES = ("tofile", "dump", "setflags", "flags", "base", "ctypes")


class Name(NamedTuple):
    """An outer variable, and the attributes that are read from it in a row: np, random, normal."""

    variable: str
    attributes: tuple[str, ...]
    is_global: bool
    line: int | None


@lru_cache(256)
def names_read(code: CodeType) -> tuple[Name, ...]:
    """Also by the functions that it defines."""
    if len(code.co_code) > _LONGEST:
        raise UntraceableError(f"{code.co_name} is too long")
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for before, step in pairwise(steps):
        _check(before, step, code)
    names = []
    for place, step in enumerate(steps):
        is_global = step.opname == "LOAD_GLOBAL"
        if is_global or (step.opname == "LOAD_DEREF" and step.argval in code.co_freevars):
            reads = takewhile(lambda each: each.opname in _ATTRIBUTE_READS, steps[place + 1 :])
            line = step.positions.lineno if step.positions else None
            names.append(Name(step.argval, tuple(each.argval for each in reads), is_global, line))
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names += [name for name in names_read(inner) if name.is_global]
    return tuple(names)


def _check(before: dis.Instruction, step: dis.Instruction, code: CodeType) -> None:
    if step.opname in _REFUSED:
        raise UntraceableError(_REFUSED[step.opname])
    if step.opname in ("STORE_DEREF", "DELETE_DEREF") and step.argval in code.co_freevars:
        raise UntraceableError(f"it assigns to the outer variable {step.argval}")
    is_attribute = step.opname in _ATTRIBUTE_READS
    if is_attribute and (step.argval.startswith("_") or step.argval in _REFUSED_ATTRIBUTES):
        raise UntraceableError(f".{step.argval} is not in the vocabulary")
    is_with_none = before.opname == "LOAD_CONST" and before.argval is None
    # Python 3.14 itself checks that `all` and its kin are the built-in ones.
    if step.opname == "IS_OP" and not is_with_none and before.opname != "LOAD_COMMON_CONSTANT":
        raise UntraceableError("it compares with is")

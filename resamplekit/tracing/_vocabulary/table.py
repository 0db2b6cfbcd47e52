"""Entering a rule in the vocabulary, and finding the word for a function."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from resamplekit.tracing._stand_in import METHODS, PROPERTIES, Rule, Word, call_back

R = TypeVar("R", bound=Rule)

_FUNCTIONS: dict[str, dict[str, Rule | None]] = {}  # By name, then by module.
_FAMILIES: list[Callable[[Any], Rule | None]] = []


def function(module: str, *names: str) -> Callable[[R], R]:
    """The rule for these functions of a module."""

    def enter(rule: R) -> R:
        for name in names:
            _FUNCTIONS.setdefault(name, {})[module] = rule
        return rule

    return enter


def harmless(module: str, *names: str) -> None:
    """Functions with no effect, which at most carry stand-ins or ask them for what they refuse."""
    for name in names:
        _FUNCTIONS.setdefault(name, {})[module] = None


def family(find: Callable[[Any], Rule | None]) -> Callable[[Any], Rule | None]:
    """For functions that are too many to name, such as the ufuncs."""
    _FAMILIES.append(find)
    return find


def method(kinds: type | tuple[type, ...], *names: str) -> Callable[[R], R]:
    return partial(_enter, METHODS, kinds, names)


def attribute(kinds: type | tuple[type, ...], *names: str) -> Callable[[R], R]:
    return partial(_enter, PROPERTIES, kinds, names)


def composed(formula: Callable[..., Any]) -> Rule:
    """A rule that is itself written for stand-ins, as a user's function is."""
    return partial(call_back, formula)


def _enter(table: dict[Any, Rule], kinds: Any, names: tuple[str, ...], rule: R) -> R:
    for kind in kinds if isinstance(kinds, tuple) else (kinds,):
        table.update({(kind, name): rule for name in names})
    return rule


def word_for(candidate: Any, called: str) -> Word | None:
    """Whoever holds the function has imported its module, so nothing is imported here."""
    name = getattr(candidate, "__name__", None)
    for module, rule in _FUNCTIONS.get(str(name), {}).items():
        if getattr(sys.modules.get(module), str(name), None) is candidate:
            return Word(candidate, called, rule)
    for find in _FAMILIES:
        rule = find(candidate)
        if rule is not None:
            return Word(candidate, called, rule)
    return None

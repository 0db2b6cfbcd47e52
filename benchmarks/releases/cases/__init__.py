"""Programs that a user of a release could have written. They use only the public API."""

from collections.abc import Callable
from typing import NamedTuple


class Case(NamedTuple):
    name: str
    function: Callable
    releases: tuple[str, ...]


CASES = []


def case(*releases):
    """List a function of an `Answers` as a case, which these releases can run."""

    def register(function):
        topic = function.__module__.rpartition(".")[2]
        CASES.append(Case(f"{topic}.{function.__name__}", function, releases))
        return function

    return register

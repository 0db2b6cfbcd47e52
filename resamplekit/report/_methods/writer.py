"""What the paragraph needs to know of each kind of result."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from resamplekit.schemes import RSeed


class Settings(NamedTuple):
    """What it takes to repeat a result. A phrase is "" where the result does not depend on it."""

    version: str
    seed: str = ""  # Such as "seed 1".
    convention: str = ""


class Writer(NamedTuple):
    """How one kind of result is described."""

    kind: type
    # From the results of this kind, each after its label, and all the results in the paragraph.
    sentences: Callable[[Sequence[tuple[str, Any]], Sequence[Any]], list[str]]
    settings: Callable[[Any], Settings]
    # Equal for two results of one analysis, and unequal for the same statistic on other data.
    analysis: Callable[[Any], Hashable]
    name: Callable[[Any], str]  # What the text calls a result that the user has not labelled.
    # The sentences that come after every kind's others.
    closing: Callable[[Sequence[tuple[str, Any]]], list[str]] = lambda results: []


def seed_phrase(seed: int | RSeed) -> str:
    if isinstance(seed, RSeed):
        return f"the resamples that R's boot draws after set.seed({seed.seed})"
    return f"seed {seed}"


def cited(phrase: str, citation: str) -> str:
    if not citation:
        return phrase
    return f"{phrase[:-1]}; {citation})" if phrase.endswith(")") else f"{phrase} ({citation})"

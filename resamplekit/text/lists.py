"""Several names or phrases as one piece of text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

_MOST_NAMED = 6


def listed(phrases: Iterable[str], *, semicolons: bool = False) -> str:
    """Such as "a, b and c", without repeats. Phrases that hold commas are parted by semicolons."""
    *first, last = dict.fromkeys(phrases)
    if not first:
        return last
    if semicolons or _any_has_comma([*first, last]):
        return f"{'; '.join(first)}; and {last}"
    return f"{', '.join(first)} and {last}"


def list_names(names: Sequence[str], *, in_sentence: bool = False) -> str:
    """The first few names and a count of the rest, as in "a, b, c, d, e, f and 3 more".

    A whole list is "a, b, c", to head a note, or "a, b and c" in a sentence.
    """
    shown = list(names[:_MOST_NAMED])
    rest = []
    if len(names) > _MOST_NAMED:
        rest.append(f"{len(names) - _MOST_NAMED:,} more")
    if in_sentence:
        return listed([*shown, *rest])
    # In a note's heading, a semicolon already parts the outputs from the methods.
    separator = " | " if _any_has_comma(shown) else ", "
    return " and ".join([separator.join(shown), *rest])


def grouped(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    """The distinct values of each key, in order of first appearance."""
    groups: dict[Key, dict[Value, None]] = defaultdict(dict)
    for key, value in pairs:
        groups[key][value] = None
    return {key: list(values) for key, values in groups.items()}


def label_text(label: Any) -> str:
    """A key of the user's dict, as it is shown."""
    if isinstance(label, tuple):
        return ", ".join(map(str, label))
    return str(label)


def _any_has_comma(phrases: Iterable[str]) -> bool:
    return any(", " in phrase for phrase in phrases)

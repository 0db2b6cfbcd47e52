"""Saying each thing once, with the labels of the results that it holds for."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import TypeVar

from resamplekit.text import listed

Key = TypeVar("Key")
Value = TypeVar("Value")

# Any other first word may be a name, which keeps its capital.
_COMMON_OPENING = re.compile(r"(An?|Each|Its?|Of|One-sided|P-values|The\w*|Two-sided|Undefined) ")


def grouped(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    """The distinct values of each key, in order of first appearance."""
    groups: dict[Key, dict[Value, None]] = defaultdict(dict)
    for key, value in pairs:
        groups[key][value] = None
    return {key: list(values) for key, values in groups.items()}


def said_once(said: Sequence[tuple[str, Sequence[str]]]) -> list[str]:
    """Merge the sentences of several labels: all their first ones, then all second ones, and so on."""
    longest = max((len(sentences) for _, sentences in said), default=0)
    in_turn = []
    for j in range(longest):
        in_turn += [(sentences[j], label) for label, sentences in said if j < len(sentences)]
    all_labels = {label for label, _ in said}
    return [limited_to(labels, all_labels, text) for text, labels in grouped(in_turn).items()]


def limited_to(labels: Sequence[str], all_labels: Collection[str], sentence: str) -> str:
    """The sentence, opened by "For A and B" unless it holds for all."""
    if len(labels) == len(all_labels):
        return sentence
    if _COMMON_OPENING.match(sentence):
        return f"For {listed(labels)}, {sentence[0].lower()}{sentence[1:]}"
    return f"For {listed(labels)}: {sentence}"

"""Inputs whose pandas labels disagree with their order."""

from collections.abc import Iterator, Mapping
from typing import Any

from resamplekit.data.copies import is_pandas
from resamplekit.errors import Note


def misaligned(inputs: Mapping[str, Any]) -> list[Note]:
    """A serious note if two inputs that share rows have the same index labels in another order.

    Unrelated indexes say nothing about the pairing, so they stay quiet.
    """
    distinct: dict[str, Any] = {}
    for name, index in _indexes(inputs):
        if any(index.equals(seen) for seen in distinct.values()):
            continue
        for other, seen in distinct.items():
            if _same_labels(index, seen):
                text = (
                    f"The indexes of {other} and {name} hold the same labels in another order, and "
                    "rows were matched by position. To match by label, reorder one with "
                    ".loc[other.index]; if position is right, pass it as .to_numpy()."
                )
                return [
                    Note(
                        text,
                        serious=True,
                        fact="Observations were matched by position, not by their labels.",
                    )
                ]
        distinct[name] = index
    return []


def _indexes(inputs: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in inputs.items():
        if is_pandas(value, "Series", "DataFrame"):
            yield name, value.index
        elif isinstance(value, Mapping):
            yield from _indexes({f"{name}[{key!r}]": each for key, each in value.items()})
        elif isinstance(value, tuple):
            for j, each in enumerate(value):
                if is_pandas(each, "Series", "DataFrame"):
                    yield f"{name}[{j}]", each.index


def _same_labels(first: Any, second: Any) -> bool:
    alike = len(first) == len(second) and first.nlevels == second.nlevels
    return alike and bool(first.isin(second).all() and second.isin(first).all())

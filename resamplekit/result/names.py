"""Finding outputs by name."""

import re
from collections import defaultdict
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import list_labels


def find(names: tuple[str, ...], key: Any) -> int | list[int]:
    """The place of one output, or the places of a list or slice of them, or of a group such as ``f1[...]``.

    An integer is a position, unless the labels are themselves numbers.
    """
    if isinstance(key, slice):
        if not (places := list(range(len(names))[key])):
            raise KeyError(f"{key} picks none of the {len(names)} outputs.")
        return places
    if isinstance(key, list):
        finder = _Finder(names)
        return [int(place) for each in key for place in np.atleast_1d(finder.find(each))]
    return names.index(key) if isinstance(key, str) and key in names else _Finder(names).find(key)


class _Finder:
    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names
        self.places = {name: place for place, name in enumerate(names)}

    @cached_property
    def groups(self) -> dict[str, list[int]]:
        groups = defaultdict(list)
        for place, name in enumerate(self.names):
            for bracket in re.finditer(r"\[", name):
                groups[name[: bracket.start()]].append(place)
        return groups

    @cached_property
    def numeric(self) -> bool:
        return any(name.removeprefix("-").removesuffix(".0").isdigit() for name in self.names)

    def find(self, key: Any) -> int | list[int]:
        if isinstance(key, list):
            return find(self.names, key)
        text = ", ".join(map(str, key)) if isinstance(key, tuple) else str(key)
        count = len(self.names)
        if text in self.places:
            return self.places[text]
        if isinstance(key, Integral) and -count <= int(key) < count and not self.numeric:
            return int(key) % count
        if text in self.groups:
            return self.groups[text]
        raise KeyError(f"There is no output {key!r}. The names are {list_labels(self.names)}.")


def names_at(names: tuple[str, ...], where: int | list[int]) -> tuple[str, ...]:
    return tuple(names[place] for place in np.atleast_1d(where))


class Replicate(np.ndarray):
    """One replicate as `BootResult.map` hands it over: an array that also takes names as keys."""

    names: tuple[str, ...] | None = None

    @classmethod
    def of(cls, values: Array, names: tuple[str, ...]) -> "Replicate":
        replicate = values.copy().view(cls)
        replicate.names = names
        return replicate

    def __getitem__(self, key: Any) -> Any:
        plain = self.view(np.ndarray)
        if isinstance(key, str) and self.names is not None:
            return plain.ravel()[find(self.names, key)]
        return plain[key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        # Names survive elementwise functions, such as np.exp, and nothing else.
        plain = np.asarray(array)
        elementwise = context is not None and context[0].signature is None
        if elementwise and self.names is not None and plain.shape == self.shape:
            return Replicate.of(plain, self.names)
        return plain[()] if return_scalar else plain

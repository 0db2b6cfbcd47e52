"""Finding outputs by name."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from numbers import Integral
from types import EllipsisType
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import find_label, is_label, list_labels
from resamplekit.statistic import Facts

Places = int | list[Any]  # One output's, or a list of them, which is nested for several axes.


def find(names: tuple[str, ...], key: Any, shape: tuple[int, ...] = ()) -> Places:
    """The place of one output, or the places of a list or slice of them, or of a stem such as ``f1``.

    An integer is a position, unless the labels are themselves numbers. A tuple that names nothing
    selects along the axes of `shape`.
    """
    if isinstance(key, str) and key in names:
        return names.index(key)
    if isinstance(key, slice):
        places = list(range(len(names))[_by_position(names, key)])
        if not places:
            raise KeyError(f"{key} picks none of the {len(names)} outputs.")
        return places
    try:
        return _Finder(names).find(key)
    except KeyError:
        if not _selects_by_axis(key, shape):
            raise
    return _by_axis(key, shape)


def along_time(key: Any, shape: tuple[int, ...], facts: Sequence[Facts]) -> Any:
    """For forecasts or responses of several variables, a position or a slice picks times."""
    is_position = isinstance(key, Integral)
    is_range = isinstance(key, slice) and not _has_names(key)
    if len(shape) < 2 or not (is_position or is_range):
        return key
    first = facts[0]._point
    if first is None or not first.is_in_time:
        return key
    return (key, ...)


def _has_names(key: slice) -> bool:
    return isinstance(key.start, str) or isinstance(key.stop, str)


def _by_position(names: tuple[str, ...], key: slice) -> slice:
    """A slice from one name to another holds both, as in pandas."""
    if not _has_names(key):
        return key
    start = None if key.start is None else int(np.min(find(names, key.start)))
    stop = None if key.stop is None else int(np.max(find(names, key.stop))) + 1
    return slice(start, stop, key.step)


def _selects_by_axis(key: Any, shape: tuple[int, ...]) -> bool:
    if not isinstance(key, tuple) or not shape:
        return False
    if all(isinstance(each, Integral | slice | list | EllipsisType) for each in key):
        return True
    if any(isinstance(each, slice) for each in key):
        raise KeyError("Along axes, select by position, as in [:, 0]. Give a name alone.") from None
    return False


def _by_axis(key: tuple[Any, ...], shape: tuple[int, ...]) -> Places:
    try:
        places = np.arange(math.prod(shape)).reshape(shape)[key]
    except IndexError as error:
        raise KeyError(f"The outputs have the shape {shape}: {error}.") from None
    if not places.size:
        raise KeyError(f"{key} picks none of the outputs, which have the shape {shape}.")
    return places.tolist()


class _Finder:
    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names
        self.places = {name: place for place, name in enumerate(names)}

    @cached_property
    def stems(self) -> dict[str, list[int]]:
        """The places of the names that start with each stem, as ``f1[a]`` does with ``f1``."""
        stems = defaultdict(list)
        for place, name in enumerate(self.names):
            for bracket in re.finditer(r"\[", name):
                stems[name[: bracket.start()]].append(place)
        return stems

    @cached_property
    def numeric(self) -> bool:
        return any(name.removeprefix("-").removesuffix(".0").isdigit() for name in self.names)

    def find(self, key: Any) -> int | list[int]:
        if isinstance(key, list):
            return [int(place) for each in key for place in np.atleast_1d(self.find(each))]
        text = ", ".join(map(str, key)) if isinstance(key, tuple) else str(key)
        if text in self.places:
            return self.places[text]
        if self._is_position(key):
            return int(key) % len(self.names)
        if text in self.stems:
            return self.stems[text]
        name = find_label(self.places, key)
        if name is not None:
            return self.places[name]
        stem = find_label(self.stems, key)
        if stem is not None:
            return self.stems[stem]
        raise KeyError(f"There is no output {key!r}. The names are {list_labels(self.names)}.")

    def _is_position(self, key: Any) -> bool:
        if not isinstance(key, Integral) or isinstance(
            key, np.timedelta64
        ):  # An integer, to NumPy.
            return False
        return -len(self.names) <= int(key) < len(self.names) and not self.numeric


def names_at(names: tuple[str, ...], where: Places) -> tuple[str, ...]:
    return tuple(names[place] for place in np.ravel(where))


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
        if self.names is not None and not isinstance(key, int | slice) and is_label(key):
            return plain.ravel()[find(self.names, key)]
        return plain[key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        # Names survive elementwise functions, such as np.exp, and nothing else.
        plain = np.asarray(array)
        elementwise = context is not None and context[0].signature is None
        if elementwise and self.names is not None and plain.shape == self.shape:
            return Replicate.of(plain, self.names)
        return plain[()] if return_scalar else plain

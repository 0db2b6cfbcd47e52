"""All the arguments of a statistic, addressed by one run of row numbers."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data.columns import check_lengths, level_codes, list_labels
from resamplekit.data.rows import Rows, as_rows, list_to_array
from resamplekit.data.weights import as_weights


@dataclass(frozen=True, eq=False)
class Dataset:
    """Independent samples are numbered end to end; paired ones share their row numbers."""

    members: tuple[Rows, ...]
    is_tuple: bool
    independent: bool
    groups: tuple[str, ...] = ()  # If there are any, the last member holds each row's code.

    @property
    def sizes(self) -> tuple[int, ...]:
        """The size of each sample that is resampled on its own."""
        if self.independent:
            return tuple(rows.n for rows in self.members)
        return (self.members[0].n,)

    @property
    def n(self) -> int:
        return sum(self.sizes)

    @property
    def width(self) -> int:
        """The number of columns in all the arguments."""
        arrays = (array for rows in self.members for array in rows.arrays())
        return sum(math.prod(np.shape(array)[1:]) for array in arrays)

    @property
    def is_vector(self) -> bool:
        first, *others = self.originals()
        return not others and isinstance(first, np.ndarray) and first.ndim == 1

    def digest(self) -> str:
        """A fingerprint of the values, by which a file recognises its data."""
        return digest(array for rows in self.members for array in rows.arrays())

    def originals(self) -> tuple[Any, ...]:
        """The data themselves, for code that promises not to change them."""
        return tuple(rows.data for rows in self.members)

    def whole(self) -> tuple[Any, ...]:
        return tuple(rows.whole() for rows in self.members)

    def take(self, index: Array) -> tuple[Any, ...]:
        return tuple(rows.take(i) for rows, i in zip(self.members, self.split(index), strict=True))

    def take_each(self, indices: Iterable[Array]) -> Iterable[tuple[Any, ...]]:
        if self.independent:
            return map(self.take, indices)
        return zip(*(rows.take_each(indices) for rows in self.members), strict=True)

    def left_out(self, index: Array) -> Array:
        """The rows that a draw lacks."""
        return np.flatnonzero(np.bincount(index, minlength=self.n) == 0)

    def split(self, index: Array) -> tuple[Array, ...]:
        """Each member's own row numbers."""
        return split_rows(index, self.sizes) if self.independent else (index,) * len(self.members)

    def pack(self, arguments: tuple[Any, ...]) -> Any:
        """The arguments in the form in which the data came: a tuple, or the only one."""
        if self.groups:
            arguments = arguments[:-1]
        return arguments if self.is_tuple else arguments[0]

    def codes(self, labels: Any, name: str) -> Array | None:
        """A code for each row, from labels or a column's name."""
        if labels is None:
            return None
        if self.names_columns(labels):
            crossed = np.column_stack([np.asarray(self.codes(each, name)) for each in labels])
            return np.unique(crossed, axis=0, return_inverse=True)[1].ravel()
        parts = self.parts(labels, name)
        codes = [level_codes(part, name) for part in parts]
        for size, part in zip(self.sizes, codes, strict=True):
            check_lengths(data=size, **{name: len(part)})
        if not self.independent:
            return codes[0]
        return level_codes(np.concatenate([np.asarray(part).ravel() for part in parts]), name)

    def weights(self, sample_weight: Any) -> Array | None:
        if sample_weight is None:
            return None
        parts = self.parts(sample_weight, "sample_weight")
        checked: list[Any] = [as_weights(w, n) for w, n in zip(parts, self.sizes, strict=True)]
        return np.concatenate(checked)

    def labels(self, unnamed: bool) -> Iterator[tuple[Any, Array]]:
        """Whatever could serve as an id, by name. With `unnamed`, a tuple's vectors count too."""
        samples = len(self.sizes)
        columns: dict[Any, list[Any]] = {}
        for rows in self.members:
            for key, column in rows.labels().items():
                columns.setdefault(key, []).append(column)
        if unnamed and len(self.members) > samples:
            arguments = self.members[:-1] if self.groups else self.members
            for j, rows in enumerate(arguments):
                if not rows.column_names():
                    columns[f"data[{j}]"] = [rows.data]
        for key, parts in columns.items():
            ids = _as_ids(parts[:samples], self.n)
            if ids is not None:
                yield key, ids

    def with_labels(self, samples: tuple[Any, ...], index: Array, key: Any, ids: Array) -> Any:
        """The samples of the rows `index`, with `ids` under a key of `labels`."""
        sample_of = np.cumsum(self.sizes).searchsorted(index, "right")
        changed = list(samples)
        for j, rows in enumerate(self.members):
            own = ids[sample_of == j] if self.independent else ids
            if key in rows.labels():
                changed[j] = rows.with_labels(samples[j], key, own)
            elif key == f"data[{j}]":
                changed[j] = own
        return tuple(changed)

    def names_columns(self, labels: Any) -> bool:
        """Whether it lists several columns' names, and not a label for each row."""
        if not isinstance(labels, list | tuple) or len(labels) in (0, self.n):
            return False
        if not any(rows.column_names() for rows in self.members):
            return False
        return all(isinstance(each, str) for each in labels) and len(set(labels)) == len(labels)

    def parts(self, values: Any, name: str) -> tuple[Any, ...]:
        if is_name(values):
            return tuple(self._columns(values, name))
        if not self.independent:
            return (values,)
        if not isinstance(values, tuple) or len(values) != len(self.members):
            raise ValueError(
                f"With paired=False, {name} must be a tuple with one entry per sample "
                f"({len(self.members)} here), or a column's name."
            )
        return values

    def _columns(self, column: Any, name: str) -> list[Any]:
        found = [rows.column(column) for rows in self.members if column in rows.column_names()]
        if len(found) < len(self.sizes):
            known = [key for rows in self.members for key in rows.column_names()]
            cure = f"The columns are {list_labels(known)}." if known else "Pass one value per row."
            raise ValueError(f"{name}={column!r} is not a column of the data. {cure}")
        return found[: len(self.sizes)]


def digest(arrays: Iterable[Any]) -> str:
    """A hash of values alone, so that it does not vary with container, dtype or platform."""
    hashed = blake2b(digest_size=16)
    for values in arrays:
        array = np.asanyarray(values)
        hashed.update(repr(array.shape).encode())
        if array.dtype.kind in "biuf":
            numbers = np.ma.filled(array.astype("<f8"), np.nan)
            hashed.update(np.where(np.isnan(numbers), np.nan, numbers).tobytes())
        else:  # The addresses in default reprs change from one process to the next.
            hashed.update(re.sub(" at 0x[0-9a-fA-F]+", "", ascii(array.tolist())).encode())
    return hashed.hexdigest()


def fingerprint(value: Any) -> str:
    """A digest of any one value."""
    return digest([list_to_array([value])])


def _as_ids(parts: list[Any], n: int) -> Array | None:
    """Whole numbers, dates or text, end to end and sortable; None for anything else."""
    arrays = [np.asarray(part) for part in parts]
    if any(array.ndim != 1 for array in arrays) or sum(map(len, arrays)) != n:
        return None
    if any(array.dtype.kind not in "iuf" for array in arrays):
        return np.concatenate([np.fromiter(map(hash, map(str, a)), np.int64) for a in arrays])
    values = np.concatenate(arrays)
    return values if (values == values.round()).all() else None


def is_name(labels: Any) -> bool:
    """Whether `labels` names a column rather than holding one."""
    return np.isscalar(labels)


def split_rows(index: Array, sizes: tuple[int, ...]) -> tuple[Array, ...]:
    """Row numbers of samples laid end to end, as row numbers within each sample."""
    parts = []
    for start, stop in pairwise(accumulate(sizes, initial=0)):
        own = index[(index >= start) & (index < stop)]
        parts.append(own.reshape(*index.shape[:-1], -1) - start)
    return tuple(parts)


def as_dataset(data: Any, paired: bool | None) -> Dataset:
    """Copy and check the data."""
    if paired is not None and not isinstance(paired, bool | np.bool_):
        raise TypeError(f"paired must be True or False; got {paired!r}.")
    if not isinstance(data, tuple):
        if paired is not None and not paired:
            raise ValueError("paired=False needs several samples. Pass them as a tuple: (x, y).")
        return _checked(Dataset((as_rows(data),), False, False))
    if not data or any(np.isscalar(member) for member in data):
        raise TypeError("A tuple means several arguments, each with rows. Pass values as a list.")
    if paired is None and len(data) > 1:
        raise ValueError(
            "The data are a tuple, so say how its members are resampled: paired=True if they "
            "share rows (such as truth and prediction), paired=False if they are independent samples."
        )
    for j, member in enumerate(data):
        if _is_tuple_of_columns(member):
            raise TypeError(
                f"data[{j}] is a tuple of {len(member)} columns, which would be read as {len(member)} "
                "rows. Pass columns that share rows as a frame, a dict or np.column_stack(...); if they "
                "are rows, pass a list."
            )
    members = tuple(as_rows(member, f"data[{j}]") for j, member in enumerate(data))
    return _checked(Dataset(members, True, len(data) > 1 and not paired))


def _is_tuple_of_columns(member: Any) -> bool:
    if not isinstance(member, tuple) or any(isinstance(item, tuple | dict) for item in member):
        return False
    if not all(isinstance(item, list) or np.ndim(item) for item in member):
        return False
    lengths = set(map(len, member))
    return len(lengths) == 1 and lengths.pop() > len(member)


def _checked(dataset: Dataset) -> Dataset:
    lengths = [rows.n for rows in dataset.members]
    if min(lengths) == 0:
        raise ValueError("The data are empty. Pass at least two rows.")
    if not dataset.independent and len(set(lengths)) > 1:
        raise ValueError(
            f"Paired data must have the same length, but the lengths are {lengths}. "
            "For independent samples pass paired=False."
        )
    if dataset.n < 2:
        raise ValueError(
            "The data have one row, so every resample would be the same. Pass at least two rows, "
            "along the first axis."
        )
    return dataset

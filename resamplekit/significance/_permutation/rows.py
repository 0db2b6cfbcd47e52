"""Joining, negating and reading containers of rows, each in its own kind."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_numbers, as_rows, is_pandas, list_labels


class NumberColumn(NamedTuple):
    """Its values, its name (None in an array), and its place among that array's columns."""

    values: Array
    name: Any
    place: int

    def shifted(self, sample: Any, shifts: Array) -> Any:
        """The sample, with `shifts` added to this column."""
        rows = as_rows(sample)
        array = np.asarray(sample if self.name is None else rows.column(self.name))
        added = np.zeros(array.shape, array.dtype if array.dtype.kind == "f" else np.float64)
        added.reshape(rows.n, -1)[:, self.place] = shifts
        if self.name is None:
            return sample + added
        return rows.with_labels(rows.whole(), self.name, array + added)


def number_columns(sample: Any, ignored: Sequence[Any] = ()) -> Iterator[NumberColumn]:
    """The columns of numbers in any container of rows, but for those with these names."""
    if type(sample) is np.ndarray and not sample.dtype.names:
        arrays = {None: sample}
    else:
        rows = as_rows(sample)
        names = [name for name in rows.column_names() if name not in ignored]
        arrays = (
            {name: rows.column(name) for name in names} if rows.column_names() else {None: sample}
        )
    for name, array in arrays.items():
        array = np.asarray(array)
        if array.dtype.kind in "biuf" and array.ndim:
            for place, values in enumerate(array.reshape(len(array), -1).T):
                yield NumberColumn(values, name, place)


def pool(samples: Sequence[Any]) -> Any:
    """The samples end to end."""
    first = samples[0]
    names = [as_rows(sample).column_names() for sample in samples]
    if any(set(own) != set(names[0]) for own in names):
        found = " against ".join(list_labels(own) or "none" for own in names)
        raise ValueError(
            f"Rows move between the samples, so these need the same columns; got {found}. "
            "Rename them, or pick some with columns=."
        )
    alike = all(type(sample) is type(first) for sample in samples)
    if alike and is_pandas(first, "Series", "DataFrame"):
        numbered = all(sample.index.equals(_pandas().RangeIndex(len(sample))) for sample in samples)
        return _pandas().concat(samples, ignore_index=numbered)
    if alike and _is_polars(first):
        frames = [s.select(names[0]) if names[0] else s.to_frame(first.name) for s in samples]
        joined = sys.modules["polars"].concat(frames, how="vertical_relaxed")
        return joined if names[0] else joined.to_series()
    if names[0] and not isinstance(first, np.ndarray):
        return {name: pool([sample[name] for sample in samples]) for name in names[0]}
    if hasattr(first, "tocsr"):
        return sys.modules["scipy.sparse"].vstack(samples, format="csr")
    return _pool_arrays([np.asanyarray(sample) for sample in samples])


def _pool_arrays(arrays: list[Any]) -> Any:
    if len({(array.shape[1:], array.dtype.kind in "US") for array in arrays}) > 1:
        found = " and ".join(f"{array.dtype} of shape {array.shape}" for array in arrays)
        raise ValueError(
            f"Values move between the samples, so these must be alike; got {found}. To test "
            "whether one goes with the other, pass shuffle=."
        )
    masked = any(isinstance(array, np.ma.MaskedArray) for array in arrays)
    return np.ma.concatenate(arrays) if masked else np.concatenate(arrays)


def negated(sample: Any, kept: Sequence[Any] = ()) -> Any:
    """The sample with its signs flipped, but for the columns `kept`."""
    rows = as_rows(sample)
    names = rows.column_names()
    if names:
        flipped = rows.whole()
        for name in names:
            if name not in kept:
                flipped = rows.with_labels(flipped, name, negated(rows.column(name)))
        return flipped
    values = np.asarray(sample)
    if values.dtype == object and values.ndim == 1:
        values = as_numbers(sample, "A lone sample of differences")
    if values.dtype.kind not in "biuf":
        raise TypeError(
            f"A lone sample has its signs flipped, so it must be numbers; got {values.dtype}. "
            "Pick the differences with columns=."
        )
    if values.dtype.kind == "f" and np.asarray(sample).dtype != object:
        return -sample
    opposite = -values.astype(np.int64 if values.dtype.kind in "biu" else np.float64)
    if is_pandas(sample, "Series"):
        return _pandas().Series(opposite, sample.index, name=sample.name)
    return type(sample)(sample.name, opposite) if _is_polars(sample) else opposite


def in_place_of(moved: Any, original: Any) -> Any:
    """Moved values under the index of their new rows, or pandas would align them back."""
    if isinstance(moved, dict):
        return {name: in_place_of(column, original[name]) for name, column in moved.items()}
    both = all(is_pandas(each, "Series", "DataFrame") for each in (moved, original))
    return moved.set_axis(original.index) if both else moved


def _is_polars(sample: Any) -> bool:
    return type(sample).__module__.startswith("polars")


def _pandas() -> Any:
    return sys.modules["pandas"]

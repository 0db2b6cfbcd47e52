"""Columns of numbers or labels, from any container, with missing values refused."""

import math
from collections.abc import Iterable, Sequence
from numbers import Number
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data.rows import list_to_array
from resamplekit.errors import check_memory

_MOST_LISTED = 10


def as_array(values: Any, name: str) -> Array:
    """A vector or matrix with no missing values. A single column becomes a vector."""
    if isinstance(values, dict):
        raise TypeError(
            f"{name} must be a list, array or column; got the columns {list_labels(list(values))}. Pick "
            "one, or write a statistic that returns a value for each."
        )
    array = _to_array(values, name)
    if array.ndim == 0:
        raise TypeError(f"{name} must be a list, array or column; got {type(values).__name__}.")
    if len(array) == 0:
        raise ValueError(f"{name} is empty. Pass at least one row.")
    missing = _count_hidden(values) or _count_missing(array)
    if missing:
        kinds = "masked or NaN" if _is_masked(values) else "NaN, None or NA"
        noun = "value" if missing == 1 else "values"
        raise ValueError(
            f"{name} has {missing} missing {noun} ({kinds}). Drop those rows or fill them in first."
        )
    if array.dtype == object and all(isinstance(v, Number | np.bool_) for v in array.flat):
        array = list_to_array(array.tolist())
    return array[:, 0] if array.shape[1:] == (1,) else array


def as_vector(values: Any, name: str) -> Array:
    array = as_array(values, name)
    if array.ndim != 1:
        raise ValueError(f"{name} must be one column; got shape {array.shape}. Select a column.")
    return array


def to_floats(array: Array, name: str) -> Array:
    first = array.flat[0]
    if array.dtype.kind in "biuf" or (array.dtype == object and isinstance(first, Number)):
        return np.ascontiguousarray(array, dtype=np.float64)
    raise TypeError(f"{name} must be numbers, but it starts with {first!r}. Convert it first.")


def as_numbers(values: Any, name: str) -> Array:
    """A vector of finite floats."""
    numbers = to_floats(as_vector(values, name), name)
    infinite = np.count_nonzero(np.isinf(numbers))
    if infinite:
        raise ValueError(f"{name} has {infinite} infinite value(s). Drop or replace them first.")
    return numbers


def as_rates(values: Any, name: str) -> Array:
    rates = np.asarray(values)
    if rates.dtype.kind not in "iuf" or not rates.size or not ((rates >= 0) & (rates <= 1)).all():
        raise ValueError(f"{name} must lie between 0 and 1, as a share; got {values!r:.60}.")
    return rates.astype(np.float64)


def check_lengths(**lengths: int) -> None:
    if len(set(lengths.values())) > 1:
        found = " and ".join(f"{name} has {n} rows" for name, n in lengths.items())
        raise ValueError(f"The lengths differ: {found}. Each needs one value per row.")


def factorize(labels: Array, name: str) -> tuple[Array, list[Any]]:
    """Codes from 0, and the distinct labels in sorted order."""
    if labels.dtype == object:
        items = labels.tolist()
        levels = sort_labels(set(items), name)
        code = {label: position for position, label in enumerate(levels)}
        return np.fromiter(map(code.__getitem__, items), np.intp, len(items)), levels
    if labels.dtype.kind in "biu":
        low = int(labels.min())
        if int(labels.max()) - low < 2**16:
            return _factorize_by_counting(labels, low)
    distinct, codes = np.unique(labels, return_inverse=True)
    return codes, distinct.tolist()


def _factorize_by_counting(labels: Array, low: int) -> tuple[Array, list[Any]]:
    """For whole numbers in a short range, several times faster than the sort inside np.unique."""
    wide = labels.astype(np.uint64 if labels.dtype.kind == "u" else np.int64, copy=False)
    shifted = (wide - low).astype(np.intp, copy=False)
    seen = np.bincount(shifted) > 0
    codes = shifted if seen.all() else (np.cumsum(seen) - 1)[shifted]
    distinct = np.flatnonzero(seen).astype(wide.dtype) + low
    return codes, distinct.astype(labels.dtype).tolist()


def sort_labels(labels: Iterable[Any], name: str) -> list[Any]:
    distinct = list(labels)
    try:
        return sorted(distinct)
    except TypeError:
        raise TypeError(
            f"The labels of {name} are of mixed types: {list_labels(distinct)}. "
            "Convert them to one type."
        ) from None


def categories(values: Any, *, ordered: bool = False) -> list[Any] | None:
    """The levels of a pandas categorical or polars Enum (or of a frame of one such column)."""
    dtypes: list[Any] = [getattr(values, "dtype", None)]
    if hasattr(values, "columns"):
        dtypes = list(values.dtypes)
    if len(dtypes) != 1:
        return None
    dtype = dtypes[0]
    kind = type(dtype).__name__  # By name, so that neither library need be imported.
    if kind == "Enum":
        return list(dtype.categories)
    if kind == "CategoricalDtype" and (dtype.ordered or not ordered):
        return list(dtype.categories)
    return None


def level_codes(values: Any, name: str) -> Array:
    """Codes from 0 that follow a categorical's own order of levels, or else sorted order."""
    codes, found = factorize(as_vector(values, name), name)
    levels = categories(values)
    if levels is None or not set(found) <= set(levels):
        return codes
    position = {level: place for place, level in enumerate(levels)}
    return np.argsort(np.argsort([position[label] for label in found]))[codes]


def crossed_codes(first: Array, second: Array) -> Array:
    """Codes from 0 for the pairs that occur, in the order of `first` and then of `second`."""
    return level_codes(first * (second.max() + 1) + second, "codes")


def list_labels(labels: Sequence[Any]) -> str:
    """A short listing for an error message."""
    shown = ", ".join(map(repr, labels[:_MOST_LISTED]))
    return shown + (f", ... ({len(labels)} in all)" if len(labels) > _MOST_LISTED else "")


def is_missing(value: Any) -> bool:
    # NA is recognised by name so that pandas need not be imported; NaN and NaT differ from themselves.
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _to_array(values: Any, name: str) -> Array:
    if isinstance(values, Sequence) and not isinstance(values, str | bytes):
        return list_to_array(values)
    if hasattr(values, "tocsr"):
        size = 8 * math.prod(values.shape)
        check_memory(size, f"{name} as a dense matrix", "Pass fewer of its columns.")
        return values.toarray()
    return np.asarray(values)


def _is_masked(values: Any) -> bool:
    return hasattr(values, "harden_mask")  # An isinstance would import numpy.ma, which is slow.


def _count_hidden(values: Any) -> int:
    """Missing values that conversion to an array may turn into real ones."""
    if _is_masked(values):
        return int(np.ma.count_masked(values))
    nulls = getattr(values, "null_count", 0)  # A number in pyarrow.
    return nulls if isinstance(nulls, int) else 0


def _count_missing(array: Array) -> int:
    if array.dtype.kind in "fmM":
        return int(np.count_nonzero(np.isnan(array)))
    if array.dtype == object:
        items = array.ravel().tolist()
        return sum(map(is_missing, items)) if any(map(is_missing, set(items))) else 0
    return 0

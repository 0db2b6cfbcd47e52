"""Copies that later changes to the user's containers cannot reach."""

import sys
from typing import Any

import numpy as np

_CONTAINERS = (list, tuple, dict, set, np.ndarray)


def is_pandas(value: Any, *kinds: str) -> bool:
    """Whether `value` is one of these pandas classes, without importing pandas to find out."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(getattr(pandas, k) for k in kinds))


def snapshot(value: Any) -> Any:
    """A copy of containers at any depth. Other objects are shared: their identity may matter."""
    if type(value) in (list, tuple, set):
        return type(value)(map(snapshot, value) if _holds_containers(value) else value)
    if type(value) is dict:
        return {key: snapshot(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return _of_array(value)
    return _of_pandas(value) if is_pandas(value, "Series", "DataFrame") else value


def _holds_containers(items: Any) -> bool:
    one_of_each_type = dict(zip(map(type, items), items, strict=True)).values()
    return any(map(_is_container, one_of_each_type))


def _is_container(value: Any) -> bool:
    return isinstance(value, _CONTAINERS) or is_pandas(value, "Series", "DataFrame")


def _of_array(array: Any) -> Any:
    copy = array.copy()
    if array.dtype == object and _holds_containers(array.ravel().tolist()):
        for place, item in np.ndenumerate(array):
            copy[place] = snapshot(item)
    return copy


def _of_pandas(data: Any) -> Any:
    copy = data.copy(deep=True)  # That is not deep for entries that are lists.
    if data.ndim == 1:
        if data.dtype == object:
            copy.array[:] = _of_array(data.to_numpy())
        return copy
    for j, dtype in enumerate(data.dtypes):
        if dtype == np.dtype(object):
            copy.isetitem(j, _of_pandas(data.iloc[:, j]))
    return copy

"""Reading what a statistic returns as a flat row of floats with names."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Number
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import is_missing, is_pandas, list_labels

Labels = tuple[str, ...]


class ShapeError(ValueError):
    """A replicate's output does not fit the estimate's."""


@dataclass(frozen=True)
class Layout:
    """The shape and labels of the estimate, which every replicate must fit."""

    shape: tuple[int, ...]
    labels: Labels | None = None
    columns: int = field(default=0, compare=False)  # Of a table whose rows have no labels.

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def names(self, stem: str, *, prefix: bool = False) -> Labels:
        """One name per output. Labels stand alone unless `prefix` is set."""
        if self.labels is not None and not prefix:
            return self.labels
        if self.labels is not None:
            return tuple(f"{stem}[{label}]" for label in self.labels)
        if not self.shape:
            return (stem,)
        return tuple(f"{stem}[{_label(place)}]" for place in np.ndindex(self.shape))

    def keys(self) -> Labels:
        """What tells the outputs apart: their labels, or their places."""
        return self.labels or tuple(map(_label, np.ndindex(self.shape)))

    def output(self, values: Array) -> Any:
        """Flat values as a statistic with this layout would return them."""
        if self.labels is None:
            return values.reshape(self.shape)
        return dict(zip(self.labels, values.tolist(), strict=True))

    def align(self, output: Any, lead: int = 0) -> tuple[Array, bool]:
        """Flat values in the estimate's order, and whether some labels had to be left out."""
        values, layout = read_output(output, lead)
        if layout == self:
            return values, False
        if self.labels is not None and layout.labels is not None:
            place = {label: j for j, label in enumerate(layout.labels)}
            padded = np.concatenate([values, np.full((*values.shape[:lead], 1), np.nan)], axis=-1)
            order = [place.get(label, -1) for label in self.labels]
            return padded[..., order], bool(place.keys() - set(self.labels))
        if not layout.shape and np.isnan(values).all():  # A bare NaN stands for every output.
            return values, False
        raise ShapeError(
            f"The statistic returned {layout._describe()}, but {self._describe()} for the full "
            "data. Return the same shape every time, or a dict or Series, which is aligned by label"
        )

    def _describe(self) -> str:
        if self.labels is None:
            return f"shape {self.shape}"
        return f"shape {self.shape} with labels"


def read_output(output: Any, lead: int = 0) -> tuple[Array, Layout]:
    """Flat values and their layout. The first `lead` axes are replicates."""
    if is_pandas(output, "Series") and not lead:
        return _labelled(_floats(output.to_numpy()), tuple(map(_label, output.index.tolist())))
    if is_pandas(output, "DataFrame") and not lead:
        return _read_pandas(output)
    if hasattr(output, "columns"):
        return _read_frame(output, lead)
    if isinstance(output, tuple) and hasattr(output, "_fields"):
        return _read_mapping(dict(zip(output._fields, output, strict=True)), lead)
    if isinstance(output, Mapping):
        return _read_mapping(output, lead)
    return _read_array(output, lead)


def _read_array(output: Any, lead: int) -> tuple[Array, Layout]:
    values = _floats(output)
    shape = values.shape[lead:]
    columns = shape[1] if len(shape) == 2 else 0
    return values.reshape(*values.shape[:lead], -1), Layout(shape, None, columns)


def _read_frame(frame: Any, lead: int) -> tuple[Array, Layout]:
    """One with no index, such as polars', or one with a row for each replicate."""
    if lead:
        return _read_mapping({name: frame[name] for name in frame.columns}, lead)
    keyed = _by_text_keys(frame)
    if keyed is not None:
        return keyed
    if len(frame) == 1:  # As from polars' select().
        return _read_mapping({name: frame[name][0] for name in frame.columns}, lead)
    return _read_array(frame, lead)


def _read_pandas(frame: Any) -> tuple[Array, Layout]:
    is_unlabelled = frame.index.name is None and frame.index.dtype.kind in "iu"
    keyed = _by_text_keys(frame) if is_unlabelled and frame.columns.is_unique else None
    if keyed is not None:
        return keyed
    labels = [_label((_label(i), _label(j))) for i in frame.index for j in frame.columns]
    values, layout = _labelled(_floats(frame.to_numpy()).ravel(), tuple(labels))
    if is_unlabelled:
        layout = replace(layout, columns=frame.shape[1])
    return values, layout


def _by_text_keys(frame: Any) -> tuple[Array, Layout] | None:
    """A table whose columns up to the last one of text name its rows, as after a group-by."""
    names = list(frame.columns)
    columns = [np.asarray(frame[name]) for name in names]
    text_places = [j for j, column in enumerate(columns) if _holds_text(column)]
    if not text_places or text_places[-1] == len(names) - 1:
        return None
    key_count = text_places[-1] + 1
    keys = [_label(key) for key in zip(*columns[:key_count], strict=True)]
    order = np.argsort(keys)  # A group-by may give them in any order.
    values = np.column_stack([_floats(column) for column in columns[key_count:]])[order]
    labels = tuple(_label((keys[i], _label(name))) for i in order for name in names[key_count:])
    return _labelled(values.ravel(), labels)


def _holds_text(column: Array) -> bool:
    return column.dtype.kind in "OU" and any(isinstance(value, str) for value in column)


def read_values(given: Any, names: Labels, argument: str) -> Array:
    """A number for each output, from one for all, an array, or labelled values."""
    values, layout = read_output(given)
    if layout.labels is not None and set(names) <= set(layout.labels):
        values = values[[layout.labels.index(name) for name in names]]
    elif layout.labels is not None or values.size not in (1, len(names)):
        raise ValueError(
            f"{argument} must be one number, or one for each output: {list_labels(names)}."
        )
    if np.isnan(values).any():
        raise ValueError(f"{argument} is NaN or None. Pass a number.")
    return np.broadcast_to(values, len(names))


def check_unique(labels: Labels) -> None:
    if len(set(labels)) < len(labels):
        repeated = [label for label, count in Counter(labels).items() if count > 1]
        raise ValueError(f"Outputs share the name {list_labels(repeated)}. Give each its own name.")


def _read_mapping(output: Mapping[Any, Any], lead: int) -> tuple[Array, Layout]:
    if not lead and all(isinstance(value, float) for value in output.values()):
        return _labelled(np.array(list(output.values())), tuple(map(_label, output)))
    parts = {_label(key): read_output(value, lead) for key, value in output.items()}
    labels = [name for key, (_, layout) in parts.items() for name in layout.names(key, prefix=True)]
    return _labelled(np.concatenate([flat for flat, _ in parts.values()], axis=-1), tuple(labels))


def _labelled(values: Array, labels: Labels) -> tuple[Array, Layout]:
    check_unique(labels)
    return values, Layout((len(labels),), labels)


def _label(key: Any) -> str:
    return ", ".join(map(str, key)) if isinstance(key, tuple) else str(key)


def _floats(output: Any) -> Array:
    if hasattr(output, "harden_mask"):  # A masked array, told without importing numpy.ma.
        return np.ma.filled(output.astype(np.float64), np.nan)
    try:
        values = np.asarray(output)
    except ValueError:
        raise TypeError(
            "The statistic returned parts of different lengths. Return them in a dict, by name, or "
            "join them with np.concatenate; each must keep its length in every resample."
        ) from None
    if values.dtype.kind in "biuf":
        return values.astype(np.float64)
    if values.dtype == object and all(
        isinstance(item, Number | np.bool_) or is_missing(item) for item in values.flat
    ):
        numbers = [np.nan if is_missing(item) else float(item) for item in values.flat]
        return np.array(numbers).reshape(values.shape)
    raise TypeError(
        "The statistic must return real numbers: one, or an array, dict, Series or named tuple of "
        f"them. It returned something that is not numeric: {output!r:.80}."
    )

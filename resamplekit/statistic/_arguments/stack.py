"""The arguments of many resamples at once, for statistics that take more than one at a call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array


class Rectangle(NamedTuple):
    """Resamples of one size: their places in a stack, and each argument with those as its first axis."""

    places: Array | slice
    arguments: tuple[Any, ...]


class Ragged(NamedTuple):
    """Arrays of any lengths, end to end, and where each starts and stops."""

    values: Array
    edges: Array

    @classmethod
    def of(cls, rows: Any) -> "Ragged":
        if isinstance(rows, Ragged):
            return rows
        if isinstance(rows, np.ndarray) and rows.ndim == 2:
            return cls(rows.ravel(), np.arange(len(rows) + 1) * rows.shape[1])
        return cls(np.concatenate(rows), np.cumsum([0, *map(len, rows)]))


@dataclass(frozen=True, eq=False)
class Stack:
    """Each argument's resamples, end to end. They are copies, which a statistic is free to change.

    Resample j of argument m is ``values[m][edges[m, j] : edges[m, j + 1]]``.
    """

    values: tuple[Any, ...]
    edges: Array

    @classmethod
    def of_rows(cls, sources: Sequence[Any], rows: Sequence[Any]) -> "Stack":
        """From each argument's data, and the rows of it that each resample takes."""
        flat = {id(own): Ragged.of(own) for own in rows}  # Paired arguments share their rows.
        pairs = zip(sources, rows, strict=True)
        values = tuple(_take(source, flat[id(own)][0]) for source, own in pairs)
        return cls(values, np.array([flat[id(own)][1] for own in rows]))

    @classmethod
    def of_calls(cls, calls: Sequence[tuple[Any, ...]]) -> "Stack":
        """From the arguments of one plain call for each resample."""
        joined = [_joined(samples) for samples in zip(*calls, strict=True)]
        values, edges = zip(*joined, strict=True)
        return cls(values, np.array(edges))

    def __len__(self) -> int:
        return self.edges.shape[1] - 1

    def rectangles(self) -> Iterator[Rectangle]:
        sizes = self.edges[:, 1:] - self.edges[:, :-1]
        if (sizes == sizes[:, :1]).all():
            pairs = zip(self.values, sizes[:, 0].tolist(), strict=True)
            yield Rectangle(slice(None), tuple(_folded(v, len(self), size) for v, size in pairs))
            return
        order = np.lexsort(sizes)
        changes = np.flatnonzero(np.diff(sizes[:, order]).any(axis=0)) + 1
        for places in np.split(order, changes):
            arguments = []
            for values, edges, size in zip(
                self.values, self.edges, sizes[:, places[0]], strict=True
            ):
                arguments.append(_take(values, edges[places, np.newaxis] + np.arange(size)))
            yield Rectangle(places, tuple(arguments))

    def by_group(self, count: int) -> Iterator[tuple[int, Array, "Stack"]]:
        """Each group that occurs, the resamples that hold it, and its rows of those.

        The last argument holds each row's group, and is left out.
        """
        *arguments, codes = self.values
        resample = np.repeat(np.arange(len(self)), np.diff(self.edges[0]))
        sizes = np.bincount(codes * len(self) + resample, minlength=count * len(self))
        sizes = sizes.reshape(count, len(self))
        order = np.argsort(codes.astype(np.uint16), kind="stable")
        for group, rows in enumerate(np.split(order, np.cumsum(sizes.sum(axis=1))[:-1])):
            places = np.flatnonzero(sizes[group])
            if len(places):
                edges = np.append(0, np.cumsum(sizes[group, places]))
                values = tuple(_take(each, rows) for each in arguments)
                yield group, places, Stack(values, np.array([edges] * len(values)))


def _joined(samples: Sequence[Any]) -> tuple[Any, Array]:
    if not isinstance(samples[0], dict):
        return Ragged.of([np.asanyarray(sample) for sample in samples])
    columns = {key: _joined([sample[key] for sample in samples]) for key in samples[0]}
    edges = next(iter(columns.values()))[1]
    return {key: values for key, (values, _) in columns.items()}, edges


def _take(data: Any, rows: Array) -> Any:
    if isinstance(data, dict):
        return {key: _take(column, rows) for key, column in data.items()}
    return np.asanyarray(data).take(rows, axis=0)


def _folded(data: Any, count: int, size: int) -> Any:
    if isinstance(data, dict):
        return {key: _folded(column, count, size) for key, column in data.items()}
    return data.reshape(count, size, *data.shape[1:])

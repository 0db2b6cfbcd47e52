"""The work of a Dask task: summing one partition, or adding up the sums of several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_vector, as_weights
from resamplekit.engine.dask.additive import Additive
from resamplekit.engine.dask.tallies import Summands, Tally
from resamplekit.errors import TooLargeError, check_memory
from resamplekit.metrics import as_classes
from resamplekit.schemes import Stream, cluster_ids, joined, poisson_counts
from resamplekit.statistic import add_sums

Labels = tuple[Any, ...]
COUNTED_CLUSTERS = 2**17  # The lowest ids are kept. If there are more, they estimate the number.
_COUNTED_IN_GROUP = 64
_MOST_CELLS = 10_000
_ROWS, _REPLICATES = 2**13, 64  # Counts are drawn in blocks that stay in the cache.


@dataclass(eq=False)
class Summary:
    """Of some partitions. The sizes do not grow with the rows."""

    copies: dict[Labels, Array] = field(default_factory=dict)  # Each group's rows, as in a tally.
    tallies: dict[tuple[Labels, int, Labels], Tally] = field(default_factory=dict)
    ids: dict[Labels | None, Array] = field(default_factory=dict)  # Of clusters; None is overall.
    levels: dict[Any, list[Any]] = field(default_factory=dict)  # Of categorical by= columns.

    def add(self, other: "Summary") -> None:
        """Nothing of `other` is changed, since Dask may need it again."""
        for own, more in ((self.copies, other.copies), (self.tallies, other.tallies)):
            _add_to(own, more)
        for group, ids in other.ids.items():
            most = COUNTED_CLUSTERS if group is None else _COUNTED_IN_GROUP
            self.ids[group] = np.union1d(self.ids.get(group, ids[:0]), ids[:most])[:most]
        for name, levels in other.levels.items():
            self.levels[name] = list(dict.fromkeys([*self.levels.get(name, ()), *levels]))
        _check_size(len(self.copies))


def _add_to(own: dict[Any, Any], more: dict[Any, Any]) -> None:
    for key, value in more.items():
        own[key] = own[key] + value if key in own else value


def merged(*summaries: Summary) -> Summary:
    total = Summary()
    for summary in summaries:
        total.add(summary)
    return total


@dataclass(frozen=True, eq=False)
class Reader:
    """What every partition is asked. `columns` is None if the statistic gets the whole of it."""

    statistics: Sequence[Additive]
    columns: list[Any] | None
    by: list[Any]
    clusters: list[Any]
    sample_weight: Any
    stream: Stream
    R: int

    def read(self, part: Any, positions: range | None) -> Summary:
        categorical = [name for name in self.by if part[name].dtype == "category"]
        summary = Summary(levels={name: list(part[name].cat.categories) for name in categorical})
        if positions is not None and len(positions) != len(part):
            raise ValueError(
                "The frame's rows changed between two readings. Call .persist() first."
            )
        if not len(part):
            return summary
        ids = self._ids(part, positions)
        data = [part] if self.columns is None else [part[name] for name in self.columns]
        features = [each.features(data) for each in self.statistics]
        weights = None if self.sample_weight is None else part[self.sample_weight]
        weights = as_weights(weights, len(part))
        labels = [_coded(part[name], f"by={name!r}") for name in self.by]
        if any(each.by_cells for each in self.statistics):
            labels += [_classes(column) for column in data]
        width = sum(
            len(x) + len(s.pairs) + 2 for x, s in zip(features, self.statistics, strict=True)
        )
        for key, rows in _split(labels, len(part), 8 * self.R * width):
            own = [x[:, rows] for x in features], None if weights is None else weights[rows]
            summary.add(self._summed(key, ids[rows], *own))
        summary.add(Summary(ids={None: np.unique(ids)} if self.clusters else {}))
        return summary

    def _ids(self, part: Any, positions: range | None) -> Array:
        if positions is not None:
            return np.arange(positions.start, positions.stop, dtype=np.uint64)
        coded = (_coded(part[name], f"clusters={name!r}") for name in self.clusters)
        return joined([cluster_ids(labels)[codes] for codes, labels in coded])

    def _summed(self, key: Labels, ids: Array, features: list[Array], weights: Any) -> Summary:
        group, cell = key[: len(self.by)], key[len(self.by) :]
        each = [
            Summands(x, s.pairs, weights) for x, s in zip(features, self.statistics, strict=True)
        ]
        sums = self._sums(ids, np.vstack([summands.columns for summands in each]))
        copies, *rest = np.hsplit(sums, np.cumsum([1, *(len(s.columns) for s in each)])[:-1])
        tallies = {
            (group, j, cell if self.statistics[j].by_cells else ()): summands.tally(
                copies[:, 0], own
            )
            for j, (summands, own) in enumerate(zip(each, rest, strict=True))
        }
        return Summary(
            {group: copies[:, 0]}, tallies, {group: np.unique(ids)} if self.clusters else {}
        )

    def _sums(self, ids: Array, columns: Array) -> Array:
        """The sum of the counts, and of them times each column: in the data, then each replicate."""
        sums = np.zeros((1 + self.R, 1 + len(columns)))
        sums[0] = len(ids), *columns.sum(axis=1)
        step = _REPLICATES * max(1, _ROWS // len(ids))
        for first in range(0, len(ids), _ROWS):
            some = np.ascontiguousarray(columns[:, first : first + _ROWS])
            for start in range(0, self.R, step):
                replicates = range(start, min(start + step, self.R))
                counts = poisson_counts(self.stream, replicates, ids[first : first + _ROWS])
                add_sums(counts, some, sums[1 + start : 1 + replicates.stop])
        return sums


def _coded(column: Any, name: str) -> tuple[Array, Array]:
    """A code for each row, and the labels that they stand for."""
    codes, labels = column.factorize()
    if codes.min() < 0:
        raise ValueError(f"{name} has missing values. Drop those rows or fill them in first.")
    return codes, as_vector(labels, name)


def _classes(column: Any) -> tuple[Array, Array]:
    codes, labels = _coded(column, name := f"The column {column.name!r}")
    as_classes(labels, name)  # Refuses scores, which would make a cell of every row.
    return codes, labels


def _split(labels: list[tuple[Array, Array]], n: int, size: int) -> Iterator[tuple[Labels, Any]]:
    """The rows of each combination of labels. Its sums will take `size` bytes."""
    import pandas as pd

    if not labels:
        yield (), slice(None)
        return
    crossed = np.zeros(n, np.intp)
    for codes, levels in labels:
        crossed = pd.factorize(crossed * len(levels) + codes)[0]
    _check_size(len(sizes := np.bincount(crossed)))
    check_memory(8 * size * len(sizes), f"The sums of {len(sizes):,} groups", "Use a smaller R.")
    order = np.argsort(crossed.astype(np.uint16), kind="stable")
    for rows in np.split(order, np.cumsum(sizes)[:-1]):
        yield tuple(levels[codes[rows[0]]] for codes, levels in labels), rows


def _check_size(count: int) -> None:
    if count > _MOST_CELLS:
        raise TooLargeError(
            f"There are over {_MOST_CELLS:,} groups, or groups times confusion cells. Bin them first."
        )

"""The kinds of permutation: what an arrangement of labels does to the data."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.data import Dataset, as_rows, crossed_codes, is_name, level_codes, list_labels
from resamplekit.schemes import by_appearance
from resamplekit.significance._permutation.rows import in_place_of, negated, pool
from resamplekit.statistic import Stack

_MOST_COPIES = 8  # With more, a kernel would spend its time on rows of weight 0.


class Draws(NamedTuple):
    """A row of labels for each draw and, in a jackknife, the unit that each draw lacks."""

    labels: Array
    deleted: Array | None = None


class Permutation(ABC):
    """Labels sit in slots, and move within blocks. Units are clusters, or else rows.

    For a kernel, the data are laid out once for each label that a row can get. An arrangement is
    then a weight of 1 on one copy of each row.
    """

    labels: Array  # As observed.
    blocks: Array
    copies: int  # 0 if no kernel can serve.
    action: str  # For the methods text.
    title: str

    def __init__(self, data: Dataset, strata: Array | None, clusters: Array | None) -> None:
        self.data = data
        self.clusters = clusters
        self.rows = np.arange(data.n)
        self.first_rows = self.rows
        if clusters is not None:
            self.first_rows = np.unique(clusters, return_index=True)[1]
        self.units = len(self.first_rows)
        self.strata = np.zeros(self.units, np.intp) if strata is None else strata[self.first_rows]
        self.unit_name = "observations" if clusters is None else "whole clusters"

    @abstractmethod
    def arguments(self, draws: Draws) -> Iterator[tuple[Any, ...]]:
        """The data under each draw, in the containers in which they came."""

    @abstractmethod
    def stack(self, draws: Draws) -> Stack:
        """The same, as arrays."""

    @abstractmethod
    def expanded(self) -> tuple[Any, ...]:
        """The arguments to which a kernel is bound."""

    def weights(self, draws: Draws) -> Array:
        """Of the rows of `expanded`."""
        chosen = self.of_rows(self.copy_of_unit(draws.labels))[:, np.newaxis]
        is_drawn = chosen == np.arange(self.copies, dtype=chosen.dtype)[:, np.newaxis]
        if draws.deleted is not None:
            is_drawn &= self._is_kept(draws.deleted)[:, np.newaxis]
        return is_drawn.reshape(len(chosen), -1).view(np.uint8)

    def copy_of_unit(self, labels: Array) -> Array:
        return labels

    def sampling_strata(self, labels: Array) -> Array:
        """For each arrangement and unit, the group of fixed size within which it was sampled."""
        strata = self.strata if _has_no_singletons(self.strata) else np.zeros_like(self.strata)
        return np.broadcast_to(strata, labels.shape)

    def of_rows(self, values: Array) -> Array:
        """Values of units, along the last axis, as values of rows."""
        return values if self.clusters is None else values.take(self.clusters, axis=-1)

    def _is_kept(self, deleted: Array) -> Array:
        """For each draw and row."""
        return self.of_rows(np.arange(self.units)) != deleted[:, np.newaxis]

    def _kept(self, values: Array, draws: Draws) -> Sequence[Array] | Array:
        """From a value for each draw and row, those of the rows that each draw keeps."""
        values = np.broadcast_to(values, (len(draws.labels), self.data.n))
        return values if draws.deleted is None else _where(values, self._is_kept(draws.deleted))


class Reassigned(Permutation):
    """Independent samples. A unit's label is its sample."""

    title = "Permutation test of independent samples"

    def __init__(self, data: Dataset, strata: Array | None, clusters: Array | None) -> None:
        super().__init__(data, strata, clusters)
        self.pooled = as_rows(pool(data.originals()))
        self.copies = len(data.sizes)
        self.labels = np.repeat(np.arange(self.copies), data.sizes)[self.first_rows]
        self.blocks = self.strata
        sizes = " and ".join(f"{size:,}" for size in np.bincount(self.labels))
        self.action = f"reassigned {self.unit_name} among samples of {sizes}"

    def arguments(self, draws: Draws) -> Iterator[tuple[Any, ...]]:
        samples = [self.pooled.take_each(rows) for rows in self._pooled_rows(draws)]
        return zip(*samples, strict=True)

    def stack(self, draws: Draws) -> Stack:
        return Stack.of_rows(self.expanded(), self._pooled_rows(draws))

    def expanded(self) -> tuple[Any, ...]:
        return (self.pooled.data,) * self.copies

    def sampling_strata(self, labels: Array) -> Array:
        by_stratum = self.strata * self.copies
        if _has_no_singletons(by_stratum + self.labels):
            return by_stratum + labels
        return labels.astype(np.intp)

    def _pooled_rows(self, draws: Draws) -> list[Any]:
        """For each sample, its rows in each draw."""
        is_drawn = self.weights(draws).view(bool).reshape(len(draws.labels), self.copies, -1)
        return [_where(None, is_drawn[:, sample]) for sample in range(self.copies)]


class Swapped(Permutation):
    """Paired samples. A unit has a slot for each, whose label is the sample that fills it."""

    title = "Paired permutation test"

    def __init__(self, data: Dataset, clusters: Array | None, design_columns: list[Any]) -> None:
        # No value leaves its row, so none leaves its stratum.
        super().__init__(data, None, clusters)
        sources = data.originals()
        self.action = f"swapped the paired values within {self.units:,} {self.unit_name}"
        if len(sources) == 1:
            sources = (*sources, negated(sources[0], design_columns))
            self.action = f"flipped the signs of {self.units:,} {self.unit_name}"
            self.title = "Sign-flip permutation test"
        self.pooled = as_rows(pool(sources))
        self.width = len(sources)
        self.labels = np.tile(np.arange(self.width), self.units)
        self.blocks = np.repeat(np.arange(self.units), self.width)
        self.copies = 2 if self.width == 2 else 0

    def arguments(self, draws: Draws) -> Iterator[tuple[Any, ...]]:
        for kept, *pooled_rows in zip(
            self._kept(self.rows, draws), *self._pooled_rows(draws), strict=True
        ):
            homes = self.data.originals() if draws.deleted is None else self.data.take(kept)
            pairs = zip(pooled_rows, homes, strict=True)
            yield tuple(in_place_of(self.pooled.take(rows), home) for rows, home in pairs)

    def stack(self, draws: Draws) -> Stack:
        rows = self._pooled_rows(draws)
        return Stack.of_rows([self.pooled.data] * len(rows), rows)

    def expanded(self) -> tuple[Any, ...]:
        swapped = self.pooled.take(np.roll(np.arange(self.pooled.n), self.data.n))
        return (self.pooled.data, swapped)[: len(self.data.members)]

    def copy_of_unit(self, labels: Array) -> Array:
        return labels[:, :: self.width]

    def sampling_strata(self, labels: Array) -> Array:
        return np.zeros((len(labels), self.units), np.intp)

    def _pooled_rows(self, draws: Draws) -> list[Any]:
        """For each argument, its rows in each draw. A lone sample has two slots and one argument."""
        rows = []
        for slot in range(len(self.data.members)):
            source = self.of_rows(draws.labels[:, slot :: self.width]).astype(np.intp)
            rows.append(self._kept(source * self.data.n + self.rows, draws))
        return rows


class Shuffled(Permutation):
    """One column against the rest. A unit's label stands for its value in that column."""

    title = "Permutation test of independence"

    def __init__(
        self,
        data: Dataset,
        strata: Array | None,
        clusters: Array | None,
        shuffle: Any,
        columns: Any,
    ) -> None:
        super().__init__(data, strata, clusters)
        self.member, self.column = _locate(data, shuffle, columns)
        member = data.members[self.member]
        codes = _codes(member.data if self.column is None else member.column(self.column))
        self.labels = codes[self.first_rows]
        self.blocks = self.strata
        varying = np.flatnonzero(self.of_rows(self.labels) != codes)
        if len(varying):
            raise ValueError(
                f"shuffle={shuffle!r} varies within the cluster of row {varying[0]}, so clusters "
                "cannot move whole. To shuffle within each cluster, pass them as strata= instead."
            )
        self.donors = np.unique(codes, return_index=True)[1]  # A row that has each label's value.
        self.copies = len(self.donors) if len(self.donors) <= _MOST_COPIES else 0
        is_by_position = data.is_tuple and columns is None and self.column is None
        what = f"argument {self.member + 1}" if is_by_position else repr(shuffle)
        self.action = f"shuffled {what} among {self.units:,} {self.unit_name}"

    def arguments(self, draws: Draws) -> Iterator[tuple[Any, ...]]:
        return map(self._with_values, self._kept(self.rows, draws), self._donor_rows(draws))

    def stack(self, draws: Draws) -> Stack:
        if self.column is not None:
            return Stack.of_calls(list(self.arguments(draws)))
        rows = [self._kept(self.rows, draws)] * len(self.data.members)
        rows[self.member] = self._donor_rows(draws)
        return Stack.of_rows(self.data.originals(), rows)

    def expanded(self) -> tuple[Any, ...]:
        return self._with_values(np.tile(self.rows, self.copies), self.donors.repeat(self.data.n))

    def _donor_rows(self, draws: Draws) -> Sequence[Array] | Array:
        return self._kept(self.donors[self.of_rows(draws.labels)], draws)

    def _with_values(self, rows: Array, donors: Array) -> tuple[Any, ...]:
        """These rows, in which the shuffled column has the values of the donors."""
        samples = list(self.data.take(rows))
        member = self.data.members[self.member]
        if self.column is None:
            moved = member.take(donors)
        else:
            moved = member.with_column(member.take(rows), self.column, donors)
        samples[self.member] = in_place_of(moved, samples[self.member])
        return tuple(samples)


def _where(values: Array | None, chosen: Array) -> Sequence[Array] | Array:
    """Each row's chosen values, or else their places: a matrix if as many in each, or a list."""
    count, width = chosen.shape
    places: Array = np.flatnonzero(chosen)  # Indexing by a random mask would be ten times as slow.
    starts = width * np.arange(count + 1)
    edges = places.searchsorted(starts)
    sizes = np.diff(edges)
    if (sizes != sizes[0]).any():
        flat = places % width if values is None else values.take(places)
        return np.split(flat, edges[1:-1])
    places = places.reshape(count, sizes[0])
    if values is not None:
        return values.take(places)
    places -= starts[:-1, np.newaxis]
    return places


def _locate(data: Dataset, shuffle: Any, columns: Any) -> tuple[int, Any]:
    """The argument that moves, and its column unless it moves whole."""
    if not is_name(shuffle) or isinstance(shuffle, bool | np.bool_):
        raise TypeError(
            f"shuffle must be a column's name or a position in the tuple; got {shuffle!r:.60}."
        )
    count = len(data.members)
    if columns is None:
        names = [name for member in data.members for name in member.column_names()]
    else:
        names = [columns] if is_name(columns) else columns
    if columns is not None and shuffle in names and count > 1:
        return names.index(shuffle), None
    if count > 1 and isinstance(shuffle, int | np.integer) and -count <= shuffle < count:
        return int(shuffle) % count, None
    for j, member in enumerate(data.members):
        if shuffle in member.column_names():
            return j, shuffle
    given = f"{count} argument(s)"
    if names:
        given += f", with the columns {list_labels(names)}"
    raise ValueError(
        f"shuffle={shuffle!r} must be one of two or more things that the statistic gets: a column, "
        f"or a position in a tuple such as (x, y). It gets {given}."
    )


def _codes(values: Any) -> Array:
    """Equal rows get equal codes, in order of first appearance."""
    rows = as_rows(values)
    columns = rows.arrays() if rows.column_names() else np.asanyarray(values).reshape(rows.n, -1).T
    codes = np.zeros(rows.n, np.intp)
    for column in columns:
        codes = crossed_codes(codes, level_codes(column, "shuffle"))
    return by_appearance(codes)


def _has_no_singletons(codes: Array) -> bool:
    """A unit that is alone in its stratum would show no variance."""
    return not (np.bincount(codes) == 1).any()

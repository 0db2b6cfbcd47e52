"""The kinds of permutation: what an arrangement of labels does to the data."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import Dataset, as_rows, crossed_codes, is_name, level_codes, list_labels
from resamplekit.schemes import by_appearance
from resamplekit.significance._permutation.rows import in_place_of, negated, pool

_MOST_COPIES = 8  # With more, a kernel would spend its time on rows of weight 0.


class Kind(ABC):
    """Labels sit in slots, and move within blocks. Units are clusters, or else rows.

    For a kernel, the data are laid out once for each label that a row can get. An arrangement is
    then a weight of 1 on one copy of each row.
    """

    labels: Array  # As observed.
    blocks: Array
    copies: int  # 0 if no kernel can serve.
    action: str  # For the methods text.
    title: str
    binder = "bind_kernel"

    def __init__(self, data: Dataset, strata: Array | None, clusters: Array | None) -> None:
        self.data, self.clusters, self.rows = data, clusters, np.arange(data.n)
        self.firsts = self.rows if clusters is None else np.unique(clusters, return_index=True)[1]
        self.units = len(self.firsts)
        self.strata = np.zeros(self.units, np.intp) if strata is None else strata[self.firsts]
        self.unit_name = "rows" if clusters is None else "whole clusters"

    @abstractmethod
    def arguments(self, labels: Array, rows: Array | None = None) -> tuple[Any, ...]:
        """The data under one arrangement: all of them, or only these rows."""

    @abstractmethod
    def expanded(self) -> tuple[Any, ...]:
        """The arguments to which a kernel is bound."""

    def copy_of_unit(self, labels: Array) -> Array:
        return labels

    def cells(self, labels: Array) -> Array:
        """For each arrangement and unit, the group of fixed size within which it was sampled."""
        return np.broadcast_to(_unless_lonely(self.strata, 0 * self.strata), labels.shape)

    def of_rows(self, values: Array) -> Array:
        """Values of units, along the last axis, as values of rows."""
        return values if self.clusters is None else values.take(self.clusters, axis=-1)

    def weights(self, labels: Array) -> Array:
        chosen = self.of_rows(self.copy_of_unit(labels))[:, np.newaxis]
        copies = np.arange(self.copies, dtype=labels.dtype)[:, np.newaxis]
        return (chosen == copies).reshape(len(labels), -1).view(np.uint8)


class Reassigned(Kind):
    """Independent samples. A unit's label is its sample."""

    binder = "bind_samples"
    title = "Permutation test of independent samples"

    def __init__(self, data: Dataset, strata: Array | None, clusters: Array | None) -> None:
        super().__init__(data, strata, clusters)
        self.pooled, self.copies = as_rows(pool(data.originals())), len(data.sizes)
        self.labels = np.repeat(np.arange(self.copies), data.sizes)[self.firsts]
        self.blocks = self.strata
        sizes = " and ".join(f"{size:,}" for size in np.bincount(self.labels))
        self.action = f"reassigned the observations among samples of {sizes} {self.unit_name}"

    def arguments(self, labels: Array, rows: Array | None = None) -> tuple[Any, ...]:
        own = self.of_rows(labels) if rows is None else self.of_rows(labels)[rows]
        each = (np.flatnonzero(own == sample) for sample in range(self.copies))
        return tuple(self.pooled.take(index if rows is None else rows[index]) for index in each)

    def expanded(self) -> tuple[Any, ...]:
        return (self.pooled.data,) * self.copies

    def cells(self, labels: Array) -> Array:
        crossed = self.strata * self.copies
        by_stratum = _is_shared(crossed + self.labels)
        return labels.astype(np.intp) + crossed * by_stratum


class Swapped(Kind):
    """Paired samples. A unit has a slot for each, whose label is the sample that fills it."""

    title = "Paired permutation test"

    def __init__(self, data: Dataset, clusters: Array | None, design_columns: list[Any]) -> None:
        super().__init__(
            data, None, clusters
        )  # No value leaves its row, so none leaves its stratum.
        sources = data.originals()
        self.action = f"swapped the paired values within {self.units:,} {self.unit_name}"
        if len(sources) == 1:
            sources = (*sources, negated(sources[0], design_columns))
            self.action = f"flipped the signs of {self.units:,} {self.unit_name}"
            self.title = "Sign-flip permutation test"
        self.pooled, self.width = as_rows(pool(sources)), len(sources)
        self.labels = np.tile(np.arange(self.width), self.units)
        self.blocks = np.repeat(np.arange(self.units), self.width)
        self.copies = 2 if self.width == 2 else 0

    def arguments(self, labels: Array, rows: Array | None = None) -> tuple[Any, ...]:
        index = self.of_rows(labels.reshape(-1, self.width).T).astype(np.intp) * self.data.n
        index, homes = index + self.rows, self.data.originals()
        if rows is not None:
            index, homes = index[:, rows], self.data.take(rows)
        pairs = zip(index, homes, strict=False)  # A lone sample has two slots and one argument.
        return tuple(in_place_of(self.pooled.take(own), home) for own, home in pairs)

    def expanded(self) -> tuple[Any, ...]:
        swapped = self.pooled.take(np.roll(np.arange(self.pooled.n), self.data.n))
        return (self.pooled.data, swapped)[: len(self.data.members)]

    def copy_of_unit(self, labels: Array) -> Array:
        return labels[:, :: self.width]

    def cells(self, labels: Array) -> Array:
        return np.zeros((len(labels), self.units), np.intp)


class Shuffled(Kind):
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
        rows = data.members[self.member]
        codes = _codes(rows.data if self.column is None else rows.column(self.column))
        self.labels, self.blocks = codes[self.firsts], self.strata
        if len(astray := np.flatnonzero(self.of_rows(self.labels) != codes)):
            raise ValueError(
                f"shuffle={shuffle!r} varies within the cluster of row {astray[0]}, so clusters "
                "cannot move whole. To shuffle within each cluster, pass them as strata= instead."
            )
        self.donors = np.unique(codes, return_index=True)[1]
        self.copies = len(self.donors) if len(self.donors) <= _MOST_COPIES else 0
        what = f"argument {self.member + 1}" if data.is_tuple and columns is None else repr(shuffle)
        what = what if self.column is None else repr(shuffle)
        self.action = f"shuffled {what} among {self.units:,} {self.unit_name}"

    def arguments(self, labels: Array, rows: Array | None = None) -> tuple[Any, ...]:
        rows = self.rows if rows is None else rows
        return self._with_values(rows, self.donors[self.of_rows(labels)[rows]])

    def expanded(self) -> tuple[Any, ...]:
        return self._with_values(np.tile(self.rows, self.copies), self.donors.repeat(self.data.n))

    def _with_values(self, rows: Array, donors: Array) -> tuple[Any, ...]:
        samples, member = list(self.data.take(rows)), self.data.members[self.member]
        home = samples[self.member]
        if self.column is None:
            moved = member.take(donors)
        else:
            moved = member.with_column(member.take(rows), self.column, donors)
        samples[self.member] = in_place_of(moved, home)
        return tuple(samples)


def _locate(data: Dataset, shuffle: Any, columns: Any) -> tuple[int, Any]:
    """The argument that moves, and its column unless it moves whole."""
    count, names = len(data.members), [n for rows in data.members for n in rows.column_names()]
    if columns is not None:
        names = [columns] if is_name(columns) else columns
    if not is_name(shuffle) or isinstance(shuffle, bool | np.bool_):
        raise TypeError(
            f"shuffle must be a column's name or a position in the tuple; got {shuffle!r:.60}."
        )
    if columns is not None and shuffle in names and count > 1:
        return names.index(shuffle), None
    if count > 1 and isinstance(shuffle, int | np.integer) and -count <= shuffle < count:
        return int(shuffle) % count, None
    for j, rows in enumerate(data.members):
        if shuffle in rows.column_names():
            return j, shuffle
    raise ValueError(
        f"shuffle={shuffle!r} must be one of two or more things that the statistic gets: a column, "
        f"or a position in a tuple such as (x, y). It gets {count} argument(s)"
        + (f", with the columns {list_labels(names)}." if names else ".")
    )


def _codes(values: Any) -> Array:
    """Equal rows get equal codes, in order of first appearance."""
    rows = as_rows(values)
    columns = rows.arrays() if rows.column_names() else np.asanyarray(values).reshape(rows.n, -1).T
    codes = np.zeros(rows.n, np.intp)
    for column in columns:
        codes = crossed_codes(codes, level_codes(column, "shuffle"))
    return by_appearance(codes)


def _is_shared(cells: Array) -> bool:
    """Whether no unit is alone in its cell, where it would show no variance."""
    return not (np.bincount(cells) == 1).any()


def _unless_lonely(cells: Array, otherwise: Array) -> Array:
    return cells if _is_shared(cells) else otherwise

"""Rows that stand for many identical units."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.data.columns import as_numbers, check_lengths, factorize
from resamplekit.data.dataset import Dataset
from resamplekit.data.rows import ArrayRows, as_rows
from resamplekit.errors import TooLargeError

_MOST_UNITS = 10**15  # Floats still count them exactly.


class Collapsed(NamedTuple):
    """The distinct rows in sorted order, the units of each, and which rows they were, if that is known."""

    data: Dataset
    counts: Array
    rows: Array | None


def as_counts(data: Dataset, counts: Any) -> Array:
    values = as_numbers(data.parts(counts, "counts")[0], "counts")
    check_lengths(data=data.n, counts=len(values))
    wrong = np.flatnonzero((values < 0) | (values % 1 != 0))
    if len(wrong):
        raise ValueError(
            f"counts must be whole numbers of 0 or more, but row {wrong[0]} has {values[wrong[0]]:g}. "
            "Weights that are not counts go in sample_weight=."
        )
    if values.sum() > _MOST_UNITS:
        raise TooLargeError(
            f"counts add up to {values.sum():.3g}, and the limit is {_MOST_UNITS:.0e}."
        )
    if values.sum() < 2:
        raise ValueError(f"counts must add up to 2 or more; their sum is {values.sum():g}.")
    return values.astype(np.int64)


def row_ranks(data: Dataset, strata: Array | None, weights: Array | None) -> Array:
    """A code from 0 for each distinct row, in the order of strata, groups, columns and weight."""
    ranks = np.zeros(data.n, np.intp)
    count = 1
    for column in [strata, *_sort_columns(data), weights]:
        if column is None or count == data.n:
            continue
        codes, levels = _codes(column)
        if count == 1:
            ranks = codes
            count = levels
        else:
            ranks, count = _codes(ranks * levels + codes)
    return ranks


def collapse(
    data: Dataset, strata: Array | None, weights: Array | None, counts: Array | None
) -> Collapsed:
    first, *others = data.members
    plain = strata is None and weights is None and counts is None
    if plain and not others and data.is_vector and first.data.dtype.kind in "biuf":
        values, found = _distinct(first.data)  # Far quicker than finding their rows.
        return Collapsed(replace(data, members=(ArrayRows(values, len(values)),)), found, None)
    ranks = row_ranks(data, strata, weights)
    found = np.bincount(ranks, counts).astype(np.int64)
    rows = np.empty(len(found), np.intp)
    rows[ranks] = np.arange(data.n)
    return Collapsed(some_rows(data, rows), found, rows)


def _distinct(x: Array) -> tuple[Array, Array]:
    """As np.unique with counts, but spared its copies where all values differ."""
    x = np.sort(x)
    is_new = (x[1:] != x[:-1]) & (x[:-1] == x[:-1])  # The NaNs come last, and are one value.
    if is_new.all():
        return x, np.ones(len(x), np.int64)
    starts = np.concatenate([[0], np.flatnonzero(is_new) + 1])
    return x[starts], np.diff(starts, append=len(x))


def some_rows(data: Dataset, rows: Array) -> Dataset:
    return replace(data, members=tuple(map(as_rows, data.take(rows))))


def _sort_columns(data: Dataset) -> Iterator[Array]:
    """The groups' codes, and then each column of the data."""
    members = data.members
    if data.groups:
        members = members[-1:] + members[:-1]
    for rows in members:
        for array in map(np.asarray, rows.arrays()):
            if array.shape[:1] != (data.n,):
                raise TypeError(
                    "counts= and collapse= need rows that can be sorted. Make sparse data dense."
                )
            yield from array.reshape(data.n, -1).T


def _codes(column: Array) -> tuple[Array, int]:
    if column.dtype.kind in "fmM":  # Here NaN is a value like any other.
        levels, codes = np.unique(column, return_inverse=True)
        return codes, len(levels)
    try:
        codes, labels = factorize(column, "the data")
    except TypeError:  # Such as None among text, or entries that are lists.
        codes, labels = factorize(np.array(list(map(repr, column))), "the data")
    return codes, len(labels)

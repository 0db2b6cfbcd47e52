"""Dividing a partition into the subsets of rows that are summed apart."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import TooLargeError

Labels = tuple[Any, ...]
_MOST_SUBSETS = 10_000


class Subset(NamedTuple):
    """What its rows have in common. It is the same in every partition."""

    group: Labels  # The values of by=.
    labels: Labels  # The values that the statistics tell rows apart by.
    has_weight: bool


class Coded(NamedTuple):
    """A code for each row, and the distinct values that they stand for."""

    codes: Array
    values: Any


def coded(column: Any, name: str) -> Coded:
    import pandas as pd

    codes, values = pd.factorize(column)
    if codes.min() < 0:
        raise ValueError(
            f"{name} has {np.count_nonzero(codes < 0):,} missing value(s). Drop those rows or fill "
            "them in first."
        )
    return Coded(codes, values)


def find_subsets(
    by: Sequence[Coded], labels: Sequence[Coded], weights: Array | None, n: int
) -> dict[Subset, Array | slice]:
    """The rows of each subset."""
    import pandas as pd

    has_weight = np.ones(n, bool) if weights is None else weights > 0
    if not by and not labels and has_weight.all():
        return {Subset((), (), True): slice(None)}
    columns = [*by, *labels]
    crossed = columns[0].codes if columns else np.zeros(n, np.intp)
    for codes, values in columns[1:]:
        crossed = pd.factorize(crossed * len(values) + codes)[0]
    check_count_of_subsets(int(crossed.max()) + 1)
    narrow = 2 * crossed.astype(np.uint16) + has_weight  # Sixteen bits sort in linear time.
    sizes = np.bincount(narrow)
    order = np.argsort(narrow, kind="stable")

    lists = [Coded(codes, values.tolist()) for codes, values in columns]
    subsets: dict[Subset, Array | slice] = {}
    for rows in np.split(order, np.cumsum(sizes[sizes > 0])[:-1]):
        first = rows[0]
        shared = tuple(values[codes[first]] for codes, values in lists)
        subsets[Subset(shared[: len(by)], shared[len(by) :], bool(has_weight[first]))] = rows
    return subsets


def check_count_of_subsets(count: int) -> None:
    if count > _MOST_SUBSETS:
        raise TooLargeError(
            f"There are at least {count:,} groups, or groups times confusion cells or bins, and the "
            f"limit for a Dask frame is {_MOST_SUBSETS:,}. Use fewer, or call .compute() on the frame."
        )


def example_rows(features: Sequence[Array], subsets: dict[Subset, Array | slice]) -> Array:
    """The rows from which a kernel decides as from all: see `statistic._additive`."""
    examples = []
    for rows in subsets.values():
        places: list[Any] = [0]
        for feature in features:
            x = feature[rows]
            places += [x.argmin(), x.argmax(), (x != np.rint(x)).argmax()]
        examples.append(places if isinstance(rows, slice) else rows[places])
    return np.unique(np.concatenate(examples))

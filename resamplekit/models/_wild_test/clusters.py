"""Which rows share a wild weight, and which share a term of the variance."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import is_name, is_pandas
from resamplekit.errors import Note
from resamplekit.models._refitting.columns import Columns
from resamplekit.models._refitting.family import allows_for_serial_correlation
from resamplekit.models._refitting.fit_rows import FitRows
from resamplekit.models._refitting.regression import Regression
from resamplekit.schemes import by_appearance


@dataclass(frozen=True, eq=False)
class Clustering:
    """A block is a row, a cluster, or the rows that share both of two clusters."""

    block: Array  # Of each row.
    ways: tuple[Array, ...]  # For each variable, the cluster of each block; the weighted one first.
    clustered: bool
    weighted: int = 0  # The place, as the user gave it, of the variable that gets the weights.

    @property
    def counts(self) -> list[int]:
        return [int(way.max()) + 1 for way in self.ways]

    @property
    def unit_name(self) -> str:
        return "clusters" if self.clustered else "rows"

    @property
    def two_way(self) -> bool:
        return len(self.ways) == 2


def read_clusters(
    rows: FitRows, columns: Columns, clusters: Any, kept: Array
) -> tuple[Clustering, list[Note]]:
    """For those of the fit's rows that `kept` marks."""
    assert isinstance(rows.family, Regression)
    notes = []
    if clusters is None:
        clusters = rows.family.own_groups(rows.fit, columns)
        if clusters is None:
            return _by_row(rows.fit, int(kept.sum()))
        notes.append(Note("The clusters are those of the fit's cluster-robust standard errors."))
    variables = _variables(clusters, len(kept))
    if len(variables) not in (1, 2):
        raise ValueError(
            f"clusters takes one variable or two, with a label per row; got {len(variables):,}."
        )
    codes = []
    for variable in variables:
        codes.append(_numbered(rows.codes(variable, "clusters")[kept]))
        notes += rows.about_order(clusters=variable)
    return _crossed(codes), notes


def _by_row(fit: Any, n: int) -> tuple[Clustering, list[Note]]:
    notes = []
    if allows_for_serial_correlation(fit):
        text = "The fit allows for serial correlation, and this test does not. Pass clusters=."
        notes.append(Note(text, serious=True))
    return Clustering(np.arange(n), (np.arange(n),), clustered=False), notes


def _variables(clusters: Any, n: int) -> list[Any]:
    if is_name(clusters):
        return [clusters]
    if isinstance(clusters, list | tuple):  # A short one lists variables, and a long one labels.
        return list(clusters) if len(clusters) < min(n, 4) else [clusters]
    if np.ndim(clusters) == 0:
        raise TypeError(f"clusters must be labels or a column's name; got {clusters!r:.60}.")
    if np.ndim(clusters) == 1:
        return [clusters]
    table = clusters.iloc if is_pandas(clusters, "DataFrame") else clusters
    return [table[:, j] for j in range(np.shape(clusters)[1])]


def _numbered(codes: Array) -> Array:
    return by_appearance(np.unique(codes, return_inverse=True)[1])


def _crossed(codes: list[Array]) -> Clustering:
    counts = [int(each.max()) + 1 for each in codes]
    if min(counts) < 2:
        raise ValueError("There is only one cluster. A cluster-robust test needs at least two.")
    if len(codes) == 1:
        return Clustering(codes[0], (np.arange(counts[0]),), clustered=True)
    pairs = codes[0].astype(np.int64) * counts[1] + codes[1]
    _, first, block = np.unique(pairs, return_index=True, return_inverse=True)
    fewer = int(np.argmin(counts))
    ways = (codes[fewer][first], codes[1 - fewer][first])
    return Clustering(block, ways, clustered=True, weighted=fewer)

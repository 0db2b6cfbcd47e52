"""Which rows share a wild weight, and which share a term of the variance."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import is_name, is_pandas
from resamplekit.errors import Note
from resamplekit.models._covariance import cov_type, own_clusters
from resamplekit.models._labels import doubts_about_order, row_codes
from resamplekit.models._spec import Columns, Spec
from resamplekit.schemes import by_appearance


@dataclass(frozen=True, eq=False)
class Clustering:
    """A cell is a row, a cluster, or the rows that share both of two clusters."""

    cell: Array  # Of each row.
    ways: tuple[Array, ...]  # For each variable, the cluster of each cell; the weighted one first.
    clustered: bool
    weighted: int = 0  # The place, as the user gave it, of the variable that gets the weights.

    @property
    def counts(self) -> list[int]:
        return [int(way.max()) + 1 for way in self.ways]

    @property
    def two_way(self) -> bool:
        return len(self.ways) == 2


def read_clusters(
    fit: Any, clusters: Any, spec: Spec, columns: Columns, kept: Array
) -> tuple[Clustering, list[Note]]:
    """For the rows that `kept` marks."""
    notes = []
    if clusters is None and (clusters := own_clusters(spec, columns, fit, ways=2)) is not None:
        notes.append(Note("The clusters are those of the fit's cluster-robust standard errors."))
    if clusters is None:
        if cov_type(fit).startswith(("HAC", "NW")):
            text = "The fit allows for serial correlation, and this test does not. Pass clusters=."
            notes.append(Note(text, serious=True))
        rows = np.arange(kept.sum())
        return Clustering(rows, (rows,), clustered=False), notes
    variables = _variables(clusters, len(kept))
    if not 1 <= len(variables) <= 2:
        raise ValueError(
            f"clusters takes one variable or two, with a label per row; got {len(variables):,}."
        )
    codes = [row_codes(fit, each, "clusters")[kept] for each in variables]
    for each in variables:
        notes += doubts_about_order(fit, clusters=each)
    return _crossed([_numbered(each) for each in codes]), notes


def _variables(clusters: Any, n: int) -> list[Any]:
    if is_name(clusters):
        return [clusters]
    if isinstance(clusters, list | tuple):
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
    _, first, cell = np.unique(pairs, return_index=True, return_inverse=True)
    fewer = int(np.argmin(counts))
    return Clustering(cell, (codes[fewer][first], codes[1 - fewer][first]), True, fewer)

"""The work of a Dask task: summing one partition, or adding up the sums of several."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_vector, as_weights
from resamplekit.engine.dask.subsets import Subset, coded, example_rows, find_subsets
from resamplekit.engine.dask.summary import MOST_KEPT_ROWS, Summary, merged
from resamplekit.engine.dask.summing import sum_features
from resamplekit.errors import check_memory
from resamplekit.schemes import Stream, cluster_ids, joined
from resamplekit.statistic import Summands


@dataclass(frozen=True)
class Variables:
    """The names of the columns that play each part."""

    arguments: list[Any] | None  # None if the statistic gets the whole frame.
    by: list[Any]
    clusters: list[Any]
    sample_weight: Any

    @property
    def need_checks(self) -> bool:
        """Whether weights might be counts, or one cluster column might hold another."""
        if self.clusters:
            return len(self.clusters) > 1
        return self.sample_weight is not None

    def data(self, rows: Any) -> list[Any]:
        """The statistic's arguments."""
        return [rows] if self.arguments is None else [rows[name] for name in self.arguments]

    def weights(self, rows: Any) -> Array | None:
        if self.sample_weight is None:
            return None
        return as_weights(rows[self.sample_weight], len(rows))


class Division(NamedTuple):
    """What some rows add, and which of them are summed together."""

    summands: Summands  # Of all the statistics, side by side.
    widths: list[int]  # Each statistic's number of features.
    weights: Array | None
    subsets: dict[Subset, Array | slice]


@dataclass(frozen=True, eq=False)
class Reader:
    """What every partition is asked."""

    summands: Sequence[Callable[..., Summands]]  # Of each statistic.
    variables: Variables
    stream: Stream
    R: int

    def read(self, part: Any, positions: range | None) -> Summary:
        """`positions` are the rows' places in the frame, if there are no clusters."""
        if positions is not None and len(positions) != len(part):
            raise ValueError(
                f"The frame's rows changed between two readings: a partition had {len(positions):,} "
                f"and then {len(part):,}. Call .persist() first."
            )
        if not len(part):
            return Summary()
        try:
            ids = self._unit_ids(part, positions)
            division = self.divide(part)
        except (TypeError, ValueError) as error:
            error.add_note(self._where(part))
            raise
        summary = self._summed(division, ids)
        summary.examples = _examples(part, division)
        if self.variables.need_checks and len(part) <= MOST_KEPT_ROWS:
            summary.kept_rows = part
        if len(self.variables.clusters) > 1:
            summary.keep_cluster_rows(part[self.variables.clusters])
        return summary

    def merge(self, *summaries: Summary) -> Summary:
        total = merged(summaries)
        if total.n:
            total.examples = _examples(total.examples, self.divide(total.examples))
        return total

    def divide(self, rows: Any) -> Division:
        data = self.variables.data(rows)
        weights = self.variables.weights(rows)
        each = [summands(*data, sample_weight=weights) for summands in self.summands]
        summands = Summands.joined(each)
        by = [coded(rows[name], f"by={name!r}") for name in self.variables.by]
        labels = [coded(column, "A column of labels") for column in summands.labels]
        subsets = find_subsets(by, labels, weights, len(rows))
        return Division(summands, [len(own.features) for own in each], weights, subsets)

    def _unit_ids(self, part: Any, positions: range | None) -> Array:
        if positions is not None:
            return np.arange(positions.start, positions.stop, dtype=np.uint64)
        columns = []
        for name in self.variables.clusters:
            codes, values = coded(part[name], f"clusters={name!r}")
            columns.append(cluster_ids(as_vector(values, "clusters"))[codes])
        return joined(columns)

    def _summed(self, division: Division, ids: Array) -> Summary:
        summands, _, weights, subsets = division
        width = len(summands.features) + len(summands.products) + 3
        size = 8 * 8 * self.R * width * len(subsets)  # Eight summaries are merged at a time.
        check_memory(size, f"The sums of {len(subsets):,} groups", "Use a smaller R.")
        summary = Summary(n=len(ids))
        for subset, rows in subsets.items():
            own = summands._replace(features=[x[rows] for x in summands.features])
            own_weights = None if weights is None else weights[rows]
            summary.sums[subset] = sum_features(own, own_weights, ids[rows], self.stream, self.R)
            if self.variables.clusters:
                summary.add_clusters(subset.group, np.unique(ids[rows]))
        if self.variables.clusters:
            summary.add_clusters(None, np.unique(ids))
        return summary

    def _where(self, part: Any) -> str:
        where = f"This was in one partition, of {len(part):,} rows"
        if self.variables.arguments is None:
            return f"{where}. Without columns=, the statistic gets all of it."
        return f"{where}, with columns={self.variables.arguments!r}."


def _examples(rows: Any, division: Division) -> Any:
    return rows.take(example_rows(division.summands.features, division.subsets))

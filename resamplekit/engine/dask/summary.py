"""All that is kept of some partitions. Its size does not grow with their rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.engine.dask.subsets import Labels, Subset, check_count_of_subsets
from resamplekit.statistic import FeatureSums

# The lowest ids of the clusters are kept. If there are more, those estimate their number.
COUNTED_CLUSTERS = 2**17
_COUNTED_IN_GROUP = 64
MOST_KEPT_ROWS = 10_000  # So few are kept whole, for the checks of the data that need every row.


@dataclass(eq=False)
class Summary:
    n: int = 0
    sums: dict[Subset, FeatureSums] = field(default_factory=dict)
    examples: Any = None  # A pandas object, unless there are no rows.
    kept_rows: Any = None  # All of them, if they are few and those checks apply.
    cluster_ids: dict[Labels | None, Array] = field(default_factory=dict)  # None is overall.
    # If several columns define the clusters, a row of them for each, unless those are too many.
    cluster_rows: Any = None

    def add_clusters(self, group: Labels | None, ids: Array) -> None:
        """`ids` are sorted and distinct."""
        most = COUNTED_CLUSTERS if group is None else _COUNTED_IN_GROUP
        known = self.cluster_ids.get(group, ids[:0])
        self.cluster_ids[group] = np.union1d(known, ids[:most])[:most]

    def keep_cluster_rows(self, rows: Any) -> None:
        """`rows` are the cluster columns of all the rows whose ids were added."""
        if len(self.cluster_ids[None]) < COUNTED_CLUSTERS:
            self.cluster_rows = rows.drop_duplicates()


def merged(summaries: Sequence[Summary]) -> Summary:
    """None of them is changed, since Dask may need them again."""
    summaries = [summary for summary in summaries if summary.n]
    total = Summary(n=sum(summary.n for summary in summaries))
    if not summaries:
        return total
    for summary in summaries:
        for subset, sums in summary.sums.items():
            total.sums[subset] = total.sums[subset] + sums if subset in total.sums else sums
        for group, ids in summary.cluster_ids.items():
            total.add_clusters(group, ids)
    check_count_of_subsets(len({subset.group for subset in total.sums}))
    total.examples = _concatenated([summary.examples for summary in summaries])
    kept = [summary.kept_rows for summary in summaries]
    if total.n <= MOST_KEPT_ROWS and all(rows is not None for rows in kept):
        total.kept_rows = _concatenated(kept)
    clusters = [summary.cluster_rows for summary in summaries]
    if all(rows is not None for rows in clusters):
        total.keep_cluster_rows(_concatenated(clusters))
    return total


def _concatenated(pieces: list[Any]) -> Any:
    """As by ``compute``, which unites the levels of categoricals in order of appearance."""
    from dask.dataframe.dispatch import concat

    return concat(pieces, uniform=True)

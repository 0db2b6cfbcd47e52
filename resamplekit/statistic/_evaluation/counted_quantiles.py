"""Quantiles of counted rows, which follow one path down the tree instead of drawing every count."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.schemes import Multinomial, Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._data_summary import OrderStatistics
from resamplekit.statistic._evaluation.batch import Batch
from resamplekit.statistic._evaluation.parts import KernelPart


class _Quantile(NamedTuple):
    """At the level `q`, of the sorted rows from `start` to before `stop`."""

    start: int
    stop: int
    q: float


@dataclass(frozen=True, eq=False)
class CountedQuantilePart(KernelPart):
    x: Array
    quantiles: tuple[_Quantile, ...]

    def evaluate(self, batch: Batch) -> Array:
        scheme = batch.plan.scheme
        if not isinstance(scheme, Multinomial):
            return super().evaluate(batch)
        return np.column_stack([self._of(each, scheme, batch) for each in self.quantiles])

    def _of(self, quantile: _Quantile, scheme: Multinomial, batch: Batch) -> Array:
        stream, replicates = batch.plan.stream, batch.replicates
        before = scheme.before(stream, replicates, quantile.start)
        count = scheme.before(stream, replicates, quantile.stop) - before
        rank, fraction = np.divmod(np.maximum(count - 1, 0) * quantile.q, 1)
        stratum = int(scheme.bounds.searchsorted(quantile.start, "right")) - 1
        any_rank = scheme.edges[scheme.bounds[stratum]]  # For a group that was not drawn.
        ranks = np.where(count > 0, before + rank.astype(np.int64), any_rank)
        low, high = self.x[scheme.select(stream, replicates, stratum, ranks)].T
        return np.where(count > 0, low + fraction * (high - low), np.nan)


def try_counted_quantiles(part: KernelPart, call: Call, plan: Plan) -> KernelPart:
    """The faster part, if the outputs are quantiles and each group's rows lie sorted side by side."""
    scheme = plan.scheme
    if not isinstance(scheme, Multinomial) or call.sample_weight is not None:
        return part
    if part.kernel._is_traced:
        return part
    summaries = [part.description.data_summary(j) for j in range(part.estimate.size)]
    levels = [each.q for each in summaries if isinstance(each, OrderStatistics)]
    if len(levels) < len(summaries) or len(call.own_data) > 1:
        return part
    spans = _span_of_each_group(call, scheme)
    if spans is None:
        return part
    per_group = len(levels) // len(spans)
    quantiles = tuple(_Quantile(*spans[j // per_group], q) for j, q in enumerate(levels))
    x = np.asarray(call.own_data[0], np.float64).ravel()
    return CountedQuantilePart(
        part.estimate, part.layout, part.description, part.kernel, part.counts, x, quantiles
    )


def _span_of_each_group(call: Call, scheme: Multinomial) -> list[tuple[int, int]] | None:
    """Where each starts and stops among the sorted rows; None if one is split across strata."""
    if not call.data.groups:
        return [(0, len(scheme.order))] if len(scheme.bounds) == 2 else None
    codes = call.data.originals()[-1][scheme.order]
    cuts = np.union1d(scheme.bounds, np.flatnonzero(np.diff(codes)) + 1)
    groups = codes[cuts[:-1]]
    if not np.array_equal(np.sort(groups), np.arange(len(call.data.groups))):
        return None
    return [(int(cuts[j]), int(cuts[j + 1])) for j in np.argsort(groups)]

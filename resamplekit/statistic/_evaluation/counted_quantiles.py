"""Quantiles of counted rows, which follow one path down the tree instead of drawing every count."""

from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array
from resamplekit.schemes import Multinomial, Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._data_summary import OrderStatistics
from resamplekit.statistic._evaluation.parts import Batch, KernelPart


@dataclass(frozen=True, eq=False)
class RankPart(KernelPart):
    """Each output is the quantile at a level, of the sorted rows from a start to a stop."""

    x: Array
    spans: tuple[tuple[int, int, float], ...]

    def evaluate(self, batch: Batch) -> Array:
        if not isinstance(scheme := batch.plan.scheme, Multinomial):
            return super().evaluate(batch)
        stream, replicates, columns = batch.plan.stream, batch.replicates, []
        for start, stop, q in self.spans:
            before = scheme.before(stream, replicates, start)
            count = scheme.before(stream, replicates, stop) - before
            rank, share = np.divmod(np.maximum(count - 1, 0) * q, 1)
            stratum = int(scheme.bounds.searchsorted(start, "right")) - 1
            ranks = np.where(
                count > 0, before + rank.astype(np.int64), scheme.edges[scheme.bounds[stratum]]
            )
            low, high = self.x[scheme.select(stream, replicates, stratum, ranks)].T
            columns.append(np.where(count > 0, low + share * (high - low), np.nan))
        return np.column_stack(columns)


def by_ranks(part: KernelPart, call: Call, plan: Plan) -> KernelPart:
    """The faster part, if the outputs are quantiles and each group's rows lie sorted side by side."""
    scheme, data = plan.scheme, call.data
    if not isinstance(scheme, Multinomial) or call.sample_weight is not None:
        return part
    found = [part.kernel._data_summary(j) for j in range(part.estimate.size)]
    levels = [each.q for each in found if isinstance(each, OrderStatistics)]
    if len(levels) < len(found) or len(data.members) > 1 + bool(data.groups):
        return part
    cuts = scheme.bounds
    if data.groups:
        codes = data.originals()[-1][scheme.order]
        cuts = np.union1d(cuts, np.flatnonzero(np.diff(codes)) + 1)
    if len(cuts) - 1 != max(1, len(data.groups)):
        return part
    runs = np.argsort(codes[cuts[:-1]]) if data.groups else np.zeros(1, int)
    if data.groups and len(np.unique(codes[cuts[:-1]])) < len(runs):
        return part
    pairs = zip(np.repeat(runs, len(levels) // len(runs)), levels, strict=True)
    spans = tuple((int(cuts[g]), int(cuts[g + 1]), q) for g, q in pairs)
    x = np.asarray(data.originals()[0], np.float64).ravel()
    return RankPart(part.estimate, part.layout, part.kernel, part.counts, x, spans)

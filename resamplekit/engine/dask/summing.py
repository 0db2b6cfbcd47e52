"""Summing the features of some rows, in the data and in each Poisson resample."""

import numpy as np

from resamplekit._types import Array
from resamplekit.schemes import Stream, poisson_counts
from resamplekit.statistic import FeatureSums, Summands, add_sums
from resamplekit.stats import typical

# The rows of the sums: the data, the data taken twice (which shows up a total), the replicates.
FIRST_REPLICATE = 2
# Counts are drawn in blocks that stay in the cache.
_BLOCK_ROWS = 2**13
_BLOCK_REPLICATES = 64


def sum_features(
    summands: Summands, weights: Array | None, ids: Array, stream: Stream, R: int
) -> FeatureSums:
    """The weights are all zero or all positive. `ids` are those of the rows' sampling units."""
    count = len(summands.features)
    centre = np.array([typical(x) for x in summands.features])
    centre[list(summands.uncentred)] = 0.0
    columns = [x - own for x, own in zip(summands.features, centre, strict=True)]
    columns += [columns[j] * columns[k] for j, k in summands.products]
    if weights is not None:
        columns = [*(column * weights for column in columns), weights]

    sums = _poisson_sums(np.reshape(columns, (len(columns), len(ids))), ids, stream, R)
    copies = sums[:, 0]
    has_weight = weights is None or weights[0] > 0
    return FeatureSums(
        copies=copies,
        live=copies if has_weight else np.zeros_like(copies),
        weight=copies if weights is None else sums[:, -1],
        centre=centre,
        centred=sums[:, 1 : 1 + count],
        pairs=summands.products,
        products=sums[:, 1 + count : 1 + count + len(summands.products)],
    )


def _poisson_sums(columns: Array, ids: Array, stream: Stream, R: int) -> Array:
    """The sum of the counts, and of the counts times each column."""
    sums = np.zeros((FIRST_REPLICATE + R, 1 + len(columns)))
    sums[0] = len(ids), *columns.sum(axis=1)
    sums[1] = 2 * sums[0]
    of_replicates = sums[FIRST_REPLICATE:]
    step = _BLOCK_REPLICATES * max(1, _BLOCK_ROWS // len(ids))
    for first in range(0, len(ids), _BLOCK_ROWS):
        rows = slice(first, first + _BLOCK_ROWS)
        block = np.ascontiguousarray(columns[:, rows])
        for start in range(0, R, step):
            replicates = range(start, min(start + step, R))
            counts = poisson_counts(stream, replicates, ids[rows])
            add_sums(counts, block, of_replicates[start : replicates.stop])
    return sums

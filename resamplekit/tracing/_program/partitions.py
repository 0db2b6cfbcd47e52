"""A trace on a Dask frame. Each partition is traced, and its reductions say what their rows add."""

import operator
from dataclasses import replace
from functools import reduce

import numpy as np

from resamplekit._types import Array
from resamplekit.statistic import AdditiveKernel, FeatureSums, Summands
from resamplekit.stats import typical
from resamplekit.tracing._program.program import Program
from resamplekit.tracing._program.quantiles import Quantile
from resamplekit.tracing._program.reductions import Correlation, Spread
from resamplekit.tracing._program.steps import BuiltIn, FixedReduction, OfFixedRows
from resamplekit.tracing._refusal import UntraceableError

_PRODUCTS = {Spread: ((0, 0),), Correlation: ((0, 0), (1, 1), (0, 1))}


def summands_of(program: Program, n: int) -> Summands:
    if program.has_varying_rows:
        raise UntraceableError(
            "its rows depend on a statistic of all the rows, as in x - x.mean(), but a Dask frame "
            "is read once. Use var, cov or corr, or the means of powers"
        )
    return Summands.joined([_summands(step, n) for step in program.reductions.values()])


def _summands(step: OfFixedRows, n: int) -> Summands:
    if isinstance(step, BuiltIn) and step.summands is not None:
        return step.summands
    if (
        not isinstance(step, FixedReduction)
        or isinstance(step.reduction, Quantile)
        or step.subset.is_joined
    ):
        raise UntraceableError(
            "it needs all the rows at once, as a quantile, an extreme or a rank does, but a Dask "
            "frame is read one partition at a time. Call .compute() on the frame"
        )
    is_member = np.zeros(n, bool)
    is_member[step.subset.rows] = True
    features = []
    for column in step.columns:
        feature = np.full(n, typical(column.values) if len(column.values) else 0.0)
        feature[step.subset.rows] = column.values
        features.append(feature)
    return Summands(features, _PRODUCTS.get(type(step.reduction), ()), labels=[is_member])


def reduced_from(program: Program, sums: FeatureSums) -> dict[int, Array]:
    """The value of each reduction, by its place. The program is that of the example rows."""
    values = {}
    start = 0
    for place, step in program.reductions.items():
        count = _feature_count(step)
        values[place] = _from_sums(step, sums.select(start, count))
        start += count
    return values


def _feature_count(step: OfFixedRows) -> int:
    if isinstance(step, FixedReduction):
        return len(step.columns)
    assert isinstance(step, BuiltIn)
    assert step.summands is not None
    return len(step.summands.features)


def _from_sums(step: OfFixedRows, sums: FeatureSums) -> Array:
    kernel = step.kernel
    if kernel is None:
        return np.full((len(sums.weight), 1), step.of_no_rows)
    assert isinstance(kernel, AdditiveKernel)
    members = {row: j for j, row in enumerate(step.subset.rows.tolist())}
    own = {members[row]: each for row, each in sums.by_example.items() if row in members}
    pooled = replace(reduce(operator.add, own.values()), by_example=own)
    return step.of_tally(kernel, kernel._tally_from(pooled))

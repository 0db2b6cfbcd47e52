"""Values of a statistic that would be equal but for rounding. The rules are our own."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_rows
from resamplekit.result import precision

_WIDEST_TIE = 0.01  # As a share of the null distribution's width.
_CLEAR_GAP = 4  # The nearest other value lies so many times farther away than any tie.


def tie_slack(observed: Array, null: Array) -> Array:
    """Differences up to this are the outputs' own rounding. It is on the null's scale, to find ties at 0."""
    return _slack_and_width(observed, null)[0]


def tie_tolerance(observed: Array, null: Array, differences: Array, rounding: float) -> Array:
    """For each output, the largest of the draws' `differences` from the observed value that is a tie.

    The data's `rounding` can part equal values by far more than the outputs' own. Its bound is
    generous, so it serves only for draws that stand clearly apart from all the others.
    """
    slack, width = _slack_and_width(observed, null)
    bound = min(rounding, _WIDEST_TIE) * width
    distances = np.abs(differences)
    is_in_doubt = ((distances > slack) & (distances <= bound)).any(axis=0)
    for j in np.flatnonzero(is_in_doubt):
        ordered = np.sort(distances[:, j])
        before_gap = ordered[:-1][
            (ordered[:-1] <= bound[j]) & (ordered[1:] > _CLEAR_GAP * ordered[:-1])
        ]
        slack[j] += before_gap.max(initial=0)
    return slack


def data_rounding(samples: Sequence[Any], blocks: Array | None = None) -> float:
    """How far the data's rounding can move a statistic, as a share of its null distribution's width.

    A value is stored to about eps times its size, and a mean of n varies by their SD over √n. The
    samples are taken end to end, and the SD is that within `blocks`, inside which values move.
    """
    by_sample = [list(number_columns(sample)) for sample in samples]
    if len({len(columns) for columns in by_sample}) > 1:
        return max(data_rounding([sample]) for sample in samples)
    worst = 0.0
    for parts in zip(*by_sample, strict=True):
        values = np.concatenate(parts, dtype=np.float64)
        is_finite = np.isfinite(values)
        spread = _spread(values[is_finite], None if blocks is None else blocks[is_finite])
        if spread > 0:
            error = max(map(_epsilon, parts)) * np.abs(values[is_finite]).max()
            worst = max(worst, error * np.sqrt(len(values)) / spread)
    return worst


def _slack_and_width(observed: Array, null: Array) -> tuple[Array, Array]:
    finite = np.where(np.isfinite(null), null, np.nan_to_num(observed, posinf=0, neginf=0))
    eps = np.array([precision(t0, own) for t0, own in zip(observed, null.T, strict=True)])
    low, high = np.quantile(finite, [0.05, 0.95], axis=0)  # Not the range: one draw may be huge.
    width = high - low
    return 16 * eps * np.maximum(np.abs(low), np.abs(high)) + 1e-9 * width, width


def number_columns(sample: Any, ignored: Sequence[Any] = ()) -> Iterator[Array]:
    """The columns of numbers in any container of rows, but for those with these names."""
    rows = as_rows(sample)
    names = rows.column_names()
    arrays = [rows.column(name) for name in names if name not in ignored] if names else [sample]
    for array in map(np.asarray, arrays):
        if array.dtype.kind in "biuf" and array.shape[:1] == (rows.n,):
            yield from array.reshape(rows.n, -1).T


def _epsilon(column: Array) -> float:
    """Of its type, or of float32 if its values came from that."""
    if column.dtype.kind != "f":
        return sys.float_info.epsilon
    largest = np.abs(column[np.isfinite(column)]).max(initial=0)
    return max(float(np.finfo(column.dtype).eps), precision(largest, column.astype(np.float64)))


def _spread(values: Array, blocks: Array | None) -> float:
    if not len(values):
        return 0.0
    shifted = values - values[0]
    if blocks is None:
        return float(shifted.std())
    means = np.bincount(blocks, shifted) / np.maximum(np.bincount(blocks), 1)
    return float(np.sqrt(np.mean(np.square(shifted - means[blocks]))))

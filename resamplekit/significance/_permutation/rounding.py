"""How far the rounding of the data can move a permuted statistic. The rules are our own."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_rows
from resamplekit.errors import held_warnings
from resamplekit.recorder import recording
from resamplekit.schemes import Plan, Stream
from resamplekit.significance._permutation.rows import NumberColumn, number_columns
from resamplekit.significance._ties import null_width, tie_slack
from resamplekit.statistic import Evaluator

_NEAR = 0.01  # Of the null's width. Farther values are no ties, whatever the data.
_ALWAYS_ALLOWED = 1e-12  # Of a column's spread: `tie_slack` covers such errors.
_SHIFT = 32  # In rounding errors, so that the statistic's own arithmetic cannot hide it.
_TRIES = 6  # One shift may cancel by chance, and then ties are missed.
_COARSEST_STEP = 2.0**-10  # Values in coarser steps, such as halves, are taken to be exact.


class _Inexact(NamedTuple):
    member: int
    column: NumberColumn
    error: float


def data_rounding(bound: Evaluator, plan: Plan, observed: Array, null: Array) -> Array:
    """For each output, as a share of its null distribution's width.

    Each inexact column is shifted at random by some rounding errors, to see what that does to the
    estimate. So one that the statistic does not read counts for nothing.
    """
    shares = np.zeros(len(observed))
    inexact = list(_inexact_columns(bound))
    if not inexact:
        return shares
    width = null_width(observed, null)
    if not _has_near_values(observed, null, width):
        return shares
    for each in inexact:
        change = _change(bound, plan, each)
        # A statistic that jumps, as at a threshold or a label, shows nothing of its rounding.
        with np.errstate(all="ignore"):
            share = np.nan_to_num(change / width, nan=np.inf)
        # Random shifts average out over n rows, but the errors of a sum need not.
        scaled = share * np.sqrt(len(each.column.values)) / 4
        shares = np.maximum(shares, np.where(share < _SHIFT * _NEAR, scaled, 0))
    return shares


def _has_near_values(observed: Array, null: Array, width: Array) -> bool:
    """Whether any draw nearly ties with the observed value, or with its mirror image."""
    with np.errstate(invalid="ignore"):
        centre = np.ma.masked_invalid(null).mean(axis=0).filled(0)
        distances = np.abs(np.abs(null - centre) - np.abs(observed - centre))
    return bool(((distances > tie_slack(observed, null)) & (distances <= _NEAR * width)).any())


def _inexact_columns(bound: Evaluator) -> Iterator[_Inexact]:
    for member, sample in enumerate(bound.call.data.originals()):
        for column in number_columns(sample):
            values = column.values[np.isfinite(column.values)]
            if not len(values):
                continue
            error = _rounding_error(values)
            spread = float(values.max()) - float(values.min())
            if error > _ALWAYS_ALLOWED * spread > 0:
                yield _Inexact(member, column, error)


def _rounding_error(values: Array) -> float:
    """That of their type at their size or, if they came from coarser numbers, of those."""
    largest = max(abs(float(values.max())), abs(float(values.min())))
    if values.dtype.kind != "f":
        return sys.float_info.epsilon * largest
    error = float(np.finfo(values.dtype).eps) * largest
    # After 38.2 - 37.6 in float32, or a cast to float64, the values are multiples of the old step.
    fractions, exponents = np.frexp(values[values != 0].astype(np.float64))
    digits = np.abs(np.ldexp(fractions, 53)).astype(np.int64)
    step = np.ldexp((digits & -digits).astype(np.float64), exponents - 53).min(initial=np.inf)
    return max(error, float(step)) if step <= _COARSEST_STEP else error


def _change(bound: Evaluator, plan: Plan, inexact: _Inexact) -> Array:
    """The largest change in each output under a few random shifts; NaN if the statistic fails."""
    _, codes = np.unique(inexact.column.values, return_inverse=True)  # Equal values stay equal.
    data = bound.call.data
    changes = []
    stream = Stream.from_seed(0).child("rounding")  # An exact p-value must not depend on the seed.
    for uniforms in stream.uniforms(range(_TRIES), codes.max() + 1):
        shifts = (2 * uniforms[codes] - 1) * _SHIFT * inexact.error
        members: list[Any] = list(data.members)
        try:
            with recording(), held_warnings(), np.errstate(all="ignore"):
                sample = members[inexact.member].data
                members[inexact.member] = as_rows(inexact.column.shifted(sample, shifts))
                call = replace(bound.call, data=replace(data, members=tuple(members)))
                parts = bound.rebound(call, plan).parts
                estimate = np.concatenate([part.estimate for part in parts])
                changes.append(np.abs(estimate - bound.estimate))
        except Exception:
            return np.full(bound.estimate.shape, np.nan)
    return np.max(changes, axis=0)

"""The linear part of a statistic: what the data's influence values say of each replicate."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.engine.further_calls import own_columns
from resamplekit.result import Run, batches, precision
from resamplekit.schemes import Plan, Units, units_of

_MOST_DENSITY = 0.2  # Below this share of nonzero values, sparse products are quicker.
_MOST_MISFIT = 1e-7  # Of the replicates' spread.


@dataclass(frozen=True, eq=False)
class LinearPart:
    """The statistic that has the same jackknife on the data, and is linear in the units' counts."""

    slopes: Array  # Units × outputs: the change that one more copy of a unit makes.
    se0: Array
    se: Array  # Its jackknife standard error in each replicate.
    is_all: Array  # For each output, whether that part accounts for every replicate.


def linear_part(run: Run) -> LinearPart | None:
    """None without a jackknife of the very units that the scheme draws. It calls no statistic."""
    whole = run.whole or run
    part = whole.remember("linear part", lambda: _linear_part(whole))
    if part is None:
        return None
    fields = (part.slopes, part.se0, part.se, part.is_all)
    return LinearPart(*(own_columns(run, each) for each in fields))


def _linear_part(run: Run) -> LinearPart | None:
    plan = run.plan
    if plan is None or run.jackknife is None or not plan.has_weights or plan.counted:
        return None
    if not (run.traits.exchangeable and run.traits.fixed_size):
        return None
    units = units_of(plan.design)
    jackknife = run.jackknife()
    if jackknife.grouped or len(jackknife.changes) != units.count:
        return None

    slopes = jackknife.influence().divided()
    is_known = np.isfinite(slopes).all(axis=0)
    slopes = np.where(is_known, slopes, 0)
    scale = np.abs(slopes).max(axis=0)  # So that no square overflows.
    scale[scale == 0] = 1
    sums = _Sums.of(units, slopes / scale)

    se0 = sums.moved_and_error(np.ones((1, units.count)))[1][0]
    blocks = [sums.moved_and_error(_counts(plan, units, span)) for span in batches(plan, run.R)]
    moved, se = (np.concatenate(each) for each in zip(*blocks, strict=True))
    is_all = [_accounts_for(moved[:, j], run.t0[j], run.t[:, j]) for j in range(len(se0))]
    return LinearPart(slopes, se0 * scale, se * scale, is_known & np.array(is_all))


def _counts(plan: Plan, units: Units, span: range) -> Array:
    counts = plan.weights(span)
    return counts if units.of_row is None else counts[:, units.first_rows]


def _accounts_for(moved: Array, t0: float, t: Array) -> bool:
    """Whether the replicates move in proportion. A total moves n / (n - 1) times as far."""
    if not (np.isfinite(t).all() and np.isfinite(t0) and moved.any()):
        return False
    observed = t - t0
    spread = np.abs(observed).max()
    misfit = np.abs(observed - moved * (moved @ observed / (moved @ moved))).max()
    rounding = 16 * precision(t0, t) * (abs(t0) + spread) * np.sqrt(len(t))
    return bool(misfit <= _MOST_MISFIT * spread + min(rounding, 1e-3 * spread))


@dataclass(frozen=True, eq=False)
class _Sums:
    """Matrices that turn counts of units into sums, for each stratum that an output depends on.

    A stratum and an output make a pair. With groups, there are far fewer pairs than could be.
    """

    slopes: Any  # Units × pairs.
    squares: Any
    sizes: Array  # Of each pair's stratum.
    outputs: Any  # Pairs × outputs, with a 1 for each pair's own.

    @classmethod
    def of(cls, units: Units, slopes: Array) -> "_Sums":
        width = slopes.shape[1]
        strata = units.stratum_codes
        unit, output = np.nonzero(slopes)
        pairs, pair = np.unique(strata[unit] * np.int64(width) + output, return_inverse=True)
        values = slopes[unit, output]
        shape = (units.count, len(pairs))
        each_pair = np.arange(len(pairs))
        return cls(
            _matrix(values, unit, pair, shape),
            _matrix(values**2, unit, pair, shape),
            np.bincount(strata)[pairs // width],
            _matrix(np.ones(len(pairs)), each_pair, pairs % width, (len(pairs), width)),
        )

    def moved_and_error(self, counts: Array) -> tuple[Array, Array]:
        """For each row of counts, the change from the estimate, and the standard error."""
        counts = counts.astype(np.float64)
        totals = counts @ self.slopes
        squares = counts @ self.squares
        around_mean = squares - totals**2 / self.sizes
        around_mean[around_mean <= 1e-13 * squares] = 0  # All that is left is rounding error.
        variances = around_mean * self.sizes / (self.sizes - 1)
        return totals @ self.outputs, np.sqrt(variances @ self.outputs)


def _matrix(values: Array, rows: Array, columns: Array, shape: tuple[int, int]) -> Any:
    if len(values) >= _MOST_DENSITY * shape[0] * shape[1]:
        dense = np.zeros(shape)
        dense[rows, columns] = values
        return dense
    from scipy.sparse import csc_array

    return csc_array((values, (rows, columns)), shape)

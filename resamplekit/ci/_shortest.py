"""The highest-density interval."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._column import Column, Limit, cdf
from resamplekit.ci._recipe import Recipe, Rule, columns_for
from resamplekit.errors import Note
from resamplekit.result.boot_result import BootResult, origin_of
from resamplekit.schemes import Stream

_NO_POSTERIOR = Note(
    "These replicates are not a posterior, so this is the shortest percentile interval. "
    "It is not corrected for bias or skewness."
)
_RUNS, _MOST_SIMULATED = 200, 1000


def hdi(result: BootResult) -> Recipe:
    rules = [
        Rule(column, partial(_limit, cache(partial(_shortest, column))))
        for column in columns_for("hdi", result)
    ]
    plan = origin_of(result).plan
    notes = [_NO_POSTERIOR] if plan and not plan.scheme.posterior else []
    return Recipe("hdi", result, rules, notes, two_sided=True)


def _limit(shortest: Callable[[float], tuple[Limit, Limit]], p: float) -> Limit:
    return shortest(round(abs(1 - 2 * p), 14))[p > 0.5]


def _shortest(column: Column, level: float) -> tuple[Limit, Limit]:
    spare = column.size - int(level * column.size)
    lows, highs = column.values[:spare], column.values[-spare:]
    with np.errstate(invalid="ignore"):
        best = int(np.argmin(np.nan_to_num(highs - lows, nan=np.inf, posinf=np.inf)))
    low_error, high_error = _errors(column, spare)
    tail = (1 - level) / 2  # For the check that R suffices.
    return Limit(float(lows[best]), low_error, tail), Limit(float(highs[best]), high_error, tail)


def _errors(column: Column, spare: int) -> list[float]:
    """The spread of the limits over runs simulated from a smoothed copy of the replicates' tails.

    The position of the shortest interval is a minimiser, so no formula for a quantile serves.
    """
    from scipy.special import ndtri

    count = min(spare, _MOST_SIMULATED)
    gaps = -np.log(Stream(0).uniforms(range(2 * _RUNS), count))
    stride = spare / count  # A gap stands for so many replicates, so it varies less.
    tails = np.cumsum(stride + (gaps - 1) * np.sqrt(stride), axis=1) / (column.size + 1)
    z = ndtri(tails.clip(1e-12, 1 - 1e-12))
    lows, highs = _smooth_quantiles(column, np.stack([z[:_RUNS], -z[_RUNS:, ::-1]]))
    with np.errstate(invalid="ignore"):
        best = np.argmin(highs - lows, axis=1)
        unit = column.moments[1] if 0 < column.moments[1] < np.inf else 1.0
        ends = (side[np.arange(_RUNS), best] - column.t0 for side in (lows, highs))
        return [float(np.std(end / unit) * unit) for end in ends]


def _smooth_quantiles(column: Column, z: Array) -> Array:
    knots = np.arange(-4.5, 4.6, 0.75)
    return np.interp(z, knots, [column.quantile(cdf(knot)) for knot in knots])

"""Intervals that hold for all outputs at once."""

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._column import Column, Limit
from resamplekit.ci._interval import Interval
from resamplekit.ci._methods import Alternative
from resamplekit.ci._recipe import Recipe, Request, Rule, build, columns_for
from resamplekit.result.boot_result import BootResult, flat


def band(
    result: BootResult, level: float = 0.95, *, alternative: Alternative = "two-sided"
) -> Interval:
    """Simultaneous percentile intervals: `level` is the chance that they all hold together.

    Every output gets the same pointwise level: the lowest at which a share `level` of the
    replicates lie inside all the intervals. Many outputs need a large R.

    Parameters
    ----------
    result, level, alternative
        As in `normal`.

    Returns
    -------
    Interval

    References
    ----------
    Davison and Hinkley (1997). Bootstrap Methods and their Application, section 4.2.4.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> x = np.random.default_rng(1).normal(size=(50, 3))
    >>> result = rk.boot(lambda x: x.mean(axis=0), x, R=1999, rng=1)
    >>> bool((rk.ci.band(result).high > rk.ci.percentile(result).high).all())
    True
    """
    request = Request(level, alternative)
    return build(request, envelope(result, request)[0])


def envelope(result: BootResult, request: Request) -> tuple[Recipe, float]:
    """The recipe for this request alone, and the pointwise chance of a miss in each tail."""
    columns, R = columns_for("percentile", result), result.R
    depth = np.sort(_depth(columns, flat(result)[1], request.alternative))
    # A new replicate falls outside rank k as often as one of ours is at rank k or beyond.
    allowed = min(int((1 - request.level) * (R + 1) + 1e-9), R - 1)
    tail = min((np.ceil(depth[allowed] * (R + 1) - 1e-6) - 1) / (R + 1), 0.5)
    varying = max(1, sum(column.usable and not column.constant for column in columns))
    tail = float(tail if tail > 0 else min((1 - request.level) / (2 * varying), 0.99 / (R + 1)))

    def rule(column: Column) -> Rule:
        def at(p: float) -> Limit:
            return column.limit(tail if p == request.points[0] else 1 - tail)

        return Rule(column, at)

    return Recipe("band", result, list(map(rule, columns))), tail


def _depth(columns: list[Column], t: Array, alternative: str) -> Array:
    """For each replicate, the smallest share of replicates at or beyond it in any output."""
    depth = np.ones(len(t))
    for column, values in zip(columns, t.T, strict=True):
        if column.usable and not column.constant:
            at_most = column.values.searchsorted(values, "right")
            at_least = column.size - column.values.searchsorted(values)
            sides = {"less": at_least, "greater": at_most}
            rank = sides.get(alternative, np.minimum(at_most, at_least))
            depth = np.minimum(depth, np.where(np.isnan(values), 1, rank / (column.size + 1)))
    return depth

"""Approximate bootstrap confidence limits: BCa's, from derivatives instead of replicates."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks import replicates as _diagnostics
from resamplekit.ci._distribution import (
    EPS,
    UNDEFINED,
    Distribution,
    Limit,
    distributions_of,
    ppf,
)
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import (
    EXCHANGEABLE,
    SAMPLING,
    Alternative,
    Method,
    Naming,
)
from resamplekit.ci._methods.percentiles.bca import acceleration
from resamplekit.ci._recipe import Recipe, Rule, interval_by
from resamplekit.engine import reweighted, weighted_evaluator
from resamplekit.errors import Note, TooLargeError
from resamplekit.result import BootResult, Run, norm, stratum_sizes
from resamplekit.schemes import Given, Plan, units_of
from resamplekit.statistic import Evaluator

_PURPOSE = "The ABC interval"
_MOST_UNITS = 20_000
_LEAST_STEP, _LARGEST_STEP = 0.01, 0.5  # Of a unit's own weight.
_ROUGH = Note(
    "The estimate is so large beside its error that rounding spoils ABC. Centre the data, or use BCa.",
    True,
)
_NOT_SMOOTH = Note(
    "The statistic is not smooth in the weights, so ABC does not apply. Use BCa.", True
)
_FLAT = Note(
    "No reweighting changes the statistic, so the interval has zero width. That is not certainty. "
    "Use an exact method, or more data.",
    serious=True,
)
_NEGATIVE = Note("A limit needed negative weights, so it is an extrapolation. Compare with BCa.")


def abc(
    result: BootResult, level: float = 0.95, *, alternative: Alternative = "two-sided"
) -> Interval:
    """The approximate bootstrap confidence interval, which is BCa from derivatives.

    It reweights the data about 2n times and uses no replicates, so it has no Monte Carlo error. The
    statistic must be smooth and take weights: a built-in other than a quantile, a function with a
    ``sample_weight`` parameter, or one with ``stype="w"``. The limit is 20,000 rows or clusters.

    Parameters
    ----------
    result, level, alternative
        As in `normal`.

    Returns
    -------
    Interval

    References
    ----------
    DiCiccio and Efron (1992). More accurate confidence intervals in exponential families.
    Biometrika 79.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> f"{rk.ci.abc(rk.boot(np.mean, [1, 2, 3, 4, 10], R=1)):.2f}"
    '4.00 (95% CI 2.03 to 8.23)'
    """
    return interval_by(ABC, result, level, alternative)


def _prepare(run: Run) -> Recipe:
    distributions = distributions_of(run)
    evaluator, plan = weighted_evaluator(run, _PURPOSE)
    first, second, step = run.remember("abc", lambda: _derivatives(run, plan))
    rules = [
        _rule(dist, first[:, j], second[:, j], step, partial(_reweighted, evaluator, plan, j), plan)
        for j, dist in enumerate(distributions)
    ]
    return Recipe(rules)


def _derivatives(run: Run, plan: Plan) -> tuple[Array, Array, float]:
    """The first and second derivatives of each output in the count of each unit, and their step."""
    units = units_of(plan.design)
    if units.count > _MOST_UNITS:
        raise TooLargeError(
            f"{_PURPOSE} takes time of order n², so its limit is {_MOST_UNITS:,} rows or clusters; "
            f"these data have {units.count:,}. Use BCa, which it approximates."
        )
    shares = np.broadcast_to(1 / stratum_sizes(units.strata, units.count)[:, 0], units.count)

    def differences(step: float) -> tuple[Array, Array, float]:
        up, down = (reweighted(run, sign * step * shares, _PURPOSE) for sign in (1, -1))
        return (up - down) / (2 * step), (up + down) / step**2, step

    found = differences(_LEAST_STEP)
    # With a large offset, the rounding in n second differences needs a longer step to drown it.
    with np.errstate(all="ignore"):
        noise = units.count * EPS * np.abs(run.t0) / norm(found[0])
    needed = math.sqrt(1e4 * noise[np.isfinite(noise)].max(initial=0.0))
    return found if needed <= _LEAST_STEP else differences(min(needed, _LARGEST_STEP))


def _reweighted(evaluator: Evaluator, plan: Plan, output: int, weights: Array) -> float:
    given = Given(units_of(plan.design).spread(weights[np.newaxis]))
    try:
        return float(
            evaluator(plan.perturbed(given, "ABC reweighting"), range(1)).values[0, output]
        )
    except ValueError:
        if weights.min() >= 0:
            raise
        return math.nan  # Many functions refuse negative weights.


def _rule(
    dist: Distribution,
    first: Array,
    second: Array,
    step: float,
    value: Callable[[Array], float],
    plan: Plan,
) -> Rule:
    t0, se = dist.t0, float(norm(first))
    if np.abs(first).max() <= 8 * EPS * abs(t0) / step:
        return Rule(dist, lambda p: Limit(t0), [_FLAT], 0, 0.0, 0.0, resampled=False)
    rounded = math.sqrt(len(first)) * EPS * abs(t0) > 0.05 * se * step**2
    # The derivatives of a smooth statistic add up to zero.
    if rounded or not abs(first.sum()) <= 1e-2 * se < math.inf:
        reason = _ROUGH if rounded else _NOT_SMOOTH
        return Rule(dist, lambda p: UNDEFINED, [reason], 0, math.nan, math.nan, resampled=False)
    direction, a = first / se, acceleration(first)
    ahead, behind = (value(1 + sign * step * direction) - t0 for sign in (1, -1))
    curvature = (ahead + behind) / (2 * step**2 * se)
    z0 = a + curvature - float(second.sum()) / (2 * se)
    notes = [*_diagnostics.about_influence(first, plan), *_diagnostics.about_acceleration(a)]
    return Rule(dist, partial(_limit, value, direction, z0, a), notes, 0, z0, a, resampled=False)


def _limit(
    value: Callable[[Array], float], direction: Array, z0: float, a: float, p: float
) -> Limit:
    shifted = z0 + ppf(p)
    if not abs(a * shifted) < 1:  # Beyond this the formula turns back on itself.
        return UNDEFINED
    weights = 1 + shifted / (1 - a * shifted) ** 2 * direction
    return Limit(value(weights), note=_NEGATIVE if weights.min() < 0 else None)


ABC = Method(
    "abc",
    Naming(
        "ABC",
        "the approximate bootstrap confidence (ABC) method",
        "DiCiccio and Efron 1992",
        relation="which approximates the {design} without resampling",
        resampled=False,
    ),
    needs=(SAMPLING, EXCHANGEABLE),
    prepare=_prepare,
    unit_by_unit=True,
)

"""Approximate bootstrap confidence limits: BCa's, from derivatives instead of replicates."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.influence import about_acceleration, about_influence
from resamplekit.ci._distribution import EPS, UNDEFINED, Distribution, Limit, distributions_of, ppf
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import EXCHANGEABLE, SAMPLING, Alternative, Method, Naming
from resamplekit.ci._methods.percentiles.bca import acceleration
from resamplekit.ci._recipe import Recipe, Rule, interval_by
from resamplekit.engine import reweighted, weighted_evaluator
from resamplekit.errors import Note, TooLargeError
from resamplekit.result import BootResult, Run, norm, stratum_sizes
from resamplekit.schemes import Given, Plan, units_of
from resamplekit.statistic import Evaluator

_PURPOSE = "The ABC interval"
_MOST_UNITS = 20_000
# Steps for the derivatives, as shares of a unit's own weight.
_LEAST_STEP = 0.01
_LARGEST_STEP = 0.5

_ROUNDED = Note(
    "The estimate is so large relative to its standard error that rounding error spoils ABC's "
    "derivatives. Centre the data, or use BCa.",
    serious=True,
)
_NOT_SMOOTH = Note(
    "The statistic is not smooth in the weights, so ABC does not apply. Use BCa.", serious=True
)
_FLAT = Note(
    "No reweighting changes the statistic, so the interval has zero width. That is not certainty. "
    "Use an exact method, or more data.",
    serious=True,
    fact="No reweighting changed the estimate, so the interval understates the uncertainty.",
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
    rules = []
    for j, dist in enumerate(distributions):
        statistic = partial(_reweighted, evaluator, plan, j)
        rules.append(_rule(dist, first[:, j], second[:, j], step, statistic, plan))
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
        up = reweighted(run, step * shares, _PURPOSE)
        down = reweighted(run, -step * shares, _PURPOSE)
        return (up - down) / (2 * step), (up + down) / step**2, step

    first, second, step = differences(_LEAST_STEP)
    # With a large offset, the rounding in n second differences needs a longer step to drown it.
    with np.errstate(all="ignore"):
        noise = units.count * EPS * np.abs(run.t0) / norm(first)
    needed = math.sqrt(1e4 * noise[np.isfinite(noise)].max(initial=0.0))
    if needed <= step:
        return first, second, step
    return differences(min(needed, _LARGEST_STEP))


def _reweighted(evaluator: Evaluator, plan: Plan, output: int, weights: Array) -> float:
    """One output of the statistic, with these weights on the units."""
    given = Given(units_of(plan.design).spread(weights[np.newaxis]))
    try:
        evaluated = evaluator(plan.perturbed(given, "ABC reweighting"), range(1))
    except ValueError:
        if weights.min() >= 0:
            raise
        return math.nan  # Many functions refuse negative weights.
    return float(evaluated.values[0, output])


def _rule(
    dist: Distribution,
    first: Array,
    second: Array,
    step: float,
    statistic: Callable[[Array], float],
    plan: Plan,
) -> Rule:
    t0 = dist.t0
    se = float(norm(first))
    if np.abs(first).max() <= 8 * EPS * abs(t0) / step:
        return _abc_rule(dist, lambda p: Limit(t0), [_FLAT], z0=0.0, a=0.0)
    if math.sqrt(len(first)) * EPS * abs(t0) > 0.05 * se * step**2:
        return _abc_rule(dist, lambda p: UNDEFINED, [_ROUNDED])
    # The derivatives of a smooth statistic add up to zero.
    if not math.isfinite(se) or not abs(first.sum()) <= 1e-2 * se:
        return _abc_rule(dist, lambda p: UNDEFINED, [_NOT_SMOOTH])

    a = acceleration(first)
    direction = first / se  # The least favourable one.
    ahead = statistic(1 + step * direction) - t0
    behind = statistic(1 - step * direction) - t0
    curvature = (ahead + behind) / (2 * step**2 * se)
    z0 = a + curvature - float(second.sum()) / (2 * se)
    notes = [*about_influence(first, plan), *about_acceleration(a)]
    return _abc_rule(dist, partial(_limit, statistic, direction, z0, a), notes, z0, a)


def _abc_rule(
    dist: Distribution,
    at: Callable[[float], Limit],
    notes: list[Note],
    z0: float = math.nan,
    a: float = math.nan,
) -> Rule:
    return Rule(dist, at, notes, used=0, z0=z0, acceleration=a, resampled=False)


def _limit(
    statistic: Callable[[Array], float], direction: Array, z0: float, a: float, p: float
) -> Limit:
    shifted = z0 + ppf(p)
    if not abs(a * shifted) < 1:  # Beyond this the formula turns back on itself.
        return UNDEFINED
    weights = 1 + shifted / (1 - a * shifted) ** 2 * direction
    return Limit(statistic(weights), note=_NEGATIVE if weights.min() < 0 else None)


ABC = Method(
    "abc",
    Naming(
        "ABC",
        "the approximate bootstrap confidence (ABC) method",
        "DiCiccio and Efron 1992",
        resampled=False,
    ),
    needs=(SAMPLING, EXCHANGEABLE),
    prepare=_prepare,
    unit_by_unit=True,
)

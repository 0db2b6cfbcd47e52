"""The highest-density interval."""

from functools import cache, partial

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._distribution import Distribution, Limit, cdf, distributions_of
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import FULL_SIZE, NOT_NULL, SHAPE, Method, Naming
from resamplekit.ci._recipe import Recipe, Rule, interval_by
from resamplekit.errors import Note
from resamplekit.result import BootResult, Run
from resamplekit.schemes import Stream

_NO_POSTERIOR = Note(
    "These replicates are not a posterior, so this is the shortest percentile interval. "
    "It is not corrected for bias or skewness."
)
# For the Monte Carlo error.
_RUNS = 200
_MOST_SIMULATED = 1000  # Order statistics, in each tail.


def hdi(result: BootResult, level: float = 0.95) -> Interval:
    """The highest-density interval: the shortest that holds a share `level` of the replicates.

    It is a credible interval under ``scheme=Bayesian()``, and assumes a single mode.

    Parameters
    ----------
    result, level
        As in `normal`.

    Returns
    -------
    Interval

    References
    ----------
    Chen and Shao (1999). Monte Carlo estimation of Bayesian credible and HPD intervals.
    J. Comput. Graph. Statist. 8.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> tuple(rk.ci.hdi(rk.BootResult.from_replicates(9, np.arange(100) ** 2), 0.9))
    (0.0, 8100.0)
    """
    return interval_by(HDI, result, level)


def _prepare(run: Run) -> Recipe:
    rules = [_rule(dist) for dist in distributions_of(run)]
    if run.plan is not None and run.traits.target not in ("posterior", "prediction"):
        return Recipe(rules, [_NO_POSTERIOR])
    return Recipe(rules)


def _rule(dist: Distribution) -> Rule:
    shortest = cache(partial(_shortest, dist))  # Both limits come from one search.

    def at(p: float) -> Limit:
        level = round(abs(1 - 2 * p), 14)
        low, high = shortest(level)
        return high if p > 0.5 else low

    return Rule(dist, at)


def _shortest(dist: Distribution, level: float) -> tuple[Limit, Limit]:
    spare = dist.size - int(level * dist.size)  # How many windows span the level.
    lows = dist.values[:spare]
    highs = dist.values[-spare:]
    with np.errstate(invalid="ignore"):
        widths = np.nan_to_num(highs - lows, nan=np.inf, posinf=np.inf)
    best = int(np.argmin(widths))
    low_error, high_error = _errors(dist, spare)
    tail = (1 - level) / 2  # For the check that R suffices.
    return Limit(float(lows[best]), low_error, tail), Limit(float(highs[best]), high_error, tail)


def _errors(dist: Distribution, spare: int) -> list[float]:
    """The spread of the limits over runs simulated from a smoothed copy of the replicates' tails.

    The position of the shortest interval is a minimiser, so no formula for a quantile serves.
    """
    from scipy.special import ndtri

    count = min(spare, _MOST_SIMULATED)
    gaps = -np.log(Stream(0).uniforms(range(2 * _RUNS), count))
    stride = spare / count  # A gap stands for so many replicates, so it varies less.
    tails = np.cumsum(stride + (gaps - 1) * np.sqrt(stride), axis=1) / (dist.size + 1)
    z = ndtri(tails.clip(1e-12, 1 - 1e-12))
    lower_tails = z[:_RUNS]
    upper_tails = -z[_RUNS:, ::-1]
    lows, highs = _smooth_quantiles(dist, np.stack([lower_tails, upper_tails]))
    with np.errstate(invalid="ignore"):
        best = np.argmin(highs - lows, axis=1)
        unit = dist.moments.se if 0 < dist.moments.se < np.inf else 1.0  # Against overflow.
        ends = (side[np.arange(_RUNS), best] - dist.t0 for side in (lows, highs))
        return [float(np.std(end / unit) * unit) for end in ends]


def _smooth_quantiles(dist: Distribution, z: Array) -> Array:
    knots = np.arange(-4.5, 4.6, 0.75)
    return np.interp(z, knots, [dist.quantile(cdf(knot)) for knot in knots])


HDI = Method(
    "hdi",
    Naming(
        "HDI",
        "the highest-density (HDI) method",
        "Chen and Shao 1999",
        kind="HDI",
        conventional=False,
    ),
    needs=(NOT_NULL, SHAPE, FULL_SIZE),
    prepare=_prepare,
    two_sided=True,
)

"""The distribution-free interval for a quantile."""

import math
from bisect import bisect_right
from functools import partial

from resamplekit.ci._checks.limits import infinite_limit
from resamplekit.ci._distribution import Limit, distributions_of
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import (
    EXCHANGEABLE,
    FULL_SIZE,
    SAMPLING,
    Alternative,
    Method,
    Naming,
    Serves,
)
from resamplekit.ci._recipe import Recipe, Rule, interval_by
from resamplekit.ci._sample import data_summaries, has_data_summary
from resamplekit.result import BootResult, Run
from resamplekit.statistic import OrderStatistics


def order(
    result: BootResult, level: float = 0.95, *, alternative: Alternative = "two-sided"
) -> Interval:
    """The exact interval for a quantile, between two order statistics.

    The number of rows below the true quantile at q is binomial. So the lower limit is the k-th
    smallest row, for the largest k with P(Binomial(n, q) < k) ≤ α/2, and the upper limit is found
    likewise. It covers at least as often as `level` says. A limit is infinite if no row qualifies.

    Parameters
    ----------
    result : BootResult
        Of a built-in quantile or median, or ``np.median``, without clusters or weights.
    level, alternative
        As in `normal`.

    Returns
    -------
    Interval

    References
    ----------
    Conover (1999). Practical Nonparametric Statistics, third edition.

    Examples
    --------
    >>> import resamplekit as rk
    >>> tuple(rk.ci.order(rk.boot(rk.stats.median, range(1, 21), rng=1)))
    (6.0, 15.0)
    """
    return interval_by(ORDER, result, level, alternative)


def _limit(sample: OrderStatistics, p: float) -> Limit:
    n = len(sample.values)
    if p > 0.5:
        k = _rank(n, 1 - sample.q, 1 - p)
        return Limit(float(sample.values[n - k])) if k > 0 else infinite_limit(math.inf)
    k = _rank(n, sample.q, p)
    return Limit(float(sample.values[k - 1])) if k > 0 else infinite_limit(-math.inf)


def _rank(n: int, q: float, tail: float) -> int:
    """The largest k with P(Binomial(n, q) < k) ≤ tail."""
    from scipy.special import bdtr

    return bisect_right(range(n), tail * (1 + 1e-12), key=lambda below: bdtr(below, n, q))


def _prepare(run: Run) -> Recipe:
    samples = data_summaries(run, OrderStatistics)
    rules = [
        Rule(dist, partial(_limit, sample), used=0, resampled=False)
        for dist, sample in zip(distributions_of(run), samples, strict=True)
    ]
    return Recipe(rules)


ORDER = Method(
    "order",
    Naming(
        "order statistics",
        "the exact method of order statistics",
        "Conover 1999",
        resampled=False,
        conventional=False,
    ),
    needs=(SAMPLING, EXCHANGEABLE, FULL_SIZE),
    prepare=_prepare,
    serves=Serves(partial(has_data_summary, OrderStatistics), "a built-in quantile or median"),
)

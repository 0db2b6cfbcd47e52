"""The basic interval."""

from resamplekit.ci._distribution import Distribution, Limit
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import SAMPLING, SHAPE, Alternative, Convention, Method, Naming
from resamplekit.ci._recipe import Recipe, interval_by
from resamplekit.ci._transform import Transform, on_scale
from resamplekit.result import BootResult, Run


def basic(
    result: BootResult,
    level: float = 0.95,
    *,
    alternative: Alternative = "two-sided",
    convention: Convention = "standard",
    transform: Transform = None,
) -> Interval:
    """The basic interval, ``2 * t0`` less the opposite quantiles of the replicates.

    Parameters
    ----------
    result, level, alternative, convention, transform
        As in `normal`.

    Returns
    -------
    Interval

    References
    ----------
    Davison and Hinkley (1997). Bootstrap Methods and their Application, chapter 5.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> f"{rk.ci.basic(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1))}"
    '4.0 (95% CI 0.8 to 6.2)'
    """
    return interval_by(
        BASIC, result, level, alternative, convention=convention, transform=transform
    )


def _limit(dist: Distribution, p: float) -> Limit:
    opposite = dist.limit(1 - p)
    return opposite._replace(value=dist.t0 + (dist.t0 - opposite.value))


def _prepare(run: Run, convention: str = "standard", transform: Transform = None) -> Recipe:
    return on_scale(run, _limit, convention, transform)


BASIC = Method(
    "basic",
    Naming("basic", "the basic bootstrap method", "Davison and Hinkley 1997"),
    needs=(SAMPLING, SHAPE),
    prepare=_prepare,
)

"""The bias-corrected interval: BCa with an acceleration of 0."""

from resamplekit.ci._distribution import distributions_of
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import (
    FULL_SIZE,
    SAMPLING,
    SHAPE,
    Alternative,
    Convention,
    Method,
    Naming,
)
from resamplekit.ci._methods.percentiles.bca import corrected
from resamplekit.ci._recipe import Recipe, interval_by
from resamplekit.result import BootResult, Run


def bc(
    result: BootResult,
    level: float = 0.95,
    *,
    alternative: Alternative = "two-sided",
    convention: Convention = "standard",
) -> Interval:
    """The bias-corrected percentile interval: the quantiles at ``Φ(2 * z0 + z)``.

    It is BCa without acceleration, so it needs no influence values.

    Parameters
    ----------
    result, level, alternative, convention
        As in `normal`.

    Returns
    -------
    Interval

    References
    ----------
    Efron (1981). Nonparametric standard errors and confidence intervals. Canad. J. Statist. 9.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> rk.ci.bc(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1)).acceleration
    0.0
    """
    return interval_by(BC, result, level, alternative, convention=convention)


def _prepare(run: Run, convention: str = "standard") -> Recipe:
    return Recipe([corrected(dist, 0.0, []) for dist in distributions_of(run, convention)])


BC = Method(
    "bc",
    Naming("BC", "the bias-corrected (BC) percentile method", "Efron 1981"),
    needs=(SAMPLING, SHAPE, FULL_SIZE),
    prepare=_prepare,
)

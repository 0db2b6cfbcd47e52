"""The public interval functions."""

from typing import Any, Literal

from resamplekit.ci import _bias_corrected, _first_order, _shortest
from resamplekit.ci._interval import Interval
from resamplekit.ci._recipe import Request, build
from resamplekit.ci._scale import Transform
from resamplekit.result.boot_result import BootResult

Alternative = Literal["two-sided", "less", "greater"]
Convention = Literal["standard", "r", "scipy"]


def normal(
    result: BootResult,
    level: float = 0.95,
    *,
    alternative: Alternative = "two-sided",
    convention: Convention = "standard",
    transform: Transform = None,
) -> Interval:
    """The bias-corrected normal interval, ``t0 - bias ± z * se``.

    Parameters
    ----------
    result : BootResult
    level : float
        The confidence level, between 0 and 1.
    alternative : {"two-sided", "less", "greater"}
        As in SciPy: "less" gives an upper limit only, and "greater" a lower one.
    convention : {"standard", "r", "scipy"}
        Whose rules to follow for quantiles, ties, influence values and infinite replicates.
    transform : {"log", "logit", "atanh", "auto"} or (function, inverse), optional
        The scale on which to compute. The limits are reported on the original scale. "auto" is a
        built-in statistic's natural scale.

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
    >>> f"{rk.ci.normal(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1)):.0f}"
    '4 (95% CI 1 to 7)'
    """
    return build(Request(level, alternative), _first_order.normal(result, convention, transform))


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
    return build(Request(level, alternative), _first_order.basic(result, convention, transform))


def percentile(
    result: BootResult,
    level: float = 0.95,
    *,
    alternative: Alternative = "two-sided",
    convention: Convention = "standard",
) -> Interval:
    """The percentile interval: the quantiles of the replicates at α/2 and 1 − α/2.

    Parameters
    ----------
    result, level, alternative, convention
        As in `normal`.

    Returns
    -------
    Interval

    References
    ----------
    Efron and Tibshirani (1993). An Introduction to the Bootstrap, chapter 13.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> f"{rk.ci.percentile(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1))}"
    '4.0 (95% CI 1.8 to 7.2)'
    """
    return build(Request(level, alternative), _first_order.percentile(result, convention))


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
    return build(Request(level, alternative), _bias_corrected.bc(result, convention))


def bca(
    result: BootResult,
    level: float = 0.95,
    *,
    alternative: Alternative = "two-sided",
    convention: Convention = "standard",
    influence: Any = None,
) -> Interval:
    """The bias-corrected and accelerated interval.

    Its limits are the quantiles at ``Φ(z0 + (z0 + z) / (1 - a * (z0 + z)))``. The bias correction
    z0 comes from the share of replicates below the estimate, and the acceleration is
    ``a = sum(L**3) / (6 * sum(L**2)**1.5)`` for influence values L.

    Parameters
    ----------
    result, level, alternative, convention
        As in `normal`.
    influence : {"jackknife", "regression", "infinitesimal"} or array_like, optional
        How to find the influence values, or the values, as `resamplekit.influence` gives them.
        The default is the jackknife, or R's choice under ``convention="r"``.

    Returns
    -------
    Interval

    References
    ----------
    Efron (1987). Better bootstrap confidence intervals. J. Amer. Statist. Assoc. 82.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> round(rk.ci.bca(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1)).acceleration, 7)
    0.0848528
    """
    return build(Request(level, alternative), _bias_corrected.bca(result, convention, influence))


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
    return build(Request(level), _shortest.hdi(result))

"""The public interval functions that call the statistic again."""

from resamplekit.ci import _abc, _calibrated, _studentized
from resamplekit.ci._given_errors import Errors
from resamplekit.ci._interval import Interval
from resamplekit.ci._methods import Alternative, Convention
from resamplekit.ci._recipe import Request, build
from resamplekit.ci._scale import Transform
from resamplekit.result.boot_result import BootResult


def studentized(
    result: BootResult,
    level: float = 0.95,
    *,
    alternative: Alternative = "two-sided",
    convention: Convention = "standard",
    transform: Transform = None,
    se: Errors = None,
    var: Errors = None,
    inner: int | None = None,
) -> Interval:
    """The bootstrap-t interval: ``t0 - se0 * z``, for quantiles z of ``(t - t0) / se``.

    No variance formula is needed. A built-in statistic's standard errors come from its closed-form
    jackknife, and a model's from each refit. Other statistics get a jackknife of each resample if
    there are at most 100 units. With more, and for quantiles and the like, they get 100 inner
    resamples.

    Parameters
    ----------
    result, level, alternative, convention, transform
        As in `normal`.
    se, var : str, dict or callable, optional
        Your own standard error or variance: the name of the output that holds it, a dict from each
        estimate's name to such a name, or a function that is called as the statistic was. Outputs
        that are named here get no interval themselves.
    inner : int, optional
        Use an inner bootstrap of this size.

    Returns
    -------
    Interval
        It is unbounded if too many resamples have a standard error of zero.

    References
    ----------
    Efron and Tibshirani (1993). An Introduction to the Bootstrap, chapter 12.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1)
    >>> by_formula = rk.ci.studentized(result, var=lambda x: x.var(ddof=1) / len(x))
    >>> bool(np.allclose(rk.ci.studentized(result), by_formula))
    True
    """
    request = Request(level, alternative)
    return build(request, _studentized.studentized(result, convention, transform, se, var, inner))


def calibrated(
    result: BootResult,
    level: float = 0.95,
    *,
    alternative: Alternative = "two-sided",
    convention: Convention = "standard",
    inner: int | None = None,
) -> Interval:
    """The double bootstrap: a percentile interval with each tail's level calibrated on its own.

    Each resample is resampled in turn, to find the nominal level at which its percentile limit
    misses the estimate as often as it should. This takes ``R * inner`` evaluations, with the run's
    workers and progress bar.

    Parameters
    ----------
    result, level, alternative, convention
        As in `normal`.
    inner : int, optional
        The number of resamples of each resample; 249 by default.

    Returns
    -------
    Interval

    References
    ----------
    Loh (1987). Calibrating confidence coefficients. J. Amer. Statist. Assoc. 82.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot(np.mean, np.arange(30.0) ** 2, R=1999, rng=1)
    >>> rk.ci.calibrated(result).high > rk.ci.percentile(result).high
    True
    """
    return build(Request(level, alternative), _calibrated.calibrated(result, convention, inner))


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
    return build(Request(level, alternative), _abc.abc(result))

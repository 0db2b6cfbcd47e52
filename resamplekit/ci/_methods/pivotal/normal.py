"""The normal interval."""

import math
from dataclasses import replace
from functools import partial

from resamplekit.ci._distribution import Distribution, Limit, ppf
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import SAMPLING, Alternative, Convention, Method, Naming
from resamplekit.ci._methods.pivotal.pooled import pooled_recipe
from resamplekit.ci._recipe import Recipe, interval_by
from resamplekit.ci._transform import Transform, on_scale
from resamplekit.result import BootResult, Run
from resamplekit.schemes import Traits


def normal(
    result: BootResult,
    level: float = 0.95,
    *,
    alternative: Alternative = "two-sided",
    convention: Convention = "standard",
    transform: Transform = None,
) -> Interval:
    """The bias-corrected normal interval, ``t0 - bias ± z * se``.

    Under a scheme with degrees of freedom, z is Student's t; one that shows no bias has none taken off.
    After `resamplekit.boot_imputed` it is the t interval from the pooled variance.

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
    return interval_by(
        NORMAL, result, level, alternative, convention=convention, transform=transform
    )


def _limit(traits: Traits, dist: Distribution, p: float) -> Limit:
    bias, se, skewness, kurtosis = dist.moments
    if math.isinf(se):
        return Limit(math.copysign(math.inf, p - 0.5))
    z = ppf(p, traits.df)
    value = dist.t0 - bias + z * se
    if traits.R:  # The scheme fixes its replicates, so there is no Monte Carlo error.
        return Limit(value)
    relative_variance = 1 - z * skewness + z * z * (kurtosis - 1) / 4
    return Limit(value, se * math.sqrt(max(relative_variance, 0) / dist.size))


def _prepare(run: Run, convention: str = "standard", transform: Transform = None) -> Recipe:
    if run.imputations is not None:
        return pooled_recipe(run, convention, transform)
    traits = run.traits
    recipe = on_scale(run, partial(_limit, traits), convention, transform)
    if traits.shows_bias and traits.df == math.inf:
        return recipe
    naming = _naming_under(traits)
    return replace(recipe, rules=[replace(rule, naming=naming) for rule in recipe.rules])


def _naming_under(traits: Traits) -> Naming:
    """For a scheme that has degrees of freedom, or shows no bias."""
    if traits.df == math.inf:
        phrase = "normal approximation"
    else:
        phrase = f"t approximation on {traits.df:g} degrees of freedom"
    if traits.shows_bias:
        phrase = f"bias-corrected {phrase}"
    return Naming("normal", f"the {phrase}", conventional=False)


NORMAL = Method(
    "normal",
    Naming("normal", "the bias-corrected normal approximation", "Davison and Hinkley 1997"),
    needs=(SAMPLING,),
    prepare=_prepare,
)

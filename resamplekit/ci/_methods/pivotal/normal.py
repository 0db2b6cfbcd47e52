"""The normal interval."""

import math
from dataclasses import replace
from functools import partial

from resamplekit.ci._distribution import (
    Distribution,
    Limit,
    ppf,
)
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import (
    SAMPLING,
    Alternative,
    Convention,
    Method,
    Naming,
)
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
    variance = 0 if traits.R else 1 - z * skewness + z * z * (kurtosis - 1) / 4  # Over seeds.
    return Limit(dist.t0 - bias + z * se, se * math.sqrt(max(variance, 0) / dist.size))


def _prepare(run: Run, convention: str = "standard", transform: Transform = None) -> Recipe:
    traits = run.traits
    recipe = on_scale(run, partial(_limit, traits), convention, transform)
    if traits.shows_bias and traits.df == math.inf:
        return recipe
    law = (
        "normal approximation"
        if traits.df == math.inf
        else f"t approximation on {traits.df:g} degrees of freedom"
    )
    naming = Naming(
        "normal", f"the {'bias-corrected ' * traits.shows_bias}{law}", conventional=False
    )
    return replace(recipe, rules=[replace(rule, naming=naming) for rule in recipe.rules])


NORMAL = Method(
    "normal",
    Naming("normal", "the bias-corrected normal approximation", "Davison and Hinkley 1997"),
    needs=(SAMPLING,),
    prepare=_prepare,
)

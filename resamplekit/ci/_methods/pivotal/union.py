"""The union of the studentized and percentile intervals."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from resamplekit.ci._distribution import Limit
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import Alternative, Convention, Naming
from resamplekit.ci._methods.pivotal.given_errors import Errors
from resamplekit.ci._methods.pivotal.studentized import STUDENTIZED
from resamplekit.ci._recipe import Recipe, Rule, interval_by
from resamplekit.ci._transform import Transform
from resamplekit.result import BootResult, Run


def union(
    result: BootResult,
    level: float = 0.95,
    *,
    alternative: Alternative = "two-sided",
    convention: Convention = "standard",
    transform: Transform = None,
    se: Errors = None,
    var: Errors = None,
    inner: int | None = None,
    batches: int | None = None,
    probes: int | None = None,
) -> Interval:
    """The outer limit, on each side, of the studentized and percentile intervals.

    Each covers where the other fails. The studentized interval falls short where the standard error
    moves with the estimate, as for ratios, products and instruments; the percentile interval does
    for skewed statistics in small samples. Joining them is our own rule.

    Parameters
    ----------
    result, level, alternative, convention
        As in `normal`.
    transform, se, var, inner, batches, probes
        As in `studentized`, for that part.

    Returns
    -------
    Interval
        Inverted, it gives the larger of the parts' one-sided p-values.

    References
    ----------
    Efron and Tibshirani (1993). An Introduction to the Bootstrap. It has both parts.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot(lambda x: x.std() / x.mean(), np.arange(1, 31) ** 2, rng=1)
    >>> joined = rk.ci.union(result, probes=100)
    >>> joined.low <= rk.ci.percentile(result).low
    True
    """
    return interval_by(
        UNION,
        result,
        level,
        alternative,
        convention=convention,
        transform=transform,
        se=se,
        var=var,
        inner=inner,
        batches=batches,
        probes=probes,
    )


def _prepare(
    run: Run,
    convention: str = "standard",
    transform: Transform = None,
    se: Errors = None,
    var: Errors = None,
    inner: int | None = None,
    batches: int | None = None,
    probes: int | None = None,
) -> Recipe:
    recipe = STUDENTIZED.prepare(run, convention, transform, se, var, inner, batches, probes)
    return replace(recipe, rules=[_with_percentile(rule) for rule in recipe.rules])


def _with_percentile(studentized: Rule) -> Rule:
    return replace(
        studentized,
        at=partial(_outer, studentized, min),
        upper_at=partial(_outer, studentized, max),
    )


def _outer(studentized: Rule, choose: Callable[..., Limit], p: float) -> Limit:
    own = studentized.at(p)
    if math.isnan(own.value):
        return own
    own = own._replace(quantile=p)  # Its pivot's is 1 - p, but the parts must be comparable.
    return choose(own, studentized.dist.limit(p), key=lambda limit: limit.value)


UNION = replace(
    STUDENTIZED,
    name="union",
    naming=Naming(
        "union",
        "resamplekit's own rule, the union of the percentile and studentized (bootstrap-t) "
        "intervals",
        "Efron and Tibshirani 1993",
    ),
    prepare=_prepare,
)

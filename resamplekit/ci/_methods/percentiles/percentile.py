"""The percentile interval."""

from functools import partial

import numpy as np

from resamplekit.ci._distribution import Distribution, Limit, distributions_of
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import (
    FULL_SIZE,
    NOT_NULL,
    SHAPE,
    Alternative,
    Convention,
    Method,
    Naming,
)
from resamplekit.ci._recipe import Recipe, Rule, interval_by
from resamplekit.result import BootResult, Run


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
    return interval_by(PERCENTILE, result, level, alternative, convention=convention)


def _prepare(run: Run, convention: str = "standard") -> Recipe:
    rules = []
    for dist in distributions_of(run, convention):
        predicts_counts = run.predicts and (dist.values % 1 == 0).all()
        rules.append(Rule(dist, partial(_whole_limit, dist) if predicts_counts else dist.limit))
    return Recipe(rules)


def _whole_limit(dist: Distribution, p: float) -> Limit:
    """A quantile may fall between two counts."""
    limit = dist.limit(p)
    return limit._replace(value=float(np.floor(limit.value) if p < 0.5 else np.ceil(limit.value)))


PERCENTILE = Method(
    "percentile",
    Naming("percentile", "the percentile method", "Efron and Tibshirani 1993"),
    needs=(NOT_NULL, SHAPE, FULL_SIZE),
    prepare=_prepare,
)

"""The bootstrap-t interval."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks import replicates as _diagnostics
from resamplekit.ci._checks.advice import Doubt
from resamplekit.ci._distribution import (
    Distribution,
    Limit,
    distributions_of,
)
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
from resamplekit.ci._methods.pivotal.given_errors import (
    Errors,
    lost_errors,
    own_errors,
    supplied_errors,
    without_errors,
)
from resamplekit.ci._recipe import Recipe, Rule, interval_by
from resamplekit.ci._transform import Scale, Transform, outside_domain, scales_for
from resamplekit.engine import StandardErrors, batch_errors, standard_errors
from resamplekit.errors import Note, check_count
from resamplekit.result import BootResult, Run

_NO_ERROR = Doubt(
    "The estimate's own standard error is zero or undefined, so there is no interval.",
    True,
    "Use {}.",
    ("bca", "percentile"),
)
_GIVE_ERRORS = "Pass se= or var=, as an output's name or a function of the resample."
_ROUNDING = 1e-10  # Of the estimate's standard error.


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
    batches: int | None = None,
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
    batches : int, optional
        For a block scheme: use a jackknife of so many runs of consecutive rows, such as 10.

    Returns
    -------
    Interval
        It is unbounded if too many resamples have a standard error of zero.

    References
    ----------
    Efron and Tibshirani (1993). An Introduction to the Bootstrap.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1)
    >>> by_formula = rk.ci.studentized(result, var=lambda x: x.var(ddof=1) / len(x))
    >>> bool(np.allclose(rk.ci.studentized(result), by_formula))
    True
    """
    return interval_by(
        STUDENTIZED,
        result,
        level,
        alternative,
        convention=convention,
        transform=transform,
        se=se,
        var=var,
        inner=inner,
        batches=batches,
    )


def _estimates(run: Run, options: Mapping[str, Any]) -> Run:
    """The outputs other than those that hold standard errors."""
    if sum(options.get(name) is not None for name in ("se", "var", "inner", "batches")) > 1:
        raise ValueError(
            "se=, var=, inner= and batches= each fix the standard errors. Pass one of them."
        )
    return without_errors(run, options.get("var") if options.get("se") is None else options["se"])


def _prepare(
    run: Run,
    convention: str = "standard",
    transform: Transform = None,
    se: Errors = None,
    var: Errors = None,
    inner: int | None = None,
    batches: int | None = None,
) -> Recipe:
    distributions, (scales, notes) = distributions_of(run, convention), scales_for(transform, run)
    if se is not None or var is not None:
        errors = supplied_errors(run, var if se is None else se, are_variances=se is None)
    elif batches is not None:
        errors = batch_errors(run, check_count(batches, "batches", 2))
    else:
        notes += (lost := lost_errors(run) if inner is None else [])
        cure = (
            lost[0].text
            if lost
            else _GIVE_ERRORS + " Or pass batches=10." * bool(run.traits.block_length)
        )
        errors = _found(run, None if inner is None else check_count(inner, "inner", 2), cure)
    rules = []
    for j, (dist, scale, source) in enumerate(
        zip(distributions, scales, errors.sources, strict=True)
    ):
        rule = _rule(dist, run.reference.t[:, j], float(errors.se0[j]), errors.se[:, j], scale)
        noisy = errors.resampled and errors.resampled[j] and rule.used
        more = [Note(f"Each replicate's standard error came from {source}.")] if noisy else []
        detail = f"{scale.detail if scale else ''} with standard errors from {source}".strip()
        rules.append(replace(rule, notes=[*rule.notes, *more], detail=detail))
    return Recipe(rules, notes, transformable=transform is None)


def _found(run: Run, inner: int | None, cure: str) -> StandardErrors:
    if inner is None and (own := own_errors(run)):
        return own
    return run.remember(("errors", inner), lambda: standard_errors(run, inner, cure))


def _rule(dist: Distribution, t: Array, se0: float, se: Array, scale: Scale | None) -> Rule:
    if not dist.usable or dist.constant:
        return Rule(dist, dist.limit)
    if not 0 < se0 < math.inf:
        return Rule(dist, dist.limit, [_NO_ERROR], used=0)
    if scale and (refusal := outside_domain(dist, scale)):
        return Rule(dist, dist.limit, refusal, used=0)
    centre, error, pivots = _pivots(dist, t, se0, se, scale)
    notes = []
    if pivots.dropped > dist.dropped:
        cause = " Their standard error is undefined, or is zero at the estimate."
        notes += _diagnostics.about_dropped(pivots, "pivots", cause, "Compare with {}.", ("bca",))
    return Rule(dist, partial(_limit, dist, centre, error, pivots, scale), notes, pivots.size)


def _pivots(
    dist: Distribution, t: Array, se0: float, se: Array, scale: Scale | None
) -> tuple[float, float, Distribution]:
    """The estimate, its standard error and the pivots, all on the working scale."""
    t, se = np.append(t, dist.t0), np.append(se, se0)
    with np.errstate(all="ignore"):
        if dist.convention != "r":  # Rounding error must not turn 0/0 or x/0 into a number.
            t[np.abs(t - dist.t0) <= dist.tolerance] = dist.t0
            se[se <= _ROUNDING * se0] = 0
        if scale is not None:
            t, se = scale.apply(t), se * scale.slope(t, np.array(se0))
        # A replicate at the edge of the scale, such as an AUC of 1, is infinitely far out.
        pivots = np.where(np.isinf(t), t, (t - t[-1]) / se)[:-1]
    return float(t[-1]), float(se[-1]), Distribution.of(0.0, pivots, dist.convention)


def _limit(
    dist: Distribution,
    centre: float,
    error: float,
    pivots: Distribution,
    scale: Scale | None,
    p: float,
) -> Limit:
    pivot = pivots.limit(1 - p)
    limit = Limit(centre - error * pivot.value, error * pivot.error, pivot.quantile)
    if scale is None:
        return limit
    limit = scale.back(limit)
    if math.isinf(pivot.value):
        return limit._replace(note=_diagnostics.unbounded(dist), unbounded=True)
    return limit


STUDENTIZED = Method(
    "studentized",
    Naming("studentized", "the studentized (bootstrap-t) method", "Efron and Tibshirani 1993"),
    needs=(SAMPLING, SHAPE, FULL_SIZE),
    prepare=_prepare,
    unit_by_unit=True,
    narrow=_estimates,
)

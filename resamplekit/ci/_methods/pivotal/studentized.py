"""The bootstrap-t interval."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.advice import NoteWithCures
from resamplekit.ci._checks.failures import about_dropped
from resamplekit.ci._checks.limits import unbounded_note
from resamplekit.ci._distribution import Distribution, End, Limit, distributions_of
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
    LOST_BY_MAP,
    Errors,
    lost_errors,
    offers_errors,
    own_errors,
    supplied_errors,
    without_errors,
)
from resamplekit.ci._recipe import Recipe, Rule, interval_by
from resamplekit.ci._transform import Scale, Transform, about_domain, scales_for
from resamplekit.engine import (
    StandardErrors,
    batch_errors,
    from_probes,
    probed_errors,
    standard_errors,
)
from resamplekit.errors import Note, check_count
from resamplekit.result import BootResult, Run

_NO_ERROR = NoteWithCures(
    "The estimate's own standard error is zero or undefined, so there is no interval.",
    serious=True,
    advice="Use {}.",
    cures=("bca", "percentile"),
)
_GIVE_ERRORS = "Pass se= or var=, as an output's name or a function of the resample."
_FEWEST_PROBES = 2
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
    probes: int | None = None,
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
    probes : int, optional
        Measure the standard error in only so many replicates, such as 150, and model it in the
        rest. A probe's jackknife makes at most 20 calls, whatever the size of the data.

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
        probes=probes,
    )


class _Pivots(NamedTuple):
    """The estimate, its standard error and the replicates' pivots, all on the working scale."""

    t0: float
    se0: float
    dist: Distribution
    model_errors: tuple[float, ...] = (0.0, 0.0)  # Relative ones, in the lower and upper tail.


def _limit(dist: Distribution, pivots: _Pivots, scale: Scale | None, p: float) -> Limit:
    z = pivots.dist.limit(1 - p)
    error = z.error
    if math.isfinite(z.value):
        error = math.hypot(error, z.value * pivots.model_errors[0 if z.value < 0 else 1])
    limit = Limit(pivots.t0 - pivots.se0 * z.value, pivots.se0 * error, z.quantile)
    if scale is None:
        return limit
    limit = scale.back(limit)
    if math.isinf(z.value):
        return limit._replace(note=unbounded_note(dist), end=End.OF_SCALE)
    return limit


def _pivots(dist: Distribution, t: Array, se0: float, se: Array, scale: Scale | None) -> _Pivots:
    # The estimate goes last, so that it is treated as the replicates are.
    t = np.append(t, dist.t0)
    se = np.append(se, se0)
    with np.errstate(all="ignore"):
        if dist.convention != "r":  # Rounding error must not turn 0/0 or x/0 into a number.
            t[np.abs(t - dist.t0) <= dist.tolerance] = dist.t0
            se[se <= _ROUNDING * se0] = 0
        if scale is not None:
            se = se * scale.slope(t, np.array(se0))
            t = scale.apply(t)
        # A replicate at the edge of the scale, such as an AUC of 1, is infinitely far out.
        z = np.where(np.isinf(t), t, (t - t[-1]) / se)[:-1]
    return _Pivots(float(t[-1]), float(se[-1]), Distribution.of(0.0, z, dist.convention))


def _rule(
    dist: Distribution, t: Array, errors: StandardErrors, output: int, scale: Scale | None
) -> Rule:
    se0 = float(errors.se0[output])
    if not dist.varies:
        return Rule(dist, dist.limit)
    if not 0 < se0 < math.inf:
        return Rule(dist, dist.limit, [_NO_ERROR], used=0)
    refusal = [] if scale is None else about_domain(dist, scale)
    if refusal:
        return Rule(dist, dist.limit, refusal, used=0)
    pivots = _pivots(dist, t, se0, errors.se[:, output], scale)
    if errors.model_errors is not None:
        pivots = pivots._replace(model_errors=tuple(errors.model_errors[output].tolist()))
    notes = []
    if pivots.dist.dropped > dist.dropped:
        cause = "Their standard error is undefined, or is zero where they equal the estimate."
        notes = about_dropped(pivots.dist, "pivots", cause, "Compare with {}.", ("bca",))
    return Rule(dist, partial(_limit, dist, pivots, scale), notes, used=pivots.dist.size)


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
    distributions = distributions_of(run, convention)
    scales, notes = scales_for(transform, run)
    measure = _way_to_measure(run, se, var, inner, batches)
    if measure is None and lost_errors(run):
        notes.append(Note(LOST_BY_MAP))
    errors = _errors(run, measure, probes)

    rules = []
    for j, (dist, scale) in enumerate(zip(distributions, scales, strict=True)):
        rule = _rule(dist, run.reference.t[:, j], errors, j, scale)
        rules.append(_with_source(rule, errors, j, scale))
    return Recipe(rules, notes, transformable=transform is None)


_Measure = Callable[[Run], StandardErrors]


def _way_to_measure(
    run: Run, se: Errors, var: Errors, inner: int | None, batches: int | None
) -> _Measure | None:
    """How the options or the statistic give a replicate's standard error, if they do."""
    if se is not None:
        return partial(supplied_errors, given=se, are_variances=False)
    if var is not None:
        return partial(supplied_errors, given=var, are_variances=True)
    if batches is not None:
        return partial(batch_errors, count=check_count(batches, "batches", 2))
    if inner is not None:
        return partial(_nested_errors, inner=check_count(inner, "inner", 2))
    if offers_errors(run):
        return own_errors
    return None


def _errors(run: Run, measure: _Measure | None, probes: int | None) -> StandardErrors:
    if probes is None or check_count(probes, "probes", _FEWEST_PROBES) >= run.R:
        return _nested_errors(run, None) if measure is None else measure(run)
    if measure is None:
        return run.remember(("modelled", probes), lambda: probed_errors(run, probes, _cure(run)))
    return from_probes(run, probes, measure)


def _nested_errors(run: Run, inner: int | None) -> StandardErrors:
    """From a jackknife or a bootstrap of each resample."""
    return run.remember(("errors", inner), lambda: standard_errors(run, inner, _cure(run)))


def _cure(run: Run) -> str:
    """The end of the error where resamples cannot be resampled."""
    if lost_errors(run):
        return LOST_BY_MAP
    if run.traits.block_length:
        return f"{_GIVE_ERRORS} Or pass batches=10."
    return _GIVE_ERRORS


def _with_source(rule: Rule, errors: StandardErrors, output: int, scale: Scale | None) -> Rule:
    """Say where the standard errors came from."""
    source = errors.sources[output]
    on_scale = () if scale is None else scale.details
    details = (*on_scale, f"computed with standard errors from {source}")
    notes = list(rule.notes)
    if errors.resampled and errors.resampled[output] and rule.used:
        notes.append(Note(f"Each replicate's standard error came from {source}."))
    return replace(rule, notes=notes, details=details)


def _estimates(run: Run, options: Mapping[str, Any]) -> Run:
    """The outputs other than those that hold standard errors."""
    given = [name for name in ("se", "var", "inner", "batches") if options.get(name) is not None]
    if len(given) > 1:
        raise ValueError(
            "se=, var=, inner= and batches= each fix the standard errors. Pass one of them; got "
            f"{'= and '.join(given)}=."
        )
    errors = options.get("se" if "se" in given else "var")
    if options.get("probes") is not None and errors is not None and not callable(errors):
        raise ValueError(
            "Every replicate holds its own standard error already, so there is nothing to model. "
            "Drop probes=."
        )
    return without_errors(run, errors)


STUDENTIZED = Method(
    "studentized",
    Naming("studentized", "the studentized (bootstrap-t) method", "Efron and Tibshirani 1993"),
    needs=(SAMPLING, SHAPE, FULL_SIZE),
    prepare=_prepare,
    unit_by_unit=True,
    narrow=_estimates,
)

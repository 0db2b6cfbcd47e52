"""The normal interval after imputation: Student's t, from the pooled variance."""

import math
from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.limits import TooFew
from resamplekit.ci._distribution import Distribution, Limit, distributions_of, ppf
from resamplekit.ci._method import Naming
from resamplekit.ci._recipe import Recipe, Rule
from resamplekit.ci._transform import Scale, Transform, scales_for
from resamplekit.errors import Note
from resamplekit.result import Pooled, Run, pool

_FEW_DEGREES = 20
_NAMING = Naming(
    "pooled t",
    "the t approximation with Satterthwaite's degrees of freedom",
    "von Hippel and Bartlett 2021",
    conventional=False,
)
_CONSERVATIVE = Note(
    "The estimates vary more between the imputations of one resample than between resamples, so the "
    "variance of the resamples' means was used, which is too large. Raise m or R."
)


def pooled_recipe(run: Run, convention: str, transform: Transform) -> Recipe:
    assert run.imputations is not None
    scales, notes = scales_for(transform, run)
    each = zip(
        distributions_of(run, convention), np.moveaxis(run.imputations, 2, 0), scales, strict=True
    )
    return Recipe([_rule(*output) for output in each], notes, transformable=transform is None)


def _rule(dist: Distribution, values: Array, scale: Scale | None) -> Rule:
    if scale is None:
        pooled = pool(values)
        return Rule(dist, partial(_limit, pooled), _about_pooling(pooled), naming=_NAMING)
    scaled = scale.apply(values)
    if not np.isfinite(scaled[~np.isnan(values)]).all():
        text = (
            f"Some estimates are not finite {scale.detail}, so none can be pooled. Drop transform=."
        )
        return Rule(dist, dist.limit, [Note(text, serious=True)], used=0, naming=_NAMING)
    on_scale = pool(scaled)

    def at(p: float) -> Limit:
        return scale.back(_limit(on_scale, p))

    return Rule(dist, at, _about_pooling(on_scale), details=scale.details, naming=_NAMING)


def _limit(pooled: Pooled, p: float) -> Limit:
    if math.isinf(pooled.se):
        return Limit(math.copysign(math.inf, p - 0.5))
    margin = ppf(p, pooled.df) * pooled.se
    error = math.hypot(pooled.mc_error, margin / math.sqrt(2 * pooled.df))
    return Limit(pooled.estimate + margin, error)


def _about_pooling(pooled: Pooled) -> list[Note]:
    if pooled.is_conservative:
        return [_CONSERVATIVE]
    if not pooled.df < _FEW_DEGREES:
        return []
    text = (
        f"The pooled variance has only {pooled.df:.2g} degrees of freedom, which widens the interval. "
        "Raise R or m."
    )
    return [TooFew(text, serious=True)]

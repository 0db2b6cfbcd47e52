"""P-values, by inverting an interval."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from resamplekit.ci._checks.advice import Doubt
from resamplekit.ci._checks.replicates import CANNOT_BOUND, unbounded
from resamplekit.ci._choice import common_outputs, resolve
from resamplekit.ci._distribution import cdf, pdf, ppf
from resamplekit.ci._method import METHODS, Alternative, Convention
from resamplekit.ci._recipe import Prepared, Request, Rule
from resamplekit.errors import Note, check_choice, warn
from resamplekit.result import BootResult, Run, frozen, run_of
from resamplekit.statistic import read_values

_FARTHEST, _STRIDE = 8.0, 0.5  # On the normal scale. Beyond 8, 1 − p rounds to 1.
_NUDGE = 0.05
_BOUND = (
    "The null lies outside this method's interval at every level that can be computed, so the "
    "p-value is only an upper bound"
)
_INFINITE = Doubt(
    "The p-value is only the share of replicates that are infinite or have a standard error of "
    "zero: no null, however far, would get a smaller one.",
    True,
    "Compare with {}.",
    ("percentile",),
)


def p_value(
    result: BootResult,
    null: Any,
    method: str = "percentile",
    *,
    alternative: Alternative = "two-sided",
    convention: Convention = "standard",
    **options: Any,
) -> Any:
    """The α at which the interval of level 1 − α just excludes `null`.

    Where R suffices, it is below 0.05 just when the 95% interval excludes the null. It is never 0:
    where the limits reach the most extreme replicate it stops, and warns that it is only a bound.
    For a two-sided percentile interval that is at 2 / (R + 1); for BCa it can be much higher.

    Parameters
    ----------
    result : BootResult
    null : float, array_like or dict
        One value for all outputs, or one each.
    method : str
        Any interval in `resamplekit.ci` but ``hdi`` and ``band``.
    alternative : {"two-sided", "less", "greater"}
        As in SciPy: "greater" tests whether the truth is above the null.
    convention, **options
        As for that interval.

    Returns
    -------
    float or ndarray
        Shaped like the estimate.

    References
    ----------
    Hall (1992). The Bootstrap and Edgeworth Expansion.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> rk.ci.p_value(rk.boot(np.mean, [-1, -1, 0, 0, 0, 0, 1, 1], rng=1), 0)
    1.0
    """
    run, prepare = invertible(run_of(result), method, alternative, convention=convention, **options)
    nulls, prepared = read_values(null, run.names, "null"), prepare()
    found = [inverted(prepared, j, own, alternative) for j, own in enumerate(nulls)]
    headed = (
        Note(f"{name}: " * (len(found) > 1) + note.text, note.serious)
        for name, each in zip(run.names, found, strict=True)
        for note in each.notes
    )
    warn([*prepared.notes, *headed])
    return frozen(np.array([each.pvalue for each in found]), run.outputs.shape)


def invertible(
    run: Run, method: str, alternative: str, **options: Any
) -> tuple[Run, Callable[[], Prepared]]:
    """Check the arguments. Give the outputs that the method covers, and the costly work to call."""
    Request(0.95, alternative)
    check_choice(method, "method", [name for name, each in METHODS.items() if not each.two_sided])
    (chosen,) = resolve(method, options)
    run = common_outputs(run, [chosen])
    return run, lambda: Prepared.of(METHODS[method], run, **chosen.options)


class Inverted(NamedTuple):
    pvalue: float
    mc_error: float = 0.0
    is_bound: bool = False  # Whether the p-value is only an upper bound.
    notes: tuple[Note, ...] = ()


def inverted(prepared: Prepared, output: int, null: float, alternative: str) -> Inverted:
    signs = {"greater": [1], "less": [-1]}.get(alternative, [1, -1])
    rule = prepared.recipe.rules[output]
    first, *others = signs[:: -1 if rule.limit(0.5).value < null else 1]
    tail = _one_sided(rule, null, first)
    if others and tail.pvalue >= 0.5:  # Below that, the other tail cannot be the smaller.
        tail = min(tail, _one_sided(rule, null, -first), key=lambda each: each.pvalue)
    notes = prepared.advised([*prepared.doubts(output), *tail.notes], rule.pick)
    pvalue = float(np.minimum(len(signs) * tail.pvalue, 1))
    return Inverted(pvalue, len(signs) * tail.mc_error, tail.is_bound, notes)


def _one_sided(rule: Rule, null: float, sign: int) -> Inverted:
    """The least tail at which the limit has passed the null, and what kept it from being less."""
    dist = rule.dist
    if math.isnan(rule.limit(0.5).value):
        return Inverted(math.nan, math.nan)
    tolerance = dist.tolerance if dist.usable else 0.0
    least = 1 / ((rule.used or dist.size) + 1)
    # An exact method has a width even then; an interval without one says no more than R does.
    flat = dist.constant and (rule.resampled or rule.limit(0.1).value == rule.limit(0.9).value)

    def passed(z: float) -> bool:
        return sign * (rule.limit(cdf(sign * z)).value - null) > tolerance

    def excludes(z: float) -> bool:
        limit = rule.limit(cdf(sign * z))
        level = cdf(z) if flat else limit.quantile
        in_reach = z >= 0 or level is None or min(level, 1 - level) > least * (1 + 1e-9)
        return in_reach and sign * (limit.value - null) > tolerance

    z = _threshold(excludes)
    if z >= _FARTHEST:
        return Inverted(1.0)
    tail = Inverted(cdf(z), pdf(z) * _error_of_threshold(rule, sign * z))
    if z > 0:
        return tail
    beyond = rule.limit(cdf(sign * (z - 1e-6)))
    notes: tuple[Note, ...] = (beyond.note,) if beyond.note else ()
    if beyond.note is CANNOT_BOUND:
        return tail
    if passed(-_FARTHEST) or math.isnan(beyond.value):
        counted = flat or beyond.quantile is not None
        bound = _bound(cdf(z) / least if counted else None)
        return tail._replace(is_bound=True, notes=(*notes, bound))
    if beyond.note == unbounded(dist) or (math.isinf(beyond.value) and not beyond.note):
        notes = (*notes, _INFINITE)
    return tail._replace(notes=notes)


def _error_of_threshold(rule: Rule, z: float) -> float:
    """How much z, at which the limit meets the null, varies between seeds: by the delta method."""
    inward = z - math.copysign(_NUDGE, z)
    here, near = rule.limit(cdf(z)), rule.limit(cdf(inward))
    if here.quantile is None or near.quantile is None:
        error, moved = here.error, abs(here.value - near.value)
    else:  # Levels move smoothly, even where the replicates are tied.
        size = rule.used or rule.dist.size
        q, other = np.clip([here.quantile, near.quantile], 0.5 / size, 1 - 0.5 / size).tolist()
        error, moved = math.sqrt(_level_variance(q, rule.z0) / size), abs(ppf(q) - ppf(other))
    return error * _NUDGE / moved if 0 < moved < math.inf else 0.0


def _level_variance(q: float, z0: float | None) -> float:
    """R times the variance of ppf(q) − 2 z0, where q and cdf(z0) are shares of the same replicates."""
    height = pdf(ppf(q))
    variance = q * (1 - q) / height**2
    if z0 is None or not abs(z0) < _FARTHEST:
        return variance
    below = cdf(z0)
    together = (min(q, below) - q * below) / (height * pdf(z0))
    return variance + 4 * below * (1 - below) / pdf(z0) ** 2 - 4 * together


def _bound(ranks: float | None) -> Note:
    """`ranks` is the tail in replicates, or None for a method that does not count them."""
    if ranks is None:
        return Note(f"{_BOUND}. Report it with '<'.", serious=True)
    text = f"{_BOUND} that R sets. Report it with '<', or raise R."
    if ranks > 1.5:
        return Doubt(text, True, "Inverting {} resolves smaller values at this R.", ("percentile",))
    return Doubt(text, True, "Inverting {} goes further, by assuming its tail.", ("normal",))


def _threshold(holds: Callable[[float], bool]) -> float:
    """Where `holds` turns true. It is sought outward from 0, as limits may misbehave far out."""
    start = holds(near := 0.0)
    stride = -_STRIDE if start else _STRIDE
    while holds(far := near + stride) == start:
        if abs(near := far) >= _FARTHEST:
            return near
    low, high = sorted((near, far))
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high

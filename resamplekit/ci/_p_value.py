"""P-values, by inverting an interval."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from resamplekit.ci._checks.advice import NoteWithCures
from resamplekit.ci._choice import common_outputs, resolve
from resamplekit.ci._distribution import End, Limit, cdf, pdf, ppf
from resamplekit.ci._method import METHODS, Alternative, Convention, check_parameter
from resamplekit.ci._recipe import Prepared, Request, Rule
from resamplekit.errors import Note, check_choice, warn
from resamplekit.result import BootResult, Run, frozen, run_of
from resamplekit.statistic import read_values

# A tail is sought as its normal quantile z.
_FARTHEST = 8.0  # Beyond this, 1 − p rounds to 1.
_STRIDE = 0.5
_HALVINGS = 40
_NUDGE = 0.05  # For a derivative in z.

_FACT_OF_BOUND = "The p-value is only an upper bound, the smallest that these resamples can show."
_BOUND = (
    "The null lies outside this method's interval at every level that can be computed, so the "
    "p-value is only an upper bound"
)
_INFINITE = NoteWithCures(
    "The p-value is only the share of replicates that are infinite or have a standard error of "
    "zero: no null, however far, would get a smaller one.",
    serious=True,
    advice="Compare with {}.",
    cures=("percentile",),
    fact=(
        "The p-value is only the share of resamples whose value or standard error was degenerate."
    ),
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
    nulls = read_values(null, run.names, "null")
    prepared = prepare()
    found = [inverted(prepared, j, value, alternative) for j, value in enumerate(nulls)]
    notes = list(prepared.notes)
    for name, own in zip(run.names, found, strict=True):
        prefix = f"{name}: " if len(found) > 1 else ""
        notes += [Note(prefix + note.text, note.serious) for note in own.notes]
    warn(notes)
    return frozen(np.array([own.pvalue for own in found]), run.outputs.shape)


def invertible(
    run: Run, method: str, alternative: str, **options: Any
) -> tuple[Run, Callable[[], Prepared]]:
    """Check the arguments. Give the outputs that the method covers, and the costly work to call."""
    check_parameter(run, "A test")
    Request(0.95, alternative)  # It checks the alternative.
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
    """One output's p-value. Two sides double the smaller tail."""
    rule = prepared.recipe.rules[output]
    if alternative == "two-sided":
        sides = 2
        tail = _smaller_tail(rule, null)
    else:
        sides = 1
        tail = _one_sided(rule, null, 1 if alternative == "greater" else -1)
    notes = prepared.advised([*prepared.notes_on(output), *tail.notes], rule.pick)
    pvalue = float(np.minimum(sides * tail.pvalue, 1))
    return Inverted(pvalue, sides * tail.mc_error, tail.is_bound, notes)


def _smaller_tail(rule: Rule, null: float) -> Inverted:
    sign = -1 if rule.limit(0.5).value < null else 1
    tail = _one_sided(rule, null, sign)
    if tail.pvalue >= 0.5:  # Below that, the other tail cannot be the smaller.
        other = _one_sided(rule, null, -sign)
        if other.pvalue < tail.pvalue:
            return other
    return tail


def _one_sided(rule: Rule, null: float, sign: int) -> Inverted:
    """The least tail at which the limit has passed the null, and what kept it from being less.

    `sign` is 1 for the lower limit, which passes the null upwards, and -1 for the upper one.
    """
    dist = rule.dist
    if math.isnan(rule.limit(0.5).value):
        return Inverted(math.nan, math.nan)
    tolerance = dist.tolerance if dist.usable else 0.0
    least_tail = 1 / (_replicates_used(rule) + 1)
    zero_width = _has_zero_width(rule)

    def limit_at(z: float) -> Limit:
        return rule.limit(cdf(sign * z), upper=sign < 0)

    def is_past_null(limit: Limit) -> bool:
        return sign * (limit.value - null) > tolerance

    def excludes_null(z: float) -> bool:
        limit = limit_at(z)
        if not is_past_null(limit):
            return False
        # An interval without a width says no more than R does.
        level = cdf(z) if zero_width else limit.quantile
        if z >= 0 or level is None:
            return True
        return min(level, 1 - level) > least_tail * (1 + 1e-9)

    z = _threshold(excludes_null)
    if z >= _FARTHEST:
        return Inverted(1.0)
    tail = Inverted(cdf(z), pdf(z) * _error_of_threshold(rule, sign * z, upper=sign < 0))
    if z > 0:
        return tail

    beyond = limit_at(z - 1e-6)
    if beyond.end is End.OF_DATA:
        return tail
    notes = [] if beyond.note is None else [beyond.note]
    if is_past_null(limit_at(-_FARTHEST)) or math.isnan(beyond.value):
        if zero_width or beyond.quantile is not None:
            notes.append(_bound_set_by_replicates(cdf(z) / least_tail))
        else:
            notes.append(Note(f"{_BOUND}. Report it with '<'.", serious=True, fact=_FACT_OF_BOUND))
        return tail._replace(is_bound=True, notes=tuple(notes))
    if beyond.end is End.OF_SCALE or (math.isinf(beyond.value) and beyond.note is None):
        notes.append(_INFINITE)
    return tail._replace(notes=tuple(notes))


def _replicates_used(rule: Rule) -> int:
    return rule.used if rule.used else rule.dist.size


def _has_zero_width(rule: Rule) -> bool:
    if not rule.dist.constant:
        return False
    # An exact method may have a width even if all replicates are equal.
    return rule.resampled or rule.limit(0.1).value == rule.limit(0.9).value


def _error_of_threshold(rule: Rule, z: float, upper: bool) -> float:
    """How much z, at which the limit meets the null, varies between seeds: by the delta method."""
    here = rule.limit(cdf(z), upper)
    inward = rule.limit(cdf(z - math.copysign(_NUDGE, z)), upper)
    if here.quantile is None or inward.quantile is None:
        error = here.error
        moved = abs(here.value - inward.value)
    else:  # Levels move smoothly, even where the replicates are tied.
        R = _replicates_used(rule)
        q, q_inward = np.clip([here.quantile, inward.quantile], 0.5 / R, 1 - 0.5 / R).tolist()
        error = math.sqrt(_level_variance(q, rule.z0) / R)
        moved = abs(ppf(q) - ppf(q_inward))
    if not 0 < moved < math.inf:
        return 0.0
    return error * _NUDGE / moved


def _level_variance(q: float, z0: float | None) -> float:
    """R times the variance of ppf(q) − 2 z0, where q and cdf(z0) are shares of the same replicates."""
    height = pdf(ppf(q))
    variance = q * (1 - q) / height**2
    if z0 is None or not abs(z0) < _FARTHEST:
        return variance
    below = cdf(z0)
    together = (min(q, below) - q * below) / (height * pdf(z0))
    return variance + 4 * below * (1 - below) / pdf(z0) ** 2 - 4 * together


def _bound_set_by_replicates(rank: float) -> Note:
    """`rank` is the tail times R + 1, which for a percentile interval would be 1."""
    text = f"{_BOUND} that R sets. Report it with '<', or raise R."
    if rank > 1.5:
        advice = "Inverting {} resolves smaller values at this R."
        return NoteWithCures(
            text, serious=True, advice=advice, cures=("percentile",), fact=_FACT_OF_BOUND
        )
    advice = "Inverting {} gives smaller values, by assuming a normal tail."
    return NoteWithCures(text, serious=True, advice=advice, cures=("normal",), fact=_FACT_OF_BOUND)


def _threshold(holds: Callable[[float], bool]) -> float:
    """Where `holds` turns true. It is sought outward from 0, as limits may misbehave far out."""
    holds_at_zero = holds(0.0)
    stride = -_STRIDE if holds_at_zero else _STRIDE
    near = 0.0
    while holds(near + stride) == holds_at_zero:
        near += stride
        if abs(near) >= _FARTHEST:
            return near
    low, high = sorted((near, near + stride))
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if holds(middle):
            high = middle
        else:
            low = middle
    return high

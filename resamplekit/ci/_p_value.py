"""P-values, by inverting an interval."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from resamplekit.ci._column import cdf
from resamplekit.ci._methods import Alternative, Convention
from resamplekit.ci._recipe import Request, Rule, known_doubts
from resamplekit.ci._registry import RECIPES, resolve
from resamplekit.errors import Note, check_choice, warn
from resamplekit.result.boot_result import BootResult, origin_of
from resamplekit.result.summaries import frozen
from resamplekit.statistic._outputs import read_values

_FARTHEST, _STRIDE = 8.0, 0.5  # On the normal scale. Beyond 8, 1 − p rounds to 1.
_BOUND = Note(
    "The null lies outside this method's interval at every level that can be computed, so the "
    "p-value is only an upper bound. Report it with '<', or raise R.",
    serious=True,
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
    Request(0.95, alternative)
    check_choice(method, "method", [name for name in RECIPES if name != "hdi"])
    (chosen,) = resolve(method, {"convention": convention, **options})
    result = chosen.narrow(result)
    nulls = read_values(null, result.names, "null")
    recipe = RECIPES[method](result, **chosen.options)
    signs = {"greater": [1], "less": [-1]}.get(alternative, [1, -1])
    values, notes = [], [*origin_of(result).notes, *recipe.notes]
    for name, rule, doubts, value in zip(
        result.names, recipe.rules, known_doubts(recipe), nulls, strict=True
    ):
        p, bounded = min(_one_sided(rule, value, sign) for sign in signs)
        values.append(min(len(signs) * p, 1.0) if p == p else p)
        heading = f"{name}: " * (len(nulls) > 1)
        own = (*doubts, *rule.notes, *[_BOUND] * bounded)
        notes += [Note(heading + note.text, note.serious) for note in own]
    warn(notes)
    return frozen(np.array(values), np.shape(result.t0))


def _one_sided(rule: Rule, null: float, sign: int) -> tuple[float, bool]:
    """The least tail at which the limit has passed the null, and whether it is only a bound."""
    column = rule.column
    if math.isnan(rule.limit(0.5).value):
        return math.nan, False
    tolerance = column.tolerance if column.usable else 0.0
    least = 1 / ((rule.used or column.size) + 1)

    def passed(z: float) -> bool:
        return sign * (rule.limit(cdf(sign * z)).value - null) > tolerance

    def excludes(z: float) -> bool:
        limit = rule.limit(cdf(sign * z))
        level = cdf(z) if column.constant else limit.quantile
        in_reach = z >= 0 or level is None or min(level, 1 - level) > least * (1 + 1e-9)
        return in_reach and sign * (limit.value - null) > tolerance

    z = _threshold(excludes)
    ends_there = math.isnan(rule.limit(cdf(sign * (z - 1e-6))).value)
    return (1.0 if z >= _FARTHEST else cdf(z)), bool(z < 0 and (passed(-_FARTHEST) or ends_there))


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

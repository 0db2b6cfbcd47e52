"""The BCa interval: its formulas, and then each convention's source of influence values."""

import math
from functools import partial
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks import replicates as _diagnostics
from resamplekit.ci._distribution import (
    EPS,
    UNDEFINED,
    Distribution,
    Limit,
    cdf,
    distributions_of,
    pdf,
    ppf,
)
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import (
    EXCHANGEABLE,
    FULL_SIZE,
    SAMPLING,
    SHAPE,
    Alternative,
    Convention,
    Method,
    Naming,
)
from resamplekit.ci._recipe import Recipe, Rule, dominance, interval_by
from resamplekit.engine import INFLUENCE_METHODS, influence_of, jackknife_of, jackknife_units
from resamplekit.errors import Note, check_choice
from resamplekit.result import BootResult, Influence, Run, as_columns
from resamplekit.schemes import RSeed

_FLAT = Note("No single deletion changes the statistic, so the acceleration was taken as 0.")
_ONE_SIDED = Note(
    "All replicates are on one side of the estimate, so the bias correction is infinite.", True
)
_NOT_AS_R = Note('For the BCa figures that R\'s boot.ci prints, pass convention="r".')
_FEW_FOR_REGRESSION = Note(
    "There are fewer replicates than rows, so the jackknife stood in for R's regression."
)


def bca(
    result: BootResult,
    level: float = 0.95,
    *,
    alternative: Alternative = "two-sided",
    convention: Convention = "standard",
    influence: Any = None,
) -> Interval:
    """The bias-corrected and accelerated interval.

    Its limits are the quantiles at ``Φ(z0 + (z0 + z) / (1 - a * (z0 + z)))``. The bias correction
    z0 comes from the share of replicates below the estimate, and the acceleration is
    ``a = sum(L**3) / (6 * sum(L**2)**1.5)`` for influence values L.

    Parameters
    ----------
    result, level, alternative, convention
        As in `normal`.
    influence : {"jackknife", "regression", "infinitesimal"} or array_like, optional
        How to find the influence values, or the values, as `resamplekit.influence` gives them.
        The default is the jackknife, or R's choice under ``convention="r"``.

    Returns
    -------
    Interval

    References
    ----------
    Efron (1987). Better bootstrap confidence intervals. J. Amer. Statist. Assoc. 82.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> round(rk.ci.bca(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1)).acceleration, 7)
    0.0848528
    """
    return interval_by(BCA, result, level, alternative, convention=convention, influence=influence)


def _limit(dist: Distribution, z0: float, a: float, p: float) -> Limit:
    if not math.isfinite(z0 + a):
        return UNDEFINED
    shifted = z0 + ppf(p)
    damping = 1 - a * shifted
    if damping <= 0:  # Past this pole the formula would wrap to the other tail.
        return dist.limit(float(shifted > 0))
    adjusted = z0 + shifted / damping
    level, share = cdf(adjusted), cdf(z0)
    # z0 comes from the same replicates as the quantile, so their errors are correlated.
    gain = pdf(adjusted) * (1 + damping**-2) / pdf(z0)
    tie_share = dist.below_and_tied[1] / dist.size * (dist.convention != "r")
    own, joint = share * (1 - share) - tie_share / 4, min(level, share) - level * share
    return dist.limit(level, (gain * gain * own - 2 * gain * joint) / dist.size)


def _bias_correction(dist: Distribution) -> float:
    """z0: the normal quantile of the share of replicates below the estimate."""
    if not dist.usable or dist.constant:
        return 0.0 if dist.usable else math.nan
    below, tied = dist.below_and_tied
    share = (below + (0 if dist.convention == "r" else tied / 2)) / dist.size
    return ppf(share) if 0 < share < 1 else math.copysign(math.inf, share - 0.5)


def acceleration(influence: Array, counts: Array | None = None) -> float:
    """``sum(L**3) / (6 * sum(L**2)**1.5)`` for finite values that are not all zero."""
    scaled = influence / np.abs(influence).max()
    squares = scaled * scaled if counts is None else counts * scaled * scaled
    total = float(squares.sum())
    squares *= scaled
    return float(squares.sum()) / (6 * total**1.5)


def _prepare(run: Run, convention: str = "standard", influence: Any = None) -> Recipe:
    distributions = distributions_of(run, convention)
    found, notes = _influence(run, convention, influence)
    values = found.values if convention == "r" or found.strata is None else found.divided()
    sizes = 1 if values is not found.values else len(values)
    rules, detail = [], f"with the acceleration from {found.source} influence values"
    for dist, own, doubts in zip(distributions, values.T, dominance(run, found), strict=True):
        a, remarks = _usable_acceleration(own, found.counts, sizes, dist)
        rules.append(
            corrected(dist, a, [*remarks, *doubts, *_diagnostics.about_acceleration(a)], detail)
        )
    if run.plan and isinstance(run.plan.seed, RSeed) and convention != "r":
        notes.append(_NOT_AS_R)
    return Recipe(rules, [*notes, *found.notes])


def corrected(dist: Distribution, a: float, notes: list[Note], detail: str = "") -> Rule:
    z0 = _bias_correction(dist)
    notes = [*notes, _ONE_SIDED] if math.isinf(z0) else notes
    return Rule(dist, partial(_limit, dist, z0, a), notes, z0=z0, acceleration=a, detail=detail)


def _usable_acceleration(
    values: Array, counts: Array | None, sizes: int, dist: Distribution
) -> tuple[float, list[Note]]:
    if not dist.usable or dist.constant:
        return (0.0 if dist.usable else math.nan), []
    notes, finite = [], np.isfinite(values)
    if lost := len(values) - int(np.count_nonzero(finite)):
        text = (
            f"{lost:,} of {len(values):,} influence values are not finite, so the acceleration "
            "comes from the rest. The statistic may hinge on one row; compare with bc."
        )
        notes.append(Note(text, serious=True))
        values, counts = values[finite], None if counts is None else counts[finite]
    # Values that are mere rounding error must not pass for skewness.
    most = 1e-3 * sizes if dist.eps > EPS else 1e-6
    noise = min(4 * dist.eps * abs(dist.t0) * sizes, most * dist.moments.se)
    if len(values) == 0 or np.abs(values).max() <= noise:
        return 0.0, notes or [_FLAT]
    return acceleration(values, counts), notes


def _influence(run: Run, convention: str, given: Any) -> tuple[Influence, list[Note]]:
    if given is not None and not isinstance(given, str):
        return _supplied(run, given), []
    notes = []
    if given is None:
        given = "jackknife"
        if convention == "r" and run.plan is not None and not run.plan.counted:
            units = jackknife_units(run.plan)[0].max() + 1
            finite = np.isfinite(run.t).sum(axis=0)
            if run.form.stype == "w":
                given = "infinitesimal"
            elif finite.max() >= units and not ((finite > 1) & (finite < units)).any():
                given = "regression"
            else:
                notes.append(_FEW_FOR_REGRESSION)
    check_choice(given, "influence", INFLUENCE_METHODS)
    if given == "jackknife":
        return jackknife_of(run).influence(centred=convention != "r"), notes
    return influence_of(run, given), notes


def _supplied(run: Run, given: Any) -> Influence:
    values, plan = as_columns(given, run.outputs.shape, "influence"), run.plan
    if plan is None:
        return Influence(values, None, "supplied")
    unit_of_row, strata = jackknife_units(plan)
    if len(values) != (count := unit_of_row.max() + 1):
        raise ValueError(f"influence needs a value for each of {count} units; got {len(values)}.")
    return Influence(values, strata, "supplied", counts=plan.counted and plan.counted.counts)


BCA = Method(
    "bca",
    Naming("BCa", "the bias-corrected and accelerated (BCa) method", "Efron 1987"),
    needs=(SAMPLING, EXCHANGEABLE, SHAPE, FULL_SIZE),
    prepare=_prepare,
)

"""The BCa interval: its formulas, and then each convention's source of influence values."""

import math
from functools import partial
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.influence import about_acceleration, about_dominant_units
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
from resamplekit.ci._recipe import Recipe, Rule, interval_by
from resamplekit.ci._sample import unit_name
from resamplekit.engine import INFLUENCE_METHODS, influence_of, jackknife_of, jackknife_units
from resamplekit.errors import Note, check_choice
from resamplekit.result import BootResult, Influence, Run, as_columns
from resamplekit.schemes import RSeed

_FLAT = Note("No single deletion changes the statistic, so the acceleration was taken as 0.")
_ONE_SIDED = Note(
    "All replicates are on one side of the estimate, so the bias correction is infinite.",
    serious=True,
)
_NOT_AS_R = Note('For the BCa figures that R\'s boot.ci prints, pass convention="r".')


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
        return dist.limit(1.0 if shifted > 0 else 0.0)
    adjusted = z0 + shifted / damping
    return dist.limit(cdf(adjusted), _variance_from_z0(dist, z0, adjusted, damping))


def _variance_from_z0(dist: Distribution, z0: float, adjusted: float, damping: float) -> float:
    """What the Monte Carlo error of z0 adds to that of the adjusted level, by the delta method."""
    level = cdf(adjusted)
    below = cdf(z0)
    slope = pdf(adjusted) * (1 + damping**-2) / pdf(z0)  # Of the level, in the share below.
    variance = below * (1 - below)
    if dist.convention != "r":  # Ties count half.
        _, tied = dist.below_and_tied
        variance -= tied / dist.size / 4
    # z0 comes from the same replicates as the quantile, so their errors are correlated.
    covariance = min(level, below) - level * below
    return (slope * slope * variance - 2 * slope * covariance) / dist.size


def _bias_correction(dist: Distribution) -> float:
    """z0: the normal quantile of the share of replicates below the estimate."""
    if not dist.usable:
        return math.nan
    if dist.constant:
        return 0.0
    below, tied = dist.below_and_tied
    count = below if dist.convention == "r" else below + tied / 2
    share = count / dist.size
    if 0 < share < 1:
        return ppf(share)
    return math.copysign(math.inf, share - 0.5)


def acceleration(influence: Array, counts: Array | None = None) -> float:
    """``sum(L**3) / (6 * sum(L**2)**1.5)`` for finite values that are not all zero."""
    scaled = influence / np.abs(influence).max()
    squares = scaled * scaled if counts is None else counts * scaled * scaled
    total = float(squares.sum())
    cubes = np.multiply(squares, scaled, out=squares)  # In place, since there may be millions.
    return float(cubes.sum()) / (6 * total**1.5)


def corrected(
    dist: Distribution, a: float, notes: list[Note], details: tuple[str, ...] = ()
) -> Rule:
    """The rule for an acceleration `a`."""
    z0 = _bias_correction(dist)
    if math.isinf(z0):
        notes = [*notes, _ONE_SIDED]
    return Rule(dist, partial(_limit, dist, z0, a), notes, z0=z0, acceleration=a, details=details)


def _prepare(run: Run, convention: str = "standard", influence: Any = None) -> Recipe:
    distributions = distributions_of(run, convention)
    found, general = _influence(run, convention, influence)
    if convention == "r" or found.strata is None:
        values = found.values
        magnification = len(values)
    else:
        values = found.divided()
        magnification = 1
    dominant = about_dominant_units(run, found)
    details = (f"computed with the acceleration from {found.source} influence values",)

    rules = []
    for j, dist in enumerate(distributions):
        a, notes = _usable_acceleration(values[:, j], found.counts, magnification, dist)
        rules.append(corrected(dist, a, [*notes, *dominant[j], *about_acceleration(a)], details))
    if run.plan and isinstance(run.plan.seed, RSeed) and convention != "r":
        general.append(_NOT_AS_R)
    return Recipe(rules, [*general, *found.notes])


def _usable_acceleration(
    values: Array, counts: Array | None, magnification: int, dist: Distribution
) -> tuple[float, list[Note]]:
    """`values` are about `magnification` times the changes that deleting a unit makes."""
    if not dist.usable:
        return math.nan, []
    if dist.constant:
        return 0.0, []
    notes = []
    finite = np.isfinite(values)
    lost = len(values) - int(np.count_nonzero(finite))
    if lost:
        text = (
            f"{lost:,} of {len(values):,} influence values are not finite, so the acceleration "
            "comes from the rest. The statistic may depend heavily on one row; compare with bc."
        )
        notes.append(
            Note(
                text,
                serious=True,
                fact=f"The acceleration leaves out {lost:,} influence values that were not finite.",
            )
        )
        values = values[finite]
        if counts is not None:
            counts = counts[finite]
    # Values that are mere rounding error must not pass for skewness.
    share_of_se = 1e-3 * magnification if dist.eps > EPS else 1e-6
    noise = min(4 * dist.eps * abs(dist.t0) * magnification, share_of_se * dist.moments.se)
    if len(values) > 0 and not np.abs(values).max() <= noise:
        return acceleration(values, counts), notes
    return 0.0, notes if lost else [_FLAT]


def _influence(run: Run, convention: str, given: Any) -> tuple[Influence, list[Note]]:
    notes: list[Note] = []
    if given is None:
        method, notes = _default_influence(run, convention)
    elif isinstance(given, str):
        method = given
    else:
        return _supplied(run, given), notes
    check_choice(method, "influence", INFLUENCE_METHODS)
    if method == "jackknife":
        return jackknife_of(run).influence(centred=convention != "r"), notes
    return influence_of(run, method), notes


def _default_influence(run: Run, convention: str) -> tuple[str, list[Note]]:
    """The jackknife or, under R's convention, the method that R would use."""
    if convention != "r" or run.plan is None or run.plan.counted:
        return "jackknife", []
    if run.form.stype == "w":
        return "infinitesimal", []
    unit_of_row, _ = jackknife_units(run.plan)
    units = int(unit_of_row.max()) + 1
    finite = np.isfinite(run.t).sum(axis=0)
    usable = finite[finite > 1]  # An output with fewer has no interval anyway.
    if finite.max() >= units and (usable >= units).all():
        return "regression", []
    text = (
        f"There are fewer finite replicates than the {units:,} {unit_name(run.plan)}s, so the "
        "jackknife stood in for R's regression."
    )
    return "jackknife", [Note(text)]


def _supplied(run: Run, given: Any) -> Influence:
    values = as_columns(given, run.outputs.shape, "influence")
    plan = run.plan
    if plan is None:
        return Influence(values, None, "supplied")
    unit_of_row, strata = jackknife_units(plan)
    units = unit_of_row.max() + 1
    if len(values) != units:
        raise ValueError(f"influence needs a value for each of {units} units; got {len(values)}.")
    counts = plan.counted.counts if plan.counted else None
    return Influence(values, strata, "supplied", counts=counts)


BCA = Method(
    "bca",
    Naming("BCa", "the bias-corrected and accelerated (BCa) method", "Efron 1987"),
    needs=(SAMPLING, EXCHANGEABLE, SHAPE, FULL_SIZE),
    prepare=_prepare,
)

"""Poles: where a denominator changes sign, the statistic passes through infinity."""

import math

import numpy as np

from resamplekit.ci._distribution import Distribution, distributions_of, ppf
from resamplekit.ci._lineage import denominator_of
from resamplekit.errors import Note
from resamplekit.result import Run

_LEAST_SHARE = 0.0025  # Of the replicates. So many change sign about 2.8 standard errors from 0.
_FAR = 10  # In interquartile ranges from the median.
_ENOUGH_TO_SHOW_A_TAIL = 16
_FEW_ATOMS = 7

POLE = Note(
    "The denominator changes sign within its sampling error, as when a difference crosses 0. The "
    "statistic then has a pole, its own sign is in doubt, and no finite interval may be valid. "
    "Have the statistic return the numerator and the denominator, and report those. To compare two "
    "groups or samples, take their difference: result.contrasts() or rk.stats.contrast(statistic).",
    serious=True,
    fact=(
        "The denominator changes sign within its sampling error, so no finite interval "
        "may be valid."
    ),
)


def has_pole(run: Run, output: int, dist: Distribution) -> bool:
    """From the denominator's replicates where those are known, or else from the output's own."""
    if not dist.varies or dist.censored:
        return False
    if any(map(math.isfinite, run.outputs.facts[output].range)):
        return False
    denominator = denominator_of(run, output)
    if denominator is not None:
        return _changes_sign(*denominator)
    return run.traits.shows_shape and _has_both_tails_of_a_pole(dist)


def _changes_sign(run: Run, output: int) -> bool:
    facts = run.outputs.facts[output]
    dist = distributions_of(run)[output]
    if facts.range[0] >= 0 or facts.transform == "log" or not dist.varies:
        return False
    if not run.traits.shows_shape:
        return abs(dist.t0) < ppf(1 - _LEAST_SHARE) * dist.moments.se
    rarer_sign = min(np.count_nonzero(dist.values < 0), np.count_nonzero(dist.values > 0))
    return bool(rarer_sign >= _LEAST_SHARE * dist.size)


def _has_both_tails_of_a_pole(dist: Distribution) -> bool:
    """One heavy tail is mere skewness, and infinite replicates alone are empty cells."""
    values = dist.values
    quarter = dist.size // 4
    median = float(values[dist.size // 2])
    reach = _FAR * (float(values[-1 - quarter]) - float(values[quarter]))
    if not _FAR * dist.tolerance < reach < math.inf:
        return False
    low, high = dist.range
    if low > median - reach or high < median + reach:
        return False
    offsets = values[np.isfinite(values)] - median
    below = -offsets[offsets < -reach]
    above = offsets[offsets > reach]
    if min(len(below), len(above)) < max(1, int(_LEAST_SHARE * dist.size)):
        return False
    if dist.atoms < _FEW_ATOMS:
        return False
    # A pole's tails thin out slowly. Fits that diverge, as under separation, stop at about one size.
    far = np.concatenate([below, above])
    return len(far) < _ENOUGH_TO_SHOW_A_TAIL or bool(far.max() > 2 * np.median(far))

"""P-values from draws under the null."""

from typing import NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.significance._ties import tie_tolerance


class Counted(NamedTuple):
    """For each output. `least` marks those that no draw but the observed one reached."""

    pvalue: Array
    mc_error: Array
    least: Array


def count_tails(
    observed: Array,
    null: Array,
    alternative: str,
    exact: bool,
    two_sided: str = "doubled",
    rounding: Array | float = 0.0,
) -> Counted:
    """`null` has a row for each draw: all arrangements if `exact`, the observed one among them.

    Draws that are NaN are left out. `rounding` is as in `tie_tolerance`.
    """
    is_doubled = alternative == "two-sided" and two_sided == "doubled"
    sides = 2 if is_doubled else 1
    added = 0 if exact else 1  # Random draws are joined by the observed one.
    size = (~np.isnan(null)).sum(axis=0)
    with np.errstate(all="ignore"):
        if alternative == "two-sided" and not is_doubled:
            count = _count_as_far(observed, null, exact, rounding)
        else:
            count = _count_in_tail(observed, null, alternative, rounding)
        tail = np.where(np.isnan(observed), np.nan, (count + added) / (size + added))
        error = np.zeros(len(tail)) if exact else sides * np.sqrt(tail * (1 - tail) / size)
    return Counted(np.minimum(sides * tail, 1), error, (count == 0) & (not exact))


def _count_in_tail(
    observed: Array, null: Array, alternative: str, rounding: Array | float
) -> Array:
    """For two sides, in the smaller tail."""
    tolerance = tie_tolerance(observed, null, null - observed, rounding)
    above = (null >= observed - tolerance).sum(axis=0)
    below = (null <= observed + tolerance).sum(axis=0)
    if alternative == "two-sided":
        return np.minimum(above, below)
    return above if alternative == "greater" else below


def _count_as_far(observed: Array, null: Array, exact: bool, rounding: Array | float) -> Array:
    """The draws that lie at least as far from the mean as the observed one."""
    each_once = null if exact else np.vstack([null, observed])
    centre = np.ma.masked_invalid(each_once).mean(axis=0).filled(0)
    distances, own = np.abs(null - centre), np.abs(observed - centre)
    tolerance = tie_tolerance(observed, null, distances - own, rounding)
    return (distances >= own - tolerance).sum(axis=0)

"""Values of a statistic that would be equal but for rounding. The rules are our own."""

import numpy as np

from resamplekit._types import Array
from resamplekit.result import precision

_WIDEST_TIE = 0.01  # As a share of the null distribution's width.
_CLEAR_GAP = 4  # The nearest other value lies so many times farther away than any tie.


def tie_slack(observed: Array, null: Array) -> Array:
    """Differences up to this are the outputs' own rounding. It is on the null's scale, to find ties at 0."""
    return _slack_and_width(observed, null)[0]


def tie_tolerance(
    observed: Array, null: Array, differences: Array, rounding: Array | float
) -> Array:
    """For each output, the largest of the draws' `differences` from the observed value that is a tie.

    The data's `rounding`, as a share of the null's width, can part equal values by far more than the
    outputs' own. Its bound is generous, so it serves only for draws that stand well apart.
    """
    slack, width = _slack_and_width(observed, null)
    bound = np.minimum(rounding, _WIDEST_TIE) * width
    distances = np.abs(differences)
    is_in_doubt = ((distances > slack) & (distances <= bound)).any(axis=0)
    for j in np.flatnonzero(is_in_doubt):
        ordered = np.sort(distances[:, j])
        before_gap = ordered[:-1][
            (ordered[:-1] <= bound[j]) & (ordered[1:] > _CLEAR_GAP * ordered[:-1])
        ]
        slack[j] += before_gap.max(initial=0)
    return slack


def null_width(observed: Array, null: Array) -> Array:
    return _slack_and_width(observed, null)[1]


def _slack_and_width(observed: Array, null: Array) -> tuple[Array, Array]:
    finite = np.where(np.isfinite(null), null, np.nan_to_num(observed, posinf=0, neginf=0))
    eps = np.array([precision(t0, own) for t0, own in zip(observed, null.T, strict=True)])
    cut = len(finite) // 20  # The width is that of the middle 90%, since one draw may be huge.
    ends = [cut, len(finite) - 1 - cut]
    low, high = np.partition(finite, ends, axis=0)[ends]
    width = high - low
    return 16 * eps * np.maximum(np.abs(low), np.abs(high)) + 1e-9 * width, width

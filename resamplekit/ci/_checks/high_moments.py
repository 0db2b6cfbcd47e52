"""A user's function that rests on the variance or higher moments of a skewed column.

Its influence values show it: along that column they turn once for a spread, and more often for
skewness or kurtosis. The rules are our own; docs/choosing.md has the evidence.
"""

import math

import numpy as np

from resamplekit._types import Array
from resamplekit.result import Run

_MOST_COLUMNS = 20
_LEAST_FIT = 0.95  # The share of the influence values' variance that a polynomial explains.


def rests_on_unseen_tail(run: Run, output: int) -> bool:
    """Whether the column is so skewed that a sample of this size often lacks what decides it."""
    if run.data is None or run.data.independent or run.data.groups or run.jackknife is None:
        return False
    changes = run.jackknife().changes[:, output]
    n = run.data.n
    if len(changes) != n or not np.isfinite(changes).all():
        return False
    for z in run.remember("standardized columns", lambda: _standardized_columns(run)):
        skewness = abs(float(np.mean(z**3)))
        turns = _turns(z, changes)
        if turns == 1 and skewness > 0.68 * math.log(n) - 0.4:
            return _follows_polynomial(z, changes, 2)
        if turns in (2, 3) and skewness > 0.3 + n / 250:
            return _follows_polynomial(z, changes, 4)
    return False


def _standardized_columns(run: Run) -> list[Array]:
    assert run.data is not None
    arrays = [np.asarray(array) for rows in run.data.members for array in rows.arrays()]
    numeric = [array.reshape(len(array), -1) for array in arrays if array.dtype.kind in "iuf"]
    columns = [column.astype(np.float64) for array in numeric for column in array.T[:_MOST_COLUMNS]]
    with np.errstate(all="ignore"):
        standardized = [(each - each.mean()) / each.std() for each in columns[:_MOST_COLUMNS]]
    return [z for z in standardized if np.isfinite(z).all()]


def _turns(z: Array, changes: Array) -> int:
    """How often the changes turn from rising to falling, or back, as z rises."""
    steps = np.diff(changes[np.argsort(z)])
    rises = steps[np.abs(steps) > 1e-7 * np.ptp(changes)] > 0
    return int(np.count_nonzero(rises[1:] != rises[:-1]))


def _follows_polynomial(z: Array, changes: Array, degree: int) -> bool:
    if len(np.unique(z)) <= degree + 2:  # Any values would.
        return False
    powers = np.vander(z, degree + 1)
    centred = (changes - changes.mean()) / np.ptp(changes)
    residuals = centred - powers @ np.linalg.lstsq(powers, centred)[0]
    return bool(residuals @ residuals <= (1 - _LEAST_FIT) * (centred @ centred))

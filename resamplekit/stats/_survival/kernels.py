"""Kaplan–Meier loops. Step k of a curve runs from ``edges[k]`` to ``edges[k + 1]``; step 0 is at 1."""

import numpy as np

from resamplekit._jit import jit
from resamplekit._types import Array

_HALF_TOLERANCE = 2.0**-26  # A product that should be one half is seldom exactly that.


@jit
def _count(weights: Array, place: Array, event: Array, first: Array, table: Array) -> int:
    """Fill the table, and give the last time in use. `first` is empty without delayed entry.

    At each time it has the weight at risk that outlives it, the weight that fails, and the weight that
    is at risk for the first time.
    """
    table[:] = 0
    for i in range(len(weights)):
        table[place[i], event[i]] += weights[i]
    for i in range(len(first)):
        table[first[i], 2] += weights[i]
    later = 0.0
    yet_to_enter = 0.0
    last = -1
    for k in range(len(table) - 1, -1, -1):
        outliving = table[k, 0] + later
        later = outliving + table[k, 1]
        at_risk = outliving - yet_to_enter
        table[k, 0] = (
            at_risk if at_risk > 1e-12 * yet_to_enter else 0.0
        )  # Or only rounding is left.
        yet_to_enter += table[k, 2]
        if last < 0 and later > 0:
            last = k
    return last


@jit
def _factor(outliving: float, failing: float) -> float:
    return max(outliving, 0.0) / (max(outliving, 0.0) + failing) if failing > 0 else 1.0


@jit
def _curve(table: Array, steps: Array) -> None:
    steps[0] = 1.0
    for k in range(len(table)):
        steps[k + 1] = steps[k] * _factor(table[k, 0], table[k, 1])


@jit
def read_curves(
    weights: Array,
    place: Array,
    event: Array,
    first: Array,
    edges: Array,
    points: Array,
    area: bool,
    out: Array,
) -> None:
    """The height or the area at each point, and then the time up to which the curve is known."""
    size = len(edges) - 1
    table = np.empty((size - 1, 3))
    steps = np.empty(size)
    areas = np.zeros(size)
    within = np.searchsorted(edges, points, side="right") - 1
    for r in range(len(weights)):
        last = _count(weights[r], place, event, first, table)
        if last < 0:
            out[r] = np.nan
            continue
        _curve(table, steps)
        for k in range(within.max() if area else 0):
            areas[k + 1] = areas[k] + steps[k] * (edges[k + 1] - edges[k])
        for j, k in enumerate(within):
            out[r, j] = areas[k] + steps[k] * (points[j] - edges[k]) if area else steps[k]
        out[r, -1] = edges[last + 1] if steps[-1] > 0 else np.inf


@jit
def read_incidences(
    weights: Array,
    place: Array,
    event: Array,
    first: Array,
    edges: Array,
    of_cause: Array,
    points: Array,
    out: Array,
) -> None:
    """As `read_curves`, for the cumulative incidence of the events in the rows `of_cause`."""
    size = len(edges) - 1
    table = np.empty((size - 1, 3))
    steps = np.empty(size)
    failing = np.empty(size - 1)
    incidences = np.zeros(size)
    within = np.searchsorted(edges, points, side="right") - 1
    for r in range(len(weights)):
        last = _count(weights[r], place, event, first, table)
        if last < 0:
            out[r] = np.nan
            continue
        _curve(table, steps)
        failing[:] = 0
        for i in of_cause:
            failing[place[i]] += weights[r, i]
        for k in range(within.max()):
            hazard = failing[k] / (table[k, 0] + table[k, 1]) if failing[k] > 0 else 0.0
            incidences[k + 1] = incidences[k] + steps[k] * hazard
        for j, k in enumerate(within):
            out[r, j] = min(incidences[k], 1.0)
        out[r, -1] = edges[last + 1] if steps[-1] > 0 else np.inf


@jit
def medians(
    weights: Array, place: Array, event: Array, first: Array, times: Array, out: Array
) -> None:
    table = np.empty((len(times), 3))
    for r in range(len(weights)):
        last = _count(weights[r], place, event, first, table)
        out[r] = np.nan if last < 0 else _median(table, times)


@jit
def _median(table: Array, times: Array) -> float:
    height = 1.0
    reached = np.inf
    for k in range(len(times)):
        if table[k, 1] > 0:
            if reached < np.inf:
                return (reached + times[k]) / 2
            height *= _factor(table[k, 0], table[k, 1])
            if height <= 0.5 - _HALF_TOLERANCE:
                return times[k]
            if height < 0.5 + _HALF_TOLERANCE:
                reached = times[k]
    return reached


@jit
def _lighten(table: Array, unit: float, steps: Array) -> None:
    """The curve if every risk set lost `unit` of the weight that outlives it."""
    for k in range(len(table)):
        steps[k + 1] = steps[k] * _factor(table[k, 0] - unit, table[k, 1])


@jit
def _own_factor(counts: Array, event: int, unit: float) -> float:
    """The factor at a deleted row's own time."""
    failing = counts[1] - unit * event
    if failing <= 1e-12 * unit:  # Only rounding is left.
        failing = 0.0
    return _factor(counts[0] - unit * (1.0 - event), failing)


@jit
def deletions(
    weights: Array,
    place: Array,
    event: Array,
    first: Array,
    edges: Array,
    shares: Array,
    rows: Array,
    unit: float,
    out: Array,
) -> None:
    """The change in ``shares @ steps`` without one copy of each of `rows`, which all weigh `unit`.

    Before the row's time every risk set is lighter by `unit`, and after it the factors are as they were.
    So one sum from the left and one from the right serve all the rows.
    """
    size = len(edges) - 1
    table = np.empty((size - 1, 3))
    lighter = np.ones(size)
    before = np.empty(size)
    after = np.empty(size)
    for r in range(len(weights)):
        _count(weights[r], place, event, first, table)
        before[0] = shares[0]
        after[-1] = shares[-1]
        _lighten(table, unit, lighter)
        for k in range(size - 1):
            before[k + 1] = before[k] + lighter[k + 1] * shares[k + 1]
        for k in range(size - 2, -1, -1):
            after[k] = shares[k] + _factor(table[k, 0], table[k, 1]) * after[k + 1]
        for i in rows:
            k = place[i]
            own = _own_factor(table[k], event[i], unit)
            change = before[k] + lighter[k] * own * after[k + 1] - after[0]
            # The two sums round differently, which must not pass for variation.
            out[r, i] = change if abs(change) > 1e-13 * after[0] else 0.0
            if table[0, 0] + table[0, 1] <= unit:  # No row is left.
                out[r, i] = np.nan


@jit
def _first_below(
    level: float, lighter: Array, steps: Array, k: int, scale: float
) -> tuple[int, float]:
    """The first step under `level`, and its height, of `lighter` up to step k and scaled `steps` after."""
    low = 0
    high = len(steps)
    height = 0.0
    while low < high:
        middle = (low + high) // 2
        value = lighter[middle] if middle <= k else scale * steps[middle]
        if value < level:
            high = middle
            height = value
        else:
            low = middle + 1
    return low, height


@jit
def deleted_medians(
    weights: Array,
    place: Array,
    event: Array,
    first: Array,
    edges: Array,
    rows: Array,
    unit: float,
    out: Array,
) -> None:
    """The median without one copy of each of `rows`, by bisection on the curves of `deletions`."""
    size = len(edges) - 1
    table = np.empty((size - 1, 3))
    lighter = np.ones(size)
    steps = np.empty(size)
    for r in range(len(weights)):
        _count(weights[r], place, event, first, table)
        _curve(table, steps)
        _lighten(table, unit, lighter)
        for i in rows:
            k = np.int64(place[i])
            height = lighter[k] * _own_factor(table[k], event[i], unit)
            if steps[k + 1] == 0 and height > 0:  # The row was the last to fail.
                scale = height
                curve = np.ones(size)
            else:
                scale = height / steps[k + 1] if height > 0 else 0.0
                curve = steps
            crossing, height = _first_below(0.5 + _HALF_TOLERANCE, lighter, curve, k, scale)
            drop = _first_below(height * (1 - 1e-12), lighter, curve, k, scale)[0]
            is_flat = height > 0.5 - _HALF_TOLERANCE and drop < size
            value = (edges[crossing] + edges[drop]) / 2 if is_flat else edges[crossing]
            out[r, i] = value if table[0, 0] + table[0, 1] > unit else np.nan

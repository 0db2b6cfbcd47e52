"""Whether a statistic gives the same outputs, in the same order, each time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.statistic._checks.probe import LOOKED_AT, Probe
from resamplekit.statistic._spot_check import agrees

_REPLICATES_PER_REPEAT = 140
_MOST_REPEATS = 7
# As shares of the standard error.
_FAINT_NOISE = 0.02
_LOUD_NOISE = 0.2
_UNORDERED = Note(
    "The statistic returns its values in no fixed order, or in that of the rows, as do polars' "
    "group_by, groupby(sort=False) and unique(). They were matched by position, so groups are mixed "
    "up. Sort the groups, or return a dict or Series.",
    serious=True,
    fact="The estimates came in no fixed order, so groups may be mixed up.",
)


def about_repeats(probe: Probe) -> list[Note]:
    """Whether the estimate comes out again: with the rows in other orders, or else as they are."""
    estimate = probe.part.estimate
    count = min(len(probe.t) // _REPLICATES_PER_REPEAT, _MOST_REPEATS)
    if count == 0 and probe.call.form.pass_rng:
        count = 2
    values = [probe.value(*arguments, r) for r, arguments in enumerate(_reordered(probe, count))]
    others = [value for value in values if not probe.same(value, estimate)]
    if not others:
        return []
    # One output may be a difference of two values that have changed places.
    reordered = np.sort(estimate) if estimate.size > 1 else -estimate
    slack = 1e-6 * probe.spread.max()
    if all(value is not None and agrees(np.sort(value), reordered, slack) for value in others):
        return [_UNORDERED]
    again = (probe.value(*probe.call.original(probe.plan), r) for r in range(_MOST_REPEATS))
    return _about_noise(probe, np.array([estimate, *(v for v in again if v is not None)]))


def _reordered(probe: Probe, count: int) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """The full data, in the order in which the most outlying resamples first drew the rows."""
    call, plan = probe.call, probe.plan
    is_one_of_one = probe.part.estimate.size == 1 and call.data.is_vector
    if not count or is_one_of_one or call.form.stype != "data" or plan.scheme.yields != "rows":
        yield from (call.original(plan) for _ in range(count))
        return
    with np.errstate(all="ignore"):
        distances = np.abs(probe.t[:LOOKED_AT] - probe.part.estimate) / probe.spread
    farthest = np.argsort(-np.nan_to_num(distances, posinf=0).max(axis=1))[:count]
    for r in farthest.tolist():
        index = _in_order_of_drawing(plan.draw(range(r, r + 1))[0], call.data.n)
        yield call.data.take(index), call.weights_of(index)


def _in_order_of_drawing(drawn: Array, n: int) -> Array:
    """Each row once: those that were drawn, by their first draw, and then the rest."""
    rows = np.concatenate([drawn, np.arange(n)])
    places = np.arange(len(rows))
    first_place = np.empty(n, np.intp)
    first_place[rows[::-1]] = places[::-1]
    return rows[first_place[rows] == places]


def _about_noise(probe: Probe, runs: Array) -> list[Note]:
    if len(runs) < 2:
        return []
    with np.errstate(all="ignore"):
        se = np.ma.masked_invalid(probe.t).std(axis=0).filled(np.nan)
        ratio = float(np.nan_to_num(runs.std(axis=0, ddof=1) / se, posinf=0).max())
    if ratio <= _FAINT_NOISE:
        return []
    cure = "Average several draws inside the statistic"
    if not probe.call.form.pass_rng:
        cure += ", or fix its seed"
    text = (
        f"The statistic is random: its estimate varies from call to call by about {ratio:.0%} of "
        f"the standard error. That noise moves the limits, and is not in mc_error. {cure}."
    )
    return [Note(text, serious=ratio > _LOUD_NOISE)]


def about_moving_keys(probe: Probe) -> list[Note]:
    """Whether a table without an index has a leading key whose values change rows."""
    width = probe.part.layout.columns
    if width < 2 or probe.part.estimate.size < 2 * width:
        return []
    moved = _tables_out_of_order(
        probe.part.estimate.reshape(-1, width), probe.t.reshape(len(probe.t), -1, width)
    )
    if not moved:
        return []
    text = (
        f"The statistic returns a table whose rows changed places in {moved:,} replicates, to "
        "judge by its first column, and they were matched by position. Return a dict or a "
        "Series indexed by that key, or sort by it."
    )
    return [
        Note(
            text,
            serious=True,
            fact="The estimates came in no fixed order, so groups may be mixed up.",
        )
    ]


def _tables_out_of_order(estimate: Array, replicates: Array) -> int:
    """The key is the fewest leading columns that tell the rows apart and hold no new values."""
    for count in range(1, estimate.shape[1]):
        keys = replicates[:, :, :count]
        last = keys[..., -1]
        if not (np.isin(last, estimate[:, count - 1]) | np.isnan(last)).all():
            return 0
        if len(np.unique(estimate[:, :count], axis=0)) == len(estimate):
            differs = (keys != estimate[:, :count]) & ~np.isnan(keys)
            return int(differs.any(axis=(1, 2)).sum())
    return 0

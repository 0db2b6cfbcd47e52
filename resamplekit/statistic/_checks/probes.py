"""A few extra calls of a plain statistic, which show what it does with its arguments."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, held_warnings
from resamplekit.recorder import recording
from resamplekit.schemes import Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._arguments.signature import per_row_arguments, perturbed_indices
from resamplekit.statistic._evaluation.parts import PlainPart
from resamplekit.statistic._spot_check import agrees, spread_around

_REPLICATES_PER_REPEAT, _MOST_REPEATS = 140, 7
_FAINT_NOISE, _LOUD_NOISE = 0.02, 0.2  # Of the standard error.
_UNORDERED = Note(
    "The statistic returns its values in no fixed order, or in that of the rows, as do polars' "
    "group_by, groupby(sort=False) and unique(). They were matched by position, so groups are mixed "
    "up. Sort the groups, or return a dict or Series.",
    serious=True,
)
_IGNORED_WEIGHTS = Note(
    "The statistic accepts sample_weight, but no change in the weights changed its value, so it "
    "seems to ignore them. Use them in it, or use a built-in statistic.",
    serious=True,
)


@dataclass(frozen=True, eq=False)
class Probe:
    """A plain statistic after its run, in which it gave the replicates `t`."""

    part: PlainPart
    plan: Plan
    t: Array

    @property
    def call(self) -> Call:
        return self.part.invoke.call

    @cached_property
    def spread(self) -> Array:
        return spread_around(self.part.estimate, self.t[:200])

    def value(self, arguments: tuple[Any, ...], weights: Any, r: int | None = None) -> Array | None:
        """The outputs, or None if the call fails. Without `r` it gets the estimate's generator."""
        plan = self.plan.perturbed(self.plan.scheme, "probe") if r is None else self.plan
        try:
            with recording(), held_warnings(), np.errstate(all="ignore"):
                output = self.part.invoke(arguments, weights, plan, r or 0)
                return np.broadcast_to(self.part.layout.align(output)[0], self.part.estimate.shape)
        except Exception:
            return None

    def same(self, first: Array | None, second: Array | None, share: float = 1e-3) -> bool:
        """Whether two calls worked, and agree to a share of the replicates' spread."""
        known = first is not None and second is not None
        return known and agrees(np.asarray(first), np.asarray(second), share * self.spread)


def about_repeats(probe: Probe) -> list[Note]:
    """Whether the estimate comes out again: with the rows in other orders, or else as they are."""
    call, estimate = probe.call, probe.part.estimate
    count = min(len(probe.t) // _REPLICATES_PER_REPEAT, _MOST_REPEATS) or 2 * call.form.pass_rng
    values = [probe.value(*arguments, r) for r, arguments in enumerate(_reordered(probe, count))]
    if not (others := [value for value in values if not probe.same(value, estimate)]):
        return []
    slack = 1e-6 * probe.spread.max()
    swapped = np.sort(estimate) if estimate.size > 1 else -estimate  # As for a difference of two.
    if all(value is not None and agrees(np.sort(value), swapped, slack) for value in others):
        return [_UNORDERED]
    again = (probe.value(*call.original(probe.plan), r) for r in range(_MOST_REPEATS))
    return _about_noise(probe, np.array([estimate, *(v for v in again if v is not None)]))


def _reordered(probe: Probe, count: int) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """The full data, in the order in which the most outlying resamples first drew the rows."""
    call, plan = probe.call, probe.plan
    ungrouped = probe.part.estimate.size == 1 and call.data.is_vector
    if not count or ungrouped or call.form.stype != "data" or plan.scheme.yields != "rows":
        yield from (call.original(plan) for _ in range(count))
        return
    with np.errstate(all="ignore"):
        far = np.nan_to_num(np.abs(probe.t[:200] - probe.part.estimate) / probe.spread, posinf=0)
    for r in np.argsort(-far.max(axis=1))[:count].tolist():
        rows = np.concatenate([plan.draw(range(r, r + 1))[0], np.arange(call.data.n)])
        first = np.empty(call.data.n, np.intp)
        first[rows[::-1]] = np.arange(len(rows))[::-1]
        index = rows[first[rows] == np.arange(len(rows))]
        yield call.data.take(index), call.weights_of(index)


def _about_noise(probe: Probe, runs: Array) -> list[Note]:
    if len(runs) < 2:
        return []
    with np.errstate(all="ignore"):
        se = np.ma.masked_invalid(probe.t).std(axis=0).filled(np.nan)
        ratio = float(np.nan_to_num(runs.std(axis=0, ddof=1) / se, posinf=0).max())
    text = (
        f"The statistic is random: its estimate varies from call to call by about {ratio:.0%} of "
        "the standard error. That noise moves the limits, and is not in mc_error. Average several "
        "draws inside the statistic" + ("." if probe.call.form.pass_rng else ", or fix its seed.")
    )
    return [Note(text, serious=ratio > _LOUD_NOISE)] if ratio > _FAINT_NOISE else []


def about_ignored_weights(probe: Probe) -> list[Note]:
    call, n = probe.call, probe.call.data.n
    if call.sample_weight is None or not np.ptp(call.sample_weight) or not probe.spread.any():
        return []
    arguments = call.original(probe.plan)[0]
    for uniforms in probe.plan.stream.child("probes").uniforms(range(4), n):
        weights = call.per_sample(uniforms**12 * (uniforms > np.median(uniforms)), np.arange(n))
        if not probe.same(probe.value(arguments, weights), probe.part.estimate, 0):
            return []
    return [_IGNORED_WEIGHTS]


def about_fixed_arguments(probe: Probe) -> list[Note]:
    """A fixed argument with a value for each row shows when the rows are moved or one is dropped."""
    call = probe.call
    if not (names := per_row_arguments(probe.part.invoke.function, call, probe.plan)):
        return []
    fewer, *moved = (
        probe.value(call.data.take(i), call.weights_of(i))
        for i in perturbed_indices(call, probe.plan)
    )
    if fewer is not None and all(probe.same(value, probe.part.estimate) for value in moved):
        return []
    text = (
        f"The fixed argument {', '.join(names)} has one value for each row, but it stayed put while "
        "the rows were drawn. If it belongs to the rows, pass it with the data as a tuple, or as "
        "sample_weight=. If it is meant to stay, leave it out of the arguments, and let the function "
        "read it from outside."
    )
    return [Note(text, serious=True)]


def about_moving_keys(probe: Probe) -> list[Note]:
    """Whether a table without an index has a leading key whose values change rows."""
    if (width := probe.part.layout.columns) < 2 or probe.part.estimate.size < 2 * width:
        return []
    first, later = probe.part.estimate.reshape(-1, width), probe.t.reshape(len(probe.t), -1, width)
    for j in range(1, width):
        keys = later[:, :, :j]
        if not (np.isin(keys[..., -1], first[:, j - 1]) | np.isnan(keys[..., -1])).all():
            return []
        if len(np.unique(first[:, :j], axis=0)) == len(first):
            moved = int(((keys != first[:, :j]) & ~np.isnan(keys)).any(axis=(1, 2)).sum())
            text = (
                f"The statistic returns a table whose rows changed places in {moved:,} replicates, to "
                "judge by its first column, and they were matched by position. Return a dict or a "
                "Series indexed by that key, or sort by it."
            )
            return [Note(text, serious=True)] * bool(moved)
    return []

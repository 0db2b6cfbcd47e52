"""Resamples of resamples, and deletions from them, as schemes with `size` draws per replicate."""

from dataclasses import dataclass, replace

import numpy as np

from resamplekit._types import Array
from resamplekit.schemes._interface.design import Design, Units, units_of
from resamplekit.schemes._interface.scheme import Scheme
from resamplekit.schemes._planning.plan import Plan
from resamplekit.schemes._random.stream import Stream, count_positions, draw_positions, fold
from resamplekit.schemes._rows.ordinary import UnitScheme


@dataclass(frozen=True, eq=False)
class _Nested(Scheme):
    """Draw j belongs to replicate ``j // size`` of the `outer` plan."""

    outer: Plan
    size: int

    def pools(self, draws: range) -> tuple[Array, Array]:
        """The units of the outer replicates concerned, and which of those each draw belongs to."""
        outer = self.outer
        owner = np.arange(draws.start, draws.stop) // self.size
        span = range(int(owner[0]), int(owner[-1]) + 1)
        return drawn_units(outer, span), owner - span.start


def drawn_units(plan: Plan, replicates: range) -> Array:
    """An exchangeable scheme's draws as units, each in the slot of a unit of its stratum."""
    if isinstance(plan.scheme, UnitScheme):
        return plan.scheme.draw_units(plan.design, plan.stream, replicates)
    units = units_of(plan.design)
    return np.array([units.drawn(rows) for rows in plan.draw(replicates)])


class _InnerResamples(_Nested):
    def draw(self, design: Design, stream: Stream, replicates: range) -> list[Array] | Array:
        units = units_of(design)
        (pools, pool_of) = self.pools(replicates)
        slots = units.at_positions(draw_positions(stream, replicates, units.bounds))
        drawn = pools[pool_of[:, np.newaxis], slots]
        return drawn if design.clusters is None else units.rows_of_each(drawn)

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        units = units_of(design)
        (pools, pool_of) = self.pools(replicates)
        lined_up = pools if units.order is None else pools.take(units.order, axis=1)
        counts = count_positions(stream, replicates, units.bounds)
        return units.spread(fold(counts, lined_up, pool_of))


class _InnerDeletions(_Nested):
    def draw(self, design: Design, stream: Stream, replicates: range) -> list[Array] | Array:
        pools, pool_of = self.pools(replicates)
        deleted = np.arange(replicates.start, replicates.stop) % self.size
        slots = np.arange(self.size - 1)
        kept = slots + (slots >= deleted[:, np.newaxis])  # Those from the deleted one on move up.
        drawn = pools[pool_of[:, np.newaxis], kept]
        if design.clusters is None and not design.sizes:
            return drawn
        return units_of(design).rows_of_each(drawn)  # The samples' lengths differ.

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        pools, pool_of = self.pools(replicates)
        deleted = np.arange(replicates.start, replicates.stop)[:, np.newaxis] % self.size
        kept = (np.arange(self.size) != deleted).view(np.uint8)
        return units_of(design).spread(fold(kept, pools, pool_of))


@dataclass(frozen=True, eq=False)
class _WithoutGroups(_Nested):
    group_of_slot: Array

    def draw(self, design: Design, stream: Stream, replicates: range) -> list[Array]:
        pools, pool_of = self.pools(replicates)
        return units_of(design).rows_of_each(pools[pool_of], self._kept(replicates))

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        pools, pool_of = self.pools(replicates)
        return units_of(design).spread(fold(self._kept(replicates).view(np.uint8), pools, pool_of))

    def _kept(self, draws: range) -> Array:
        deleted = np.arange(draws.start, draws.stop)[:, np.newaxis] % self.size
        return self.group_of_slot != deleted


class _WithoutBatches(_Nested):
    def draw(self, design: Design, stream: Stream, replicates: range) -> list[Array]:
        first = replicates.start // self.size
        batch = batch_of_row(design.n, self.size)
        outer = self.outer.draw(range(first, (replicates.stop - 1) // self.size + 1))
        return [outer[j // self.size - first][batch != j % self.size] for j in replicates]

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        draws = np.arange(replicates.start, replicates.stop)
        owner = draws // self.size
        outer = np.asarray(self.outer.draw(range(int(owner[0]), int(owner[-1]) + 1)))
        kept = batch_of_row(design.n, self.size) != draws[:, np.newaxis] % self.size
        return fold(kept.view(np.uint8), outer, owner - owner[0])


def batch_of_row(n: int, count: int) -> Array:
    """Runs of consecutive rows, as equal as can be."""
    return np.arange(n) * count // n


def batch_deletions(plan: Plan, count: int) -> Plan:
    """Draw ``r * count + j`` is replicate r without its j-th batch."""
    return plan.perturbed(_WithoutBatches(plan, count), "deletion of a batch")


def groups_of_slots(units: Units, most: int) -> Array:
    """Slots are dealt in turn, so each stratum is spread evenly. Its only slot would get -1."""
    sizes = np.diff(units.bounds)
    is_dealt = np.repeat(sizes > 1, sizes)
    by_position = np.where(is_dealt, (np.cumsum(is_dealt) - 1) % most, -1)
    return units.by_unit(by_position[np.newaxis])[0]


def group_deletions(plan: Plan, group_of_slot: Array) -> Plan:
    """With g groups, draw ``r * g + j`` is replicate r without the slots of group j."""
    count = max(int(group_of_slot.max()) + 1, 1)
    return plan.perturbed(_WithoutGroups(plan, count, group_of_slot), "deletion in a probe")


def inner_resamples(plan: Plan, size: int) -> Plan:
    """Draw ``r * size + b`` is the b-th resample of replicate r."""
    scheme = _InnerResamples(plan, size)
    stream = plan.stream.child("inner")
    return replace(plan, scheme=scheme, stream=stream, step="inner resample")


def inner_deletions(plan: Plan) -> Plan:
    """With m units, draw ``r * m + j`` is replicate r without the unit in slot j."""
    scheme = _InnerDeletions(plan, units_of(plan.design).count)
    return plan.perturbed(scheme, "inner jackknife deletion")

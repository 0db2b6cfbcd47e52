"""Any statistic, or dict of them, as one function from a range of replicates to a matrix."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import snapshot
from resamplekit.errors import Note
from resamplekit.schemes import Ordinary, Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._data_summary import DataSummary
from resamplekit.statistic._evaluation.binding import bind_part
from resamplekit.statistic._evaluation.compiled import CompiledPart
from resamplekit.statistic._evaluation.counted_quantiles import RankPart
from resamplekit.statistic._evaluation.empty import around_empty
from resamplekit.statistic._evaluation.parts import Batch, KernelPart, Part, PlainPart
from resamplekit.statistic._groups.per_group import PerGroup
from resamplekit.statistic._kernel import Kernel, cast_weights, unwrap
from resamplekit.statistic._outputs.layout import Layout, check_unique
from resamplekit.statistic._outputs.step import GroupedName, Outputs, Step
from resamplekit.statistic._pinning import Pinned
from resamplekit.statistic._spot_check import SpotCheck

Statistics = Statistic | Mapping[Any, Statistic]

# Rows per batch. Kernels get enough that threads seldom queue for the GIL; indices stay in the cache.
_KERNEL_CELLS, _PLAIN_CELLS = 2**21, 2**15
_LARGEST_BATCH = 2**12


@dataclass(frozen=True, eq=False)
class Evaluated:
    """Values for a range of replicates, and a mask of those that each note concerns."""

    values: Array
    flags: dict[Note, Array] = field(default_factory=dict)

    def events(self) -> Counter[Note]:
        return Counter({note: int(mask.sum()) for note, mask in self.flags.items()})


@dataclass(frozen=True, eq=False)
class Evaluator:
    statistic: Statistics
    call: Call
    parts: tuple[Part, ...]
    outputs: Outputs
    steps: tuple[Step, ...] = ()
    pins: tuple[Pinned | None, ...] = ()  # Each part's function, as it was after the run.
    spot_check: SpotCheck | None = None

    def __call__(self, plan: Plan, replicates: range) -> Evaluated:
        batch = Batch(plan, replicates)
        empty = plan.weights(replicates).sum(axis=1) == 0 if plan.traits.may_be_empty else None
        if empty is not None and empty.any():
            values = around_empty(self.parts, batch, empty)
        else:
            values = _side_by_side([part.evaluate(batch) for part in self.parts])
        for step in self.steps:
            values = step.apply(values)
        return Evaluated(values, batch.flags)

    def sealed(self, t: Array) -> "Evaluator":
        """The evaluator to keep for later work, now that it has given the replicates `t`."""
        if self.compiled and all(kernel._self_contained for kernel in self.kernels):
            return self
        form = replace(self.call.form, kwargs=snapshot(self.call.form.kwargs))
        parts = [
            _invoking(p, kwargs={**p.invoke.kwargs, **form.kwargs})
            if isinstance(p, PlainPart)
            else p
            for p in self.parts
        ]
        pins = tuple(Pinned(p.invoke.function) if isinstance(p, PlainPart) else None for p in parts)
        call, spot_check = replace(self.call, form=form), SpotCheck.of(self.estimate, t)
        return replace(self, call=call, parts=tuple(parts), pins=pins, spot_check=spot_check)

    def recalled(self, plan: Plan) -> "Evaluator":
        """The statistic that made the replicates, or an error if that is gone."""
        if (spot_check := self.spot_check) is None:
            return self
        pairs = zip(self.parts, self.pins, strict=True)
        parts = tuple(
            part if pin is None else _invoking(part, function=pin()) for part, pin in pairs
        )

        def redo() -> Array:
            batch = Batch(plan, range(spot_check.r, spot_check.r + 1))
            return np.hstack([np.vstack([p.reestimate(plan), p.evaluate(batch)]) for p in parts])

        spot_check.check(redo, "The statistic")
        return replace(self, parts=parts, pins=(), spot_check=None)

    def rebound(self, call: Call, plan: Plan) -> "Evaluator":
        """The same statistic and steps on other data, whose outputs must be laid out alike."""
        given = self.statistic.values() if isinstance(self.statistic, Mapping) else [self.statistic]
        parts = []
        for part, statistic in zip(self.parts, given, strict=True):
            function = part.invoke.function if isinstance(part, PlainPart) else statistic
            parts.append(other := bind_part(function, call, plan, 1))
            if other.layout != part.layout:
                raise ValueError("The statistic has other outputs on these data.")
        return replace(self, call=call, parts=tuple(parts))

    def data_summaries(self) -> list[DataSummary | None]:
        """What each output's kernel hands to intervals that need no replicates."""
        own = [(part, j) for part in self.parts for j in range(part.estimate.size)]
        sources = self.outputs.sources
        pairs = (
            [(None, 0)] * self.estimate.size
            if sources is None
            else [own[j] if j >= 0 else (None, 0) for j in sources]
        )
        return [p.kernel._data_summary(j) if isinstance(p, KernelPart) else None for p, j in pairs]

    def then(self, step: Step, outputs: Outputs) -> "Evaluator":
        return replace(self, steps=(*self.steps, step), outputs=outputs)

    @property
    def estimate(self) -> Array:
        return self.outputs.estimate

    @property
    def kernels(self) -> list[Kernel]:
        return [part.kernel for part in self.parts if isinstance(part, KernelPart)]

    @property
    def compiled(self) -> bool:
        return len(self.kernels) == len(self.parts)

    @property
    def threaded(self) -> bool:
        """Whether every part releases the GIL."""
        return all(isinstance(part, KernelPart | CompiledPart) for part in self.parts)

    @property
    def closed_form(self) -> bool:
        return self.compiled and all(kernel.closed_form for kernel in self.kernels)

    @property
    def takes_weights(self) -> bool:
        plain = [part.invoke for part in self.parts if isinstance(part, PlainPart)]
        by_keyword = self.call.form.stype == "data" and all(i.weight_keyword for i in plain)
        return by_keyword or self.call.form.stype in ("f", "w")

    @property
    def width(self) -> int:
        """The number of outputs before any step."""
        return sum(part.estimate.size for part in self.parts)

    def batch_for(self, plan: Plan) -> int:
        if self.threaded and not self.compiled:
            sizes = [part.batch_size for part in self.parts if isinstance(part, CompiledPart)]
            return min([*sizes, self.batch_size] if self.kernels else sizes)
        light = self.compiled and all(kernel._light for kernel in self.kernels)
        if light and isinstance(plan.scheme, Ordinary):
            return (
                min(4 * _LARGEST_BATCH, _KERNEL_CELLS // max(plan.design.n, 32 * self.width)) or 1
            )
        ranked = plan.counted and all(isinstance(part, RankPart) for part in self.parts)
        return _LARGEST_BATCH // 4 if ranked else self.batch_size

    @property
    def batch_size(self) -> int:
        if (counted := self.call.counted) and not (self.compiled or self.call.takes_counts):
            return max(1, _PLAIN_CELLS // int(counted.edges[-1]))
        cells = (
            _KERNEL_CELLS // max(k.effort for k in self.kernels) if self.compiled else _PLAIN_CELLS
        )
        least = min(
            max((k._least_batch for k in self.kernels), default=1), 32 * cells // self.call.data.n
        )
        return min(max(1, least, cells // max(self.call.data.n, 32 * self.width)), _LARGEST_BATCH)

    def jackknife(self, counts: Array) -> Array:
        """Closed-form changes on deleting one copy of a row, as (replicates, rows, outputs)."""
        with np.errstate(all="ignore"):
            each = [kernel.jackknife(cast_weights(kernel, counts)) for kernel in self.kernels]
            changes = _side_by_side([np.reshape(part, (*counts.shape, -1)) for part in each])
            if not self.steps:
                return changes
            totals = [k.evaluate(k.tally(cast_weights(k, counts))) for k in self.kernels]
        values = _side_by_side([np.reshape(part, (len(counts), -1)) for part in totals])
        changes[counts == 0] = 0  # These mean nothing, and must not reach a user's function.
        for step in self.steps:
            changes, values = step.changes(values, changes), step.apply(values)
        return changes


def make_evaluator(statistic: Statistics, call: Call, plan: Plan, R: int) -> Evaluator:
    """Bind each statistic and compute the estimate."""
    several, groups = isinstance(statistic, Mapping), call.data.groups
    given: Any = statistic if several else {name_of(statistic): statistic}  # type: ignore[arg-type]
    each: dict[str, Any] = {
        str(key): PerGroup(f, groups, call.form.on_error == "nan") if groups else f
        for key, f in given.items()
    }
    parts = tuple(bind_part(f, call, plan, R) for f in each.values())
    cells = None
    if groups:
        own = [
            f.layout.names(key, prefix=True) if several else _measures(f.layout)
            for key, f in each.items()
        ]
        cells = tuple(
            GroupedName(group, measure) for names in own for group in groups for measure in names
        )
    names = (
        tuple(
            name
            for key, p in zip(each, parts, strict=True)
            for name in p.layout.names(key, prefix=several)
        )
        if cells is None
        else tuple(cell.name for cell in cells)
    )
    if several or groups:
        check_unique(names)
    estimate, facts = (
        _side_by_side([p.estimate for p in parts]),
        tuple(f for p in parts for f in p.facts),
    )
    shape = estimate.shape if several else parts[0].layout.shape
    outputs = Outputs(estimate, shape, names, facts, np.arange(len(names)), cells)
    return Evaluator(each if several else next(iter(each.values())), call, parts, outputs)


def _measures(layout: Layout) -> tuple[str, ...]:
    return tuple(layout.keys()) if layout.shape else ("",)


def name_of(statistic: Statistic, otherwise: str = "statistic") -> str:
    name = getattr(unwrap(statistic)[0], "__name__", "")
    return name if name.isidentifier() else otherwise


def _invoking(part: Any, **changes: Any) -> Part:
    return replace(part, invoke=replace(part.invoke, **changes))


def _side_by_side(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)

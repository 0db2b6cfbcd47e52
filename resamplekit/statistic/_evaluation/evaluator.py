"""Any statistic, or dict of them, as one function from a range of replicates to a matrix."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import replicates_with_negative_weights, snapshot
from resamplekit.errors import Note
from resamplekit.schemes import Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._data_summary import DataSummary
from resamplekit.statistic._evaluation.batch import Batch
from resamplekit.statistic._evaluation.batch_size import batch_size, batch_size_for
from resamplekit.statistic._evaluation.binding import bind_part
from resamplekit.statistic._evaluation.compiled import CompiledPart
from resamplekit.statistic._evaluation.empty import around_empty
from resamplekit.statistic._evaluation.parts import KernelPart, Part, PlainPart
from resamplekit.statistic._evaluation.rearranged import RearrangedCall, rearranged_part
from resamplekit.statistic._evaluation.traced import TracedPart, try_tracing
from resamplekit.statistic._groups.per_group import PerGroup
from resamplekit.statistic._kernel import Kernel, cast_weights
from resamplekit.statistic._outputs.layout import check_unique
from resamplekit.statistic._outputs.step import GroupedName, Outputs, Step
from resamplekit.statistic._pinning import Pinned
from resamplekit.statistic._protocol import name_of
from resamplekit.statistic._spot_check import SpotCheck

Statistics = Statistic | Mapping[Any, Statistic]


@dataclass(frozen=True, eq=False)
class Evaluated:
    """Values for a range of replicates, and a mask of those that each note concerns."""

    values: Array
    flags: dict[Note, Array] = field(default_factory=dict)

    def events(self) -> Counter[Note]:
        return Counter({note: int(mask.sum()) for note, mask in self.flags.items()})


@dataclass(frozen=True, eq=False)
class Evaluator:
    """A part for each statistic, whose outputs stand side by side and then pass through `steps`."""

    statistic: Statistics
    call: Call
    parts: tuple[Part, ...]
    outputs: Outputs
    steps: tuple[Step, ...] = ()
    pins: tuple[Pinned | None, ...] = ()  # Each part's function, as it was after the run.
    spot_check: SpotCheck | None = None

    def __call__(self, plan: Plan, replicates: range) -> Evaluated:
        batch = Batch(plan, replicates)
        if plan.traits.negative_weights:
            with replicates_with_negative_weights():
                values = self.evaluate(batch)
        else:
            values = self.evaluate(batch)
        return Evaluated(values, batch.cautions | batch.flags)

    def evaluate(self, batch: Batch) -> Array:
        empty = batch.weights().sum(axis=1) == 0 if batch.plan.traits.may_be_empty else None
        if empty is not None and empty.any():
            values = around_empty(self.parts, batch, empty)
        else:
            values = _side_by_side([part.evaluate(batch) for part in self.parts])
        for step in self.steps:
            values = step.apply(values)
        return values

    def pinned(self, t: Array) -> "Evaluator":
        """The evaluator to keep for later work, now that it has given the replicates `t`."""
        if self.compiled and all(kernel._self_contained for kernel in self.kernels):
            return self
        form = replace(self.call.form, kwargs=snapshot(self.call.form.kwargs))
        parts, pins = list(self.parts), list[Pinned | None]([None] * len(self.parts))
        for j, part in enumerate(self.parts):
            if isinstance(part, PlainPart):
                parts[j] = _invoking(part, kwargs={**part.invoke.kwargs, **form.kwargs})
                pins[j] = Pinned(part.invoke.function)
        return replace(
            self,
            call=replace(self.call, form=form),
            parts=tuple(parts),
            pins=tuple(pins),
            spot_check=SpotCheck.of(self.estimate, t),
        )

    def verified(self, plan: Plan) -> "Evaluator":
        """The statistic that made the replicates, or an error if it has changed since."""
        if self.spot_check is None:
            return self
        parts = tuple(
            part if pin is None else _invoking(part, function=pin())
            for part, pin in zip(self.parts, self.pins, strict=True)
        )
        checked = range(self.spot_check.r, self.spot_check.r + 1)

        def redo() -> Array:
            estimate = np.concatenate([part.reestimate(plan) for part in parts])
            replicate = replace(self, parts=parts, steps=())(plan, checked).values
            return np.vstack([estimate, replicate])

        self.spot_check.check(redo, "The statistic")
        return replace(self, parts=parts, pins=(), spot_check=None)

    def rebound(self, call: Call, plan: Plan) -> "Evaluator":
        """The same statistic and steps on other data, whose outputs must be laid out alike."""
        parts = tuple(bind_part(function, call, plan, 1) for function in self._functions())
        if any(new.layout != old.layout for new, old in zip(parts, self.parts, strict=True)):
            raise ValueError("The statistic has other outputs on these data.")
        return replace(self, call=call, parts=parts)

    def on_rows(self, rows: Array, plan: Plan) -> "Evaluator":
        """The same statistic and steps on these rows of its data."""
        return self.rebound(self.call.on_rows(rows), plan)

    def estimate_on(self, call: Call, plan: Plan) -> Array:
        """The statistic of other data, before any step. An output that they lack is NaN."""
        rows = []
        for function, known in zip(self._functions(), self.parts, strict=True):
            part = bind_part(function, call, plan, 1)
            values = part.estimate
            if part.layout != known.layout:
                values = known.layout.align(part.layout.output(values))[0]
            rows.append(np.broadcast_to(values, known.estimate.shape))
        return _side_by_side(rows)

    def rearranged(self, call: RearrangedCall, plan: Plan, R: int) -> "Evaluator":
        """The same statistic for the draws of `call`. `plan` is the one that it was bound to."""
        parts = tuple(
            rearranged_part(part, function, self.call, plan, R, call)
            for part, function in zip(self.parts, self._functions(), strict=True)
        )
        facts = tuple(facts for part in parts for facts in part.facts)
        return replace(self, call=call, parts=parts, outputs=replace(self.outputs, facts=facts))

    def traced_for(self, plan: Plan, calls: int) -> "Evaluator":
        """For later work, which may repay a trace though the run did not."""
        parts = [
            try_tracing(part, plan, calls) if type(part) is PlainPart else part
            for part in self.parts
        ]
        return replace(self, parts=tuple(parts))

    def one_at_a_time(self) -> Iterator[tuple[slice, "Evaluator"]]:
        """Each statistic's places among the outputs before any step, and its own evaluator."""
        stop = 0
        for part in self.parts:
            start, stop = stop, stop + part.estimate.size
            yield slice(start, stop), replace(self, parts=(part,), steps=())

    def then(self, step: Step, outputs: Outputs) -> "Evaluator":
        return replace(self, steps=(*self.steps, step), outputs=outputs)

    def data_summaries(self) -> list[DataSummary | None]:
        """For each output, what intervals that need no replicates can read."""
        if self.outputs.sources is None:
            return [None] * self.estimate.size
        own = [(part.description, j) for part in self.parts for j in range(part.estimate.size)]
        summaries = []
        for source in self.outputs.sources.tolist():
            description, output = own[source]
            summaries.append(description.data_summary(output) if source >= 0 else None)
        return summaries

    def describing_kernels(self) -> list[list[Kernel | None]]:
        """For each output, the kernel, if any, of each statistic that it may depend on."""
        every = [part.description.kernel for part in self.parts]
        if self.outputs.sources is None:
            return [every] * self.estimate.size
        own = [part.description.kernel for part in self.parts for _ in range(part.estimate.size)]
        return [[own[source]] if source >= 0 else every for source in self.outputs.sources.tolist()]

    def jackknife(self, counts: Array) -> Array:
        """Closed-form changes on deleting one copy of a row, as (replicates, rows, outputs)."""
        with np.errstate(all="ignore"):
            each = [kernel.jackknife(cast_weights(kernel, counts)) for kernel in self.kernels]
            changes = _side_by_side([np.reshape(own, (*counts.shape, -1)) for own in each])
            if not self.steps:
                return changes
            whole = [k.evaluate(k.tally(cast_weights(k, counts))) for k in self.kernels]
        values = _side_by_side([np.reshape(own, (len(counts), -1)) for own in whole])
        changes[counts == 0] = 0  # These mean nothing, and must not reach a user's function.
        for step in self.steps:
            changes = step.changes(values, changes)
            values = step.apply(values)
        return changes

    @property
    def estimate(self) -> Array:
        return self.outputs.estimate

    @property
    def kernels(self) -> list[Kernel]:
        """Those that evaluate a part."""
        return [part.kernel for part in self.parts if isinstance(part, KernelPart)]

    @property
    def compiled(self) -> bool:
        return len(self.kernels) == len(self.parts)

    @property
    def threaded(self) -> bool:
        """Whether every part releases the GIL."""
        return all(isinstance(part, KernelPart | CompiledPart) for part in self.parts)

    @property
    def is_built_in(self) -> bool:
        """Whether a kernel of its own describes each statistic, and not the trace of a function."""
        kernels = [part.description.kernel for part in self.parts]
        return all(kernel is not None and not kernel._is_traced for kernel in kernels)

    @property
    def steady(self) -> bool:
        """Whether a batch takes a foreseeable time, which a plain call need not."""
        return all(isinstance(part, KernelPart | CompiledPart | TracedPart) for part in self.parts)

    @property
    def closed_form(self) -> bool:
        return self.compiled and all(kernel.closed_form for kernel in self.kernels)

    @property
    def takes_weights(self) -> bool:
        if self.call.form.stype != "data":
            return self.call.form.stype in ("f", "w")
        called = [part for part in self.parts if isinstance(part, PlainPart)]
        return all(part.invoke.weight_keyword for part in called)

    @property
    def width(self) -> int:
        """The number of outputs before any step."""
        return sum(part.estimate.size for part in self.parts)

    @property
    def batch_size(self) -> int:
        return batch_size(self.parts, self.call)

    def batch_for(self, plan: Plan) -> int:
        return batch_size_for(self.parts, self.call, plan)

    def _functions(self) -> list[Statistic]:
        """Each part's. One that is called is taken as it was pinned."""
        given = self.statistic.values() if isinstance(self.statistic, Mapping) else [self.statistic]
        return [
            part.invoke.function if isinstance(part, PlainPart) else statistic
            for part, statistic in zip(self.parts, given, strict=True)
        ]


def make_evaluator(statistic: Statistics, call: Call, plan: Plan, R: int) -> Evaluator:
    """Bind each statistic and compute the estimate."""
    if isinstance(statistic, Mapping):
        named = {str(key): function for key, function in statistic.items()}
    else:
        named = {name_of(statistic): statistic}
    if call.data.groups:
        tolerant = call.form.on_error == "nan"
        named = {key: PerGroup(f, call.data.groups, tolerant) for key, f in named.items()}
    parts = tuple(bind_part(function, call, plan, R) for function in named.values())
    several = isinstance(statistic, Mapping)
    outputs = _outputs(named, parts, call.data.groups, several)
    return Evaluator(named if several else next(iter(named.values())), call, parts, outputs)


def _outputs(
    named: dict[str, Any], parts: tuple[Part, ...], groups: tuple[str, ...], several: bool
) -> Outputs:
    grouped_names = None
    if groups:
        grouped_names = tuple(
            GroupedName(group, measure)
            for key, per_group in named.items()
            for group in groups
            for measure in per_group.measures(key if several else None)
        )
        names = tuple(each.name for each in grouped_names)
    else:
        pairs = zip(named, parts, strict=True)
        names = tuple(
            name for key, part in pairs for name in part.layout.names(key, prefix=several)
        )
    if several or groups:
        check_unique(names)
    estimate = _side_by_side([part.estimate for part in parts])
    facts = tuple(facts for part in parts for facts in part.facts)
    shape = estimate.shape if several else parts[0].layout.shape
    return Outputs(estimate, shape, names, facts, np.arange(len(names)), grouped_names)


def _invoking(part: Any, **changes: Any) -> Part:
    return replace(part, invoke=replace(part.invoke, **changes))


def _side_by_side(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)

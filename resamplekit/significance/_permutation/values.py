"""The statistics, and their jackknife errors, under each arrangement: by `boot`'s own evaluator."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import held_warnings
from resamplekit.schemes import Design, Plan, Scheme, Stream
from resamplekit.significance._permutation.arrangements import Arrangements
from resamplekit.significance._permutation.kinds import Draws, Permutation
from resamplekit.significance._permutation.scores import jackknife_errors
from resamplekit.statistic import (
    Batch,
    Evaluated,
    Evaluator,
    Facts,
    RearrangedCall,
    Stack,
)

_KERNEL_WEIGHTS = 2**20  # In a batch.
_CALLED_ROWS = 2**16
_LARGEST_BATCH = 2**12
_TRIAL_DRAWS = 11


@dataclass(frozen=True, eq=False)
class _PermutedCall(RearrangedCall):
    kind: Permutation = field(kw_only=True)
    arrangements: Arrangements = field(kw_only=True)
    plan: Plan = field(kw_only=True)

    @cached_property
    def counts(self) -> Array:
        return self.kind.weights(Draws(self.kind.labels[np.newaxis]))[0]

    def kernel_data(self) -> tuple[Any, ...] | None:
        return self.kind.expanded() if self.kind.copies else None

    def trial(self) -> Batch:
        """Enumerated arrangements change slowly, so these are spread over them all."""
        chosen = np.unique(np.linspace(0, self.arrangements.count - 1, _TRIAL_DRAWS, dtype=int))
        labels = np.vstack([self.arrangements.draw(range(r, r + 1)) for r in chosen.tolist()])
        span = range(len(labels))
        scheme = _Arranged(self.kind, self.arrangements, span, labels)
        return Batch(replace(self.plan, scheme=scheme), span)

    def each(self, plan: Plan, draws: Draws) -> Iterator[tuple[tuple[Any, ...], None]]:
        return ((arguments, None) for arguments in self.kind.arguments(draws))

    def stack(self, draws: Draws) -> Stack:
        return self.kind.stack(draws)


@dataclass(frozen=True, eq=False)
class _Arranged(Scheme):
    """Draw r is arrangement r. Those of `span` are at hand, as `labels`."""

    kind: Permutation
    arrangements: Arrangements
    span: range
    labels: Array

    def draw(self, design: Design, stream: Stream, replicates: range) -> Any:
        start = replicates.start - self.span.start
        if start < 0:
            return Draws(self.arrangements.draw(replicates))
        return Draws(self.labels[start : start + len(replicates)])

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        return self.kind.weights(self.draw(design, stream, replicates))


@dataclass(frozen=True, eq=False)
class _Deleted(Scheme):
    """With m units, draw ``b * m + j`` is arrangement b of `labels`, without unit j."""

    kind: Permutation
    labels: Array

    def draw(self, design: Design, stream: Stream, replicates: range) -> Any:
        draws = np.arange(replicates.start, replicates.stop)
        arrangement, unit = np.divmod(draws, self.kind.units)
        return Draws(self.labels[arrangement], unit)

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        return self.kind.weights(self.draw(design, stream, replicates))


@dataclass(frozen=True, eq=False)
class Permuted:
    """All the statistics. With `studentize`, their standard errors follow them in each row."""

    kind: Permutation
    evaluator: Evaluator
    plan: Plan
    arrangements: Arrangements
    studentize: bool

    @classmethod
    def of(
        cls,
        kind: Permutation,
        bound: Evaluator,
        plan: Plan,
        arrangements: Arrangements,
        studentize: bool,
    ) -> "Permuted":
        """`bound` has the statistics as they are bound to the observed data."""
        call = _PermutedCall(
            bound.call.data, bound.call.form, kind=kind, arrangements=arrangements, plan=plan
        )
        evaluator = bound.rearranged(call, plan, arrangements.count)
        return cls(kind, evaluator, replace(plan, step="arrangement"), arrangements, studentize)

    def __call__(self, span: range) -> Evaluated:
        return self._evaluate(span, self.arrangements.draw(span))

    def observed(self) -> Array:
        """One row, by the same arithmetic as the others, so that equal arrangements tie."""
        labels = self.kind.labels[np.newaxis].astype(self.arrangements.line.dtype)
        return self._evaluate(range(1), labels).values

    def each_once(self, values: Array) -> Array:
        """From the observed row and then the permuted ones, all with the observed one counted once.

        A test stays exact if it treats that one like the others.
        """
        return values[1:] if self.arrangements.exact else values

    @property
    def facts(self) -> tuple[Facts, ...]:
        return self.evaluator.outputs.facts

    @property
    def has_closed_form(self) -> bool:
        """Whether every jackknife has."""
        return self.evaluator.closed_form and self.kind.clusters is None

    @property
    def batch(self) -> int:
        if not self.studentize:
            return self._draws_at_once(1)
        return self._draws_at_once(8 * max(part.estimate.size for part in self.evaluator.parts))

    def _draws_at_once(self, effort: int) -> int:
        budget = _KERNEL_WEIGHTS if self.evaluator.compiled else _CALLED_ROWS
        each = self.kind.data.n * max(self.kind.copies, 2) * effort
        return min(max(1, budget // each), _LARGEST_BATCH)

    def _evaluate(self, span: range, labels: Array) -> Evaluated:
        scheme = _Arranged(self.kind, self.arrangements, span, labels)
        batch = Batch(replace(self.plan, scheme=scheme), span)
        with held_warnings():  # The call on the observed data has given them.
            values = self.evaluator.evaluate(batch)
            if self.studentize:
                values = np.hstack([values, self._errors(batch, labels, values)])
        # A kernel's cautions are about resamples and intervals, so they are left out.
        return Evaluated(values, batch.flags)

    def _errors(self, batch: Batch, labels: Array, values: Array) -> Array:
        changes = []
        for places, single in self.evaluator.one_at_a_time():
            if single.closed_form and self.kind.clusters is None:
                changes.append(self._changes_in_closed_form(single, batch, labels))
            else:
                deleted = self._without_each_unit(single, labels)
                changes.append(deleted - values[:, np.newaxis, places])
        joined = changes[0] if len(changes) == 1 else np.concatenate(changes, axis=-1)
        return jackknife_errors(values, joined, self.kind.sampling_strata(labels), self.facts)

    def _changes_in_closed_form(self, single: Evaluator, batch: Batch, labels: Array) -> Array:
        kind = self.kind
        by_copy = single.jackknife(batch.weights()).reshape(
            len(labels), kind.copies, kind.units, -1
        )
        chosen = kind.copy_of_unit(labels)[:, np.newaxis, :, np.newaxis]
        return np.take_along_axis(by_copy, chosen, axis=1)[:, 0]

    def _without_each_unit(self, single: Evaluator, labels: Array) -> Array:
        """As (arrangements, units, outputs)."""
        plan = self.plan.perturbed(_Deleted(self.kind, labels), "jackknife deletion")
        draws = range(len(labels) * self.kind.units)
        step = self._draws_at_once(1)
        blocks = [single(plan, draws[at : at + step]).values for at in draws[::step]]
        return np.concatenate(blocks).reshape(len(labels), self.kind.units, -1)

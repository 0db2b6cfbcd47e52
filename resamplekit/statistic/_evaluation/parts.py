"""The three ways to evaluate one statistic on a batch: by kernel, in one call, or call by call."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.errors import Note
from resamplekit.schemes import Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._facts import UNKNOWN, Facts, for_each
from resamplekit.statistic._kernel import (
    Kernel,
    cast_weights,
    estimate_of,
    facts_of,
    protocol_attribute,
)
from resamplekit.statistic._outputs.layout import Layout, MisfitError

_NEW_LABELS = Note("{count} replicates had labels that the estimate lacks; those were left out.")


class Batch:
    """A range of replicates. Its draws are made once, in each form that some statistic needs."""

    def __init__(self, plan: Plan, replicates: range) -> None:
        self.plan = plan
        self.replicates = replicates
        self.flags: dict[Note, Array] = {}
        self._draws: Any = None
        self._weights: Array | None = None
        self._tallies: dict[Hashable, Any] = {}

    def flag(self, note: Note, where: Any) -> None:
        """Mark the replicates, by place in the batch or by mask, that a note concerns."""
        self.flags.setdefault(note, np.zeros(len(self.replicates), bool))[where] = True

    def draws(self) -> Any:
        # A simulation consumes its draw, which is a generator, so each statistic gets fresh ones.
        if self._draws is None or self.plan.scheme.yields == "data":
            self._draws = self.plan.draw(self.replicates)
        return self._draws

    def tally(self, kernel: Kernel) -> Any:
        if self._weights is None:
            self._weights = self.plan.weights(self.replicates)
        key = id(kernel) if kernel.shares is None else kernel.shares
        if key not in self._tallies:
            self._tallies[key] = kernel.tally(cast_weights(kernel, self._weights))
        return self._tallies[key]


@dataclass(frozen=True, eq=False)
class Part(ABC):
    """One statistic, with its estimate as a flat row."""

    estimate: Array
    layout: Layout

    @property
    @abstractmethod
    def facts(self) -> tuple[Facts, ...]:
        """Of each output."""

    @abstractmethod
    def evaluate(self, batch: Batch) -> Array:
        """A row of outputs for each replicate."""

    @abstractmethod
    def reestimate(self, plan: Plan) -> Array:
        """The estimate, computed again."""


@dataclass(frozen=True, eq=False)
class KernelPart(Part):
    kernel: Kernel
    counts: Array | None  # The units of each row in the data, unless that is one.

    @property
    def facts(self) -> tuple[Facts, ...]:
        return facts_of(self.kernel, self.estimate.size)

    def evaluate(self, batch: Batch) -> Array:
        with np.errstate(all="ignore"):
            tally = batch.tally(self.kernel)
            for note, concerned in self.kernel.cautions(tally).items():
                batch.flag(note, concerned)
            values = np.asarray(self.kernel.evaluate(tally), dtype=np.float64)
        return values.reshape(len(batch.replicates), -1)

    def reestimate(self, plan: Plan) -> Array:
        return estimate_of(self.kernel, self.counts).ravel()


@dataclass(frozen=True, eq=False)
class Invoker:
    """A statistic with its fixed keywords, and the keyword under which it takes weights."""

    function: Statistic
    call: Call
    kwargs: dict[str, Any]
    weight_keyword: str | None

    def __call__(self, arguments: tuple[Any, ...], weights: Any, plan: Plan, r: int) -> Any:
        kwargs = self.kwargs
        if weights is not None:
            kwargs = {**kwargs, str(self.weight_keyword): weights}
        if self.call.form.pass_rng:
            kwargs = {**kwargs, "rng": plan.generator(r)}
        return self.function(*arguments, **kwargs)

    def on_full_data(self, plan: Plan) -> Any:
        return self(*self.call.original(plan), plan.perturbed(plan.scheme, "estimate"), 0)

    def on_batch_of_full_data(self, plan: Plan) -> Any:
        return self(*self.call.stacked(plan, np.arange(plan.design.n)[np.newaxis], "rows"), plan, 0)


@dataclass(frozen=True, eq=False)
class PlainPart(Part):
    invoke: Invoker

    @property
    def facts(self) -> tuple[Facts, ...]:
        stated = protocol_attribute(self.invoke.function, "facts")
        return for_each(
            stated if isinstance(stated, Facts | list | tuple) else UNKNOWN, self.estimate.size
        )

    def evaluate(self, batch: Batch) -> Array:
        values = np.empty((len(batch.replicates), self.estimate.size))
        column, scalar, plan = values[:, 0], not self.layout.shape, batch.plan
        invoke, first, call = self.invoke.__call__, batch.replicates.start, self.invoke.call
        draws = plan.weights(batch.replicates) if call.takes_counts else batch.draws()
        for j, (arguments, weights) in enumerate(call.each(plan, draws)):
            try:
                output = invoke(arguments, weights, plan, first + j)
            except Exception as error:
                self._failed(error, batch, first + j)
                output = np.nan
            if scalar and isinstance(output, float):
                column[j] = output
            else:
                values[j] = self._align(output, batch, first + j)
        return values

    def reestimate(self, plan: Plan) -> Array:
        values = self.layout.align(self.invoke.on_full_data(plan))[0]
        return np.broadcast_to(values, self.estimate.shape)

    def _align(self, output: Any, batch: Batch, r: int, lead: int = 0) -> Array:
        try:
            values, trimmed = self.layout.align(output, lead)
        except MisfitError as error:
            raise ValueError(f"{error}. This was {batch.plan.locate(r)}.") from None
        if trimmed:
            place = r - batch.replicates.start
            batch.flag(_NEW_LABELS, slice(place, place + (len(values) if lead else 1)))
        return values

    def _failed(self, error: Exception, batch: Batch, r: int) -> None:
        if self.invoke.call.form.on_error == "raise":
            error.add_note(
                f"The statistic raised this in {batch.plan.locate(r)}. "
                'To record such failures as NaN and go on, pass on_error="nan".'
            )
            raise error
        text = f"The statistic raised {type(error).__name__} in {{count}} replicates."
        batch.flag(Note(text), r - batch.replicates.start)


@dataclass(frozen=True, eq=False)
class VectorizedPart(PlainPart):
    """`invoke` carries ``axis=1`` where the form needs it."""

    def evaluate(self, batch: Batch) -> Array:
        draws = batch.draws()
        if isinstance(draws, np.ndarray) and len(draws) > 1:
            try:
                output = self._call(batch, draws)
            except Exception:
                draws = batch.draws()  # One at a time, below, to find the replicate at fault.
            else:
                return self._rows(output, batch, batch.replicates)
        return np.concatenate(
            [self._single(batch, draw, r) for r, draw in zip(batch.replicates, draws, strict=True)]
        )

    def reestimate(self, plan: Plan) -> Array:
        return self.layout.align(self.invoke.on_batch_of_full_data(plan), lead=1)[0][0]

    def one_by_one(self) -> PlainPart:
        kwargs = {key: value for key, value in self.invoke.kwargs.items() if key != "axis"}
        return PlainPart(self.estimate, self.layout, replace(self.invoke, kwargs=kwargs))

    def _single(self, batch: Batch, draw: Any, r: int) -> Array:
        try:
            output = self._call(batch, np.asarray([draw]))
        except Exception as error:
            self._failed(error, batch, r)
            return np.full((1, self.estimate.size), np.nan)
        return self._rows(output, batch, range(r, r + 1))

    def _call(self, batch: Batch, draws: Array) -> Any:
        arguments, weights = self.invoke.call.stacked(batch.plan, draws, batch.plan.scheme.yields)
        return self.invoke(arguments, weights, batch.plan, 0)

    def _rows(self, output: Any, batch: Batch, replicates: range) -> Array:
        values = self._align(output, batch, replicates.start, lead=1)
        check_batch_axis(values, len(replicates))
        return values


def check_batch_axis(values: Array, count: int) -> None:
    if values.ndim != 2 or len(values) != count:
        raise ValueError(
            f"A vectorized statistic must return one value or row per replicate, replicates first, "
            f"but it did not for a batch of {count}. Fix its output, or pass vectorized=False."
        )

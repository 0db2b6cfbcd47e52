"""One statistic of a run, and the two basic ways to evaluate it: by kernel, or call by call."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.errors import Note
from resamplekit.schemes import Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._description import Description
from resamplekit.statistic._evaluation.batch import Batch
from resamplekit.statistic._facts import Facts
from resamplekit.statistic._kernel import Kernel, estimate_of
from resamplekit.statistic._outputs.layout import Layout, ShapeError


@dataclass(frozen=True, eq=False)
class Part(ABC):
    """One statistic, with its estimate as a flat row."""

    estimate: Array
    layout: Layout
    description: Description

    @property
    def facts(self) -> tuple[Facts, ...]:
        return self.description.facts

    @abstractmethod
    def evaluate(self, batch: Batch) -> Array:
        """A row of outputs for each replicate."""

    @abstractmethod
    def reestimate(self, plan: Plan) -> Array:
        """The estimate, computed again."""


@dataclass(frozen=True, eq=False)
class KernelPart(Part):
    kernel: Kernel
    counts: Array | None  # How often each row counts in the estimate, unless that is once.

    def evaluate(self, batch: Batch) -> Array:
        with np.errstate(all="ignore"):
            tally = batch.tally(self.kernel)
            for note, concerned in self.kernel.cautions(tally).items():
                batch.caution(note, concerned)
            values = np.asarray(self.kernel.evaluate(tally), dtype=np.float64)
        return values.reshape(len(batch), -1)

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
        arguments, weights = self.call.original(plan)
        return self(arguments, weights, plan.perturbed(plan.scheme, "estimate"), 0)


@dataclass(frozen=True, eq=False)
class PlainPart(Part):
    invoke: Invoker

    def evaluate(self, batch: Batch) -> Array:
        values = np.empty((len(batch), self.estimate.size))
        call = self.invoke.call
        draws = batch.weights() if call.takes_counts else batch.draws()
        # This loop is the whole overhead of a quick function, so its names are looked up once.
        invoke = self.invoke.__call__
        plan = batch.plan
        first = batch.replicates.start
        column = values[:, 0]
        is_scalar = not self.layout.shape
        for j, (arguments, weights) in enumerate(call.each(plan, draws)):
            try:
                output = invoke(arguments, weights, plan, first + j)
            except Exception as error:
                self._failed(error, batch, j)
                output = np.nan
            if is_scalar and isinstance(output, float):
                column[j] = output
            else:
                values[j] = self._align(output, batch, j)
        return values

    def reestimate(self, plan: Plan) -> Array:
        values = self.layout.align(self.invoke.on_full_data(plan))[0]
        return np.broadcast_to(values, self.estimate.shape)

    def redo(self, batch: Batch, values: Array, places: Array) -> None:
        """Replace the rows of `values` at these places by those of plain calls."""
        for j in places.tolist():
            single = batch.part(j, j + 1)
            values[j] = PlainPart.evaluate(self, single)[0]
            batch.absorb(single)

    def _align(self, output: Any, batch: Batch, places: Any, lead: int = 0) -> Array:
        """The output of the replicates at `places` in the batch, in the estimate's order."""
        try:
            values, has_new_labels = self.layout.align(output, lead)
        except ShapeError as error:
            first = np.ravel(np.array(batch.replicates)[places])[0]
            raise ValueError(f"{error}. This was {batch.plan.locate(int(first))}.") from None
        if has_new_labels:
            text = f"{{count}} {batch.plan.step}s had labels that the estimate lacks; those were left out."
            batch.flag(Note(text), places)
        return values

    def _failed(self, error: Exception, batch: Batch, place: int) -> None:
        if self.invoke.call.form.on_error == "raise":
            error.add_note(
                f"The statistic raised this in {batch.plan.locate(batch.replicates[place])}. "
                'To record such failures as NaN and go on, pass on_error="nan".'
            )
            raise error
        text = f"The statistic raised {type(error).__name__} in {{count}} {batch.plan.step}s."
        batch.flag(Note(text), place)

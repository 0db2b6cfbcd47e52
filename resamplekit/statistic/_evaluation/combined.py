"""The evaluators of several runs on the same resamples, as one. Each keeps its own data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from resamplekit._types import Array
from resamplekit.schemes import Plan
from resamplekit.statistic._description import Description
from resamplekit.statistic._evaluation.batch import Batch
from resamplekit.statistic._evaluation.evaluator import Evaluator
from resamplekit.statistic._evaluation.parts import Part
from resamplekit.statistic._outputs.layout import Layout
from resamplekit.statistic._outputs.step import Outputs


@dataclass(frozen=True, eq=False)
class _RunPart(Part):
    evaluator: Evaluator

    def evaluate(self, batch: Batch) -> Array:
        own = batch.part(0, len(batch))  # Kernels of different data must not share a tally.
        values = self.evaluator.evaluate(own)
        batch.absorb(own)
        return values

    def reestimate(self, plan: Plan) -> Array:
        raise NotImplementedError("Each run's evaluator checks its own statistic.")


@dataclass(frozen=True, eq=False)
class CombinedEvaluator(Evaluator):
    """Its `call` is that of the run with the most columns, and serves only to tell sizes."""

    @classmethod
    def of(cls, evaluators: Sequence[Evaluator], outputs: Outputs) -> "CombinedEvaluator":
        widest = max(evaluators, key=lambda each: each.call.data.width)
        parts = tuple(
            _RunPart(
                each.estimate, Layout(each.estimate.shape), Description(each.outputs.facts), each
            )
            for each in evaluators
        )
        return cls({}, widest.call, parts, outputs)

    def verified(self, plan: Plan) -> Evaluator:
        return self._with_each(lambda each: each.verified(plan))

    def traced_for(self, plan: Plan, calls: int) -> Evaluator:
        return self._with_each(lambda each: each.traced_for(plan, calls))

    def on_rows(self, rows: Array, plan: Plan) -> Evaluator:
        changed = self._with_each(lambda each: each.on_rows(rows, plan))
        return replace(changed, call=self.call.on_rows(rows))

    @property
    def threaded(self) -> bool:
        return all(each.threaded for each in self._evaluators)

    @property
    def takes_weights(self) -> bool:
        return all(each.takes_weights for each in self._evaluators)

    @property
    def _evaluators(self) -> list[Evaluator]:
        return [part.evaluator for part in self.parts if isinstance(part, _RunPart)]

    def _with_each(self, change: Callable[[Evaluator], Evaluator]) -> Evaluator:
        parts = (
            replace(p, evaluator=change(p.evaluator)) for p in self.parts if isinstance(p, _RunPart)
        )
        return replace(self, parts=tuple(parts))

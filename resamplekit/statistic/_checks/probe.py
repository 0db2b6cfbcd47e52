"""Extra calls of a plain statistic, which show what it does with its arguments."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import held_warnings
from resamplekit.recorder import recording
from resamplekit.schemes import Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._evaluation.parts import PlainPart
from resamplekit.statistic._spot_check import agrees, spread_around

LOOKED_AT = 200  # Replicates.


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
        return spread_around(self.part.estimate, self.t[:LOOKED_AT])

    def value(self, arguments: tuple[Any, ...], weights: Any, r: int | None = None) -> Array | None:
        """The outputs, or None if the call fails. Without `r` it gets the estimate's generator."""
        plan = self.plan.perturbed(self.plan.scheme, "probe") if r is None else self.plan
        try:
            with recording(), held_warnings(), np.errstate(all="ignore"):
                output = self.part.invoke(arguments, weights, plan, r or 0)
                return np.broadcast_to(self.part.layout.align(output)[0], self.part.estimate.shape)
        except Exception:
            return None

    def value_of_rows(self, index: Array) -> Array | None:
        return self.value(self.call.data.take(index), self.call.weights_of(index))

    def value_with(self, keyword: str, value: Any) -> Array | None:
        """The outputs for the full data, with another value of one fixed argument."""
        invoke = replace(self.part.invoke, kwargs={**self.part.invoke.kwargs, keyword: value})
        changed = replace(self, part=replace(self.part, invoke=invoke))
        return changed.value(*self.call.original(self.plan))

    def same(self, first: Array | None, second: Array | None, share: float = 1e-3) -> bool:
        """Whether two calls worked, and agree to a share of the replicates' spread."""
        if first is None or second is None:
            return False
        return agrees(first, second, share * self.spread)

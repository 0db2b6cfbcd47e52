"""A range of replicates that is being evaluated."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.schemes import Plan
from resamplekit.statistic._kernel import Kernel, cast_weights


class Batch:
    """Its draws are made once, in each form that some statistic needs.

    `flags` marks the replicates in which a call went wrong, and `cautions` those that a kernel
    has a note on.
    """

    def __init__(self, plan: Plan, replicates: range) -> None:
        self.plan = plan
        self.replicates = replicates
        self.flags: dict[Note, Array] = {}
        self.cautions: dict[Note, Array] = {}
        self._draws: Any = None
        self._weights: Array | None = None
        self._tallies: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.replicates)

    def flag(self, note: Note, where: Any) -> None:
        """Mark the replicates, by place in the batch or by mask, that a note concerns."""
        self.flags.setdefault(note, np.zeros(len(self), bool))[where] = True

    def caution(self, note: Note, where: Any) -> None:
        self.cautions.setdefault(note, np.zeros(len(self), bool))[where] = True

    def part(self, start: int, stop: int) -> "Batch":
        """Some of the replicates. `absorb` takes their notes back."""
        return Batch(self.plan, self.replicates[start:stop])

    def absorb(self, part: "Batch") -> None:
        start = part.replicates.start - self.replicates.start
        for note, concerned in part.flags.items():
            self.flag(note, start + np.flatnonzero(concerned))
        for note, concerned in part.cautions.items():
            self.caution(note, start + np.flatnonzero(concerned))

    def draws(self) -> Any:
        # A simulation consumes its draw, which is a generator, so each statistic gets fresh ones.
        if self._draws is None or self.plan.scheme.yields == "data":
            self._draws = self.plan.draw(self.replicates)
        return self._draws

    def weights(self) -> Array:
        if self._weights is None:
            self._weights = self.plan.weights(self.replicates)
        return self._weights

    def tally(self, kernel: Kernel) -> Any:
        key = id(kernel) if kernel.shares is None else kernel.shares
        if key not in self._tallies:
            self._tallies[key] = kernel.tally(cast_weights(kernel, self.weights()))
        return self._tallies[key]

"""Replicates that a twin's kernel hands back to the function that it stands in for."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.statistic._evaluation.parts import Batch, Invoker, KernelPart, PlainPart

# A caution that never reaches the user. A NaN in such a replicate may hide an exception.
DEGENERATE = Note("{count} resamples were left to the statistic's own library.")
# Kernels run on threads, and scikit-learn changes the process's warning filters as it goes.
ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True, eq=False)
class DeferringPart(KernelPart):
    """Plain calls give the errors and notes of degenerate replicates, as without a kernel."""

    invoker: Callable[[], Invoker]

    def evaluate(self, batch: Batch) -> Array:
        values = super().evaluate(batch)
        if (again := batch.flags.pop(DEGENERATE, None)) is None or not again.any():
            return values
        # Under a scheme of weights, a plain call sees the rows of weight 0 too.
        if batch.plan.scheme.yields != "weights":
            again &= np.isnan(values).any(axis=1)
        plain = PlainPart(self.estimate, self.layout, self.invoker())
        for j in np.flatnonzero(again).tolist():
            one = Batch(batch.plan, batch.replicates[j : j + 1])
            with ONE_AT_A_TIME:
                values[j] = plain.evaluate(one)[0]
            for note in one.flags:
                batch.flag(note, j)
        return values

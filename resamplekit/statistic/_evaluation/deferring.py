"""Replicates that a twin's kernel hands back to the function that it stands in for."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.statistic._evaluation.batch import Batch
from resamplekit.statistic._evaluation.parts import Invoker, KernelPart, PlainPart

# A caution that never reaches the user. A NaN in such a replicate may hide an exception.
DEGENERATE = Note("{count} resamples were left to the statistic's own library.")
# Another, on replicates whose value a plain call may round to the other side of a threshold.
DOUBTFUL = Note("{count} resamples were left to plain calls.")
# Kernels run on threads, and scikit-learn changes the process's warning filters as it goes.
ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True, eq=False)
class DeferringPart(KernelPart):
    """Plain calls give the errors and notes of degenerate replicates, as without a kernel."""

    invoker: Callable[[], Invoker]

    def evaluate(self, batch: Batch) -> Array:
        values = super().evaluate(batch)
        degenerate = batch.cautions.pop(DEGENERATE, np.zeros(len(batch), bool))
        # Under a scheme of weights, a plain call sees the rows of weight 0 too.
        if batch.plan.scheme.yields != "weights":
            degenerate &= np.isnan(values).any(axis=1)
        redone = degenerate | batch.cautions.pop(DOUBTFUL, False)
        if not redone.any():
            return values
        plain = PlainPart(self.estimate, self.layout, self.description, self.invoker())
        with ONE_AT_A_TIME:
            plain.redo(batch, values, np.flatnonzero(redone))
        return values

"""What the methods share that work from the data, and not from the replicates."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.engine import MOST_EXPANDED, expanded
from resamplekit.result import Run


def data_summaries(run: Run, kind: type) -> list[Any]:
    """For each output, what its kernel hands over, if that is of this kind; else None."""
    if run.evaluator is None or (run.plan and run.plan.counted and run.plan.size > MOST_EXPANDED):
        return [None] * len(run.names)
    if run.evaluator.call.counted and not any(
        isinstance(e, kind) for e in run.evaluator.data_summaries()
    ):
        return [None] * len(run.names)
    units: Any = expanded(run, "This interval")
    found = run.remember("evidence", units.evaluator.data_summaries)
    return [each if isinstance(each, kind) else None for each in found]


def has_data_summary(kind: type, run: Run) -> Array:
    return np.array([each is not None for each in data_summaries(run, kind)])

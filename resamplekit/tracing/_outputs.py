"""What the function returned, as a template that holds the places of its numbers."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from resamplekit.tracing._program.tape import Tape
from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._values.summaries import Number, Table, as_summary
from resamplekit.tracing._vocabulary import Frequencies


def as_template(output: Any, numbers: list[Number], tape: Tape) -> Any:
    """Its numbers are appended to `numbers`."""
    if isinstance(output, Frequencies):  # Outputs are aligned by label.
        output = output.table
    if isinstance(output, Mapping):
        return {key: as_template(each, numbers, tape) for key, each in output.items()}
    if isinstance(output, tuple | list):
        items = [as_template(each, numbers, tape) for each in output]
        return tuple.__new__(type(output), items) if isinstance(output, tuple) else items
    if not isinstance(output, Number | Table | np.ndarray) and not np.isscalar(output):
        raise UntraceableError("it returns rows, a p-value or something else that is no statistic")
    summary = as_summary(tape, output)
    start = len(numbers)
    if isinstance(summary, Number):
        numbers.append(summary)
        return float(start)
    numbers += summary.numbers
    return summary.places + start

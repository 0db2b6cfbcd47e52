"""What a weighted trace shows about the way its function treats the weights. The rules are our own."""

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.tracing._program.kernel import TracedKernel
from resamplekit.tracing._program.tape import Tape

_NOTICEABLE = 0.1  # More than a divisor of n - 1 for n would make.

WEIGHTED_TWICE = Note(
    "The function weights its rows by the very values of sample_weight=, which every reduction applies "
    "already, so they count twice. Write it as if the rows had no weights: d.y.mean().",
    serious=True,
    fact="The weights entered the estimate twice.",
)
SIZE_IS_WEIGHT = Note(
    "The function reads a sample size, as a standard error does, but with weights len and count are the "
    "sum of the weights, so its value depends on their scale. If they are numbers of identical rows, pass "
    "them as counts=. For a standard error, resample the statistic itself, and read result.se.",
    serious=True,
    fact="The estimate depends on the scale of the weights.",
)


def about_weights(tape: Tape, kernel: TracedKernel) -> tuple[Note, ...]:
    if tape.sample_weight is None:
        return ()
    notes = [WEIGHTED_TWICE] if tape.applies_weights else []
    if tape.reads_size and _depends_on_scale(kernel, tape.sample_weight):
        notes.append(SIZE_IS_WEIGHT)
    return tuple(notes)


def _depends_on_scale(kernel: TracedKernel, weights: Array) -> bool:
    """In another way than a total does."""
    mean = weights.mean()
    if not mean > 0:
        return False
    as_given, rescaled = kernel.tally(np.outer([1, 1 / mean], np.ones(kernel.n))).outputs
    is_free = np.isclose(rescaled, as_given, _NOTICEABLE, 0, equal_nan=True)
    is_total = np.isclose(rescaled * mean, as_given, _NOTICEABLE, 0)
    return not (is_free | is_total).all()

"""Whether a trace will repay itself. The guess is from sizes alone, so a call always goes the same way.

The figures are nanoseconds, fitted roughly to benchmarks/speed/traced.py.
"""

from enum import Enum, auto

from resamplekit.tracing._program.program import Program
from resamplekit.tracing._program.quantiles import Quantile
from resamplekit.tracing._program.steps import (
    BuiltIn,
    Elementwise,
    FixedReduction,
    Step,
    VaryingReduction,
)
from resamplekit.tracing._program.tape import Tape

_SHORT_JOB = 0.1e9  # Of plain calls. Compiling a kernel takes longer, if it was never used before.
_FEW_ROWS = 2**20  # In all resamples together. The formulas take a few milliseconds for so many.
_PLAIN_CALLS = 4  # Tracing, and the trial.
_TRIAL_DRAWS = 24
_STEP = 40_000  # Recording a step, and running it for the estimate and the trial.
_MOST_SHARE = 0.7  # Of the time of plain calls.


class Way(Enum):
    PLAIN = auto()
    FORMULAS = auto()
    KERNELS = auto()


def is_short(plain: float, calls: float) -> bool:
    """`plain` is the time of one call."""
    return plain * calls < _SHORT_JOB


def fastest_way(tape: Tape, program: Program, R: int, groups: int) -> Way:
    """Each of the `groups` is about like this one."""
    n = tape.n * tape.scale
    plain = tape.plain_nanoseconds
    is_compiled = not is_short(plain, R * groups) and n * R * groups >= _FEW_ROWS
    for_each_row = 1.5 if is_compiled else 5.0  # To draw the counts.
    if (
        program.has_varying_rows or not is_compiled
    ):  # Batches are small, so each step's calls count.
        for_each_row += 0.1 * len(program.steps)
    of_steps = sum(_time_of(step, is_compiled) for step in program.steps)
    each = n * for_each_row + tape.scale * of_steps + 30 * len(program.steps)
    traced = (R + _TRIAL_DRAWS) * each + _PLAIN_CALLS * plain + _STEP * len(program.steps)
    if traced > _MOST_SHARE * R * plain:
        return Way.PLAIN
    return Way.KERNELS if is_compiled else Way.FORMULAS


def _time_of(step: Step, is_compiled: bool) -> float:
    """For the rows of one resample."""
    if isinstance(step, FixedReduction):
        gathering = 0 if step.subset.span else 0.8
        return len(step.subset.rows) * (step.reduction.costs[0 if is_compiled else 1] + gathering)
    if isinstance(step, BuiltIn):
        return len(step.subset.rows) * (2 * step.bound.effort + 1)
    if isinstance(step, VaryingReduction):
        sorting = 25 if isinstance(step.reduction, Quantile) else 0
        return len(step.subset.rows) * (step.reduction.costs[1] + 3 + sorting)
    if isinstance(step, Elementwise) and step.subset is not None:
        return len(step.subset.rows) * 4
    return 0

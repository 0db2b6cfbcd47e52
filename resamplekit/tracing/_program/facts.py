"""What is certain about a traced function's outputs."""

from resamplekit.statistic import UNKNOWN, Facts, facts_of
from resamplekit.tracing._program.program import Program
from resamplekit.tracing._program.quantiles import Quantile
from resamplekit.tracing._program.steps import (
    BuiltIn,
    FixedReduction,
    OfFixedRows,
    Output,
    Step,
    VaryingReduction,
)

_NOT_SMOOTH = Facts(smooth=False)


def lone_reduction(program: Program, output: int) -> tuple[OfFixedRows, int] | None:
    """The reduction and its output, if the function returns that as it is."""
    step = program.steps[program.outputs[output]]
    place = 0
    if isinstance(step, Output):
        place = step.place
        step = program.steps[step.inputs[0]]
    return (step, place) if isinstance(step, OfFixedRows) else None


def certain_facts(program: Program, output: int) -> Facts:
    lone = lone_reduction(program, output)
    if lone is None:
        return _NOT_SMOOTH if _rests_on_quantile(program, output) else UNKNOWN
    step, place = lone
    if step.kernel is None:
        return UNKNOWN
    return facts_of(step.kernel, step.size)[place]


def _rests_on_quantile(program: Program, output: int) -> bool:
    """By arithmetic alone. One that only sets a threshold, as for a winsorized mean, may be smooth."""
    pending = [program.outputs[output]]
    seen = set(pending)
    while pending:
        step = program.steps[pending.pop()]
        if _is_quantile(step):
            return True
        if not isinstance(step, VaryingReduction):
            pending += set(step.inputs) - seen
            seen.update(step.inputs)
    return False


def _is_quantile(step: Step) -> bool:
    if isinstance(step, FixedReduction | VaryingReduction):
        return isinstance(step.reduction, Quantile)
    if isinstance(step, BuiltIn):
        return all(facts.smooth is False for facts in facts_of(step.bound, step.size))
    return False

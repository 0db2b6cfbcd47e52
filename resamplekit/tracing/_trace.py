"""Calling a function once on stand-ins, to get a kernel."""

from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import snapshot
from resamplekit.errors import held_warnings
from resamplekit.recorder import recording
from resamplekit.statistic import (
    Arguments,
    Kernel,
    Summands,
    Tracer,
    agrees,
    name_of,
    read_output,
)
from resamplekit.tracing._function.rebinding import Rebinder
from resamplekit.tracing._inputs import a_few_rows, row_weights, rows_of, sample_sizes
from resamplekit.tracing._notes import about_weights
from resamplekit.tracing._outputs import as_template
from resamplekit.tracing._program.cost import Way, fastest_way
from resamplekit.tracing._program.kernel import TracedKernel
from resamplekit.tracing._program.partitions import summands_of
from resamplekit.tracing._program.program import Program
from resamplekit.tracing._program.resamples import Resamples
from resamplekit.tracing._program.tape import Options, Tape
from resamplekit.tracing._refusal import MissingGroupError, UntraceableError, explained_error
from resamplekit.tracing._stand_in import unwrapped, wrapped
from resamplekit.tracing._values.summaries import Number

_MANY_ROWS = 5000  # Above this, a few rows are tried first, so that a failure is quick.


class StandInTracer(Tracer):
    def kernel(self, function: Statistic, arguments: Arguments) -> Kernel:
        tape, program, template = _explained(function, arguments)
        estimate = _unweighted_estimate(tape, program)
        if estimate is None and not arguments.is_partition:  # An expanded polynomial may cancel.
            tape, program, template = _explained(function, arguments, may_expand=False)
            estimate = _unweighted_estimate(tape, program)
        holds_weights = tape.sample_weight is not None and program.has_built_in
        if estimate is not None and not holds_weights:
            _compare_with_plain_call(function, arguments, estimate)
        kernel = TracedKernel(tape, program, template, is_compiled=True)
        kernel.describe()
        kernel.notes += about_weights(tape, kernel)
        return kernel

    def summands(self, function: Statistic, arguments: Arguments) -> Summands:
        tape, program, _ = _explained(function, arguments)
        try:
            return summands_of(program, tape.n)
        except UntraceableError as error:
            raise explained_error(function, error) from None

    def shortcut(
        self, function: Statistic, arguments: Arguments, R: int, groups: int
    ) -> Kernel | None:
        try:
            is_large = sum(sample_sizes(arguments)) > _MANY_ROWS
            if is_large and not _is_promising(function, arguments, R, groups):
                return None
            tape, program, template = _record(function, arguments, Options(calls=R * groups))
        except Exception:  # Plain calls give their own error, if there is one.
            return None
        way = fastest_way(tape, program, R, groups)
        if way is Way.PLAIN or tape.is_single_precision:
            return None
        return TracedKernel(tape, program, template, is_compiled=way is Way.KERNELS)


def _record(
    function: Statistic, arguments: Arguments, options: Options
) -> tuple[Tape, Program, Any]:
    """The last is the output's template."""
    rebinder = Rebinder()
    copy = rebinder.rebound(function, name_of(function, "the function"))
    keywords = {name: rebinder.rebound(value, name) for name, value in arguments.keywords.items()}
    n = sum(sample_sizes(arguments))
    tape = Tape(n, row_weights(arguments.sample_weight, n), arguments.is_partition, options)
    stand_ins = wrapped(rows_of(arguments, tape))
    # The plain call for the estimate gives any warnings.
    with recording(), held_warnings(), np.errstate(all="ignore"):
        output = unwrapped(copy(*stand_ins, **keywords))
    numbers: list[Number] = []
    template = as_template(output, numbers, tape)
    places = read_output(template)[0]
    outputs = tuple(numbers[int(place)].value.place for place in places)
    return tape, Program.of(tape.steps, outputs), template


def _is_promising(function: Statistic, arguments: Arguments, R: int, groups: int) -> bool:
    """To judge by a few of the rows."""
    few = arguments._replace(data=tuple(map(a_few_rows, arguments.data)))
    options = Options(calls=R * groups, scale=sum(sample_sizes(arguments)) / sum(sample_sizes(few)))
    try:
        tape, program, _ = _record(function, few, options)
    except Exception as error:  # They may just lack a group that the function asks for.
        return isinstance(error, MissingGroupError) or not isinstance(error, UntraceableError)
    return not tape.is_single_precision and fastest_way(tape, program, R, groups) is not Way.PLAIN


def _explained(
    function: Statistic, arguments: Arguments, may_expand: bool = True
) -> tuple[Tape, Program, Any]:
    try:
        return _record(function, arguments, Options(may_expand))
    except UntraceableError as error:
        raise explained_error(function, error) from None


def _unweighted_estimate(tape: Tape, program: Program) -> Array | None:
    """None if a plain call might round it otherwise."""
    resamples = Resamples(np.ones((1, tape.n), np.uint8), None, is_compiled=False)
    estimate = program.run(resamples)[0]
    return None if resamples.doubtful[0] or tape.is_single_precision else estimate


def _compare_with_plain_call(function: Statistic, arguments: Arguments, estimate: Array) -> None:
    """A net under the rules, should a library's version differ from what they expect."""
    try:
        with recording(), held_warnings(), np.errstate(all="ignore"):
            plain = read_output(function(*snapshot(arguments.data), **arguments.keywords))[0]
    except Exception:  # A Dask frame's example rows may not suit it.
        return
    if not agrees(estimate, plain, 1e-6 * np.abs(np.nan_to_num(plain))):
        raise explained_error(
            function, UntraceableError("its trace does not give the value of a plain call")
        )

"""Calling a function once on stand-ins, to get a kernel."""

import linecache
import traceback
from itertools import pairwise
from types import CodeType
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import as_weights, has_default_index, is_pandas, snapshot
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
from resamplekit.tracing._notes import about_weights
from resamplekit.tracing._outputs import as_template
from resamplekit.tracing._program.cost import Way, fastest_way
from resamplekit.tracing._program.kernel import TracedKernel
from resamplekit.tracing._program.partitions import summands_of
from resamplekit.tracing._program.program import Program
from resamplekit.tracing._program.resamples import Resamples, Subset
from resamplekit.tracing._program.tape import Tape
from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._stand_in import unwrapped, wrapped
from resamplekit.tracing._values.rows import Rows
from resamplekit.tracing._values.summaries import Number

_MANY_ROWS = 10_000  # Above this, a few rows are tried first, so that a failure is quick.
_FEW_ROWS = 256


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
            raise _refusal(function, error) from None

    def shortcut(
        self, function: Statistic, arguments: Arguments, R: int, groups: int
    ) -> Kernel | None:
        try:
            if _sizes(arguments)[0] > _MANY_ROWS and _fails_on_a_few_rows(function, arguments):
                return None
            tape, program, template = _record(function, arguments)
        except Exception:  # Plain calls give their own error, if there is one.
            return None
        way = fastest_way(program, tape.n, tape.plain_nanoseconds, R, groups)
        if way is Way.PLAIN or tape.is_single_precision:
            return None
        return TracedKernel(tape, program, template, is_compiled=way is Way.KERNELS)


def _record(
    function: Statistic, arguments: Arguments, may_expand: bool = True
) -> tuple[Tape, Program, Any]:
    rebinder = Rebinder()
    copy = rebinder.rebound(function, name_of(function, "the function"))
    keywords = {name: rebinder.rebound(value, name) for name, value in arguments.keywords.items()}
    n = sum(_sizes(arguments))
    tape = Tape(n, _weights(arguments.sample_weight, n), arguments.is_partition)
    tape.may_expand &= may_expand
    stand_ins = wrapped(_rows_of(arguments, tape))
    # The plain call for the estimate gives any warnings.
    with recording(), held_warnings(), np.errstate(all="ignore"):
        output = unwrapped(copy(*stand_ins, **keywords))
    numbers: list[Number] = []
    template = as_template(output, numbers, tape)
    places = read_output(template)[0]
    outputs = tuple(numbers[int(place)].value.place for place in places)
    return tape, Program.of(tape.steps, outputs), template


def _fails_on_a_few_rows(function: Statistic, arguments: Arguments) -> bool:
    few = tuple(_a_few_rows(each) for each in arguments.data)
    try:
        _record(function, arguments._replace(data=few))
    except UntraceableError:
        return True
    except Exception:  # They may lack a group that the function asks for.
        return False
    return False


def _a_few_rows(data: Any) -> Any:
    if isinstance(data, dict):
        return {name: _a_few_rows(column) for name, column in data.items()}
    few = data.take(np.linspace(0, len(data) - 1, min(len(data), _FEW_ROWS), dtype=int), axis=0)
    return few.reset_index(drop=True) if has_default_index(data) else few


def _sizes(arguments: Arguments) -> list[int]:
    """Of each sample that is resampled on its own."""
    columns = [
        next(iter(each.values())) if isinstance(each, dict) else each for each in arguments.data
    ]
    return [len(each) for each in (columns if arguments.are_independent else columns[:1])]


def _weights(sample_weight: Any, n: int) -> Array | None:
    if isinstance(sample_weight, tuple):
        sample_weight = np.concatenate(sample_weight)
    return as_weights(sample_weight, n, takes_negative=True)


def _rows_of(arguments: Arguments, tape: Tape) -> list[Any]:
    ends = np.cumsum([0, *_sizes(arguments)])
    samples = [Subset(np.arange(start, stop)) for start, stop in pairwise(ends)]
    if not arguments.are_independent:
        samples *= len(arguments.data)
    indexed: list[Any] = []
    tape.plain_nanoseconds += 2000 + 1.5 * tape.n  # To draw the rows.
    pairs = zip(arguments.data, samples, strict=True)
    return [_as_rows(data, subset, tape, indexed) for data, subset in pairs]


def _as_rows(data: Any, subset: Subset, tape: Tape, indexed: list[Any]) -> Any:
    """`indexed` gathers a pandas object for each distinct index."""
    if type(data) is dict:
        tape.columns_read.update(data)
        return {name: _as_rows(column, subset, tape, indexed) for name, column in data.items()}
    if len(data) != len(subset.rows):
        raise UntraceableError("its arguments differ in length. For samples, pass paired=False")
    if type(data) is np.ndarray and data.ndim <= 2 and not data.dtype.names:
        rows = Rows(tape, data, subset)
    elif _is_plain_pandas(data):
        rows = Rows(tape, data, subset, _index_number(data, indexed))
    else:
        kind = f"{type(data).__module__.partition('.')[0]}'s {type(data).__name__}"
        raise UntraceableError(
            f"it gets {kind}. Vectors, matrices, Series and frames with distinct names are traced"
        )
    rows.charge(2)  # To take the drawn rows.
    return rows


def _is_plain_pandas(data: Any) -> bool:
    if not is_pandas(data, "Series", "DataFrame") or not type(data).__module__.startswith("pandas"):
        return False
    return data.ndim == 1 or (data.columns.is_unique and data.columns.nlevels == 1)


def _index_number(data: Any, indexed: list[Any]) -> int:
    """A default index is numbered afresh in each resample, while any other travels with its rows."""
    for number, other in enumerate(indexed):
        if has_default_index(data) == has_default_index(other) and data.index.equals(other.index):
            return number
    indexed.append(data)
    return len(indexed) - 1


def _explained(
    function: Statistic, arguments: Arguments, may_expand: bool = True
) -> tuple[Tape, Program, Any]:
    try:
        return _record(function, arguments, may_expand)
    except UntraceableError as error:
        raise _refusal(function, error) from None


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
        raise _refusal(
            function, UntraceableError("its trace does not give the value of a plain call")
        )


def _refusal(function: Statistic, error: UntraceableError) -> TypeError:
    return TypeError(
        f"{name_of(function, 'The function')} cannot be traced: {error}.{_where(error)} Rewrite that "
        "step, or drop rk.statistic.traced. The function is then called plainly, so for weights it needs "
        "a sample_weight parameter of its own, and a Dask frame needs .compute()."
    )


def _where(error: Exception) -> str:
    """The user's line that ran last. A traced copy is told by its empty built-ins."""
    code: CodeType | None = None
    for frame, number in traceback.walk_tb(error.__traceback__):
        if not frame.f_builtins:
            code, line = frame.f_code, number
    if code is None:
        return ""
    text = linecache.getline(code.co_filename, line).strip()
    return f" That is in line {line}: `{text}`." if text else f" That is in line {line}."

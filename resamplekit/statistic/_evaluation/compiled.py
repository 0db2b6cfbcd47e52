"""A user's Numba function, called from a compiled loop that releases the GIL."""

import inspect
import sys
import time
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_rows
from resamplekit.schemes import Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._arguments.stack import Stack
from resamplekit.statistic._evaluation.batch import Batch
from resamplekit.statistic._evaluation.parts import Invoker, PlainPart
from resamplekit.statistic._groups.per_group import PerGroup
from resamplekit.statistic._outputs.layout import Layout
from resamplekit.statistic._protocol import unwrap

_WORTH_COMPILING = 1000  # Replicates, or rows, since the jackknife makes a call for each.
_VALUES_AT_ONCE = 2**17
_SECONDS_PER_BATCH = 0.05  # Ctrl-C cannot interrupt one.
_NUMBER = int | float | np.integer | np.floating | np.bool_


@dataclass(frozen=True, eq=False)
class CompiledPart(PlainPart):
    """Whatever goes wrong in the loop is redone by plain calls, which know how to report it."""

    function: Any
    fixed: tuple[Any, ...]  # The arguments after the data.
    batch_size: int = 1
    # Numba leaks the arrays of a loop that raises, so one that has is not used again.
    failures: list[range] = field(default_factory=list)

    def evaluate(self, batch: Batch) -> Array:
        if batch.plan.scheme.yields != "rows":
            return super().evaluate(batch)
        try:
            return self._evaluate(batch)
        except Exception as error:
            failure = error
        # Threads finish in any order, but the error must be that of the first replicate to fail.
        earlier = range(batch.replicates.start)
        for start in earlier[:: self.batch_size]:
            self._evaluate(Batch(batch.plan, earlier[start : start + self.batch_size]))
        raise failure

    def _evaluate(self, batch: Batch) -> Array:
        if not self.failures:
            values = self.looped(batch.draws())
            if values is not None:
                return values
            self.failures.append(batch.replicates)
        return super().evaluate(batch)

    def looped(self, draws: Any) -> Array | None:
        """The outputs for these draws, or None if the loop cannot give them."""
        stack = self.invoke.call.stack(draws)
        try:
            if isinstance(self.invoke.function, PerGroup):
                return self.invoke.function.in_stack(stack, self._of_stack)[0]
            return self._of_stack(stack, self.layout)
        except Exception:
            return None

    def _of_stack(self, stack: Stack, layout: Layout) -> Array:
        from resamplekit.statistic._evaluation import loop_kernels

        out = np.empty((len(stack), layout.size))
        arguments = (stack.values, stack.edges, self.fixed, layout.shape, out)
        loop = loop_kernels.loop_for(self.function, *arguments)
        if loop is None or not loop(self.function, *arguments):
            raise TypeError("The compiled loop cannot store this function's output.")
        return out


def try_compiling(plain: PlainPart, plan: Plan, R: int) -> PlainPart:
    """The compiled loop, if it serves, repays its compilation, and gives the very estimate."""
    if max(R, plan.design.n) < _WORTH_COMPILING or not _takes_arrays(plain.invoke.call, plan):
        return plain
    target = _numba_function(plain.invoke)
    if target is None:
        return plain
    part = CompiledPart(plain.estimate, plain.layout, plain.description, plain.invoke, *target)
    values = part.looped(np.arange(plan.design.n)[np.newaxis])
    if values is None or not np.array_equal(values[0], plain.estimate, equal_nan=True):
        return plain
    return replace(part, batch_size=_batch_size(plain, plan))


def _batch_size(plain: PlainPart, plan: Plan) -> int:
    began = time.perf_counter()
    plain.reestimate(plan)
    seconds = max(time.perf_counter() - began, 1e-9)
    values = sum(data.size for data in plain.invoke.call.data.originals())
    by_memory = _VALUES_AT_ONCE // max(values, plain.estimate.size)
    return max(1, min(by_memory, int(_SECONDS_PER_BATCH / seconds)))


def with_arrays(functions: list[Any], call: Call) -> Call:
    """Numba cannot take a pandas or polars column, so its functions get arrays."""
    if not all(_is_jitted(unwrap(function)[0]) for function in functions):
        return call
    members = tuple(
        member if member.column_names() else as_rows(np.asarray(member.data))
        for member in call.data.members
    )
    return replace(call, data=replace(call.data, members=members))


def _is_jitted(function: Any) -> bool:
    numba = sys.modules.get("numba")  # Whoever holds such a function has imported it.
    return numba is not None and numba.extending.is_jitted(function)


def _numba_function(invoke: Invoker) -> tuple[Any, tuple[Any, ...]] | None:
    """The function and its fixed arguments, if those are numbers: threads would share arrays."""
    function: Any = invoke.function
    if isinstance(function, PerGroup):
        function = function.statistic
    keywords = invoke.kwargs
    if type(function) is partial and not function.args:
        keywords = {**function.keywords, **keywords}
        function = function.func
    if not _is_jitted(function) or not function.overloads:
        return None
    count = len(invoke.call.own_data)
    bound = inspect.signature(function.py_func).bind(*[None] * count, **keywords)
    if bound.kwargs:  # One that follows a default can only be placed if the default is too.
        bound.apply_defaults()
    fixed = bound.args[count:]
    if bound.kwargs or not all(isinstance(value, _NUMBER) for value in fixed):
        return None
    return function, fixed


def _takes_arrays(call: Call, plan: Plan) -> bool:
    """Whether the function gets nothing that varies but the drawn rows of arrays of numbers."""
    if not call.is_plain or plan.scheme.yields != "rows" or call.sample_weight is not None:
        return False
    return all(type(data) is np.ndarray and data.dtype.kind in "biuf" for data in call.own_data)

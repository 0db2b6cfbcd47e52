"""A user's Numba function, called from a compiled loop that releases the GIL."""

import inspect
import sys
import time
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import Dataset, as_rows
from resamplekit.schemes import Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._evaluation.parts import Batch, Invoker, PlainPart
from resamplekit.statistic._kernel import unwrap

_WORTH_COMPILING = 1000  # Replicates, or rows, since the jackknife makes a call for each.
_CELLS = 2**17  # Values gathered at a time.
_SECONDS = 0.05  # For a batch, which Ctrl-C cannot interrupt.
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
            if (values := self.looped(batch.draws())) is not None:
                return values
            self.failures.append(batch.replicates)
        return super().evaluate(batch)

    def looped(self, draws: Any) -> Array | None:
        """The outputs for these draws, or None if the loop cannot give them."""
        from resamplekit.statistic._evaluation import loop_kernels as _loop_kernels

        out = np.empty((len(draws), self.estimate.size))
        arguments = (*_gather(self.invoke.call.data, draws), self.fixed, self.layout.shape, out)
        loop = _loop_kernels.loop_for(self.function, *arguments)
        try:
            return out if loop is not None and loop(self.function, *arguments) else None
        except Exception:
            return None


def try_compiling(plain: PlainPart, plan: Plan, R: int) -> PlainPart:
    """The compiled loop, if it serves, repays its compilation, and gives the very estimate."""
    if max(R, plan.design.n) < _WORTH_COMPILING or not _takes_arrays(plain.invoke, plan):
        return plain
    if (target := _target(plain.invoke)) is None:
        return plain
    part = CompiledPart(plain.estimate, plain.layout, plain.invoke, *target)
    everything = np.arange(plan.design.n)[np.newaxis]
    values = part.looped(everything)
    if values is None or not np.array_equal(values[0], plain.estimate, equal_nan=True):
        return plain
    began = time.perf_counter()
    plain.reestimate(plan)
    seconds = max(time.perf_counter() - began, 1e-9)
    cells = max(sum(data.size for data in plain.invoke.call.data.originals()), plain.estimate.size)
    return replace(part, batch_size=max(1, min(_CELLS // cells, int(_SECONDS / seconds))))


def with_arrays(functions: list[Any], call: Call) -> Call:
    """Numba cannot take a pandas or polars column, so its functions get arrays."""
    numba = sys.modules.get("numba")
    if numba is None or not all(numba.extending.is_jitted(unwrap(f)[0]) for f in functions):
        return call
    members = (m if m.column_names() else as_rows(np.asarray(m.data)) for m in call.data.members)
    return replace(call, data=replace(call.data, members=tuple(members)))


def _target(invoke: Invoker) -> tuple[Any, tuple[Any, ...]] | None:
    """The Numba function and its fixed arguments, if those are numbers: threads would share arrays."""
    if "numba" not in sys.modules:
        return None
    import numba

    function: Any = invoke.function
    keywords = invoke.kwargs
    if type(function) is partial and not function.args:
        function, keywords = function.func, {**function.keywords, **keywords}
    if not numba.extending.is_jitted(function) or not function.overloads:
        return None
    count = len(invoke.call.data.members)
    bound = inspect.signature(function.py_func).bind(*[None] * count, **keywords)
    if bound.kwargs:  # One that follows a default can only be placed if the default is too.
        bound.apply_defaults()
    fixed = bound.args[count:]
    numbers = all(isinstance(value, _NUMBER) for value in fixed)
    return (function, fixed) if numbers and not bound.kwargs else None


def _takes_arrays(invoke: Invoker, plan: Plan) -> bool:
    """Whether the function gets nothing that varies but the drawn rows of arrays of numbers."""
    call = invoke.call
    return (
        call.form.stype == "data"
        and plan.scheme.yields == "rows"
        and not (call.form.pass_rng or call.counted)
        and call.sample_weight is None
        and all(type(d) is np.ndarray and d.dtype.kind in "biuf" for d in call.data.originals())
    )


def _gather(data: Dataset, draws: Any) -> tuple[tuple[Array, ...], Array]:
    """Each member's resamples end to end, and where each starts. They are copies, free to change."""
    if isinstance(draws, np.ndarray) and draws.ndim == 2:
        rows, edges = draws.ravel(), np.arange(len(draws) + 1) * draws.shape[1]
    else:
        rows, edges = np.concatenate(draws), np.cumsum([0, *map(len, draws)])
    if not data.independent:
        return data.take(rows), np.array([edges] * len(data.members))
    members, own_edges = [], []
    spans = pairwise(accumulate(data.sizes, initial=0))
    for member, (start, stop) in zip(data.members, spans, strict=True):
        places = np.flatnonzero((rows >= start) & (rows < stop))
        members.append(member.take(rows[places] - start))
        own_edges.append(places.searchsorted(edges))
    return tuple(members), np.array(own_edges)

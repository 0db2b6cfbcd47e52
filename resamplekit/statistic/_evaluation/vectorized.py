"""A statistic that takes a whole batch at a call: as the user says, or as its ``axis`` suggests."""

import time
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.recorder import recording
from resamplekit.schemes import Chosen, Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._arguments.signature import free_axis
from resamplekit.statistic._arguments.stack import Stack
from resamplekit.statistic._evaluation.batch import Batch
from resamplekit.statistic._evaluation.parts import Invoker, PlainPart
from resamplekit.statistic._groups.per_group import PerGroup
from resamplekit.statistic._outputs.layout import Layout, read_output
from resamplekit.statistic._spot_check import agrees, spread_around

_TRIAL_DRAWS = 3
_HEAVY_SECONDS = 0.001  # For one call.


@dataclass(frozen=True, eq=False)
class VectorizedPart(PlainPart):
    """Under ``vectorized=True``, when the statistic takes nothing but batches."""

    def evaluate(self, batch: Batch) -> Array:
        draws = batch.draws()
        if len(batch) > 1:
            try:
                outputs = _batch_outputs(self.invoke, batch.plan, draws, batch.plan.scheme.yields)
            except Exception:
                pass  # One at a time, below, to find the replicate at fault.
            else:
                return self._gathered(outputs, batch)
        values = np.empty((len(batch), self.estimate.size))
        for j in range(len(batch)):
            single = batch.part(j, j + 1)
            values[j] = self._single(single)[0]
            batch.absorb(single)
        return values

    def reestimate(self, plan: Plan) -> Array:
        return self.layout.align(on_batch_of_full_data(self.invoke, plan), lead=1)[0][0]

    def _single(self, batch: Batch) -> Array:
        try:
            outputs = _batch_outputs(
                self.invoke, batch.plan, batch.draws(), batch.plan.scheme.yields
            )
        except Exception as error:
            self._failed(error, batch, 0)
            return np.full((1, self.estimate.size), np.nan)
        return self._gathered(outputs, batch)

    def _gathered(self, outputs: list[tuple[Any, Any]], batch: Batch) -> Array:
        values = np.empty((len(batch), self.estimate.size))
        for places, output in outputs:
            rows = self._align(output, batch, places, lead=1)
            check_batch_axis(rows, len(values[places]))
            values[places] = rows
        return values


@dataclass(frozen=True, eq=False)
class AxisPart(PlainPart):
    """A function that gets batches and ``axis=1``. Plain calls redo whatever that cannot give."""

    def evaluate(self, batch: Batch) -> Array:
        if batch.plan.scheme.yields != "rows":
            return super().evaluate(batch)
        try:
            values, is_doubtful = self.in_batches(batch.draws())
        except Exception:
            return super().evaluate(batch)
        if is_doubtful.any():
            self.redo(batch, values, np.flatnonzero(is_doubtful))
        return values

    def in_batches(self, draws: Any) -> tuple[Array, Array]:
        """The outputs, and for each replicate whether a plain call might give others."""
        function, call = self.invoke.function, self.invoke.call
        stack = call.stack(draws)
        with np.errstate(all="ignore"):  # The plain calls that follow give any such warning.
            if isinstance(function, PerGroup):
                keyword = function.weight_keyword
                in_group = replace(self.invoke, function=function.statistic, weight_keyword=keyword)
                values, present = function.in_stack(stack, partial(_of_stack, in_group))
            else:
                values = _of_stack(self.invoke, stack, self.layout)
                present = np.array(True)
        # On one resample, the function may guard against 0 / 0, and pandas would skip a NaN.
        return values, np.asarray((~np.isfinite(values) & present).any(axis=1))

    def passes(self, trial: Batch) -> bool:
        """Whether batches give the values of plain calls on these draws, and repay their memory."""
        try:
            with np.errstate(all="ignore"), recording():
                began = time.process_time()
                expected = super().evaluate(trial)
                plain_seconds = time.process_time() - began
                got, is_doubtful = self.in_batches(trial.draws())
                batch_seconds = time.process_time() - began - plain_seconds
        except Exception:
            return False
        # A function of all pairs of rows gains nothing, and would take a batch times its memory.
        is_heavy = plain_seconds > _HEAVY_SECONDS * len(trial)
        if is_heavy and batch_seconds > 0.7 * plain_seconds:
            return False
        slack = 1e-12 * spread_around(self.estimate, expected)
        if np.isfinite(expected).any() and agrees(got, expected, slack):
            return True
        is_mostly_sure = 2 * is_doubtful.sum() < len(trial)
        return is_mostly_sure and agrees(got[~is_doubtful], expected[~is_doubtful], slack)


def _of_stack(invoke: Invoker, stack: Stack, layout: Layout) -> Array:
    values = np.empty((len(stack), layout.size))
    for places, arguments in stack.rectangles():
        rows, has_new_labels = layout.align(_on_rectangle(invoke, arguments), lead=1)
        check_batch_axis(rows, len(arguments[0]))
        if has_new_labels:
            raise ValueError("Plain calls count the replicates that have other labels.")
        values[places] = rows
    return values


def vectorized_estimate(invoke: Invoker, plan: Plan) -> tuple[Array, Layout]:
    values, layout = read_output(on_batch_of_full_data(invoke, plan), lead=1)
    check_batch_axis(values, 1)
    return values[0], layout


def on_batch_of_full_data(invoke: Invoker, plan: Plan) -> Any:
    everything = np.arange(plan.design.n)[np.newaxis]
    ((_, output),) = _batch_outputs(invoke, plan, everything, "rows")
    return output


def _batch_outputs(invoke: Invoker, plan: Plan, draws: Any, kind: str) -> list[tuple[Any, Any]]:
    """The places of the draws that one call takes, and its output, for as few calls as serve."""
    call = invoke.call
    if call.form.stype == "data" and kind == "rows":
        rectangles = call.stack(draws).rectangles()
        return [(places, _on_rectangle(invoke, arguments)) for places, arguments in rectangles]
    if call.form.stype == "data":
        invoke = replace(invoke, kwargs={**invoke.kwargs, "axis": 1})
    if call.form.stype == "i" and not isinstance(draws, np.ndarray):  # They may differ in length.
        spans = [slice(j, j + 1) for j in range(len(draws))]
    else:
        spans = [slice(None)]
    return [(span, invoke(*call.stacked(plan, draws[span], kind), plan, 0)) for span in spans]


def _on_rectangle(invoke: Invoker, arguments: tuple[Any, ...]) -> Any:
    """Call the function on resamples of one size. Any sampling weights are the last arguments."""
    call, kwargs = invoke.call, {**invoke.kwargs, "axis": 1}
    if call.sample_weight is not None:
        own = len(call.own_data)
        weights = arguments[own:]
        kwargs[str(invoke.weight_keyword)] = weights if call.data.independent else weights[0]
        arguments = arguments[:own]
    return invoke.function(*arguments, **kwargs)


def check_batch_axis(values: Array, count: int) -> None:
    if values.ndim != 2 or len(values) != count:
        raise ValueError(
            f"A vectorized statistic must return one value or row per replicate, replicates first, "
            f"but it did not for a batch of {count}. Fix its output, or pass vectorized=False."
        )


def try_vectorizing(plain: PlainPart, plan: Plan, R: int) -> PlainPart:
    """Use ``axis=1`` if the data are vectors, and a trial agrees with plain calls."""
    if R <= _TRIAL_DRAWS or not _may_vectorize(plain.invoke, plan):
        return plain
    candidate = AxisPart(plain.estimate, plain.layout, plain.description, plain.invoke)
    try:
        draws = _trial_draws(plain, plan, R)
    except (TypeError, ValueError):  # Values that cannot be sorted.
        return plain
    trial = Batch(replace(plan, scheme=Chosen(draws)), range(len(draws)))
    return candidate if candidate.passes(trial) else plain


def _may_vectorize(invoke: Invoker, plan: Plan) -> bool:
    call, function = invoke.call, invoke.function
    if not call.is_plain or plan.scheme.yields != "rows" or "axis" in call.form.kwargs:
        return False
    if isinstance(function, PerGroup):
        if call.sample_weight is not None and not call.sample_weight.all():
            return False  # A group whose drawn rows all weigh 0 is absent, and is not called.
        function = function.statistic
    if free_axis(function, len(call.own_data)) is None:
        return False
    return all(_is_vector(data) for data in call.own_data)


def _is_vector(data: Any) -> bool:
    """An array, or a column of numbers with none missing, for which an array can stand."""
    if type(data) is np.ndarray:
        return data.ndim == 1
    if isinstance(data, np.ndarray | dict):
        return False
    values = np.asarray(data)
    return values.ndim == 1 and values.dtype.kind in "biuf" and not np.isnan(values).any()


def _trial_draws(plain: PlainPart, plan: Plan, R: int) -> Array:
    draws = _lopsided_draws(plain.invoke.call)
    # A batch as long as an axis of the output could hide a transposed result.
    size = next(s for s in count(_TRIAL_DRAWS) if s + len(draws) not in plain.layout.shape)
    ordinary = [draw for draw in plan.draw(range(min(size, R))) if len(draw) == plan.design.n]
    return np.array([*draws, *ordinary])


def _lopsided_draws(call: Call) -> list[Array]:
    """Resamples that lack the largest or the smallest values, and keep each sample's or group's size.

    Ordinary ones are so alike that a maximum over the whole batch can pass for each row's own.
    """
    columns = [np.asarray(data) for data in call.own_data]
    if call.data.independent:
        starts = np.cumsum(call.data.sizes) - call.data.sizes
        samples = [_without_ends(x) + start for x, start in zip(columns, starts, strict=True)]
        return list(np.hstack(samples))
    if not call.data.groups:
        return [draw for x in columns for draw in _without_ends(x)]
    codes = call.data.originals()[-1]
    groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    each = [np.hstack([rows[_without_ends(x[rows])] for rows in groups]) for x in columns]
    return list(np.vstack(each))


def _without_ends(x: Array) -> Array:
    """Four draws of `x`'s size: from its lower half, its upper half, and without either extreme."""
    order = np.argsort(x)
    middle = len(order) // 2
    pools = [order[: middle + 1], order[middle:]]
    pools += [order[x[order] != extreme] for extreme in x[order[[0, -1]]]]
    return np.array([np.resize(pool if len(pool) else order, len(order)) for pool in pools])

"""Choosing the fastest valid way to evaluate one statistic, and computing its estimate."""

from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import snapshot
from resamplekit.recorder import recording
from resamplekit.schemes import Chosen, Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._arguments.signature import (
    check_arguments,
    check_fixed_weights,
    parameters_of,
    per_row_arguments,
    perturbed_indices,
    weight_keyword,
)
from resamplekit.statistic._evaluation.compiled import try_compiling
from resamplekit.statistic._evaluation.counted_quantiles import by_ranks
from resamplekit.statistic._evaluation.deferring import DeferringPart
from resamplekit.statistic._evaluation.parts import (
    Batch,
    Invoker,
    KernelPart,
    Part,
    PlainPart,
    VectorizedPart,
    check_batch_axis,
)
from resamplekit.statistic._groups.per_group import PerGroup
from resamplekit.statistic._kernel import Kernel, estimate_of, protocol_attribute, unwrap
from resamplekit.statistic._outputs.layout import Layout, read_output
from resamplekit.statistic._spot_check import agrees, spread_around

_TRIAL = 3


def bind_part(statistic: Statistic, call: Call, plan: Plan, R: int) -> Part:
    check_fixed_weights(statistic.statistic if isinstance(statistic, PerGroup) else statistic, call)
    if (kernel := _kernel(statistic, call, plan)) is not None:
        estimate = estimate_of(kernel, call.counts)
        layout = Layout(estimate.shape, kernel.labels)
        fields = estimate.ravel(), layout, kernel, call.counts
        if not kernel._is_twin:
            return by_ranks(KernelPart(*fields), call, plan)
        if not np.isnan(estimate).all():  # Or else the plain call says what is wrong.
            invoker = partial(_invoker, statistic, call, plan)
            return by_ranks(DeferringPart(*fields, invoker), call, plan)
    invoke = _invoker(statistic, call, plan)
    if call.form.vectorized:
        return _vectorized(invoke, plan)
    plain = PlainPart(*read_output(invoke.on_full_data(plan)), invoke)
    part = _try_vectorizing(plain, plan, R) if call.form.vectorized is None else plain
    return try_compiling(plain, plan, R) if part is plain else part


def _kernel(statistic: Statistic, call: Call, plan: Plan) -> Kernel | None:
    bind, form = protocol_attribute(statistic, "bind_kernel"), call.form
    if bind is None or form.stype != "data" or form.pass_rng or plan.scheme.yields == "data":
        return None
    if call.data.independent:
        if protocol_attribute(statistic, "paired"):
            raise ValueError("This statistic takes its arguments row by row. Drop paired=False.")
        if (bind := protocol_attribute(statistic, "bind_samples")) is None:
            return None
    keywords = snapshot({**unwrap(statistic)[1], **form.kwargs})
    if call.sample_weight is not None:
        keywords["sample_weight"] = call.weights_of(np.arange(call.data.n))
    try:
        kernel = bind(*call.data.originals(), **keywords)
    except TypeError:
        check_arguments(statistic, call, keywords)
        raise
    names = per_row_arguments(statistic, call, plan) if kernel is not None else []
    if names and kernel._is_twin:
        return None
    if names and not _binds_to_other_rows(partial(bind, **keywords), kernel, call, plan):
        raise ValueError(
            f"{', '.join(names)} has one value for each row, but a fixed argument would stay put "
            "while the rows move. Pass it with the data, as a tuple: boot(statistic, (x, y))."
        )
    return kernel


def _binds_to_other_rows(bind: Statistic, kernel: Kernel, call: Call, plan: Plan) -> bool:
    """False if the fixed arguments need the rows in their own number and order."""

    def value(index: Array) -> Array:
        weights = {} if call.sample_weight is None else {"sample_weight": call.weights_of(index)}
        return estimate_of(bind(*call.data.take(index), **weights))

    try:
        _, *moved = map(value, perturbed_indices(call, plan))
    except (ValueError, IndexError):
        return False
    return all(np.allclose(each, estimate_of(kernel), equal_nan=True) for each in moved)


def _invoker(statistic: Statistic, call: Call, plan: Plan) -> Invoker:
    form, kind = call.form, plan.scheme.yields
    if (kind, form.stype) == ("weights", "i") or (kind == "data" and form.stype != "data"):
        raise ValueError(
            f"The {plan.scheme.describe()} draws {kind}, not rows, so it cannot give "
            f"stype={form.stype!r}. Write the statistic for the data, and drop stype=."
        )
    keyword, extra = weight_keyword(statistic), dict[str, Any]()
    if call.sample_weight is not None or (kind == "weights" and form.stype == "data"):
        if keyword is None:
            raise TypeError(
                "This run gives the statistic row weights, but it does not take them. Add a "
                'sample_weight parameter, use a built-in statistic, or use stype="w". np.mean and '
                "its kin take weights only for a column of numbers with no missing values."
            )
        extra[keyword] = None
    if form.pass_rng:
        extra["rng"] = None
    kwargs = dict(form.kwargs)
    if form.vectorized and form.stype == "data":
        kwargs["axis"] = 1
    check_arguments(statistic, call, {**kwargs, **extra})
    return Invoker(statistic, call, kwargs, keyword)


def _vectorized(invoke: Invoker, plan: Plan) -> VectorizedPart:
    values, layout = read_output(invoke.on_batch_of_full_data(plan), lead=1)
    check_batch_axis(values, 1)
    return VectorizedPart(values[0], layout, invoke)


def _try_vectorizing(plain: PlainPart, plan: Plan, R: int) -> PlainPart:
    """Use ``axis=1`` if the data are plain vectors and a trial agrees with plain calls."""
    invoke = plain.invoke
    if not _may_vectorize(invoke, plan) or R <= _TRIAL:
        return plain
    batched = replace(invoke, kwargs={**invoke.kwargs, "axis": 1})
    candidate = VectorizedPart(plain.estimate, plain.layout, batched)
    try:
        draws = _lopsided_draws(invoke.call)
        # A batch as long as an axis of the output could hide a transposed result.
        size = next(s for s in count(_TRIAL) if s + len(draws) not in plain.layout.shape)
        draws += [d for d in plan.draw(range(min(size, R))) if len(d) == plan.design.n]
        trial = Batch(replace(plan, scheme=Chosen(np.array(draws))), range(len(draws)))
        with np.errstate(all="ignore"), recording():
            got, expected = candidate.evaluate(trial), plain.evaluate(trial)
    except Exception:
        return plain
    slack = 1e-12 * spread_around(plain.estimate, expected)
    return candidate if np.isfinite(expected).any() and agrees(got, expected, slack) else plain


def _lopsided_draws(call: Call) -> list[Array]:
    """Resamples that lack the largest or the smallest values.

    Ordinary ones are so alike that a maximum over the whole batch can pass for each row's own.
    """
    orders = [(data, np.argsort(data)) for data in call.data.originals()]
    kinds = []
    for data, order in orders:
        middle, ends = len(order) // 2, data[order[[0, -1]]]
        pools = order[: middle + 1], order[middle:], *(order[data[order] != end] for end in ends)
        kinds.append([np.resize(pool if len(pool) else order, len(order)) for pool in pools])
    if not call.data.independent:
        return [draw for own in kinds for draw in own]
    starts = np.cumsum(call.data.sizes) - call.data.sizes
    return list(
        np.hstack([np.array(own) + start for own, start in zip(kinds, starts, strict=True)])
    )


def _may_vectorize(invoke: Invoker, plan: Plan) -> bool:
    call = invoke.call
    return (
        call.form.stype == "data"
        and not (call.form.pass_rng or call.counted)
        and plan.scheme.yields == "rows"
        and "axis" in (parameters_of(invoke.function) or {})
        and "axis" not in {**unwrap(invoke.function)[1], **invoke.kwargs}
        and all(type(data) is np.ndarray and data.ndim == 1 for data in call.data.originals())
    )

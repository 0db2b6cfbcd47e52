"""Choosing the fastest valid way to evaluate one statistic, and computing its estimate."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import snapshot
from resamplekit.errors import held_warnings
from resamplekit.recorder import recording
from resamplekit.schemes import Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._arguments.fixed import (
    check_fixed_weights,
    per_row_arguments,
    perturbed_indices,
)
from resamplekit.statistic._arguments.signature import check_arguments, free_axis, weight_keyword
from resamplekit.statistic._description import Description
from resamplekit.statistic._evaluation.compiled import try_compiling
from resamplekit.statistic._evaluation.counted_quantiles import try_counted_quantiles
from resamplekit.statistic._evaluation.deferring import DOUBTFUL, DeferringPart
from resamplekit.statistic._evaluation.parts import Invoker, KernelPart, Part, PlainPart
from resamplekit.statistic._evaluation.traced import reads_drawn_ids, try_tracing
from resamplekit.statistic._evaluation.vectorized import (
    VectorizedPart,
    try_vectorizing,
    vectorized_estimate,
)
from resamplekit.statistic._groups.per_group import PerGroup
from resamplekit.statistic._kernel import Kernel, estimate_of
from resamplekit.statistic._outputs.layout import Layout, read_output
from resamplekit.statistic._pinning import Pinned
from resamplekit.statistic._protocol import protocol_attribute, unwrap


def bind_part(statistic: Statistic, call: Call, plan: Plan, R: int) -> Part:
    """By its kernel if that serves this run, or else by calls. Either way the kernel describes it."""
    check_fixed_weights(statistic, call)
    if call.form.pass_rng or plan.scheme.yields == "data":  # Weights cannot stand for such draws.
        return called_part(statistic, call, plan, R, _kernel_if_any(statistic, call, plan))
    kernel = _kernel(statistic, call, plan)
    if kernel is not None and _evaluates(kernel, statistic, call, plan):
        part = kernel_part(statistic, call, plan, kernel)
        # If a twin's estimate is undefined, the plain call says why.
        if not (kernel._is_twin and np.isnan(part.estimate).all()):
            return try_counted_quantiles(part, call, plan)
    return called_part(statistic, call, plan, R, kernel)


def kernel_part(statistic: Statistic, call: Call, plan: Plan, kernel: Kernel) -> KernelPart:
    if isinstance(statistic, PerGroup):
        statistic.estimated_by(kernel)
    estimate = estimate_of(kernel, call.counts)
    layout = Layout(estimate.shape, kernel.labels)
    description = Description.of(statistic, kernel, estimate.size)
    if kernel._is_twin:
        invoker = partial(_pinned_invoker, Pinned(statistic), call, plan)
        return DeferringPart(estimate.ravel(), layout, description, kernel, call.counts, invoker)
    return KernelPart(estimate.ravel(), layout, description, kernel, call.counts)


def called_part(
    statistic: Statistic, call: Call, plan: Plan, R: int, kernel: Kernel | None
) -> PlainPart:
    """The statistic by calls of the function itself. `kernel` only describes it."""
    invoke = _invoker(statistic, call, plan)
    if call.form.vectorized:
        estimate, layout = vectorized_estimate(invoke, plan)
    else:
        estimate, layout = read_output(invoke.on_full_data(plan))
    if kernel is not None and estimate_of(kernel, call.counts).size != estimate.size:
        kernel = None
    description = Description.of(statistic, kernel, estimate.size)
    if plan.scheme.yields == "data":  # The observed rows say nothing of the simulated ones.
        description = replace(description, kernel=None)
    if call.form.vectorized:
        return VectorizedPart(estimate, layout, description, invoke)
    plain = PlainPart(estimate, layout, description, invoke)
    part = try_vectorizing(plain, plan, R) if call.form.vectorized is None else plain
    if part is plain:
        part = try_compiling(plain, plan, R)
    return try_tracing(plain, plan, R) if part is plain else part


def kernel_binder(statistic: Statistic, call: Call) -> Any:
    """The function from data to the statistic's kernel, with its keywords fixed; None if it has none."""
    bind = protocol_attribute(statistic, "bind_kernel")
    if bind is None or call.form.stype != "data":
        return None
    if call.data.independent:
        bind = protocol_attribute(statistic, "bind_samples")
    if bind is None:
        return None
    keywords = snapshot({**unwrap(statistic)[1], **call.form.kwargs})
    if call.sample_weight is not None:
        keywords["sample_weight"] = call.all_weights()
    return partial(bind, **keywords)


def _kernel(statistic: Statistic, call: Call, plan: Plan) -> Kernel | None:
    takes_rows = protocol_attribute(statistic, "paired")
    if call.data.independent and takes_rows and protocol_attribute(statistic, "bind_kernel"):
        raise ValueError("This statistic takes its arguments row by row. Drop paired=False.")
    bind = kernel_binder(statistic, call)
    if bind is None:
        return None
    try:
        kernel = bind(*call.data.originals())
    except TypeError:
        check_arguments(statistic, call, bind.keywords)
        raise
    if kernel is None or kernel._is_twin:
        return kernel
    names = per_row_arguments(statistic, call, plan)
    if names and not _binds_to_other_rows(bind, kernel, call, plan):
        raise ValueError(
            f"{', '.join(names)} has one value for each row, but a fixed argument would stay put "
            "while the rows move. Pass it with the data, as a tuple: boot(statistic, (x, y))."
        )
    return kernel


def _kernel_if_any(statistic: Statistic, call: Call, plan: Plan) -> Kernel | None:
    """For a run that will not use it. Plain calls report anything that is wrong."""
    if protocol_attribute(statistic, "bind_kernel") is None:
        return None
    try:
        with recording(), held_warnings():
            return _kernel(statistic, call, plan)
    except (TypeError, ValueError):
        return None


def _evaluates(kernel: Kernel, statistic: Statistic, call: Call, plan: Plan) -> bool:
    if reads_drawn_ids(kernel, call) and plan.scheme.yields == "rows":
        raise TypeError(
            f"The statistic cannot be traced: it reads {call.form.cluster_column!r}, in which each "
            "drawn copy of a cluster gets an id of its own. Leave that column out, or drop "
            "rk.statistic.traced, and it will be called plainly."
        )
    if kernel._is_twin:  # A fixed argument as long as the data is checked by plain calls.
        if kernel._describes_only or per_row_arguments(statistic, call, plan):
            return False
        return _gets_weights(call, plan) or not _is_estimate_doubtful(kernel, call)
    # NumPy's mean and its kin take no weights, so then the kernel is their only definition.
    return not kernel._describes_only or _gets_weights(call, plan)


def _is_estimate_doubtful(kernel: Kernel, call: Call) -> bool:
    if not kernel._is_traced:
        return False
    counts = np.ones(kernel.n, np.int64) if call.counts is None else call.counts
    return bool(np.any(kernel.cautions(kernel.tally(counts[np.newaxis]))[DOUBTFUL]))


def _binds_to_other_rows(bind: Statistic, kernel: Kernel, call: Call, plan: Plan) -> bool:
    """False if the fixed arguments need the rows in their own number and order."""

    def value(index: Array) -> Array:
        weights = {} if call.sample_weight is None else {"sample_weight": call.weights_of(index)}
        return estimate_of(bind(*call.data.take(index), **weights))

    try:
        _, *reordered = map(value, perturbed_indices(call, plan))
    except (ValueError, IndexError):
        return False
    return all(np.allclose(each, estimate_of(kernel), equal_nan=True) for each in reordered)


def _gets_weights(call: Call, plan: Plan) -> bool:
    draws_weights = plan.scheme.yields == "weights" and call.form.stype == "data"
    return draws_weights or call.sample_weight is not None


def _invoker(statistic: Statistic, call: Call, plan: Plan) -> Invoker:
    _check_form(call, plan)
    keyword = weight_keyword(statistic)
    kwargs = dict(call.form.kwargs)
    if _needs_axis(statistic, call):
        kwargs.setdefault("axis", 0)  # That of the rows, in one resample.
    passed = list(kwargs)
    if _gets_weights(call, plan):
        if keyword is None:
            raise TypeError(
                "This run gives the statistic row weights, but it does not take them. Add a "
                "sample_weight parameter, wrap it in rk.statistic.traced, use a built-in statistic, or use "
                'stype="w". np.mean and its kin take weights only for a column of numbers with no '
                "missing values."
            )
        passed.append(keyword)
    if call.form.pass_rng:
        passed.append("rng")
    if call.form.vectorized and call.form.stype == "data":
        passed.append("axis")
    check_arguments(statistic, call, dict.fromkeys(passed))
    return Invoker(statistic, call, kwargs, keyword)


def _pinned_invoker(statistic: Pinned, call: Call, plan: Plan) -> Invoker:
    return _invoker(statistic(), call, plan)


def _needs_axis(statistic: Statistic, call: Call) -> bool:
    """Whether it has an ``axis`` with no default, as functions written for SciPy do."""
    if call.form.stype != "data":
        return False
    function = statistic.statistic if isinstance(statistic, PerGroup) else statistic
    axis = free_axis(function, len(call.own_data))
    return axis is not None and axis.default is axis.empty


def _check_form(call: Call, plan: Plan) -> None:
    kind, stype = plan.scheme.yields, call.form.stype
    if (kind == "weights" and stype == "i") or (kind == "data" and stype != "data"):
        raise ValueError(
            f"The {plan.scheme.describe()} draws {kind}, not rows, so it cannot give "
            f"stype={stype!r}. Write the statistic for the data, and drop stype=."
        )

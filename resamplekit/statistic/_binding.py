"""Choosing the fastest valid way to evaluate one statistic, and computing its estimate."""

from dataclasses import replace
from typing import Any

import numpy as np

from resamplekit._types import Statistic
from resamplekit.schemes._plan import Plan
from resamplekit.statistic._call import Call
from resamplekit.statistic._kernel import Kernel, estimate_of, offer, unwrap
from resamplekit.statistic._outputs import Layout, read_output
from resamplekit.statistic._parts import (
    Batch,
    Invoker,
    KernelPart,
    Part,
    PlainPart,
    VectorizedPart,
    check_batch_axis,
)
from resamplekit.statistic._signature import (
    check_arguments,
    check_fixed_weights,
    parameters_of,
    weight_keyword,
)

_TRIAL = 3


def bind_part(statistic: Statistic, call: Call, plan: Plan, R: int) -> Part:
    check_fixed_weights(statistic, call)
    if (kernel := _kernel(statistic, call, plan)) is not None:
        estimate = estimate_of(kernel)
        return KernelPart(estimate.ravel(), Layout(estimate.shape, kernel.labels), kernel)
    invoke = _invoker(statistic, call, plan)
    if call.form.vectorized:
        return _vectorized(invoke, plan)
    estimating = plan.perturbed(plan.scheme, "estimate")
    plain = PlainPart(*read_output(invoke(*call.original(plan), estimating, 0)), invoke)
    return _try_vectorizing(plain, plan, R) if call.form.vectorized is None else plain


def _kernel(statistic: Statistic, call: Call, plan: Plan) -> Kernel | None:
    bind, form = offer(statistic, "bind_kernel"), call.form
    if bind is None or form.stype != "data" or form.pass_rng or plan.scheme.yields == "data":
        return None
    if call.data.independent:
        if offer(statistic, "paired"):
            raise ValueError("This statistic takes its arguments row by row. Drop paired=False.")
        return None
    keywords = {**unwrap(statistic)[1], **form.kwargs}
    if call.sample_weight is not None:
        keywords["sample_weight"] = call.sample_weight
    try:
        return bind(*call.data.originals(), **keywords)
    except TypeError:
        check_arguments(statistic, call, keywords)
        raise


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
                'sample_weight parameter, use a built-in statistic, or use stype="w".'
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
    whole = np.arange(plan.design.n)[np.newaxis]
    values, layout = read_output(invoke(*invoke.call.stacked(plan, whole, "rows"), plan, 0), lead=1)
    check_batch_axis(values, 1)
    return VectorizedPart(values[0], layout, invoke)


def _try_vectorizing(plain: PlainPart, plan: Plan, R: int) -> PlainPart:
    """Use ``axis=1`` if the data are plain vectors and a trial agrees with plain calls."""
    invoke = plain.invoke
    if not _may_vectorize(invoke, plan) or R <= _TRIAL:
        return plain
    batched = replace(invoke, kwargs={**invoke.kwargs, "axis": 1})
    candidate = VectorizedPart(plain.estimate, plain.layout, batched)
    # A batch as long as an axis of the output could hide a transposed result.
    size = next(size for size in range(_TRIAL, R + 99) if size not in plain.layout.shape)
    trial = Batch(plan, range(min(size, R)))
    try:
        with np.errstate(all="ignore"):
            got, expected = candidate.evaluate(trial), plain.evaluate(trial)
    except Exception:
        return plain
    agree = np.isfinite(expected).any() and np.allclose(got, expected, 1e-12, 0, equal_nan=True)
    return candidate if agree else plain


def _may_vectorize(invoke: Invoker, plan: Plan) -> bool:
    call = invoke.call
    return (
        call.form.stype == "data"
        and not call.form.pass_rng
        and plan.scheme.yields == "rows"
        and "axis" in (parameters_of(invoke.function) or {})
        and "axis" not in {**unwrap(invoke.function)[1], **invoke.kwargs}
        and all(type(data) is np.ndarray and data.ndim == 1 for data in call.data.originals())
    )

"""A statistic's fixed arguments, which stay put while the rows are drawn."""

import functools
from collections.abc import Iterator, Mapping, Sized
from types import FunctionType
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.schemes import Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._protocol import Wrapper


def check_fixed_weights(statistic: Statistic, call: Call) -> None:
    """Refuse weights that would stay put while the rows move."""
    fixed = _given(statistic, call)[1]
    weights = fixed.get("weights") if call.form.stype == "data" else None
    is_sequence = isinstance(weights, Sized) and not isinstance(weights, str)
    if fixed.get("sample_weight") is not None or (
        is_sequence and len(fixed["weights"]) == call.data.n
    ):
        raise ValueError(
            "Weights in kwargs or a partial would stay put while the rows move. "
            "Pass them as boot(..., sample_weight=), so that they travel with their rows."
        )


def per_row_arguments(statistic: Statistic, call: Call, plan: Plan) -> dict[str, Any]:
    """The fixed arguments, defaults included, that are as long as data whose rows will move."""
    if call.form.stype != "data" or plan.scheme.yields != "rows":
        return {}
    function, fixed = _given(statistic, call)
    if isinstance(function, FunctionType):
        fixed = _defaults(function) | fixed
    return {name: value for name, value in fixed.items() if _has_length(value, call.data.sizes)}


def perturbed_indices(call: Call, plan: Plan) -> Iterator[Array]:
    """The rows without each sample's last, and then all of them in a few other orders."""
    sizes = call.data.sizes
    yield np.delete(np.arange(call.data.n), np.cumsum(sizes) - 1)
    sample = np.repeat(np.arange(len(sizes)), sizes)
    for uniforms in plan.stream.child("probes").uniforms(range(3), call.data.n):
        yield np.lexsort((uniforms, sample))


def _given(statistic: Statistic, call: Call) -> tuple[Statistic, dict[str, Any]]:
    """The innermost function, and all that ``kwargs=`` and the partials around it fix."""
    fixed = dict(call.form.kwargs)
    while True:
        if isinstance(statistic, Wrapper):
            statistic = statistic.statistic
        elif isinstance(statistic, functools.partial):
            placed = {f"number {j} of the partial": value for j, value in enumerate(statistic.args)}
            fixed = placed | statistic.keywords | fixed
            statistic = statistic.func
        else:
            return statistic, fixed


def _defaults(function: FunctionType) -> dict[str, Any]:
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    values = function.__defaults__ or ()
    positional = dict(zip(reversed(names), reversed(values), strict=False))
    return positional | (function.__kwdefaults__ or {})


def _has_length(value: Any, sizes: tuple[int, ...]) -> bool:
    if isinstance(value, Mapping):
        return any(_has_length(item, sizes) for item in value.values())
    if isinstance(value, list | tuple | range):
        return len(value) in sizes
    shape = getattr(value, "shape", ())
    return isinstance(shape, tuple) and len(shape) > 0 and shape[0] in sizes

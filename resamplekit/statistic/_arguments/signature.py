"""Mistakes that show in a statistic's signature, caught before it is called."""

import functools
import inspect
from collections.abc import Iterator, Mapping, Sized
from types import FunctionType
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.schemes import Plan
from resamplekit.statistic._arguments.call import Call


def parameters_of(statistic: Statistic) -> Mapping[str, inspect.Parameter] | None:
    """None for a callable, such as a C function, that does not tell."""
    try:
        return inspect.signature(statistic).parameters
    except (TypeError, ValueError):
        return None


def positional_count(statistic: Statistic) -> int:
    """How many arguments it needs by position."""
    parameters = (parameters_of(statistic) or {}).values()
    return sum(p.kind <= p.POSITIONAL_OR_KEYWORD and p.default is p.empty for p in parameters)


def weight_keyword(statistic: Statistic) -> str | None:
    """The keyword under which the statistic takes row weights, if any."""
    parameters = parameters_of(statistic)
    if parameters is None or "sample_weight" in parameters:
        return "sample_weight"
    if "weights" in parameters:
        return "weights"
    is_open = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return "sample_weight" if is_open else None


def check_fixed_weights(statistic: Statistic, call: Call) -> None:
    """Refuse weights that would stay put while the rows move."""
    fixed = dict(call.form.kwargs)
    while isinstance(statistic, functools.partial):
        fixed = {**statistic.keywords, **fixed}
        statistic = statistic.func
    other = fixed.get("weights") if call.form.stype == "data" else None
    per_row = isinstance(other, Sized) and not isinstance(other, str) and len(other) == call.data.n
    if per_row or fixed.get("sample_weight") is not None:
        raise ValueError(
            "Weights in kwargs or a partial would stay put while the rows move. "
            "Pass them as boot(..., sample_weight=), so that they travel with their rows."
        )


def per_row_arguments(statistic: Statistic, call: Call, plan: Plan) -> list[str]:
    """The fixed arguments, defaults included, that are as long as data whose rows will move."""
    if call.form.stype != "data" or plan.scheme.yields != "rows":
        return []
    fixed = dict(call.form.kwargs)
    while isinstance(statistic, functools.partial):
        placed = {f"number {j} of the partial": value for j, value in enumerate(statistic.args)}
        fixed, statistic = {**placed, **statistic.keywords, **fixed}, statistic.func
    if isinstance(statistic, FunctionType):
        names = statistic.__code__.co_varnames[: statistic.__code__.co_argcount]
        defaults = zip(names[::-1], (statistic.__defaults__ or ())[::-1], strict=False)
        fixed = {**dict(defaults), **(statistic.__kwdefaults__ or {}), **fixed}
    return [name for name, value in fixed.items() if _has_length(value, call.data.sizes)]


def perturbed_indices(call: Call, plan: Plan) -> Iterator[Array]:
    """The rows without each sample's last, and then in a few other orders."""
    sizes, n = call.data.sizes, call.data.n
    yield np.delete(np.arange(n), np.cumsum(sizes) - 1)
    sample = np.repeat(np.arange(len(sizes)), sizes)
    for uniforms in plan.stream.child("probes").uniforms(range(3), n):
        yield np.lexsort((uniforms, sample))


def _has_length(value: Any, sizes: tuple[int, ...]) -> bool:
    if isinstance(value, Mapping):
        return any(_has_length(item, sizes) for item in value.values())
    shape = (
        (len(value),) if isinstance(value, list | tuple | range) else getattr(value, "shape", ())
    )
    return isinstance(shape, tuple) and len(shape) > 0 and shape[0] in sizes


def check_arguments(statistic: Statistic, call: Call, keywords: Mapping[str, Any]) -> None:
    """Raise, with the likely cure, if the statistic cannot take what it would be given."""
    try:  # A decorator may change the arguments, so the outermost signature is the one that counts.
        signature = inspect.signature(statistic, follow_wrapped=False)
    except (TypeError, ValueError):
        return
    count = len(call.data.members) + (call.form.stype != "data")
    if (problem := _misfit(signature, count, keywords)) is None:
        return
    if call.form.stype == "data" and _misfit(signature, count + 1, keywords) is None:
        cure = (
            'If it is in R\'s form statistic(data, i), pass stype="i" (or "f" or "w"). If it takes '
            "several samples, pass them as a tuple. Fixed arguments go in kwargs=."
        )
    elif call.form.stype != "data" and _misfit(signature, count - 1, keywords) is None:
        cure = "It takes the resampled data alone, so drop stype=."
    elif isinstance(call.form.columns, list | tuple) and _misfit(signature, 1, keywords) is None:
        cure = "columns= gives it one argument for each column. For several outcomes, run each."
    else:
        cure = "A tuple of data becomes several arguments; fixed ones go in kwargs=."
    given = f"{count} argument(s)" + "".join(f", {name}=" for name in keywords)
    raise TypeError(f"The statistic cannot be called with {given}: {problem}. {cure}")


def _misfit(signature: inspect.Signature, count: int, keywords: Mapping[str, Any]) -> str | None:
    try:
        signature.bind(*[None] * count, **keywords)
    except TypeError as error:
        return str(error)
    return None

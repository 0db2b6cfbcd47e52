"""What a statistic's signature says: which arguments it needs, and which it can take."""

import functools
import inspect
from collections.abc import Mapping
from typing import Any

from resamplekit._types import Statistic
from resamplekit.statistic._arguments.call import Call


def parameters_of(statistic: Statistic) -> Mapping[str, inspect.Parameter] | None:
    """None for a callable, such as a C function, that does not tell."""
    try:
        return inspect.signature(statistic).parameters
    except (TypeError, ValueError):
        return None


def positional_count(statistic: Statistic) -> int:
    """How many arguments it needs by position, besides any ``axis``."""
    parameters = (parameters_of(statistic) or {}).values()
    positional = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    return sum(p.default is p.empty and p.name != "axis" for p in positional)


def weight_keyword(statistic: Statistic) -> str | None:
    """The keyword under which the statistic takes row weights, if any."""
    parameters = parameters_of(statistic)
    if parameters is None or "sample_weight" in parameters:
        return "sample_weight"
    if "weights" in parameters:
        return "weights"
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return "sample_weight" if takes_any else None


def free_axis(statistic: Statistic, count: int) -> inspect.Parameter | None:
    """Its ``axis`` parameter, unless a partial or one of `count` arguments has filled that."""
    parameters = parameters_of(statistic) or {}
    if "axis" not in parameters:
        return None
    axis = parameters["axis"]
    if axis.kind is not axis.KEYWORD_ONLY and "axis" in list(parameters)[:count]:
        return None
    while isinstance(statistic, functools.partial):
        if "axis" in statistic.keywords:
            return None
        statistic = statistic.func
    return axis


def check_arguments(statistic: Statistic, call: Call, keywords: Mapping[str, Any]) -> None:
    """Raise, with the likely cure, if the statistic cannot take what it would be given."""
    try:  # A decorator may change the arguments, so the outermost signature is the one that counts.
        signature = inspect.signature(statistic, follow_wrapped=False)
    except (TypeError, ValueError):
        return
    count = len(call.data.members)
    if call.form.stype != "data":
        count += 1
    problem = _mismatch(signature, count, keywords)
    if problem is None:
        return
    given = f"{count} argument(s)" + "".join(f", {name}=" for name in keywords)
    cure = _likely_cure(signature, count, keywords, call)
    raise TypeError(f"The statistic cannot be called with {given}: {problem}. {cure}")


def _likely_cure(
    signature: inspect.Signature, count: int, keywords: Mapping[str, Any], call: Call
) -> str:
    def takes(other_count: int) -> bool:
        return _mismatch(signature, other_count, keywords) is None

    if call.form.vectorized and call.form.stype == "data" and "axis" not in signature.parameters:
        return "With vectorized=True it needs an axis parameter. Add one, or drop vectorized=."
    if call.form.stype == "data" and takes(count + 1):
        return (
            'If it is in R\'s form statistic(data, i), pass stype="i" (or "f" or "w"). If it takes '
            "several samples, pass them as a tuple. Fixed arguments go in kwargs=."
        )
    if call.form.stype != "data" and takes(count - 1):
        return "It takes the resampled data alone, so drop stype=."
    if isinstance(call.form.columns, list | tuple) and takes(1):
        return "columns= gives it one argument for each column. For several outcomes, run each."
    return "A tuple of data becomes several arguments; fixed ones go in kwargs=."


def _mismatch(signature: inspect.Signature, count: int, keywords: Mapping[str, Any]) -> str | None:
    try:
        signature.bind(*[None] * count, **keywords)
    except TypeError as error:
        return str(error)
    return None

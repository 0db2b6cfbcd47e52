"""Finding what a statistic adds over the partitions of a Dask frame, or saying why it does not."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Statistic
from resamplekit.data import as_numbers
from resamplekit.statistic import (
    Additive,
    AdditiveKernel,
    Summands,
    name_of,
    protocol_attribute,
    unwrap,
)
from resamplekit.stats._means import total
from resamplekit.stats._twins import find_twin, twin_of

_TRIAL_DATA = np.array([0.0, 1.0])


class AdditiveCall(NamedTuple):
    """With the keywords fixed. Both take the data and ``sample_weight=``."""

    summands: Callable[..., Summands]
    bind: Callable[..., AdditiveKernel]


def as_additive(statistic: Statistic, columns: int, kwargs: Mapping[str, Any]) -> AdditiveCall:
    """Raises now, and not on a worker, if it does not add or its arguments do not fit."""
    function, keywords = unwrap(statistic)
    keywords = {**keywords, **kwargs}
    if "sample_weight" in keywords:
        raise ValueError("Pass sample_weight= to boot itself, as the name of a column.")
    if function is np.sum:  # It has no twin, since in memory it is called plainly.
        function = total
    additive = protocol_attribute(function, "_additive") or _of_twin(function, keywords)
    if additive is None:
        raise TypeError(
            f"{name_of(statistic, 'This statistic')} needs all the rows at once, but a Dask frame is "
            "read one partition at a time, and only sums are kept. Use a function of sums from "
            "rk.stats or rk.metrics, such as a mean, a variance, a loss or a confusion metric; wrap "
            "yours in rk.statistic.traced, or write it with rk.statistic.from_means; or call "
            ".compute() on the frame."
        )
    try:
        additive.signature.bind(*range(columns), **keywords)
    except TypeError as error:
        raise TypeError(
            f"{name_of(statistic)} cannot take {columns} column(s) and these keywords: {error}. "
            "Name its arguments with columns=."
        ) from None
    options = _keyword_defaults(additive.signature) | keywords
    return AdditiveCall(partial(additive.summands, **options), partial(additive.bind, **keywords))


def _keyword_defaults(signature: inspect.Signature) -> dict[str, Any]:
    return {
        name: parameter.default
        for name, parameter in signature.parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY and parameter.default is not parameter.empty
    }


def _of_twin(function: Statistic, keywords: dict[str, Any]) -> Additive | None:
    """Another library's function of one vector adds if the kernel that stands in for it does."""
    twin = find_twin(function)
    if twin is None:
        return None
    if twin.arguments > 1:
        raise TypeError(
            f"On a Dask frame, {name_of(function)} cannot be passed as it is, since it must see the "
            "rows of a degenerate resample. If it is a confusion metric, a loss or a regression "
            "error, take its namesake from rk.metrics, such as rk.metrics.f1. Metrics of ranks need "
            "all the rows at once: call .compute() on the frame."
        )
    bind = partial(_bind_twin, function)
    kernel = bind(_TRIAL_DATA)
    if not isinstance(kernel, AdditiveKernel):
        return None
    with_keywords = bind(_TRIAL_DATA, **keywords)
    if with_keywords is None or with_keywords._describes_only:
        raise TypeError(
            f"On a Dask frame, {name_of(function)} cannot take the keywords {keywords}. Drop them, "
            "or call .compute() on the frame."
        )
    return Additive(kernel._summands, bind, inspect.signature(bind))


def _bind_twin(function: Statistic, x: Any, **keywords: Any) -> Any:
    # Sums are kept in double precision, whatever the column's type.
    return protocol_attribute(twin_of(function), "bind_kernel")(as_numbers(x, "x"), **keywords)

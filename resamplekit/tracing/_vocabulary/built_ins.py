"""Our own statistics and metrics, and their twins in other libraries, which bring their kernels."""

import inspect
from functools import partial
from typing import Any

import numpy as np

from resamplekit import metrics, stats
from resamplekit._types import Statistic
from resamplekit.statistic import (
    Kernel,
    Summands,
    estimate_of,
    facts_of,
    protocol_attribute,
)
from resamplekit.tracing._program.cost import is_short
from resamplekit.tracing._program.resamples import Subset
from resamplekit.tracing._program.steps import BuiltIn, Output
from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._stand_in import Rule
from resamplekit.tracing._values.rows import Rows, joined, lined_up
from resamplekit.tracing._values.summaries import Number, Table
from resamplekit.tracing._vocabulary.table import family

_MOST_CLASSES = 64
# Nanoseconds that a plain call takes, at the least.
_OWN_CALL = 30_000
_TWIN_CALL = 500_000


@family
def _with_kernel(candidate: Any) -> Rule | None:
    name = str(getattr(candidate, "__name__", ""))
    if any(
        name in module.__all__ and vars(module)[name] is candidate for module in (stats, metrics)
    ):
        return (
            partial(built_in, candidate) if protocol_attribute(candidate, "bind_kernel") else None
        )
    if stats.find_twin(candidate) is not None:
        return partial(_of_twin, candidate)
    return None


def _of_twin(function: Statistic, /, *arguments: Any, **options: Any) -> Any:
    """Its kernel takes the data by position, and all else by name."""
    twin = stats.find_twin(function)
    assert twin is not None
    named = inspect.signature(function).bind(*arguments, **options).arguments
    data = [named.pop(name) for name in list(named)[: twin.arguments]]
    return built_in(stats.twin_of(function), *data, is_twin=True, **named)


def built_in(
    statistic: Statistic, /, *arguments: Any, is_twin: bool = False, **options: Any
) -> Any:
    """`is_twin` is whether a plain call runs in another library, and not on this kernel."""
    given = [each for each in (*arguments, *options.values()) if isinstance(each, Rows)]
    subset, bind = _rows_and_binder(statistic, given)
    tape = given[0].tape
    if is_twin and is_short(_TWIN_CALL, tape.calls):
        raise UntraceableError("so few calls would not repay compiling a kernel")
    data = [_data(each, given[0]) for each in arguments]
    keywords = {name: _data(each, given[0]) for name, each in options.items()}
    if isinstance(options.get("sample_weight"), Rows):
        options["sample_weight"].notice_weights()
    if tape.sample_weight is not None:
        keywords["sample_weight"] = _weights(keywords.get("sample_weight"), given, subset)
    kernel = bind(*data, **keywords)
    if kernel is None or kernel._describes_only:
        raise UntraceableError(f"no kernel serves {statistic.__name__} with these arguments")
    tape.plain_nanoseconds += (_TWIN_CALL if is_twin else _OWN_CALL) + 20 * len(
        subset.rows
    ) * tape.scale

    estimate = estimate_of(kernel)
    classes = _classes(given) if statistic.__module__.startswith(metrics.__name__) else ()
    summands = _summands(statistic, data, keywords, given) if tape.is_partition else None
    scale = _scale(kernel, estimate.size, given)
    place = tape.record(
        BuiltIn((), subset, estimate.size, np.nan, kernel, scale, classes, summands)
    )
    outputs = [tape.record(Output((place,), j)) for j in range(estimate.size)]
    numbers = [Number(tape, tape.typed(output, np.float64(1))) for output in outputs]
    return _presented(kernel.present(estimate), numbers)


def _rows_and_binder(statistic: Statistic, given: list[Rows]) -> tuple[Subset, Any]:
    if not all(each.is_fixed and each.mask is None for each in given):
        raise UntraceableError(f"{statistic.__name__} gets rows that depend on a statistic of them")
    of_samples = protocol_attribute(statistic, "bind_samples")
    if of_samples is not None:
        return joined([each.as_array() for each in given]).subset, of_samples
    return lined_up(given).subset, protocol_attribute(statistic, "bind_kernel")


def _data(argument: Any, rows: Rows) -> Any:
    if isinstance(argument, Rows):
        return argument.read()
    constant = np.asarray(argument)
    if constant.dtype == object and argument is not None:
        raise UntraceableError("an option of a built-in statistic depends on the data")
    if constant.shape[:1] == (len(rows.data),):
        raise UntraceableError("a fixed argument has a value for each row")
    return argument


def _weights(own: Any, given: list[Rows], subset: Subset) -> Any:
    tape = given[0].tape
    if subset.is_joined and not given[0].subset.is_joined:
        return tuple(tape.weights_of(each.subset) for each in given)
    weights: Any = tape.weights_of(subset)
    return weights if own is None else weights * np.asarray(own)


def _classes(given: list[Rows]) -> tuple[Subset, ...]:
    """The rows of each label. A metric on a resample that lacks one may average over fewer."""
    classes = []
    for rows in given:
        values = np.asarray(rows.data)
        if values.ndim == 1 and (values.dtype.kind != "f" or (values == np.rint(values)).all()):
            codes = np.unique(values, return_inverse=True)[1]
            if codes.max() < _MOST_CLASSES:
                classes += [rows.subset.where(codes == code) for code in range(codes.max() + 1)]
            elif values.dtype.kind not in "iuf":
                raise UntraceableError(f"a metric has more than {_MOST_CLASSES} classes")
    return tuple(classes)


def _scale(kernel: Kernel, size: int, given: list[Rows]) -> float:
    """That of its range if it has one, or else that of the data."""
    if all(np.isfinite(facts.range).all() for facts in facts_of(kernel, size)):
        return 1.0
    arrays = [np.asarray(each.data) for each in given]
    sizes = [np.nanmax(np.abs(x.astype(float))) for x in arrays if x.dtype.kind in "iuf"]
    return float(max(sizes, default=1.0))


def _summands(
    statistic: Statistic, data: list[Any], keywords: dict[str, Any], given: list[Rows]
) -> Summands | None:
    if given[0].subset.source is not None or given[0].subset.is_joined:
        raise UntraceableError(f"on a Dask frame, {statistic.__name__} must get all the rows")
    options = {name: value for name, value in keywords.items() if name != "sample_weight"}
    call = stats.as_additive(statistic, len(data), options)
    return call.summands(*data, sample_weight=keywords.get("sample_weight"))


def _presented(plain: Any, numbers: list[Number]) -> Any:
    if isinstance(plain, dict):
        return dict(zip(plain, numbers, strict=True))
    return Table.like(plain, numbers) if np.ndim(plain) else numbers[0]

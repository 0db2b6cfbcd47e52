"""Standard errors that the user or the statistic supplies: as outputs, or by a function."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.engine import StandardErrors, resample
from resamplekit.errors import held_warnings
from resamplekit.result import Run, find, names_at
from resamplekit.statistic import parameters_of, protocol_attribute

Errors = str | list[str] | Mapping[str, str] | Callable[..., Any] | None

LOST_BY_MAP = (
    "The statistic's own standard errors do not pass through map, so they were not used. To use "
    "them, take the interval before map, and apply a monotone function to its limits."
)


def without_errors(run: Run, given: Errors) -> Run:
    """The outputs that get an interval, which are not those that hold standard errors."""
    if given is None or callable(given):
        return run
    if isinstance(given, Mapping):
        kept = list(names_at(run.names, find(run.names, list(given))))
    else:
        errors = _named(run, given).names
        kept = [name for name in run.names if name not in errors]
    if not kept:
        raise ValueError(
            f"{given!r} names every output, so no estimate is left. The statistic must return both "
            "the estimate and its standard error."
        )
    if tuple(kept) == run.names:
        return run
    return run.pick(kept[0] if len(kept) == 1 else kept)


def supplied_errors(run: Run, given: Errors, are_variances: bool) -> StandardErrors:
    """`run` has been through `without_errors`."""
    errors = _evaluated(run, given) if callable(given) else _named(run, given)
    se0, se = _aligned(errors, run)
    if (se0 < 0).any():
        keyword = "var" if are_variances else "se"
        raise ValueError(
            f"{keyword}= is negative for the full data ({se0[se0 < 0][0]:g}). Check what it refers to."
        )
    with np.errstate(invalid="ignore"):
        se = np.where(se < 0, np.nan, se)
    if are_variances:
        se0 = np.sqrt(se0)
        se = np.sqrt(se)
    return StandardErrors(se0, se, ("a supplied formula",) * len(se0))


def own_errors(run: Run) -> StandardErrors:
    """Those of a statistic that offers ``standard_error``, such as a model's refit."""
    whole = run.whole or run
    function = _error_function(run)
    errors = whole.remember("own errors", lambda: _evaluated(whole, function))
    source = protocol_attribute(function, "source") or "the statistic's own formula"
    return StandardErrors(*_aligned(errors, run), (source,) * len(run.names))


def offers_errors(run: Run) -> bool:
    """Whether the statistic gives standard errors for these outputs."""
    return bool(_error_function(run)) and not _is_mapped(run)


def errors_are_slow(run: Run) -> bool:
    """Whether they cost many times what the estimates do, as a batched model's do."""
    return bool(protocol_attribute(_error_function(run), "_is_slow"))


def errors_give_a_pivot(run: Run) -> bool:
    """Whether they are those of least squares, which do not move with the estimates."""
    return offers_errors(run) and bool(protocol_attribute(_error_function(run), "_is_linear"))


def are_of_a_model(run: Run) -> bool:
    """Whether the outputs are a refit's own estimates, which -1, 0 and 1 do not bound."""
    return offers_errors(run) and bool(protocol_attribute(_error_function(run), "_is_refit"))


def lost_errors(run: Run) -> bool:
    """Whether the statistic gives standard errors, but only for the outputs before a `map`."""
    return bool(_error_function(run)) and _is_mapped(run)


def _error_function(run: Run) -> Any:
    evaluator: Any = (run.whole or run).evaluator
    if evaluator is None:
        return None
    return protocol_attribute(evaluator.statistic, "standard_error")


def _is_mapped(run: Run) -> bool:
    evaluator = (run.whole or run).evaluator
    return evaluator is not None and bool(evaluator.steps)


def _named(run: Run, given: Any) -> Run:
    """The outputs that hold the standard errors."""
    names = list(given.values()) if isinstance(given, Mapping) else given
    listed = names if isinstance(names, list) else [names]
    if not all(isinstance(name, str) for name in listed):
        raise TypeError(
            "se= and var= take an output's name, never its position; or a dict from each estimate's "
            f"name to such a name; or a function of the resample. The outputs are {run.names}."
        )
    return (run.whole or run).pick(names)


def _evaluated(run: Run, function: Callable[..., Any]) -> Run:
    """The function on the same resamples, with those of the statistic's keywords that it names."""
    purpose = "A function for the standard error"
    call = run.need_call(purpose)
    plan = run.need_plan(purpose)
    parameters = parameters_of(function) or {}
    kwargs = {key: value for key, value in call.form.kwargs.items() if key in parameters}
    pass_rng = call.form.pass_rng and "rng" in parameters
    form = replace(call.form, kwargs=kwargs, pass_rng=pass_rng, vectorized=None)
    with held_warnings():  # The notes on the design are among the interval's already.
        return resample(function, replace(call, form=form), plan, run.R, run.settings.unsaved)


def _aligned(errors: Run, run: Run) -> tuple[Array, Array]:
    """The estimates' errors and the replicates', in the order of the run's outputs."""
    if set(run.names) <= set(errors.names):
        errors = errors.pick(list(run.names))
    if len(errors.names) != len(run.names):
        raise ValueError(
            f"There are {len(errors.names)} standard error(s) for the {len(run.names)} outputs "
            f'{run.names}. Give one each, or pick an output first: result["name"].'
        )
    return errors.t0, errors.t

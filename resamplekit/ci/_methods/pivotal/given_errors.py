"""Standard errors that the user or the statistic supplies: as outputs, or by a function."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.engine import StandardErrors, resample
from resamplekit.errors import Note, held_warnings
from resamplekit.result import Run, find, names_at
from resamplekit.statistic import parameters_of, protocol_attribute

Errors = str | list[str] | Mapping[str, str] | Callable[..., Any] | None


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
        raise ValueError(f"{given!r} names every output, so no estimate is left. Return both.")
    return run if (*kept,) == run.names else run.pick(kept[0] if len(kept) == 1 else kept)


def supplied_errors(run: Run, given: Errors, are_variances: bool) -> StandardErrors:
    """`run` has been through `without_errors`."""
    errors = _evaluated(run, given) if callable(given) else _named(run, given)
    (first, rest), keyword = _aligned(errors, run), "var" if are_variances else "se"
    if (first < 0).any():
        raise ValueError(f"{keyword}= is negative for the full data. Check what it refers to.")
    with np.errstate(invalid="ignore"):
        se0, se = (
            np.sqrt(x) if are_variances else np.where(x < 0, np.nan, x) for x in (first, rest)
        )
    return StandardErrors(se0, se, ("a supplied formula",) * len(se0))


def own_errors(run: Run) -> StandardErrors | None:
    """Those of a statistic that offers ``standard_error``, such as a model's refit."""
    whole = run.whole or run
    if not offers_errors(run):
        return None
    function = protocol_attribute(whole.evaluator.statistic, "standard_error")  # type: ignore[arg-type, union-attr]
    errors = whole.remember("own errors", lambda: _evaluated(whole, function))
    source = protocol_attribute(function, "source") or "the statistic's own formula"
    return StandardErrors(*_aligned(errors, run), (source,) * len(run.names))


def offers_errors(run: Run) -> bool:
    evaluator: Any = (run.whole or run).evaluator
    return bool(
        evaluator
        and not evaluator.steps
        and protocol_attribute(evaluator.statistic, "standard_error")
    )


def lost_errors(run: Run) -> list[Note]:
    """A note if the statistic offers standard errors, but not for these outputs."""
    evaluator = (run.whole or run).evaluator
    if (
        not evaluator
        or not evaluator.steps
        or not protocol_attribute(evaluator.statistic, "standard_error")  # type: ignore[arg-type]
    ):
        return []
    text = (
        "The statistic's own standard errors do not pass through map, so they were not used. To use "
        "them, take the interval before map, and apply a monotone function to its limits."
    )
    return [Note(text)]


def _named(run: Run, given: Any) -> Run:
    names = list(given.values()) if isinstance(given, Mapping) else given
    if not all(isinstance(name, str) for name in (names if isinstance(names, list) else [names])):
        raise TypeError(
            "se= and var= take an output's name, never its position; or a dict from each estimate's "
            f"name to such a name; or a function of the resample. The outputs are {run.names}."
        )
    return (run.whole or run).pick(names)


def _evaluated(run: Run, function: Callable[..., Any]) -> Run:
    """The function on the same resamples, with those of the statistic's keywords that it names."""
    purpose = "A function for the standard error"
    call, named = run.need_call(purpose), parameters_of(function) or {}
    kwargs = {key: value for key, value in call.form.kwargs.items() if key in named}
    pass_rng = call.form.pass_rng and "rng" in named
    form = replace(call.form, kwargs=kwargs, pass_rng=pass_rng, vectorized=None)
    plan, settings = run.need_plan(purpose), run.settings.unsaved
    with held_warnings():  # Doubts about the design are in the interval's notes already.
        return resample(function, replace(call, form=form), plan, run.R, settings)


def _aligned(errors: Run, run: Run) -> tuple[Array, Array]:
    if set(run.names) <= set(errors.names):
        errors = errors.pick(list(run.names))
    if len(errors.names) != len(run.names):
        raise ValueError(
            f"There are {len(errors.names)} standard error(s) for the {len(run.names)} outputs "
            f'{run.names}. Give one each, or pick an output first: run["name"].'
        )
    return errors.t0, errors.t

"""Whether replicate r of one run and of another come from the same rows of the same data."""

from collections.abc import Mapping
from typing import NoReturn

import numpy as np

from resamplekit._types import Array
from resamplekit.data import digest
from resamplekit.result import Run, rows_digest
from resamplekit.schemes import Plan, by_appearance, identify

_COMPARED_DRAWS = 2


def check_paired(runs: Mapping[str, Run]) -> None:
    """Raise unless all the runs draw rows or their weights, and the same ones."""
    for name, run in runs.items():
        _check_draws_rows(name, run)
    (first_name, first), *others = runs.items()
    for name, run in others:
        difference = _difference(first, run)
        if difference is not None:
            _refuse(first_name, name, difference)
    labelled = {name: rows_digest(run) for name, run in runs.items()}
    name_of = {labels: name for name, labels in labelled.items() if labels is not None}
    if len(name_of) > 1:
        one, other, *_ = name_of.values()
        _refuse(
            one,
            other,
            "their rows have other labels, or another order, as when each model dropped its own "
            "missing values. Drop the incomplete rows first, and give both the same frame",
        )


def _refuse(first: str, second: str, reason: str) -> NoReturn:
    raise ValueError(f"{first!r} and {second!r} are not from the same resamples: {reason}.")


def _check_draws_rows(name: str, run: Run) -> None:
    plan = run.plan
    if plan is None:
        reason = "was made from replicates alone, so its resamples are unknown"
        cure = "Stack the replicates yourself, and pass them to BootResult.from_replicates."
    elif run.imputations is not None:
        reason = "is imputed, and separate imputations are not of the same completed data"
        cure = "Give rk.boot_imputed a dict of statistics."
    elif run.predicts:
        reason = "holds predictions, and two such runs with one seed share their new errors"
        cure = 'Predict all the rows in one call, or combine results of kind="mean".'
    elif plan.one_pass:
        reason = "is from a Dask frame, whose rows cannot be compared"
        cure = "Give rk.boot a dict of statistics."
    elif plan.scheme.yields == "data":
        reason = (
            f"is from the {plan.scheme.describe()}, which draws errors and not rows. Two such runs with "
            "one seed share those errors, so a function of both would get a false standard error"
        )
        cure = 'Resample rows, as method="cases" does, or compute both in one statistic.'
    else:
        return
    raise ValueError(f"{name!r} {reason}. {cure}")


def _difference(first: Run, second: Run) -> str | None:
    a = first.need_plan("Combining")
    b = second.need_plan("Combining")
    if (a.design.n, a.design.sizes) != (b.design.n, b.design.sizes):
        return (
            f"one is of {a.describe_rows()} and the other of {b.describe_rows()}. If a model dropped "
            "missing values, drop the incomplete rows first, and give both the same frame"
        )
    if a.seed != b.seed and not a.traits.R:  # Replicates that the scheme fixes use no seed.
        return f"their seeds are {a.seed} and {b.seed}. Pass both the same integer as rng="
    if first.R != second.R:
        return f"R is {first.R:,} in one and {second.R:,} in the other. Pass both the same R"
    for name in ("strata", "clusters"):
        if _partition(getattr(a.design, name)) != _partition(getattr(b.design, name)):
            return f"their {name} differ. Pass both the same {name}="
    if a.counted and b.counted and _scheme(a) != _scheme(b):
        return (
            "counted rows are drawn in the order of their values. Give rk.boot a dict of statistics"
        )
    if _scheme(a) != _scheme(b) or not _draw_alike(a, b):
        return (
            f"their schemes draw differently, the {a.scheme.describe()} in one and the "
            f"{b.scheme.describe()} in the other. Pass both the same scheme=, with all its settings"
        )
    return None


def _partition(codes: Array | None) -> str | None:
    return None if codes is None or not codes.any() else digest([by_appearance(codes)])


def _scheme(plan: Plan) -> object:
    identity, arrays = identify(plan.scheme)
    return identity, digest(arrays.values())


def _draw_alike(a: Plan, b: Plan) -> bool:
    """A user's scheme is code, so only its draws can tell."""
    if not (a.has_weights and b.has_weights):
        return True
    draws = range(min(_COMPARED_DRAWS, a.traits.R or _COMPARED_DRAWS))
    return np.array_equal(a.weights(draws), b.weights(draws))

"""The bootstrap of a fit of one of these families."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.engine import boot
from resamplekit.errors import Note, one_warning, warn
from resamplekit.models._families import cox, gee, mixed, negative_binomial
from resamplekit.models._families.family import (
    GROUP,
    Family,
    drawn_groups,
    fitted,
    refuse,
)
from resamplekit.models._fitted_scheme import bind_to_fit, suits_fitted_errors
from resamplekit.models._labels import doubts_about_order, row_codes, same_groups
from resamplekit.models._spec import Columns
from resamplekit.models._statistics import CLUSTER
from resamplekit.result import BootResult, result_of, run_of
from resamplekit.schemes import Design, Parametric, Scheme

_READERS = {
    "PHReg": cox.read,
    "MixedLM": mixed.read,
    "GEE": gee.read,
    "NegativeBinomial": negative_binomial.read,
}
_MOST_EXAMINED = 200


def has_family(fit: Any) -> bool:
    kind = type(getattr(fit, "model", None))
    return kind.__name__ in _READERS and kind.__module__.startswith("statsmodels.")


@dataclass(frozen=True, eq=False)
class _OfRefit:
    """The data are columns or, if `fixed` has those, just the response."""

    family: Family
    fixed: Columns | None

    def columns(self, data: Any) -> Columns:
        return data if self.fixed is None else {**self.fixed, "endog": data}

    def labelled(self, values: Any) -> dict[str, Any]:
        names = self.family.names
        return dict(zip(names, [np.nan] * len(names) if values is None else values, strict=True))


@dataclass(frozen=True, eq=False)
class StandardError(_OfRefit):
    source = "each refit"

    def __call__(self, data: Any) -> Any:
        return self.labelled(self.family.errors(self.columns(data)))


@dataclass(frozen=True, eq=False)
class Coefficients(_OfRefit):
    standard_error: StandardError | None

    def __call__(self, data: Any) -> Any:
        return self.labelled(self.family.estimates(self.columns(data)))


@dataclass(frozen=True, eq=False)
class Derived(_OfRefit):
    function: Callable[[Any], Any]

    @property
    def __name__(self) -> str:
        return getattr(self.function, "__name__", "")

    def __call__(self, data: Any) -> Any:
        if (results := self.family.refit(self.columns(data))) is None:
            return np.nan
        formula = self.family.labels.formula
        with formula.engine() if formula else nullcontext():
            return self.function(results)


@dataclass(frozen=True, eq=False)
class _Simulate:
    family: Family
    columns: Columns
    estimates: Array

    def __call__(self, response: Array, rng: np.random.Generator) -> Array:
        return self.family.simulate(self.columns, self.estimates, rng)


def boot_family(
    fit: Any,
    R: int | None,
    method: str,
    statistic: Any,
    who: dict[str, Any],
    options: dict[str, Any],
) -> BootResult:
    """`who` holds the clusters, strata and scheme, and `options` the rest of boot's keywords."""
    family, columns = _read(fit)
    clusters, strata, scheme = who["clusters"], who["strata"], who["scheme"]
    _check_method(fit, family, method, clusters, scheme)
    notes = doubts_about_order(fit, clusters=clusters, strata=strata)
    if method == "cases":
        notes += _add_clusters(fit, columns, clusters)
        strata = None if strata is None else row_codes(fit, strata, "strata")
    if scheme is not None:
        scheme = bind_to_fit(scheme, fit, strata, columns.get(CLUSTER), None)
    fixed = None if method == "cases" else columns
    refit: Any = Derived(family, fixed, statistic)
    if statistic is None:
        errors_suit = family.has_errors and _errors_suit(fit, columns, scheme)
        refit = Coefficients(family, fixed, StandardError(family, fixed) if errors_suit else None)
    with one_warning():
        if fixed is None:
            by = CLUSTER if CLUSTER in columns else None
            result = boot(refit, columns, R, strata=strata, clusters=by, scheme=scheme, **options)
        else:
            simulate = _Simulate(family, columns, fitted(family.estimates(columns)))
            result = boot(refit, columns["endog"], R, scheme=Parametric(simulate), **options)
        notes += _failures(result) + _boundary_fits(result, refit, columns, statistic is None)
        warn(notes)
    return result_of(
        run_of(result).noted(notes, f"Each replicate refitted the {family.description}.")
    )


def _read(fit: Any) -> tuple[Family, Columns]:
    kind = type(fit).__name__
    if kind.startswith(("Regularized", "L1")) or getattr(fit, "regularized", False):
        refuse("The fit is regularized, which boot_model cannot repeat.")
    if fit.model.exog is None:
        refuse("The fit must keep its data.")
    return _READERS[type(fit.model).__name__](fit)


def _check_method(
    fit: Any, family: Family, method: str, clusters: Any, scheme: Scheme | None
) -> None:
    name = type(fit.model).__name__
    clustered = clusters is not None or getattr(fit, "cov_type", "").lower() == "cluster"
    valid = ["cases", *["parametric"] * (family.simulates and not clustered)]
    if method not in valid:
        raise ValueError(
            f"method={method!r} is not valid for this {name} fit{' with clusters' * clustered}. Use "
            f"{', '.join(map(repr, valid))}. Residuals and the wild bootstrap need a linear model "
            "without random effects; simulation needs a full distribution, and no further clusters."
        )
    if scheme is not None and scheme.yields != "rows":
        raise ValueError(
            f"A {name} fit is refitted on drawn rows, so it cannot take a scheme of weights or of "
            "simulated data. Drop scheme=."
        )


def _add_clusters(fit: Any, columns: Columns, clusters: Any) -> list[Note]:
    if clusters is None:
        if GROUP not in columns:
            return []
        columns[CLUSTER] = columns[GROUP].copy()
        return [Note("The clusters are the fit's groups; each drawn copy is a group of its own.")]
    columns[CLUSTER] = row_codes(fit, clusters, "clusters")
    if GROUP in columns and drawn_groups(columns).max() > columns[GROUP].max():
        raise ValueError(
            "clusters= splits some of the fit's groups, which must be drawn whole. Leave it out to "
            "draw the groups, or give clusters that each hold whole groups."
        )
    return []


def _errors_suit(fit: Any, columns: Columns, scheme: Scheme | None) -> bool:
    """Whether the fit's own standard errors allow for the dependence that the draws keep."""
    if scheme is not None and not suits_fitted_errors(scheme.traits(Design(0))):
        return False
    if CLUSTER not in columns:
        return not (scheme and scheme.traits(Design(len(columns["endog"]))).block_length)
    robust = GROUP in columns and getattr(fit, "cov_type", "") != "naive"
    return robust and same_groups(columns[GROUP], columns[CLUSTER])


def _failures(result: BootResult) -> list[Note]:
    failed = np.isnan(result.t).reshape(result.R, -1).all(axis=1).sum()
    text = (
        f"In {failed:,} of the first {result.R:,} resamples the refit is NaN. The usual causes are "
        "a lost level, which strata= prevents, and a coefficient that runs off to infinity, as when "
        "a level has no events. Those all lie in one tail, so that limit falls short."
    )
    return [Note(text, serious=True)] if failed else []


def _boundary_fits(
    result: BootResult, refit: _OfRefit, columns: Columns, direct: bool
) -> list[Note]:
    """`direct` says that the replicates are the estimates; otherwise the first are refitted."""
    family = refit.family
    if not family.boundary:
        return []
    seen = result.R if direct else min(result.R, _MOST_EXAMINED)
    again = (family.estimates(refit.columns(result.sample(r))) for r in range(seen))
    each: Any = np.reshape(result.t, (seen, -1)) if direct else again
    count = sum(family.on_boundary(e) for e in each if e is not None and not np.isnan(e).any())
    text = f"{count:,} of the first {seen:,} refits are on the boundary, with {family.boundary}."
    notes = [Note(f"{text} They are kept.")] if count else []
    if family.on_boundary(fitted(family.estimates(columns))):
        text = (
            f"The fit itself is on the boundary, with {family.boundary}. Bootstrap intervals for "
            "that parameter need not cover; test it by simulating under the null."
        )
        notes.append(Note(text, serious=True))
    return notes

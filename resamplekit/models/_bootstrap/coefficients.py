"""A refit's estimates and their standard errors, as statistics for `boot`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.models._bootstrap.resampling import Resampling
from resamplekit.models._refitting.columns import Columns, with_response
from resamplekit.models._refitting.family import Family, Options
from resamplekit.models._refitting.solver import Solver
from resamplekit.statistic import Facts, Kernel


@dataclass(frozen=True, eq=False)
class Estimand:
    """What is read from each refit. By default, its estimates."""

    family: Family

    @property
    def names(self) -> tuple[str, ...]:
        return self.family.names

    @property
    def facts(self) -> Facts | None:
        return None

    @property
    def has_errors(self) -> bool:
        return True

    def of(self, estimates: Array) -> Array:
        """A row of values for each row of estimates."""
        return estimates

    def errors(self, columns: Columns, options: Options) -> Array | None:
        return self.family.errors(columns, options)

    def by_name(self, values: Array | None) -> dict[str, Any]:
        if values is None:
            return dict.fromkeys(self.names, np.nan)
        return dict(zip(self.names, values, strict=True))


@dataclass(frozen=True, eq=False)
class StandardErrors:
    estimand: Estimand
    fixed: Columns | None
    options: Options
    _is_refit = True

    @property
    def source(self) -> str:
        kind = self.options.get("cov_type")
        return f"each refit ({kind}-robust)" if kind else "each refit"

    @property
    def _is_slow(self) -> bool:
        return self.estimand.family.batched

    @property
    def _is_linear(self) -> bool:
        return self.estimand.family.linear

    def __call__(self, data: Any) -> Any:
        errors = self.estimand.errors(with_response(self.fixed, data), self.options)
        return self.estimand.by_name(errors)


@dataclass(frozen=True, eq=False)
class Coefficients:
    """Of one resample. For resampled rows, a batched family offers a kernel too."""

    estimand: Estimand
    fixed: Columns | None
    standard_error: StandardErrors | None
    _is_refit = True

    @property
    def facts(self) -> Facts | None:
        return self.estimand.facts

    def __call__(self, data: Any) -> Any:
        estimates = self.estimand.family.estimates(with_response(self.fixed, data))
        values = None if estimates is None else self.estimand.of(estimates[np.newaxis])[0]
        return self.estimand.by_name(values)

    def bind_kernel(self, columns: Columns, sample_weight: Any = None) -> Kernel | None:
        """A survey's `sample_weight` is the fit's own, and so among the columns already."""
        return _Reweighted(self.estimand, columns) if self.estimand.family.batched else None


@dataclass(frozen=True, eq=False)
class BatchedCoefficients:
    """Of a matrix with a new response in each row."""

    estimand: Estimand
    solver: Solver
    standard_error: StandardErrors | None

    @property
    def facts(self) -> Facts | None:
        return self.estimand.facts

    def __call__(self, responses: Array, axis: int) -> Any:
        estimates = self.solver.refit(responses, np.ones((1, 1)))
        return self.estimand.by_name(self.estimand.of(estimates).T)


class _Reweighted(Kernel):
    compact = True
    _takes_negative_weights = True

    def __init__(self, estimand: Estimand, columns: Columns) -> None:
        self.estimand = estimand
        self.solver = estimand.family.solver(columns)
        self.labels = estimand.names
        self.n = len(columns["endog"])
        self.effort = 1 + len(estimand.family.names) ** 2 // 8

    def evaluate(self, tally: Array) -> Array:
        return self.estimand.of(self.solver.refit(self.solver.problem.y[np.newaxis], tally))


def coefficients(
    fit: Any, resampling: Resampling, estimand: Estimand | None = None
) -> Coefficients | BatchedCoefficients:
    family = resampling.family
    if estimand is None:
        estimand = Estimand(family)
    errors = _standard_errors(fit, resampling, estimand)
    if family.batched and resampling.fixed is not None:
        return BatchedCoefficients(estimand, family.solver(resampling.fixed), errors)
    return Coefficients(estimand, resampling.fixed, errors)


def _standard_errors(fit: Any, resampling: Resampling, estimand: Estimand) -> StandardErrors | None:
    traits = resampling.traits
    if traits.survey or traits.factors:
        return None  # A refit's own errors know nothing of such designs.
    options = resampling.family.studentizing_options(
        fit, resampling.columns, resampling.method, traits.block_length
    )
    if options is None or not estimand.has_errors:
        return None
    return StandardErrors(estimand, resampling.fixed, options)

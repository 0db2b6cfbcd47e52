"""A refit's estimates and their standard errors, as statistics for `boot`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.models._bootstrap.resampling import Resampling
from resamplekit.models._refitting.columns import Columns, with_response
from resamplekit.models._refitting.family import Family, Options
from resamplekit.models._refitting.solver import Solver
from resamplekit.statistic import Kernel


@dataclass(frozen=True, eq=False)
class StandardErrors:
    family: Family
    fixed: Columns | None
    options: Options

    @property
    def source(self) -> str:
        kind = self.options.get("cov_type")
        return f"each refit ({kind}-robust)" if kind else "each refit"

    @property
    def _is_slow(self) -> bool:
        return self.family.batched

    @property
    def _is_linear(self) -> bool:
        return self.family.linear

    def __call__(self, data: Any) -> Any:
        errors = self.family.errors(with_response(self.fixed, data), self.options)
        return _by_name(self.family, errors)


@dataclass(frozen=True, eq=False)
class Coefficients:
    """Of one resample. For resampled rows, a batched family offers a kernel too."""

    family: Family
    fixed: Columns | None
    standard_error: StandardErrors | None
    _is_refit = True

    def __call__(self, data: Any) -> Any:
        return _by_name(self.family, self.family.estimates(with_response(self.fixed, data)))

    def bind_kernel(self, columns: Columns, sample_weight: Any = None) -> Kernel | None:
        """A survey's `sample_weight` is the fit's own, and so among the columns already."""
        return _Reweighted(self.family, columns) if self.family.batched else None


@dataclass(frozen=True, eq=False)
class BatchedCoefficients:
    """Of a matrix with a new response in each row."""

    family: Family
    solver: Solver
    standard_error: StandardErrors | None

    def __call__(self, responses: Array, axis: int) -> Any:
        return _by_name(self.family, self.solver.refit(responses, np.ones((1, 1))).T)


class _Reweighted(Kernel):
    compact = True
    _takes_negative_weights = True

    def __init__(self, family: Family, columns: Columns) -> None:
        self.solver = family.solver(columns)
        self.labels = family.names
        self.n = len(columns["endog"])
        self.effort = 1 + len(family.names) ** 2 // 8

    def evaluate(self, tally: Array) -> Array:
        return self.solver.refit(self.solver.problem.y[np.newaxis], tally)


def coefficients(fit: Any, resampling: Resampling) -> Coefficients | BatchedCoefficients:
    family = resampling.family
    errors = _standard_errors(fit, resampling)
    if family.batched and resampling.fixed is not None:
        return BatchedCoefficients(family, family.solver(resampling.fixed), errors)
    return Coefficients(family, resampling.fixed, errors)


def _standard_errors(fit: Any, resampling: Resampling) -> StandardErrors | None:
    traits = resampling.traits
    if traits.survey or traits.factors:
        return None  # A refit's own errors know nothing of such designs.
    options = resampling.family.studentizing_options(
        fit, resampling.columns, resampling.method, traits.block_length
    )
    if options is None:
        return None
    return StandardErrors(resampling.family, resampling.fixed, options)


def _by_name(family: Family, values: Array | None) -> dict[str, Any]:
    if values is None:
        return dict.fromkeys(family.names, np.nan)
    return dict(zip(family.names, values, strict=True))

"""Refits as statistics: of resampled rows, or of a new response on the same design."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting.solver import Solver
from resamplekit.models._spec import Columns, Spec
from resamplekit.statistic import Kernel

CLUSTER = "cluster"


@dataclass(frozen=True, eq=False)
class _OfRefit:
    """The data are columns or, if `fixed` has those, just the response."""

    spec: Spec
    fixed: Columns | None

    def columns(self, data: Any) -> Columns:
        return data if self.fixed is None else {**self.fixed, "endog": data}

    def refit(self, data: Any, covariance: dict[str, Any], named: bool = False) -> Any:
        columns = self.columns(data)
        if covariance.get("cov_type", "").lower().startswith("cluster"):
            keywords = {"groups": columns[CLUSTER], **covariance.get("cov_kwds", {})}
            covariance = {**covariance, "cov_kwds": keywords}
        return self.spec.refit(columns, named=named, **covariance)

    def labelled(self, values: Any) -> dict[str, Any]:
        return dict(zip(self.spec.names, values, strict=True))


@dataclass(frozen=True, eq=False)
class StandardError(_OfRefit):
    covariance: dict[str, Any]

    @property
    def source(self) -> str:
        kind = self.covariance.get("cov_type")
        return "each refit" + (f" ({kind}-robust)" if kind else "")

    def __call__(self, data: Any) -> Any:
        with np.errstate(all="ignore"):
            results = self.refit(data, self.covariance)
            return np.nan if results is None else self.labelled(results.bse)


@dataclass(frozen=True, eq=False)
class Derived(_OfRefit):
    """A user's function of statsmodels' results."""

    function: Callable[[Any], Any]
    covariance: dict[str, Any]
    withheld: tuple[str, ...]  # Attributes that would not be what the fit's are.

    @property
    def __name__(self) -> str:
        return getattr(self.function, "__name__", "")

    def __call__(self, data: Any) -> Any:
        results = self.refit(data, self.covariance, named=True)
        if results is None:
            return np.nan
        if self.withheld:
            inner, advice = results._results, self.spec.by_hand("fit(...).bse")
            inner.__class__ = _withholding(inner.__class__, self.withheld, advice)
        with self.spec.formula.engine() if self.spec.formula else nullcontext():
            return self.function(results)


@cache
def _withholding(kind: type, names: tuple[str, ...], advice: str) -> type:
    """Results that refuse these attributes, so that a statistic which needs none still works."""

    def refuse(_: Any) -> NoReturn:
        raise ValueError(
            "The statistic uses the fit's standard errors or scale, which refits cannot repeat: "
            f"they may depend on panels, times or groups other than the drawn clusters. {advice}"
        )

    return type(kind.__name__, (kind,), dict.fromkeys(names, property(refuse)))


@dataclass(frozen=True, eq=False)
class Coefficients(_OfRefit):
    standard_error: StandardError | None

    def __call__(self, data: Any) -> Any:
        columns = self.columns(data)
        if self.spec.batched:
            return self.labelled(Solver(self.spec.problem(columns)).params)
        results = self.spec.refit(columns)
        return np.nan if results is None else self.labelled(results.params)

    def bind_kernel(self, columns: Columns, sample_weight: Any = None) -> Kernel | None:
        """A survey's `sample_weight` is the fit's own, and so among the columns already."""
        return _Refits(self.spec, columns) if self.spec.batched else None


@dataclass(frozen=True, eq=False)
class BatchedCoefficients(_OfRefit):
    """Of a matrix with a response in each row."""

    standard_error: StandardError | None
    solver: Solver

    def __call__(self, responses: Array, axis: int) -> Any:
        return self.labelled(self.solver.refit(responses, np.ones((1, 1))).T)


class _Refits(Kernel):
    compact = True

    def __init__(self, spec: Spec, columns: Columns) -> None:
        self.solver, self.labels = Solver(spec.problem(columns)), spec.names
        self.n, self.effort = len(columns["endog"]), 1 + len(spec.names) ** 2 // 8

    def evaluate(self, tally: Array) -> Array:
        return self.solver.refit(self.solver.problem.y[np.newaxis], tally)

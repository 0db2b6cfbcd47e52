"""Least-squares autoregressions of one variable or several, with Kilian's (1998) bias correction."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting.columns import Columns
from resamplekit.models._refitting.family import Options, must_exist, refuse, same_estimates
from resamplekit.models._refitting.labels import Labels
from resamplekit.models._refitting.solver import orthonormalizer
from resamplekit.models._series.family import Forecaster, Rebuilder, Series
from resamplekit.schemes import Stream

_BIAS_REPLICATES = 2000  # So the bias is known to about a fiftieth of a standard error.
_VALUES_AT_ONCE = 2**18
_CORRECTED = (
    "The autoregressive coefficients were corrected for their bias, as estimated from 2,000 earlier "
    "replicates, both before simulating and in each refit, as far as they stayed stationary (Kilian 1998)."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Autoregression(Series):
    """The column "exog" holds the fixed regressors: trends, seasons and the user's own.

    Estimates are a matrix, flattened, with a column for each equation and a row for each regressor.
    """

    lags: Array
    start: int  # The values before it only serve as lags.
    is_lagged: Array  # For each row of that matrix.
    bias: Array | None = None  # Of those rows.

    batched = True

    @abstractmethod
    def results(self, series: Any, options: Options, corrected: Array | None) -> Any:
        """statsmodels' results for a labelled series, with these estimates in place of its own."""

    @abstractmethod
    def future_regressors(self, fit: Any, steps: int, regressors: Array | None) -> Array:
        """The rows that follow the column "exog"."""

    def checked(self, columns: Columns, errors: Any) -> tuple[Self, Columns]:
        if not len(self.names):
            raise ValueError("The model has no coefficients. Give it a lag or a constant.")
        if not same_estimates(must_exist(self.estimates(columns)), self.fitted, np.ravel(errors)):
            refuse(
                "Refitting the model does not give this fit. If it was applied or appended to other "
                "data, or its data were changed since, fit it to those."
            )
        return self, columns

    def solver(self, columns: Columns) -> "LeastSquares":
        return LeastSquares(self, columns["exog"][self.start :])

    def estimates(self, columns: Columns) -> Array | None:
        estimates = self.solver(columns).refit(columns["endog"][np.newaxis])[0]
        return estimates if np.isfinite(estimates).all() else None

    def fit(self, columns: Columns, labels: Labels, options: Options) -> Any:
        estimates = self.estimates(columns)
        if estimates is None:
            return None
        is_own = self.bias is None or self.is_observed(columns["endog"][np.newaxis])[0]
        corrected = None if is_own else self.as_matrices(estimates)[0]
        return self.results(self.labelled(columns["endog"]), options, corrected)

    def as_matrices(self, estimates: Array) -> Array:
        return estimates.reshape(-1, len(self.is_lagged), len(self.variables))

    def is_observed(self, series: Array) -> Array:
        """The estimate is the fit's own, so the observed series is never corrected."""
        flat = series.reshape(len(series), -1)
        observed = np.ravel(self.observed)
        return np.array([row[-1] == observed[-1] and np.array_equal(row, observed) for row in flat])

    # The bias.

    @property
    def is_corrected(self) -> bool:
        return self.bias is not None

    @property
    def remarks(self) -> tuple[str, ...]:
        return (*super().remarks, _CORRECTED) if self.is_corrected else super().remarks

    def with_bias_correction(self, columns: Columns, method: str, weights: str) -> Self | None:
        """The first stage has a fixed seed, so every run corrects by the same amount."""
        if not len(self.lags) or method not in self.methods:
            return self
        shocks = self.shocks(method, weights)
        rebuild = self.rebuilder(columns)
        solver = self.solver(columns)
        stream = Stream.from_seed(0).child("bias")
        every = range(_BIAS_REPLICATES)
        size = max(1, _VALUES_AT_ONCE // columns["endog"].size)
        refits = []
        with np.errstate(all="ignore"):
            for first in every[::size]:
                drawn = shocks.draw(stream, every[first : first + size], len(self.residuals))
                refits.append(solver.refit(rebuild(drawn)))
        errors = np.concatenate(refits) - self.fitted
        errors = errors[np.isfinite(errors).all(axis=1)]
        bias = errors.sum(axis=0) / max(len(errors), 1)
        return replace(self, bias=self.as_matrices(bias)[0, self.is_lagged])

    def studentizing_options(
        self, fit: Any, columns: Columns, method: str, block_length: float | None
    ) -> Options | None:
        return None if self.is_corrected or method == "wild" else {}

    # Series and forecasts.

    def rebuilder(self, columns: Columns) -> Rebuilder:
        simulated = self.solver(columns).refit(columns["endog"][np.newaxis], correct_all=True)
        observed = columns["endog"]
        return partial(
            self._continued, observed[: self.start], columns["exog"][self.start :], simulated
        )

    def forecaster(
        self, fit: Any, columns: Columns, steps: int, regressors: Array | None
    ) -> Forecaster:
        future = self.future_regressors(fit, steps, regressors)
        return partial(
            self._forecasts, columns["endog"][len(columns["endog"]) - self.start :], future
        )

    def _forecasts(self, last: Array, future: Array, estimates: Array, shocks: Array) -> Array:
        return self._continued(last, future, estimates, shocks)[:, len(last) :].reshape(
            shocks.shape
        )

    def _continued(self, first: Array, fixed: Array, estimates: Array, shocks: Array) -> Array:
        """The values `first`, and then the model's. One row of estimates may serve all the shocks."""
        from resamplekit.models._series import kernels

        matrices = self.as_matrices(estimates)
        count, times, size = shocks.shape
        series = np.empty((count, len(first) + times, size))
        series[:, : len(first)] = first.reshape(-1, size)
        drift = np.einsum("td,rdk->rtk", fixed, matrices[:, ~self.is_lagged])
        np.add(drift, shocks, out=series[:, len(first) :])
        kernels.add_lags(
            series, len(first), self.lags, np.ascontiguousarray(matrices[:, self.is_lagged])
        )
        return series.reshape(count, -1, *first.shape[1:])

    def lag_matrices(self) -> Array:
        size = len(self.variables)
        matrices = np.zeros((max(self.lags, default=0), size, size))
        own = self.as_matrices(self.fitted)[0, self.is_lagged]
        matrices[self.lags - 1] = own.reshape(-1, size, size).transpose(0, 2, 1)
        return matrices


class LeastSquares:
    """Refits a batch of series, and corrects their bias if the family does."""

    def __init__(self, family: Autoregression, fixed: Array) -> None:
        self.family = family
        to_basis = orthonormalizer(fixed) if fixed.shape[1] else np.empty((0, 0))
        self.to_basis = must_exist(to_basis)
        self.basis = np.ascontiguousarray((fixed @ self.to_basis).T)

    def refit(self, series: Array, counts: Array | None = None, correct_all: bool = False) -> Array:
        """A row of estimates for each series. Every time counts once, whatever `counts` are."""
        from resamplekit.models._series import kernels

        family = self.family
        size = len(family.variables)
        values = np.ascontiguousarray(series, np.float64).reshape(len(series), -1, size)
        lagged = np.empty((len(values), len(family.lags) * size, size))
        on_basis = np.empty((len(values), len(self.basis), lagged.shape[1] + size))
        kernels.least_squares(values, family.start, family.lags, self.basis, on_basis, lagged)
        if family.bias is not None:
            corrected = lagged.copy()
            kernels.correct(corrected, family.lags, family.bias)
            is_kept = family.is_observed(values) & (not correct_all)
            lagged = np.where(is_kept[:, np.newaxis, np.newaxis], lagged, corrected)

        # The fixed regressors take up what the lags leave, so a correction keeps the series' level.
        left = on_basis[..., -size:] - np.einsum("rdc,rck->rdk", on_basis[..., :-size], lagged)
        estimates = np.empty((len(values), len(family.is_lagged), size))
        estimates[:, family.is_lagged] = lagged
        estimates[:, ~family.is_lagged] = np.einsum("ed,rdk->rek", self.to_basis, left)
        return estimates.reshape(len(values), -1)

"""What a model of a series adds to a `Family`."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from resamplekit._types import Array
from resamplekit.data import is_pandas
from resamplekit.errors import Note
from resamplekit.models._refitting.columns import Columns
from resamplekit.models._refitting.family import Failure, Family, refuse
from resamplekit.models._series import checks
from resamplekit.models._series.shocks import RebuiltSeries, Shocks
from resamplekit.schemes import Scheme

Rebuilder = Callable[[Array], Array]  # From a batch of shocks to a batch of series.
# From rows of estimates and their future shocks, to replicates × steps × variables.
Forecaster = Callable[[Array, Array], Array]


@dataclass(frozen=True, eq=False, kw_only=True)
class Series(Family):
    """The column "endog" is the series: a vector, or a column for each variable."""

    methods: tuple[str, ...] = ("residuals", "wild", "parametric")
    variables: tuple[str, ...]
    observed: Any  # As the user gave it, for its labels.
    regressors: Any  # The user's exogenous columns as they were given, or None.
    fitted: Array  # The fit's own estimates.
    residuals: Array  # As `Shocks` holds them.
    covariance: Array  # Of the shocks.
    coefficient_count: int  # Of one equation.

    is_series = True
    has_unbiased_covariance: ClassVar[bool] = False  # Whether it divides by the degrees of freedom.

    @abstractmethod
    def rebuilder(self, columns: Columns) -> Rebuilder:
        """What makes the series that are refitted. Each starts as the observed one does."""

    @abstractmethod
    def forecaster(
        self, fit: Any, columns: Columns, steps: int, regressors: Array | None
    ) -> Forecaster:
        """What goes on from the observed series, with these future regressors."""

    @abstractmethod
    def lag_matrices(self) -> Array:
        """The fit's autoregressive coefficients, as lags × equations × variables."""

    @abstractmethod
    def impulse_responses(self, fit: Any, count: int) -> tuple[Array, Array]:
        """The fit's first ones, as horizons × responses × impulses: to unit shocks, and orthogonalized."""

    @property
    def is_corrected(self) -> bool:
        return False

    def shocks(self, method: str, weights: str = "rademacher") -> Shocks:
        """Those of a rebuilt series, which has the fit's own covariance unless bias is corrected."""
        if self.is_corrected or self.has_unbiased_covariance:
            return self.unbiased_shocks(method, weights)
        return Shocks(self.residuals, self.covariance, method, weights)

    def unbiased_shocks(self, method: str, weights: str = "rademacher") -> Shocks:
        """Residuals are smaller than shocks, since each coefficient takes a degree of freedom."""
        n = int(np.count_nonzero(~np.isnan(self.residuals[:, 0])))
        factor = n / max(n - self.coefficient_count, 1)
        covariance = self.covariance if self.has_unbiased_covariance else factor * self.covariance
        return Shocks(factor**0.5 * self.residuals, covariance, method, weights)

    def response_scheme(self, fit: Any, columns: Columns, method: str, weights: str) -> Scheme:
        return RebuiltSeries(
            self.shocks(method, weights), self.rebuilder(columns), self.is_corrected
        )

    def about_method(self, fit: Any, columns: Columns, method: str) -> list[Note]:
        pool = self.shocks(method).pool
        notes = [
            *checks.about_roots(self.lag_matrices(), len(pool)),
            *checks.about_residuals(pool, self.variables),
            *checks.about_length(self.coefficient_count, len(pool)),
        ]
        if method == "wild" and "sigma2" in self.names:
            notes.append(checks.WILD)
        return notes

    def failure(self, columns: Columns) -> Failure:
        return Failure("stalled")

    def labelled(self, values: Array) -> Any:
        """A series like the user's, with these values."""
        if isinstance(self.observed, np.ndarray):
            return values
        series = self.observed.astype(np.float64)
        series.iloc[:] = values.reshape(series.shape)
        return series


def check_no_gaps(model: Any) -> None:
    """Values that were dropped from either end leave the lags as they were."""
    index = model.data.row_labels
    if is_pandas(index, "DatetimeIndex", "PeriodIndex") and not index.is_monotonic_increasing:
        raise ValueError(
            "The series' dates are not in rising order, so its lags are not earlier values. Fit the "
            "model to series.sort_index()."
        )
    dropped = getattr(model.data, "missing_row_idx", [])
    kept = np.delete(np.arange(len(model.endog) + len(dropped)), dropped)
    gaps = kept[-1] - kept[0] + 1 - len(kept)
    if gaps:
        raise ValueError(
            f'missing="drop" closed up {gaps:,} missing value(s) within the series, so its lags span '
            "the gaps. Fit an ARIMA model, which takes missing values as they are."
        )


def check_complete(model: Any) -> None:
    check_no_gaps(model)
    if np.isnan(model.endog).any():
        refuse("The series has missing values. Fit an ARIMA model, which takes those.")

"""Vector autoregressions: statsmodels' VAR."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from resamplekit._types import Array
from resamplekit.data import snapshot
from resamplekit.models._refitting.columns import Columns
from resamplekit.models._refitting.family import Options, register
from resamplekit.models._series.autoregression import Autoregression
from resamplekit.models._series.family import check_complete


@register("VAR")
@dataclass(frozen=True, eq=False, kw_only=True)
class VectorAutoregression(Autoregression):
    """An estimate is named by its regressor and its equation, as in "L1.gdp, investment"."""

    trend: str

    has_unbiased_covariance = True

    @classmethod
    def read(cls, fit: Any) -> tuple[Self, Columns]:
        model = fit.model
        check_complete(model)
        variables = tuple(map(str, fit.names))
        regressors = np.array(fit.endog_lagged, np.float64)
        is_lagged = np.arange(regressors.shape[1]) >= fit.k_exog
        family = cls(
            names=tuple(f"{name}, {equation}" for name in fit.exog_names for equation in variables),
            description=f"vector autoregression of order {fit.k_ar} by least squares",
            variables=variables,
            observed=snapshot(model.data.orig_endog),
            regressors=snapshot(model.data.orig_exog),
            fitted=np.array(fit.params, np.float64).ravel(),
            residuals=np.array(fit.resid, np.float64),
            covariance=np.array(fit.sigma_u, np.float64),
            coefficient_count=len(is_lagged),
            lags=np.arange(1, fit.k_ar + 1, dtype=np.intp),
            start=int(fit.k_ar),
            is_lagged=is_lagged,
            trend=fit.trend,
        )
        fixed = np.vstack([np.zeros((fit.k_ar, fit.k_exog)), regressors[:, ~is_lagged]])
        return family.checked(
            {"endog": np.array(model.endog, np.float64), "exog": fixed}, fit.stderr
        )

    def results(self, series: Any, options: Options, corrected: Array | None) -> Any:
        from statsmodels.tsa.vector_ar import var_model

        model = var_model.VAR(series, self.regressors)
        own = model.fit(len(self.lags), trend=self.trend)
        if corrected is None:
            return own
        arrays = (own.endog, own.endog_lagged, corrected, np.asarray(own.sigma_u), own.k_ar)
        labels = {"names": own.names, "dates": own.dates, "exog": own.exog}
        return var_model.VARResultsWrapper(
            var_model.VARResults(*arrays, model=model, trend=self.trend, **labels)
        )

    def errors(self, columns: Columns, options: Options) -> Array | None:
        errors = super().errors(columns, options)
        return None if errors is None else errors.ravel()

    def future_regressors(self, fit: Any, steps: int, regressors: Array | None) -> Array:
        """statsmodels counts time from 1."""
        times = fit.n_totobs + np.arange(1.0, steps + 1)
        trends = times[:, np.newaxis] ** np.arange(fit.k_exog - fit.k_exog_user)
        return trends if regressors is None else np.hstack([trends, regressors])

    def impulse_responses(self, fit: Any, count: int) -> tuple[Array, Array]:
        return fit.ma_rep(count - 1), fit.orth_ma_rep(count - 1)

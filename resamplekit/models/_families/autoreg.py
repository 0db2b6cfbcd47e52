"""Autoregressions of one variable: statsmodels' AutoReg."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from resamplekit._types import Array
from resamplekit.data import snapshot
from resamplekit.models._refitting.columns import Columns
from resamplekit.models._refitting.family import Options, register
from resamplekit.models._series.autoregression import Autoregression
from resamplekit.models._series.family import check_complete
from resamplekit.recorder import recording

_SETTINGS = ("trend", "seasonal", "hold_back", "period", "deterministic")


@register("AutoReg")
@dataclass(frozen=True, eq=False, kw_only=True)
class AutoReg(Autoregression):
    settings: dict[str, Any]

    @classmethod
    def read(cls, fit: Any) -> tuple[Self, Columns]:
        model = fit.model
        check_complete(model)
        lags = np.array(model.ar_lags or [], np.intp)
        regressor_count = 0 if model.exog is None else model.exog.shape[1]
        is_lagged = np.zeros(len(fit.params), bool)
        last_lag = len(is_lagged) - regressor_count
        is_lagged[last_lag - len(lags) : last_lag] = True
        plain = _without_index(model)
        series = np.array(model.endog, np.float64).ravel()
        predicted = plain.predict(np.asarray(fit.params), model.hold_back, len(series) - 1)
        residuals = (series[model.hold_back :] - np.asarray(predicted))[:, np.newaxis]
        family = cls(
            names=tuple(map(str, model.exog_names)),
            description=_describe(lags),
            variables=(str(model.endog_names),),
            observed=snapshot(model.data.orig_endog),
            regressors=snapshot(model.data.orig_exog),
            fitted=np.array(fit.params, np.float64),
            residuals=residuals,
            covariance=residuals.T @ residuals / len(residuals),
            coefficient_count=len(is_lagged),
            lags=lags,
            start=model.hold_back,
            is_lagged=is_lagged,
            settings={key: getattr(model, key) for key in _SETTINGS},
        )
        n = len(series)
        fixed = np.zeros((n, np.count_nonzero(~is_lagged)))
        fixed[family.start :] = _fixed_regressors(plain, is_lagged, range(family.start, n), None)
        return family.checked({"endog": series, "exog": fixed}, fit.bse)

    def results(self, series: Any, options: Options, corrected: Array | None) -> Any:
        from statsmodels.tsa import ar_model

        lags = self.lags.tolist() or None
        model = ar_model.AutoReg(series, lags, exog=self.regressors, **self.settings)
        own = model.fit(**options)
        if corrected is None:
            return own
        covariances = (np.asarray(own.cov_params()), np.asarray(own.normalized_cov_params))
        return ar_model.AutoRegResultsWrapper(
            ar_model.AutoRegResults(model, corrected[:, 0], *covariances)
        )

    def studentizing_options(
        self, fit: Any, columns: Columns, method: str, block_length: float | None
    ) -> Options | None:
        if method == "wild" and not self.is_corrected:
            return {"cov_type": "HC1"}
        return super().studentizing_options(fit, columns, method, block_length)

    def future_regressors(self, fit: Any, steps: int, regressors: Array | None) -> Array:
        n = len(fit.model.endog)
        return _fixed_regressors(
            _without_index(fit.model), self.is_lagged, range(n, n + steps), regressors
        )

    def impulse_responses(self, fit: Any, count: int) -> tuple[Array, Array]:
        from statsmodels.tsa.arima_process import arma2ma

        unit = arma2ma(np.append(1, -self.lag_matrices()), [1], count).reshape(-1, 1, 1)
        return unit, unit * np.sqrt(self.covariance)


def _without_index(model: Any) -> Any:
    """statsmodels cannot predict along every index, and only a user's own terms need one."""
    if model.deterministic is not None:
        return model
    settings = {key: getattr(model, key) for key in _SETTINGS}
    return type(model)(np.ravel(model.endog), model.ar_lags, exog=model.exog, **settings)


def _fixed_regressors(model: Any, is_lagged: Array, times: range, future: Array | None) -> Array:
    """With one coefficient at 1 and the others at 0, the model predicts that regressor."""
    units = np.eye(len(is_lagged))[~is_lagged]
    with recording():
        each = [model.predict(unit, times[0], times[-1], exog_oos=future) for unit in units]
    return np.array(each, np.float64).reshape(len(units), len(times)).T


def _describe(lags: Array) -> str:
    if np.array_equal(lags, np.arange(1, len(lags) + 1)):
        return f"autoregression of order {len(lags)} by least squares"
    return f"autoregression on lags {', '.join(map(str, lags))} by least squares"

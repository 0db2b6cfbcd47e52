"""ARIMA and SARIMAX models, which statsmodels refits."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from resamplekit._types import Array
from resamplekit.data import snapshot
from resamplekit.models._refitting.columns import Columns
from resamplekit.models._refitting.family import Options, refuse, register, same_estimates
from resamplekit.models._refitting.labels import UNLABELLED, Labels
from resamplekit.models._series.family import Forecaster, Rebuilder, Series, check_no_gaps
from resamplekit.models._series.innovations import InnovationsForm
from resamplekit.recorder import recording

_LEAST_ITERATIONS = 200
# ARIMA's estimators but the default. Its results do not say which was used.
_ESTIMATORS = {
    "innovations_mle": "maximum likelihood",
    "hannan_rissanen": "Hannan and Rissanen's method",
    "burg": "Burg's method",
    "yule_walker": "the Yule–Walker equations",
    "innovations": "the innovations algorithm",
}
_INNOVATIONS = (
    "Each series was rebuilt from the standardized innovations of the Kalman filter (Stoffer and Wall "
    "1991)."
)


@register("ARIMA", "SARIMAX")
@dataclass(frozen=True, eq=False, kw_only=True)
class Arima(Series):
    """Its shocks are standardized innovations."""

    model: Any  # A copy that was never fitted, from which refits are cloned.
    form: InnovationsForm
    polynomial: Array  # The autoregressive one, with its seasonal factor and without differences.
    options: Options
    cov_type: str

    @classmethod
    def read(cls, fit: Any) -> tuple[Self, Columns]:
        model = fit.model
        _check_supported(fit)
        series = np.array(model.endog[:, 0], np.float64)
        start = _first_predictable(fit, series)
        form = InnovationsForm.of(fit.filter_results, start)
        innovations = fit.filter_results.forecasts_error[0, start:]
        observed = snapshot(model.data.orig_endog)
        regressors = _own_regressors(model)
        with recording():
            unfitted = _clone(model, observed, regressors)
        family = cls(
            names=tuple(map(str, fit.param_names)),
            description=_describe(model),
            variables=(str(model.endog_names),),
            observed=observed,
            regressors=regressors,
            fitted=np.array(fit.params, np.float64),
            residuals=np.where(form.missing, np.nan, innovations / form.sd)[:, np.newaxis],
            covariance=np.ones((1, 1)),
            coefficient_count=len(fit.params) - (not model.concentrate_scale),
            model=unfitted,
            form=form,
            polynomial=np.array(fit.polynomial_reduced_ar),
            options={},
            cov_type=fit.cov_type,
        )
        columns = {"endog": series, "exog": np.empty((len(series), 0))}
        if regressors is not None:
            columns["exog"] = np.array(regressors, np.float64).reshape(len(series), -1)
        family._check_rebuilds(columns)
        return family._with_estimator(fit, columns), columns

    @property
    def remarks(self) -> tuple[str, ...]:
        return (_INNOVATIONS, *super().remarks)

    def fit(self, columns: Columns, labels: Labels, options: Options) -> Any:
        model = _clone(self.model, self.labelled(columns["endog"]), self.regressors)
        # ARIMA writes into its keywords.
        own = {key: snapshot(value) for key, value in self.options.items()}
        try:
            results = model.fit(**own | {"cov_type": self.cov_type} | options)
        except ValueError:  # How the estimators say that the estimate is not stationary.
            return None
        ran_out = (getattr(results, "mle_retvals", None) or {}).get("warnflag") == 1
        return None if ran_out or not np.isfinite(results.llf) else results

    def estimates(self, columns: Columns) -> Array | None:
        results = self.refit(columns, UNLABELLED, {"cov_type": "none"})
        return None if results is None else np.asarray(results.params)

    def studentizing_options(
        self, fit: Any, columns: Columns, method: str, block_length: float | None
    ) -> Options | None:
        """The default errors, from outer products, shrink where shocks are heavy-tailed."""
        return {"cov_type": "oim" if method == "parametric" else "robust_oim"}

    def rebuilder(self, columns: Columns) -> Rebuilder:
        return partial(_rebuilt, columns["endog"][: -len(self.residuals)], self.form)

    def forecaster(
        self, fit: Any, columns: Columns, steps: int, regressors: Array | None
    ) -> Forecaster:
        """The filter's gains do not depend on the values, so any will do for the future."""
        if self.model.concentrate_scale:
            raise ValueError(
                "Forecasts need sigma2 among the estimates. Drop concentrate_scale=True."
            )
        series = np.append(columns["endog"], np.zeros(steps))
        exog = None if regressors is None else np.vstack([columns["exog"], regressors])
        with recording():
            return partial(_forecasts, _clone(self.model, series, exog))

    def lag_matrices(self) -> Array:
        return -self.polynomial[1:].reshape(-1, 1, 1)

    def impulse_responses(self, fit: Any, count: int) -> tuple[Array, Array]:
        unit, scaled = (
            fit.impulse_responses(count - 1, orthogonalized=each) for each in (False, True)
        )
        return np.reshape(np.asarray(unit), (-1, 1, 1)), np.reshape(np.asarray(scaled), (-1, 1, 1))

    def _check_rebuilds(self, columns: Columns) -> None:
        series = columns["endog"]
        rebuilt = self.rebuilder(columns)(self.residuals[np.newaxis])[0]
        if not np.allclose(
            rebuilt, series, rtol=1e-7, atol=1e-5 * np.nanstd(series), equal_nan=True
        ):
            refuse("The fit's own innovations do not give its series again.")

    def _with_estimator(self, fit: Any, columns: Columns) -> Self:
        with recording():
            errors = np.asarray(fit.bse)
        nearest = None
        for options, estimator in _estimators(fit):
            family = replace(
                self, options=options, description=f"{self.description} by {estimator}"
            )
            estimates = family.estimates(columns)
            if estimates is not None and same_estimates(estimates, self.fitted, 0 * errors):
                return family
            if (
                nearest is None
                and estimates is not None
                and same_estimates(estimates, self.fitted, errors)
            ):
                nearest = family
        if nearest is None:
            refuse(
                "Refitting the model does not give this fit. If it was applied or appended to other "
                "data, fit it to those. Otherwise it has not converged: raise maxiter, or rescale the "
                "series."
            )
        return nearest


def _clone(model: Any, series: Any, regressors: Any) -> Any:
    """statsmodels' clone forgets an exact diffuse start."""
    kept = {"use_exact_diffuse": True} if model.use_exact_diffuse else {}
    return model.clone(series, exog=regressors, **kept)


def _rebuilt(first: Array, form: InnovationsForm, shocks: Array) -> Array:
    return np.hstack([np.tile(first, (len(shocks), 1)), form.run(shocks[..., 0])])


def _forecasts(model: Any, estimates: Array, shocks: Array) -> Array:
    """Each replicate filters the observed series with its own estimates, and goes on from there."""
    paths = np.full(shocks.shape, np.nan)
    start = model.nobs - shocks.shape[1]
    for path, own, own_shocks in zip(paths, estimates, shocks, strict=True):
        if not np.isnan(own).any():
            with recording():
                filtered = model.filter(own, return_ssm=True)
            path[:, 0] = InnovationsForm.of(filtered, start).run(own_shocks.T)[0]
    return paths


def _check_supported(fit: Any) -> None:
    model = fit.model
    check_no_gaps(model)
    if model.simple_differencing and model.orig_k_diff + model.orig_k_seasonal_diff:
        refuse(
            "With simple_differencing=True the fit forgets the levels of its series. Leave that out."
        )
    if fit.fixed_params:
        refuse(f"The fit holds {', '.join(fit.fixed_params)} fixed, which refits cannot repeat.")
    if fit.filter_results.memory_no_predicted or fit.filter_results.memory_no_gain:
        refuse("With low_memory=True the fit forgets its innovations. Leave that out.")


def _first_predictable(fit: Any, series: Array) -> int:
    """The values before it only fix the levels of a differenced series, and stay as observed."""
    used_up = max(fit.loglikelihood_burn, fit.nobs_diffuse)
    seen = np.flatnonzero(~np.isnan(series))
    if used_up >= len(seen) - 2:
        refuse("The series is too short for its differences.")
    return int(seen[used_up - 1]) + 1 if used_up else 0


def _own_regressors(model: Any) -> Any:
    """ARIMA puts its trend before them."""
    given = model.data.orig_exog
    if given is None or type(model).__name__ != "ARIMA":
        return snapshot(given)
    if not model.k_exog:
        return None
    return snapshot(getattr(given, "iloc", given)[:, -model.k_exog :])


def _estimators(fit: Any) -> Iterator[tuple[Options, str]]:
    """The options of fit() that may have been used, and what to call each."""
    settings = getattr(fit, "mle_settings", None)
    is_arima = type(fit.model).__name__ == "ARIMA"
    if settings is None and is_arima:
        yield from (({"method": method}, name) for method, name in _ESTIMATORS.items())
    if settings is None:
        return
    iterations = max(settings["maxiter"], _LEAST_ITERATIONS)
    optimizer = {"method": settings["optimizer"], "maxiter": iterations, "disp": False}
    options = {"method_kwargs": optimizer} if is_arima else optimizer
    yield options, "maximum likelihood"
    start = fit.model.transform_params(np.asarray(settings["start_params"]))
    yield options | {"start_params": start}, "maximum likelihood"


def _describe(model: Any) -> str:
    def orders(given: Any) -> str:
        return ", ".join(str(each) if np.ndim(each) == 0 else str(list(each)) for each in given)

    *seasonal, period = model.seasonal_order
    season = f"({orders(seasonal)})[{period}]" if period else ""
    return f"ARIMA({orders(model.order)}){season} model"

"""What a statsmodels fit was made of, and making it again from other rows."""

import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting.formula import Formula
from resamplekit.models._refitting.solver import Problem, Solver, orthonormalizer
from resamplekit.recorder import recording

Columns = dict[str, Array]
_WEIGHTS = ("weights", "freq_weights", "var_weights", "n_trials")
_EXTRAS = {
    "OLS": (),
    "WLS": ("weights",),
    "GLM": ("offset", "exposure", "freq_weights", "var_weights", "n_trials"),
    "Logit": ("offset",),
    "Probit": ("offset",),
    "Poisson": ("offset", "exposure"),
    "RLM": (),
    "QuantReg": (),
}
_MEANS = {"Gaussian": (-np.inf, np.inf), "Binomial": (0.0, 1.0)}
_MOST_ITERATIONS = 5000
_AGREEMENT = 0.02  # In standard errors; statsmodels' optimizers stop that far apart at worst.


@dataclass(frozen=True, eq=False)
class Spec:
    """A model without its rows. Refits use the design matrix, so coefficients keep their meaning."""

    kind: type
    names: tuple[str, ...]
    start: Array
    family: Any = None  # None for least squares, RLM and QuantReg.
    settings: dict[str, Any] = field(default_factory=dict)  # For the model.
    options: dict[str, Any] = field(default_factory=dict)  # For its fit().
    labels: tuple[Any, list[Any]] | None = None  # Of the response and columns, if from pandas.
    formula: Formula | None = None

    @property
    def name(self) -> str:
        return self.kind.__name__

    @property
    def batched(self) -> bool:
        """Whether `Solver` fits it."""
        return self.name not in ("RLM", "QuantReg")

    def by_hand(self, call: str) -> str:
        """The advice to give rk.boot a function that ends in `call`."""
        model = "(d[y], d[xs], ...)"
        if self.formula:
            model = f".from_formula({self.formula.parts['formula']!r}, d, ...)"
        return f"Fit it your way in each resample: rk.boot(lambda d: sm.{self.name}{model}.{call}, data)."

    def problem(self, columns: Columns) -> Problem:
        prior = np.prod(
            [np.ones(len(columns["endog"])), *(columns[k] for k in _WEIGHTS if k in columns)], 0
        )
        offset = (
            np.zeros(len(prior)) + columns.get("offset", 0) + np.log(columns.get("exposure", 1))
        )
        means = _MEANS.get(type(self.family).__name__, (0.0, np.inf))
        return Problem(
            columns["exog"], columns["endog"], prior, offset, self.family, means, self.start
        )

    def refit(self, columns: Columns, *, named: bool = False, **covariance: Any) -> Any:
        """statsmodels' own results, or None if the fit lost rank, is separated or did not converge."""
        options = self.options | covariance
        if not self.batched:
            if orthonormalizer(columns["exog"]) is None:
                return None
        elif np.isnan(start := Solver(self.problem(columns)).params).any():
            return None
        elif self.name not in ("OLS", "WLS"):
            options["start_params"] = start
        with recording():  # Its warnings concern failures, which are counted instead.
            results = self._model(columns, named).fit(**options)
        return results if self.batched or _converged(results) else None

    def _model(self, columns: Columns, named: bool) -> Any:
        extras = {key: columns[key] for key in _EXTRAS[self.name] if key in columns}
        endog: Any = columns["endog"]
        exog: Any = columns["exog"]
        if (trials := extras.pop("n_trials", None)) is not None:
            endog = np.column_stack([endog * trials, (1 - endog) * trials])
        if named and self.labels:
            import pandas as pd

            exog = pd.DataFrame(exog, columns=self.labels[1])
            endog = pd.Series(endog, name=self.labels[0]) if trials is None else pd.DataFrame(endog)
        # A binomial family keeps the trials of the last model that used it.
        model = self.kind(
            endog, exog, **extras, **{k: copy.copy(v) for k, v in self.settings.items()}
        )
        if named and self.formula:
            self.formula.attach(model)
        return model


def read_fit(fit: Any, caller: str = "boot_model") -> tuple[Spec, Columns]:
    """The model and its rows, once it is certain that they give the fit's own coefficients."""
    model = _checked_model(fit)
    name, data = type(model).__name__, model.data
    columns = {key: np.array(getattr(model, key), np.float64) for key in ("endog", "exog")}
    for key in _EXTRAS[name]:
        values = getattr(model, key, None)
        if values is not None and not (key in _WEIGHTS and np.all(values == 1)):
            values = np.full(len(model.endog), values, np.float64)
            columns[key] = np.exp(values) if key == "exposure" else values  # It is stored logged.
    spec = Spec(
        type(model),
        tuple(map(str, model.exog_names[: model.exog.shape[1]])),
        np.array(fit.params, np.float64),
        copy.deepcopy(_family(model)),
        copy.deepcopy(_settings(model)),
        labels=None if data.row_labels is None else _labels(fit),
        formula=Formula(data) if hasattr(model, "formula") else None,
    )
    # A penalty or constraint that hardly moves the estimate still moves the refits.
    if (constrained := hasattr(fit, "results_constrained")) or _is_penalized(spec, columns, fit):
        kind = "constrained" if constrained else "regularized"
        advice = spec.by_hand(f"fit_{kind}(...).params")
        raise ValueError(f"The fit is {kind}, which {caller} cannot repeat. {advice}")
    if orthonormalizer(columns["exog"]) is None:
        raise ValueError(
            "The design matrix is not of full rank, so the coefficients are not identified. "
            "Drop the redundant columns, or the levels that have no rows."
        )
    for options in _possible_options(fit):
        if _reproduces(spec := replace(spec, options=options), columns, fit):
            return spec, columns
    raise ValueError(
        "Refitting the model does not give this fit. If its data were changed since, fit it again. "
        "Otherwise it has not converged, or depends on its starting values. "
        + spec.by_hand("fit(...).params")
    )


def _labels(fit: Any) -> tuple[Any, list[Any]]:
    response = fit.model.endog_names  # A bool or string outcome has a name for each level.
    columns = list(getattr(fit.params, "index", fit.model.data.xnames))
    return response[0] if isinstance(response, list) else response, columns


def _is_penalized(spec: Spec, columns: Columns, fit: Any) -> bool:
    if not type(fit).__name__.startswith("RegularizedResults"):
        alpha = getattr(fit, "mle_settings", {}).get("alpha", 0)
        return bool(getattr(fit, "regularized", False) or np.any(alpha))
    # These record no penalty. Only OLS's elastic net, which has `converged`, cannot hide a refit;
    # there, any penalty shrinks a coefficient that is not zero.
    if spec.name != "OLS" or not hasattr(fit, "converged"):
        return True
    plain = Solver(spec.problem(columns)).params
    return not (spec.start.all() and np.allclose(spec.start, plain, 1e-3, 0))


def _checked_model(fit: Any) -> Any:
    model: Any = getattr(fit, "model", None)
    kind, kinds = type(model), ", ".join(_EXTRAS)
    if kind.__name__ not in _EXTRAS or not kind.__module__.startswith("statsmodels."):
        given = type(fit).__name__ if model is None else f"a fit of {kind.__name__}"
        raise TypeError(
            f"boot_model takes what .fit() returns for statsmodels' {kinds}, NegativeBinomial, "
            f"PHReg, GEE, MixedLM; got {given}. For any "
            "other model, use rk.boot with a function that fits it and returns its parameters."
        )
    if model.exog is None or np.ndim(model.endog) != 1:
        raise ValueError(
            "The fit must keep its data, and have one response. Use rk.boot otherwise."
        )
    return model


def _settings(model: Any) -> dict[str, Any]:
    name = type(model).__name__
    if name in ("OLS", "WLS"):
        return {"hasconst": bool(model.k_constant)}
    return {key: getattr(model, key) for key in {"GLM": ["family"], "RLM": ["M"]}.get(name, [])}


def _family(model: Any) -> Any:
    from statsmodels.genmod import families

    name = type(model).__name__
    if name == "GLM":
        linear = isinstance(model.family.link, families.links.Identity)
        return None if linear and type(model.family) is families.Gaussian else model.family
    link = families.links.Probit() if name == "Probit" else families.links.Logit()
    binary = families.Binomial(link)
    return {"Logit": binary, "Probit": binary, "Poisson": families.Poisson()}.get(name)


def _possible_options(fit: Any) -> list[dict[str, Any]]:
    """The options of fit(). Results do not record how their scale was found, so each way is tried."""
    name = type(fit.model).__name__
    if name == "QuantReg":
        return [{"q": fit.q, "max_iter": _MOST_ITERATIONS}]
    if name == "RLM":
        options = {k: copy.copy(fit.fit_options[k]) for k in ("cov", "scale_est", "conv")}
        if options["scale_est"] == "fixed":
            options |= {"scale_est": "mad", "start_scale": fit.scale}
        updates = (False,) if "start_scale" in options else (True, False)
        return [{**options, "maxiter": _MOST_ITERATIONS, "update_scale": u} for u in updates]
    options = {"use_t": getattr(fit, "use_t", None)}
    if name == "GLM":
        scales = (fit.model.scaletype, None, "X2", "dev", float(fit.scale))
        return [options | {"scale": scale} for scale in scales]
    return [options if name in ("OLS", "WLS") else options | {"disp": False}]


def _reproduces(spec: Spec, columns: Columns, fit: Any) -> bool:
    if (results := spec.refit(columns)) is None:
        raise ValueError(
            "The model cannot be fitted to the full data: it is separated or does not converge, "
            "whatever the fit reports. Simplify it, or use rk.boot with a penalized fit."
        )
    if not _same_scale(spec, results, fit):
        return False
    with recording():
        slack = _AGREEMENT * np.nan_to_num(results.bse) + 1e-9 * np.abs(results.params).max()
    return bool((np.abs(np.asarray(fit.params) - results.params) <= slack).all())


def _same_scale(spec: Spec, results: Any, fit: Any) -> bool:
    if spec.name == "RLM":
        ours, own = (np.ptp(each.fit_history["scale"]) > 0 for each in (results, fit))
        return bool(ours == own and np.isclose(results.scale, fit.scale, _AGREEMENT, 0))
    return spec.name != "GLM" or bool(np.isclose(results.scale, fit.scale, 1e-3, 0))


def _converged(results: Any) -> bool:
    if hasattr(results, "q"):
        last, before = results.history["params"][-1], results.history["params"][-2:][0]
        # A cycle is harmless if it is far smaller than the standard errors.
        return bool((np.abs(last - before) <= np.fmax(1e-6, 1e-3 * results.bse)).all())
    return bool(results.fit_history["iteration"] < _MOST_ITERATIONS and results.scale > 0)

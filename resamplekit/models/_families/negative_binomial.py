"""Negative binomial regression with an estimated dispersion."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.models._families.family import (
    GROUP,
    Family,
    Labels,
    at_maximum,
    check_same,
    codes,
    drawn_groups,
    fitted,
    present,
    read_columns,
    refuse,
)
from resamplekit.models._refitting.solver import Problem, Solver
from resamplekit.models._spec import Columns
from resamplekit.recorder import recording

_NEARLY_POISSON = 1e-7  # statsmodels cannot evaluate an alpha of 0.


@dataclass(frozen=True, eq=False)
class NegativeBinomial(Family):
    form: str
    options: dict[str, Any]

    simulates = True
    boundary = "an alpha of zero, which is the Poisson model"

    def _fit(self, columns: Columns) -> Any:
        from statsmodels.discrete import discrete_model
        from statsmodels.genmod.families import Poisson

        x, y, offset = columns["exog"], columns["endog"], _offset(columns)
        start = Solver(Problem(x, y, np.ones(len(y)), offset, Poisson(), (0.0, np.inf))).params
        if np.isnan(start).any():
            return None
        extras = present(columns, "offset", "exposure")
        model = discrete_model.NegativeBinomial(*self.labels.arrays(columns), self.form, **extras)
        options = {"disp": False, **self.options}
        if options["cov_type"] == "cluster":
            options["cov_kwds"] = {"groups": drawn_groups(columns)}
        if self.form != "geometric":
            mu = np.exp(x @ start + offset)
            excess = (y - mu) ** 2 - y  # Its sum has the sign of alpha's score at zero.
            alpha = np.mean(excess / mu) if self.form == "nb1" else excess.sum() / (mu @ mu)
            start = np.append(start, max(alpha, _NEARLY_POISSON))
            if alpha <= _NEARLY_POISSON:
                return _staying_at(start, model, options)
        for method in ("newton", "bfgs"):
            results = model.fit(start, method, maxiter=200, gtol=1e-8, **options)
            if at_maximum(model, np.asarray(results.params)):
                return results
        return None

    def estimates(self, columns: Columns) -> Array | None:
        values = super().estimates(columns)
        if values is not None and self.on_boundary(values):
            return np.append(values[:-1], 0.0)
        return values

    def on_boundary(self, estimates: Array) -> bool:
        return self.form != "geometric" and bool(estimates[-1] < 2 * _NEARLY_POISSON)

    def simulate(self, columns: Columns, estimates: Array, rng: np.random.Generator) -> Array:
        x = columns["exog"]
        mu = np.exp(x @ estimates[: x.shape[1]] + _offset(columns))
        if not self.on_boundary(estimates):
            alpha = 1.0 if self.form == "geometric" else estimates[-1]
            shape = (mu if self.form == "nb1" else 1.0) / alpha
            mu = rng.gamma(shape, mu / shape)
        return rng.poisson(mu).astype(np.float64)


def _offset(columns: Columns) -> Array:
    zeros = np.zeros(len(columns["endog"]))
    return zeros + columns.get("offset", 0) + np.log(columns.get("exposure", 1))


def _staying_at(start: Array, model: Any, options: dict[str, Any]) -> Any:
    return model.fit(start, "bfgs", gtol=np.inf, **options)


def read(fit: Any) -> tuple[Family, Columns]:
    model, labels = fit.model, Labels.of(fit.model)
    columns, form = read_columns(model, "offset", "exposure"), model.loglike_method
    kind = fit.cov_type if fit.cov_type.startswith("HC") else fit.cov_type.lower()
    if kind == "cluster" and np.squeeze(fit.cov_kwds["groups"]).ndim == 1:
        columns[GROUP] = codes(fit.cov_kwds["groups"])
    elif kind != "nonrobust" and not kind.startswith("HC"):
        refuse(
            f"Refits cannot keep this fit's {fit.cov_type} covariance. Fit it without, and pass "
            "clusters= or a block scheme."
        )
    names = labels.columns + ("alpha",) * (form != "geometric")
    words = f"negative binomial regression ({form if form == 'geometric' else form.upper()})"
    family = NegativeBinomial(labels, names, words, form, {"cov_type": kind, "use_t": fit.use_t})
    results = fitted(family.refit(columns))
    ours, own, n = np.asarray(results.params), np.asarray(fit.params), len(columns["endog"])
    with recording():
        errors = np.fmax(np.asarray(results.bse), np.asarray(fit.bse))
    if family.on_boundary(ours):  # Where statsmodels' standard errors are rounding noise.
        x = columns["exog"]
        mu = np.exp(x @ ours[:-1] + _offset(columns))
        errors = np.sqrt(np.append(np.diag(np.linalg.inv(x.T * mu @ x)), 2 / n))
    check_same(ours, own, errors)
    return family, columns

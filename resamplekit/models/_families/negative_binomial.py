"""Negative binomial regression with an estimated dispersion."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting.columns import (
    GROUP,
    Columns,
    drawn_groups,
    encode,
    present,
    read_columns,
    total_offset,
)
from resamplekit.models._refitting.family import (
    Family,
    Options,
    at_maximum,
    check_same,
    coefficient_names,
    cov_type,
    must_exist,
    refuse,
    register,
)
from resamplekit.models._refitting.labels import Labels
from resamplekit.models._refitting.observations import FromDistribution, NewObservations
from resamplekit.models._refitting.solver import Problem, Solver
from resamplekit.recorder import recording

_NEARLY_POISSON = 1e-7  # statsmodels cannot evaluate an alpha of 0.
_FORMS = {"nb1": "NB1", "nb2": "NB2", "geometric": "geometric"}


@register("NegativeBinomial")
@dataclass(frozen=True, eq=False, kw_only=True)
class NegativeBinomial(Family):
    form: str
    options: Options

    boundary = "an alpha of zero, which is the Poisson model"

    @classmethod
    def read(cls, fit: Any) -> tuple[Self, Columns]:
        model = fit.model
        columns = read_columns(model, "offset", "exposure")
        covariance = _covariance(fit)
        levels = {}
        if covariance == "cluster":
            columns[GROUP], levels[GROUP] = encode(fit.cov_kwds["groups"])
        names = coefficient_names(model)
        family = cls(
            names=names if model.loglike_method == "geometric" else (*names, "alpha"),
            description=f"negative binomial regression ({_FORMS[model.loglike_method]})",
            methods=("cases", "parametric"),
            levels=levels,
            form=model.loglike_method,
            options={"disp": False, "cov_type": covariance, "use_t": fit.use_t},
        )
        family._check_reproduces(fit, columns)
        return family, columns

    def fit(self, columns: Columns, labels: Labels, options: Options) -> Any:
        from statsmodels.discrete import discrete_model
        from statsmodels.genmod.families import Poisson

        start = Solver(Problem.of(columns, Poisson())).params
        if np.isnan(start).any():
            return None
        arrays = labels.arrays(columns["endog"], columns["exog"])
        extras = present(columns, "offset", "exposure")
        model = discrete_model.NegativeBinomial(*arrays, self.form, **extras)
        options = dict(self.options)
        if GROUP in columns:
            options["cov_kwds"] = {"groups": drawn_groups(columns)}
        if self.form != "geometric":
            alpha = self._moment_estimate(columns, _means(columns, start))
            start = np.append(start, max(alpha, _NEARLY_POISSON))
            if alpha <= _NEARLY_POISSON:  # The maximum is on the boundary, so take no step.
                return model.fit(start, "bfgs", gtol=np.inf, **options)
        for optimizer in ("newton", "bfgs"):
            results = model.fit(start, optimizer, maxiter=200, gtol=1e-8, **options)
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

    @property
    def mean_range(self) -> tuple[float, float]:
        return 0.0, np.inf

    def inverse_link(self, predictor: Array) -> Array:
        return np.exp(predictor)

    def simulate(self, columns: Columns, estimates: Array, rng: np.random.Generator) -> Array:
        means = _means(columns, estimates)
        if not self.on_boundary(estimates):
            alpha = 1.0 if self.form == "geometric" else estimates[-1]
            shape = means / alpha if self.form == "nb1" else 1 / alpha
            means = rng.gamma(shape, means / shape)
        return rng.poisson(means).astype(np.float64)

    def new_observations(
        self, fit: Any, columns: Columns, new: Columns, method: str
    ) -> NewObservations:
        remark = "Each new observation was drawn from the distribution that a refit gave it."
        size = len(new["exog"])
        return FromDistribution(simulate=partial(self.simulate, new), size=size, remark=remark)

    def _moment_estimate(self, columns: Columns, means: Array) -> float:
        """Of alpha, from the Poisson fit. It has the sign of alpha's score at zero."""
        y = columns["endog"]
        excess = (y - means) ** 2 - y
        if self.form == "nb1":
            return np.mean(excess / means)
        return excess.sum() / (means @ means)

    def _check_reproduces(self, fit: Any, columns: Columns) -> None:
        results = must_exist(self.refit(columns))
        ours = np.asarray(results.params)
        with recording():
            errors = np.fmax(np.asarray(results.bse), np.asarray(fit.bse))
        if self.on_boundary(ours):  # Where statsmodels' standard errors are rounding noise.
            x = columns["exog"]
            information = x.T * _means(columns, ours) @ x
            errors = np.sqrt(np.append(np.diag(np.linalg.inv(information)), 2 / len(x)))
        check_same(ours, fit.params, errors)


def _means(columns: Columns, estimates: Array) -> Array:
    x = columns["exog"]
    return np.exp(x @ estimates[: x.shape[1]] + total_offset(columns))


def _covariance(fit: Any) -> str:
    """The fit's `cov_type`, if refits can keep it."""
    kind = cov_type(fit)
    if kind.startswith("HC"):
        return kind
    one_way = kind == "CLUSTER" and np.squeeze(fit.cov_kwds["groups"]).ndim == 1
    if kind != "NONROBUST" and not one_way:
        refuse(
            f"Refits cannot keep this fit's {fit.cov_type} covariance. Fit it without, and pass "
            "clusters= or a block scheme."
        )
    return kind.lower()

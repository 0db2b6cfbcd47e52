"""Robust linear models by M-estimation: statsmodels' RLM."""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from resamplekit.models._refitting.columns import Columns
from resamplekit.models._refitting.family import coefficient_names, register
from resamplekit.models._refitting.observations import NewObservations, ResidualErrors
from resamplekit.models._refitting.regression import AGREEMENT, MOST_ITERATIONS, Regression


@register("RLM")
@dataclass(frozen=True, eq=False, kw_only=True)
class RobustLinear(Regression):
    @classmethod
    def candidates(cls, fit: Any, columns: Columns) -> Iterator[Self]:
        model = fit.model
        family = cls(
            names=coefficient_names(model),
            description=f"robust linear model with the {type(model.M).__name__} norm",
            methods=("cases", "residuals"),
            model_class=type(model),
            settings={"M": copy.deepcopy(model.M)},
        )
        options = {key: copy.copy(fit.fit_options[key]) for key in ("cov", "scale_est", "conv")}
        options["maxiter"] = MOST_ITERATIONS
        if options["scale_est"] == "fixed":
            options |= {"scale_est": "mad", "start_scale": fit.scale}
        else:
            yield replace(family, options=options | {"update_scale": True})
        yield replace(family, options=options | {"update_scale": False})

    def reproduces(self, fit: Any, results: Any) -> bool:
        if _updated_its_scale(results) != _updated_its_scale(fit):
            return False
        same_scale = np.isclose(results.scale, fit.scale, rtol=AGREEMENT, atol=0)
        return bool(same_scale) and super().reproduces(fit, results)

    def new_observations(
        self, fit: Any, columns: Columns, new: Columns, method: str
    ) -> NewObservations:
        n, p = columns["exog"].shape
        inflation = math.sqrt(n / (n - p))
        pool = inflation * (columns["endog"] - self.linear_predictor(columns))
        errors = ResidualErrors(pool, inflation if method == "residuals" else 1.0)
        return self.around_prediction(columns, new, errors, "the residuals")

    def converged(self, results: Any) -> bool:
        return bool(results.fit_history["iteration"] < MOST_ITERATIONS and results.scale > 0)


def _updated_its_scale(results: Any) -> bool:
    return bool(np.ptp(results.fit_history["scale"]) > 0)

"""Cox's proportional hazards model: statsmodels' PHReg."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from resamplekit._types import Array
from resamplekit.models._families.cox_likelihood import maximize
from resamplekit.models._refitting.columns import (
    GROUP,
    STRATA,
    Columns,
    encode,
    present,
    read_columns,
)
from resamplekit.models._refitting.family import (
    Family,
    Options,
    at_maximum,
    check_same,
    coefficient_names,
    must_exist,
    register,
)
from resamplekit.models._refitting.labels import Labels
from resamplekit.models._refitting.solver import orthonormalizer

_LARGEST_ERROR = 1e3  # Of a log hazard ratio over a column's range; beyond, it has run off.
_SAME_ERRORS = 0.05  # Relative.


@register("PHReg")
@dataclass(frozen=True, eq=False, kw_only=True)
class Cox(Family):
    ties: str

    @property
    def exponential(self) -> str:
        return "hazard ratio"

    @classmethod
    def read(cls, fit: Any) -> tuple[Self, Columns]:
        model = fit.model
        columns = read_columns(model, "status", "entry", "offset")
        if not np.isin(columns["status"], (0, 1)).all():
            raise ValueError(
                "status must be 1 for an event and 0 if censored; statsmodels misreads other codes. "
                "For R's coding of 1 and 2, fit again with status == 2."
            )
        description = f"Cox proportional hazards model, with {model.ties.title()}'s method for ties"
        levels = {}
        if model.strata is not None:
            columns[STRATA], levels[STRATA] = encode(model.strata)
            description = f"stratified {description}"
        # Before statsmodels 0.15, only the model has the groups, and they are its latest fit's.
        groups = getattr(fit, "groups", model.groups)
        if groups is not None:
            columns[GROUP], levels[GROUP] = encode(groups)
        names = coefficient_names(model)
        family = cls(names=names, description=description, levels=levels, ties=model.ties)
        results = must_exist(family.refit(columns))
        check_same(results.params, fit.params, results.bse)
        if not np.allclose(results.bse, fit.bse, rtol=_SAME_ERRORS, atol=0, equal_nan=True):
            raise ValueError(
                "Refitting the model does not give this fit's standard errors: its groups were "
                "changed after the fit, or a later model.fit() replaced them. Fit the model again."
            )
        return family, columns

    def estimates(self, columns: Columns) -> Array | None:
        found = maximize(columns, efron=self.ties == "efron")
        return super().estimates(columns) if found is None else found.params

    def errors(self, columns: Columns, options: Options) -> Array | None:
        if GROUP in columns:  # Only statsmodels gives robust ones.
            return super().errors(columns, options)
        found = maximize(columns, efron=self.ties == "efron")
        return super().errors(columns, options) if found is None else found.errors

    def fit(self, columns: Columns, labels: Labels, options: Options) -> Any:
        from statsmodels.duration.hazard_regression import PHReg

        x = columns["exog"]
        if not columns["status"].any() or orthonormalizer(x - x[0]) is None:
            return None
        extras = present(columns, "status", "entry", "offset")
        if STRATA in columns:
            extras["strata"] = labels.decode(columns, STRATA)
        model = PHReg(*labels.arrays(columns["endog"], x), ties=self.ties, **extras)
        results = _maximum(model)
        if (
            results is None
        ):  # Newton's steps are not shortened, so they can overshoot a large effect.
            results = _maximum(model, start=_near_maximum(model))
        if results is None or GROUP not in columns:
            return results
        return model.fit(groups=labels.groups(columns), start_params=results.params)


def _near_maximum(model: Any) -> Array:
    from scipy.optimize import minimize

    start = np.zeros(model.exog.shape[1])
    return minimize(lambda b: -model.loglike(b), start, jac=lambda b: -model.score(b)).x


def _maximum(model: Any, start: Array | None = None) -> Any:
    try:
        results = model.fit(start_params=start)
    except (np.linalg.LinAlgError, ValueError):  # No covariance at the point where it stopped.
        return None
    # A monotone likelihood flattens out, so it passes for a maximum but has no information.
    informed = (results.bse * np.ptp(model.exog, axis=0) < _LARGEST_ERROR).all()
    return results if informed and at_maximum(model, results.params) else None

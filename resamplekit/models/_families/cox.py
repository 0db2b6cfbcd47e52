"""Cox's proportional hazards model: statsmodels' PHReg."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.models._families.cox_likelihood import maximize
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
)
from resamplekit.models._refitting.solver import orthonormalizer
from resamplekit.models._spec import Columns

_LARGEST_ERROR = 1e3  # Of a log hazard ratio over a column's range; beyond, it has run off.


@dataclass(frozen=True, eq=False)
class Cox(Family):
    ties: str

    def estimates(self, columns: Columns) -> Array | None:
        found = maximize(columns, self.ties == "efron")
        return found[0] if found else super().estimates(columns)

    def errors(self, columns: Columns) -> Array | None:
        found = None if GROUP in columns else maximize(columns, self.ties == "efron")
        return found[1] if found else super().errors(columns)

    def _fit(self, columns: Columns) -> Any:
        from scipy.optimize import minimize
        from statsmodels.duration.hazard_regression import PHReg

        x = columns["exog"]
        if not columns["status"].any() or orthonormalizer(x - x[0]) is None:
            return None
        extras = present(columns, "status", "entry", "strata", "offset")
        model = PHReg(*self.labels.arrays(columns), ties=self.ties, **extras)
        if (results := _maximum(model)) is None:
            # Newton's steps are not shortened, so they can overshoot a large effect.
            near = minimize(lambda b: -model.loglike(b), 0 * x[0], jac=lambda b: -model.score(b)).x
            if (results := _maximum(model, near)) is None:
                return None
        if GROUP in columns:
            return model.fit(groups=drawn_groups(columns), start_params=results.params)
        return results


def _maximum(model: Any, start: Array | None = None) -> Any:
    try:
        results = model.fit(start_params=start)
    except (np.linalg.LinAlgError, ValueError):  # No covariance at the point where it stopped.
        return None
    # A monotone likelihood flattens out, so it passes for a maximum but has no information.
    informed = (results.bse * np.ptp(model.exog, axis=0) < _LARGEST_ERROR).all()
    return results if informed and at_maximum(model, results.params) else None


def read(fit: Any) -> tuple[Family, Columns]:
    model, labels = fit.model, Labels.of(fit.model)
    columns = read_columns(model, "status", "entry", "offset")
    if not np.isin(columns["status"], (0, 1)).all():
        raise ValueError(
            "status must be 1 for an event and 0 if censored; statsmodels misreads other codes. For "
            "R's coding of 1 and 2, fit again with status == 2."
        )
    words = f"Cox proportional hazards model, with {model.ties.title()}'s method for ties"
    if model.strata is not None:
        columns["strata"], words = codes(model.strata), f"stratified {words}"
    if model.groups is not None:
        columns[GROUP] = codes(model.groups)
    family = Cox(labels, labels.columns, words, model.ties)
    results = fitted(family.refit(columns))
    check_same(results.params, fit.params, results.bse)
    return family, columns

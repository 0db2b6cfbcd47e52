"""Quantile regression: statsmodels' QuantReg."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np

from resamplekit.models._refitting.columns import Columns
from resamplekit.models._refitting.family import Options, coefficient_names, register
from resamplekit.models._refitting.regression import MOST_ITERATIONS, Regression

_COVARIANCE_OPTIONS = {
    "vcov": ("robust", "iid"),
    "kernel": ("epa", "biw", "cos", "gau", "par"),
    "bandwidth": ("hsheather", "bofinger", "chamberlain"),
}


@register("QuantReg")
@dataclass(frozen=True, eq=False, kw_only=True)
class Quantile(Regression):
    @classmethod
    def candidates(cls, fit: Any, columns: Columns) -> Iterator[Self]:
        yield cls(
            names=coefficient_names(fit.model),
            description=f"quantile regression at the {fit.q:g} quantile",
            methods=("cases", "residuals"),
            model_class=type(fit.model),
            options={"q": fit.q, "max_iter": MOST_ITERATIONS},
        )

    def covariance_candidates(self, fit: Any) -> Iterator[Options]:
        for values in product(*_COVARIANCE_OPTIONS.values()):
            yield dict(zip(_COVARIANCE_OPTIONS, values, strict=True))

    def converged(self, results: Any) -> bool:
        last_two = results.history["params"][-2:]
        step = np.abs(last_two[-1] - last_two[0])
        # A cycle is harmless if it is far smaller than the standard errors.
        return bool((step <= np.fmax(1e-6, 1e-3 * results.bse)).all())

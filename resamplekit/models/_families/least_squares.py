"""Ordinary and weighted least squares."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from resamplekit.models._refitting.columns import Columns, read_columns
from resamplekit.models._refitting.family import coefficient_names, register
from resamplekit.models._refitting.regression import GeneralizedLinear, methods_for
from resamplekit.models._refitting.solver import Problem, Solver

_KINDS = {"OLS": "ordinary", "WLS": "weighted"}


@register(*_KINDS)
@dataclass(frozen=True, eq=False, kw_only=True)
class LeastSquares(GeneralizedLinear):
    extras = ("weights",)  # Those of OLS are all 1, and so are left out.
    iterates = False
    linear = True

    @classmethod
    def candidates(cls, fit: Any, columns: Columns) -> Iterator[Self]:
        model = fit.model
        yield cls(
            names=coefficient_names(model),
            description=f"linear model by {_KINDS[type(model).__name__]} least squares",
            methods=methods_for(None, fit, columns),
            model_class=type(model),
            settings={"hasconst": bool(model.k_constant)},
            options={"use_t": getattr(fit, "use_t", None)},
            start=np.array(fit.params, np.float64),
        )

    @classmethod
    def is_regularized(cls, fit: Any) -> bool:
        """A penalty of zero does not count, but these results do not record their penalty."""
        if not type(fit).__name__.startswith("RegularizedResults"):
            return super().is_regularized(fit)
        # Only OLS's elastic net, which has `converged`, cannot hide a refit on the chosen columns.
        if type(fit.model).__name__ != "OLS" or not hasattr(fit, "converged"):
            return True
        # There, any penalty shrinks a coefficient that is not zero.
        params = np.asarray(fit.params)
        plain = Solver(Problem.of(read_columns(fit.model), None)).params
        return not (params.all() and np.allclose(params, plain, rtol=1e-3, atol=0))

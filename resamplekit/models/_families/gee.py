"""Generalized estimating equations."""

import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting.columns import (
    GROUP,
    Columns,
    drawn_groups,
    encode,
    present,
    prior_weights,
    read_columns,
)
from resamplekit.models._refitting.family import (
    Family,
    Options,
    check_same,
    coefficient_names,
    must_exist,
    refuse,
    register,
)
from resamplekit.models._refitting.labels import Labels
from resamplekit.models._refitting.solver import Problem, Solver, mean_range, orthonormalizer
from resamplekit.recorder import recording

# The working structures that hold nothing about particular rows, and their arguments.
_STRUCTURES = {
    "Independence": (),
    "Exchangeable": (),
    "Unstructured": (),
    "Nested": (),
    "Stationary": ("max_lag", "grid"),
    "Autoregressive": ("dist_func", "grid"),
}
_DISCRETE = ("Binomial", "Poisson", "NegativeBinomial")
_MOST_ITERATIONS = 200
_EXACT = 1e-7


@register("GEE")
@dataclass(frozen=True, eq=False, kw_only=True)
class Gee(Family):
    distribution: Any
    structure: Any  # Never used itself: a structure keeps the last model's rows and estimates.
    update_dep: bool
    options: Options

    @classmethod
    def read(cls, fit: Any) -> tuple[Self, Columns]:
        model = fit.model
        if model.constraint is not None:
            refuse("The fit is constrained, which refits cannot repeat.")
        columns = read_columns(model, "offset", "exposure", "weights")
        columns["time"] = _times(model)
        # Sorted, as statsmodels has them: with weights, its working correlation depends on the order.
        group_labels, columns[GROUP] = np.unique(model.groups, return_inverse=True)
        if model.dep_data is not None and type(model.cov_struct).__name__ == "Nested":
            nests = np.asarray(model.dep_data).reshape(len(model.endog), -1)
            columns["dep_data"] = np.column_stack([encode(nest)[0] for nest in nests.T])
        family = cls(
            names=coefficient_names(model),
            description=_describe(model),
            levels={GROUP: group_labels},
            distribution=copy.deepcopy(model.family),
            structure=_unused_structure(model),
            update_dep=model.update_dep,
            options=_recorded_options(fit),
        )
        family, results = family._with_best_ddof(fit, columns)
        check_same(results.params, fit.params, fit.bse)
        return family._with_options(scaling_factor=_scaling_factor(fit, results)), columns

    def fit(self, columns: Columns, labels: Labels, options: Options) -> Any:
        from statsmodels.genmod.generalized_estimating_equations import GEE

        if self._is_separated(columns):
            return None
        model = GEE(
            *labels.arrays(columns["endog"], columns["exog"]),
            drawn_groups(columns),
            family=copy.deepcopy(self.distribution),
            cov_struct=copy.deepcopy(self.structure),
            update_dep=self.update_dep,
            **present(columns, "time", "offset", "exposure", "weights", "dep_data"),
        )
        try:
            results = model.fit(**self.options)
        except (ValueError, ZeroDivisionError):  # How a structure says that it has no estimate.
            return None
        if results is None or not results.converged:
            return None
        if GROUP in labels.levels:  # Only now, so that the labels' order cannot move the estimates.
            model.groups = labels.groups(columns)
            rows = [model.group_indices[code] for code in model.group_labels]
            model.group_labels = model.groups[[own[0] for own in rows]]
            model.group_indices = dict(zip(model.group_labels, rows, strict=True))
        return results

    @property
    def mean_range(self) -> tuple[float, float]:
        return mean_range(self.distribution)

    def inverse_link(self, predictor: Array) -> Array:
        return self.distribution.link.inverse(predictor)

    def _is_separated(self, columns: Columns) -> bool:
        """Or short of rank. The equations then hold in the limit, which passes for convergence."""
        if type(self.distribution).__name__ not in _DISCRETE:
            return orthonormalizer(columns["exog"]) is None
        return bool(np.isnan(Solver(Problem.of(columns, self.distribution)).params).any())

    def _with_options(self, **options: Any) -> Self:
        return replace(self, options=self.options | options)

    def _with_best_ddof(self, fit: Any, columns: Columns) -> tuple[Self, Any]:
        """The family with the `ddof_scale` that best gives the fit again, and that refit."""
        possible = [fit.model.ddof_scale, len(self.names), 0]
        if self.options["scale"] == "X2":
            possible.append(_implied_ddof(fit, columns))
        tried = []
        for ddof in dict.fromkeys(possible):
            family = self._with_options(ddof_scale=ddof)
            results = family.refit(columns)
            gap = np.inf if results is None else _gap(results, fit)
            tried.append((gap, family, results))
            if gap < _EXACT:
                break
        _, family, results = min(tried, key=lambda each: each[0])
        return family, must_exist(results)


# The model holds `scale`, `ddof_scale` and `scaling_factor` for its latest fit only, and results do
# not record them. So they are worked out from the fit's own numbers.


def _recorded_options(fit: Any) -> Options:
    recorded = ("cov_type", "params_niter", "first_dep_update", "ctol")
    options = {key: getattr(fit, key) for key in recorded}
    return options | {"scale": _scale_option(fit), "maxiter": max(fit.maxiter, _MOST_ITERATIONS)}


def _scale_option(fit: Any) -> float | str | None:
    if isinstance(fit.scale, np.ndarray):  # statsmodels wraps a scale that was fixed, and no other.
        return float(fit.scale)
    if type(fit.model.family).__name__ in _DISCRETE and fit.scale == 1:
        return None
    return "X2"


def _implied_ddof(fit: Any, columns: Columns) -> float:
    """The degrees of freedom lost in the fit's estimate of the scale."""
    means = np.asarray(fit.fittedvalues)
    squares = (columns["endog"] - means) ** 2 / fit.model.family.variance(means)
    mean_square = np.average(squares, weights=prior_weights(columns))
    return max(0.0, round(len(means) * (1 - mean_square / fit.scale), 6))


def _scaling_factor(fit: Any, unscaled: Any) -> float:
    ratio = float(np.trace(fit.cov_naive) / np.trace(unscaled.cov_naive))
    likely = min((1.0, fit.model.scaling_factor), key=lambda factor: abs(factor - ratio))
    return ratio if abs(ratio / likely - 1) > 1e-3 else likely


def _gap(results: Any, fit: Any) -> float:
    """In standard errors for the coefficients, and relative for the scale."""
    coefficients = np.abs(results.params - np.asarray(fit.params)) / results.bse
    return float(np.nan_to_num(coefficients).max() + abs(results.scale / fit.scale - 1))


def _describe(model: Any) -> str:
    return (
        f"generalized estimating equations ({type(model.family).__name__} family, "
        f"{type(model.family.link).__name__.lower()} link, "
        f"{type(model.cov_struct).__name__.lower()} working correlation)"
    )


def _unused_structure(model: Any) -> Any:
    used = model.cov_struct
    kind = type(used)
    if kind.__name__ not in _STRUCTURES or not kind.__module__.startswith("statsmodels."):
        refuse(
            f"The {kind.__name__} structure cannot be carried to a resample. boot_model takes "
            f"{', '.join(_STRUCTURES)}."
        )
    with recording():
        fresh = kind(**{key: getattr(used, key) for key in _STRUCTURES[kind.__name__]})
    fresh.cov_nearest_method = used.cov_nearest_method
    if not model.update_dep:  # The user fixed them.
        fresh.dep_params = copy.deepcopy(used.dep_params)
    return fresh


def _times(model: Any) -> Array:
    """A time for each row. Default times are stored in the order of the groups, not the rows."""
    rows = np.concatenate([model.group_indices[label] for label in model.group_labels])
    return np.concatenate(model.time_li)[np.argsort(rows)]

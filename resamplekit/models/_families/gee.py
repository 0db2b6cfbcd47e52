"""Generalized estimating equations."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit.models._families.family import (
    GROUP,
    Family,
    Labels,
    check_same,
    codes,
    drawn_groups,
    fitted,
    present,
    read_columns,
    refuse,
)
from resamplekit.models._refitting.solver import Problem, Solver, orthonormalizer
from resamplekit.models._spec import Columns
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
_MOST_ITERATIONS = 200


@dataclass(frozen=True, eq=False)
class Gee(Family):
    distribution: Any
    structure: Any  # Never used itself: a structure keeps the last model's rows and estimates.
    update_dep: bool
    options: dict[str, Any]

    def _fit(self, columns: Columns) -> Any:
        from statsmodels.genmod.generalized_estimating_equations import GEE

        if self._is_separated(columns):
            return None
        model = GEE(
            *self.labels.arrays(columns),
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
        return results if results is not None and results.converged else None

    def _is_separated(self, columns: Columns) -> bool:
        """Or short of rank. The equations then hold in the limit, which passes for convergence."""
        x, y, kind = columns["exog"], columns["endog"], type(self.distribution).__name__
        if kind not in ("Binomial", "Poisson", "NegativeBinomial"):
            return orthonormalizer(x) is None
        ones, means = np.ones(len(y)), (0.0, 1.0 if kind == "Binomial" else np.inf)
        offset = 0 * ones + columns.get("offset", 0) + np.log(columns.get("exposure", 1))
        problem = Problem(x, y, columns.get("weights", ones), offset, self.distribution, means)
        return bool(np.isnan(Solver(problem).params).any())


def read(fit: Any) -> tuple[Family, Columns]:
    model, labels = fit.model, Labels.of(fit.model)
    if model.constraint is not None:
        refuse("The fit is constrained, which boot_model cannot repeat.")
    columns = read_columns(model, "offset", "exposure", "weights") | _times(model)
    # Sorted, as statsmodels has them: with weights, its working correlation depends on the order.
    columns[GROUP] = np.unique(model.groups, return_inverse=True)[1]
    if model.dep_data is not None and type(model.cov_struct).__name__ == "Nested":
        nests = np.asarray(model.dep_data).reshape(len(model.endog), -1)
        columns["dep_data"] = np.column_stack([codes(each) for each in nests.T])
    options = {
        key: getattr(fit, key) for key in ("cov_type", "params_niter", "first_dep_update", "ctol")
    }
    options |= {"ddof_scale": model.ddof_scale, "scaling_factor": model.scaling_factor}
    options |= {"scale": model.scaletype, "maxiter": max(fit.maxiter, _MOST_ITERATIONS)}
    words = (
        f"generalized estimating equations ({type(model.family).__name__} family, "
        f"{type(model.family.link).__name__.lower()} link, "
        f"{type(model.cov_struct).__name__.lower()} working correlation)"
    )
    distribution = copy.deepcopy(model.family)
    family = Gee(
        labels, labels.columns, words, distribution, _fresh(model), model.update_dep, options
    )
    results = fitted(family.refit(columns))
    check_same(results.params, fit.params, results.bse)
    return family, columns


def _fresh(model: Any) -> Any:
    used, kind = model.cov_struct, type(model.cov_struct)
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


def _times(model: Any) -> Columns:
    """A time for each row. Default times are stored in the order of the groups, not the rows."""
    rows = np.concatenate([model.group_indices[label] for label in model.group_labels])
    return {"time": np.concatenate(model.time_li)[np.argsort(rows)]}

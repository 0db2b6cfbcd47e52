"""What every family offers, and what they share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting.formula import Formula
from resamplekit.models._spec import Columns
from resamplekit.models._statistics import CLUSTER
from resamplekit.recorder import recording

GROUP = "group"
_AGREEMENT = 0.05  # In standard errors.


@dataclass(frozen=True, eq=False)
class Labels:
    """What lets a user's statistic treat a refit as it treats the fit."""

    response: str
    columns: tuple[str, ...]
    pandas: bool
    formula: Formula | None

    @classmethod
    def of(cls, model: Any) -> "Labels":
        names, data = model.endog_names, model.data
        return cls(
            names[0] if isinstance(names, list) else names,
            tuple(map(str, model.exog_names[: model.exog.shape[1]])),
            data.row_labels is not None,
            Formula(data) if hasattr(model, "formula") else None,
        )

    def arrays(self, columns: Columns) -> tuple[Any, Any]:
        if not self.pandas:
            return columns["endog"], columns["exog"]
        import pandas as pd

        endog = pd.Series(columns["endog"], name=self.response)
        return endog, pd.DataFrame(columns["exog"], columns=list(self.columns))


@dataclass(frozen=True, eq=False)
class Family(ABC):
    """A model without its rows."""

    labels: Labels
    names: tuple[str, ...]
    description: str  # For the methods text.

    simulates: ClassVar[bool] = False
    has_errors: ClassVar[bool] = True  # Whether `bse` is on the scale of the estimates.
    boundary: ClassVar[str] = ""  # What a fit on the boundary has, if there can be one.

    @abstractmethod
    def _fit(self, columns: Columns) -> Any:
        """statsmodels' results, or None if there is no estimate."""

    def refit(self, columns: Columns) -> Any:
        # Its warnings concern failures, which are counted instead.
        with recording(), np.errstate(all="ignore"):
            try:
                results = self._fit(columns)
            except np.linalg.LinAlgError:
                return None
        if results is not None and self.labels.formula:
            self.labels.formula.attach(results.model)
        return results

    def estimates(self, columns: Columns) -> Array | None:
        results = self.refit(columns)
        return None if results is None else np.asarray(results.params)

    def errors(self, columns: Columns) -> Array | None:
        results = self.refit(columns)
        with recording(), np.errstate(all="ignore"):
            return None if results is None else np.asarray(results.bse)

    def on_boundary(self, estimates: Array) -> bool:
        return False

    def simulate(self, columns: Columns, estimates: Array, rng: np.random.Generator) -> Array:
        raise NotImplementedError


def read_columns(model: Any, *extras: str) -> Columns:
    """Copies of those of these arrays that the model has."""
    columns = {key: np.array(getattr(model, key), np.float64) for key in ("endog", "exog")}
    for key in extras:
        if (values := getattr(model, key, None)) is not None:
            values = np.full(len(model.endog), values, np.float64)
            columns[key] = np.exp(values) if key == "exposure" else values  # It is stored logged.
    return columns


def present(columns: Columns, *keys: str) -> Columns:
    return {key: columns[key] for key in keys if key in columns}


def codes(labels: Any) -> Array:
    import pandas as pd

    return pd.factorize(np.asarray(labels).ravel())[0]


def drawn_groups(columns: Columns) -> Array:
    """Codes from 0, in which each copy of a group is a group of its own."""
    groups = columns[GROUP].astype(np.int64)
    pairs = columns.get(CLUSTER, 0) * np.int64(groups.max() + 1) + groups
    return np.unique(pairs, return_inverse=True)[1]


def refuse(reason: str) -> NoReturn:
    raise ValueError(f"{reason} To fit it your way in each resample, give rk.boot a function.")


def check_same(ours: Any, own: Any, errors: Any) -> None:
    """Refuse unless a refit of the full data gives the fit's own estimates."""
    slack = _AGREEMENT * np.nan_to_num(np.asarray(errors)) + 1e-9 * np.abs(ours).max()
    if not (np.abs(np.asarray(ours) - np.asarray(own)) <= slack).all():
        refuse(
            "Refitting the model does not give this fit. If its data were changed since, fit it "
            "again. Otherwise it has not converged: raise maxiter, or try another method."
        )


def fitted(results: Any) -> Any:
    if results is None:
        refuse(
            "The model cannot be fitted to the full data: its design is not of full rank, or it is "
            "separated or does not converge, whatever the fit reports. Simplify it."
        )
    return results


def at_maximum(model: Any, params: Array) -> bool:
    """Whether the likelihood is concave here, and a Newton step is negligible."""
    score, information = model.score(params), -model.hessian(params)
    if not (np.isfinite(score).all() and np.isfinite(information).all()):
        return False
    try:
        return bool(np.square(np.linalg.solve(np.linalg.cholesky(information), score)).sum() < 1e-6)
    except np.linalg.LinAlgError:
        return False

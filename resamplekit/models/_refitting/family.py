"""What a family of models states and does, and finding the family of a fit."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NoReturn, Self, TypeVar

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.models._refitting.columns import CLUSTER, GROUP, Columns, same_groups
from resamplekit.models._refitting.labels import UNLABELLED, Labels
from resamplekit.models._refitting.observations import NewObservations
from resamplekit.models._refitting.solver import orthonormalizer
from resamplekit.recorder import recording
from resamplekit.schemes import Parametric, Scheme
from resamplekit.statistic import Facts

Options = dict[str, Any]  # Keywords of a model's fit().
_AGREEMENT = 0.05  # In standard errors.


@dataclass(frozen=True)
class Failure:
    """Why a refit has no estimate."""

    cause: str  # "rank", "stalled", "separated", "negative" (weights) or "unknown".
    signs: tuple[int, ...] = ()  # Under separation, the way that each coefficient ran off, or 0.


@dataclass(frozen=True, eq=False, kw_only=True)
class Family(ABC):
    """A fitted model without its rows. A family writes `read` and `fit`; the rest has defaults."""

    names: tuple[str, ...]  # Of the estimates.
    description: str  # For the methods text.
    # Those that suit this fit, if there are no clusters. The first is the default.
    methods: tuple[str, ...] = ("cases",)
    # For each column of codes, such as strata or groups, the user's label of each code.
    levels: Mapping[str, Array] = field(default_factory=dict)
    # Columns of the formula's data that the fit used, but that statsmodels left out of its frame.
    lost_variables: Mapping[str, Array] = field(default_factory=dict)

    batched: ClassVar[bool] = False  # Whether `solver` serves. Schemes of weights need it.
    linear: ClassVar[bool] = False  # Whether the estimates are linear in the response.
    has_errors: ClassVar[bool] = True  # Whether `bse` is on the scale of the estimates.
    simulates_groups: ClassVar[bool] = False  # Whether its distribution covers the fit's groups.
    trims_frame: ClassVar[bool] = False  # Whether statsmodels keeps no trace of rows it dropped.
    is_series: ClassVar[bool] = False  # Whether its rows are times, each depending on those before.
    boundary: ClassVar[str] = ""  # What a fit on the boundary has, if there can be one.

    # Reading a fit. Take options from the results: a later fit() overwrites those on the model.

    @classmethod
    @abstractmethod
    def read(cls, fit: Any) -> tuple[Self, Columns]:
        """The model and copies of its rows, once it is certain that they give the fit again."""

    @classmethod
    def is_regularized(cls, fit: Any) -> bool:
        by_class = type(fit).__name__.startswith(("Regularized", "L1"))
        return by_class or bool(getattr(fit, "regularized", False))

    def own_clusters(self, fit: Any, columns: Columns) -> Array | None:
        """The clusters that the fit allows for, as a label for each row."""
        return columns.get(GROUP)

    def about_method(self, fit: Any, columns: Columns, method: str) -> list[Note]:
        """Notes on resampling this fit by this method."""
        return []

    def with_bias_correction(self, columns: Columns, method: str, weights: str) -> Self | None:
        """The family whose refits are corrected for their bias, if it has such a correction."""
        return None

    @property
    def exponential(self) -> str:
        """What the exponential of a coefficient is called, if anything."""
        if self.mean_range is None:
            return ""
        mean = float(self.inverse_link(np.ones(1))[0])
        if np.isclose(mean, math.e):
            return "ratio of means"
        return "odds ratio" if np.isclose(mean, 1 / (1 + 1 / math.e)) else ""

    @property
    def remarks(self) -> tuple[str, ...]:
        """Sentences for the methods text."""
        return (f"Each replicate refitted the {self.description}.",)

    # Refitting.

    @abstractmethod
    def fit(self, columns: Columns, labels: Labels, options: Options) -> Any:
        """statsmodels' results, or None if there is no estimate.

        `options` are those that `studentizing_options` or `fitted_options` gave.
        """

    def refit(
        self, columns: Columns, labels: Labels = UNLABELLED, options: Options | None = None
    ) -> Any:
        """`fit`, without its warnings: they concern failures, which are counted instead."""
        with recording(), np.errstate(all="ignore"):
            try:
                return self.fit(columns, labels, options or {})
            except np.linalg.LinAlgError:
                return None

    def estimates(self, columns: Columns) -> Array | None:
        results = self.refit(columns)
        return None if results is None else np.asarray(results.params)

    def solver(self, columns: Columns) -> Any:
        """What refits a `batched` family on many responses or weights at once, as `Solver` does."""
        raise NotImplementedError

    def failure(self, columns: Columns) -> Failure:
        """Why these rows have no estimate."""
        return Failure("rank" if orthonormalizer(columns["exog"]) is None else "unknown")

    def on_boundary(self, estimates: Array) -> bool:
        return False

    # The mean response.

    @property
    def mean_range(self) -> tuple[float, float] | None:
        """The values that the mean can take; None if the model is not one of the mean."""
        return None

    @property
    def mean_facts(self) -> Facts:
        bounds = self.mean_range
        assert bounds is not None
        scales = {(0.0, 1.0): "logit", (0.0, np.inf): "log"}
        return Facts(range=bounds, transform=scales.get(bounds), smooth=True)

    def inverse_link(self, predictor: Array) -> Array:
        """The mean response. The linear predictor is from the first estimates, and any offset."""
        return predictor

    def new_observations(
        self, fit: Any, columns: Columns, new: Columns, method: str
    ) -> NewObservations:
        """How observations arise at the rows `new`, if the model says."""
        refuse_observations(f"The {self.description} does not say how a new observation arises.")

    # Standard errors.

    def errors(self, columns: Columns, options: Options) -> Array | None:
        results = self.refit(columns, options=options)
        if results is None:
            return None
        with recording(), np.errstate(all="ignore"):
            return np.asarray(results.bse)

    def studentizing_options(
        self, fit: Any, columns: Columns, method: str, block_length: float | None
    ) -> Options | None:
        """The options for standard errors that allow for the dependence which the draws keep.

        None if there are no such errors. By default, only the fit's own kind is on offer.
        """
        if not self.has_errors or block_length:
            return None
        if CLUSTER not in columns:
            return {}
        robust = GROUP in columns and cov_type(fit) != "NAIVE"
        if robust and same_groups(columns[GROUP], columns[CLUSTER]):
            return {}
        return None

    def fitted_options(
        self, fit: Any, columns: Columns, method: str
    ) -> tuple[Options, tuple[str, ...]]:
        """The options that repeat the fit's own standard errors, and the attributes that none can."""
        return {}, ()

    # New responses, for every method but "cases".

    def response_scheme(self, fit: Any, columns: Columns, method: str, weights: str) -> Scheme:
        """A scheme that yields new responses. By default they come from `simulate`."""
        return Parametric(_Simulation(self, columns, must_exist(self.estimates(columns))))

    def simulate(self, columns: Columns, estimates: Array, rng: np.random.Generator) -> Array:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class _Simulation:
    family: Family
    columns: Columns
    estimates: Array

    def __call__(self, response: Array, rng: np.random.Generator) -> Array:
        return self.family.simulate(self.columns, self.estimates, rng)


FAMILIES: dict[str, type[Family]] = {}
Kind = TypeVar("Kind", bound=type[Family])


def register(*models: str) -> Callable[[Kind], Kind]:
    """Make a family the one that reads fits of the statsmodels classes with these names."""

    def add(kind: Kind) -> Kind:
        FAMILIES.update(dict.fromkeys(models, kind))
        return kind

    return add


def family_of(fit: Any) -> type[Family] | None:
    model_class = type(getattr(fit, "model", None))
    if not model_class.__module__.startswith("statsmodels."):
        return None
    return FAMILIES.get(model_class.__name__)


def read_fit(fit: Any) -> tuple[Family, Columns]:
    kind = family_of(fit)
    if kind is None:
        model = getattr(fit, "model", None)
        given = type(fit).__name__ if model is None else f"a fit of {type(model).__name__}"
        if given in FAMILIES:
            raise TypeError(f"This {given} model has not been fitted. Pass what .fit() returns.")
        raise TypeError(
            f"boot_model takes what .fit() returns for statsmodels' {', '.join(sorted(FAMILIES))}; "
            f"got {given}. For any other model, use rk.boot with a function that fits it and returns "
            "its parameters."
        )
    if fit.model.endog is None:
        raise ValueError(
            "The fit must keep its data. Fit it again, and do not call remove_data(); or use rk.boot."
        )
    # A penalty or constraint that hardly moves the estimate still moves the refits.
    if hasattr(fit, "results_constrained"):
        _refuse_variant(fit, "constrained")
    if kind.is_regularized(fit):
        _refuse_variant(fit, "regularized")
    return kind.read(fit)


def _refuse_variant(fit: Any, variant: str) -> NoReturn:
    advice = by_hand(fit, f"fit_{variant}(...).params")
    raise ValueError(f"The fit is {variant}, which refits cannot repeat. {advice}")


def cov_type(fit: Any) -> str:
    return str(getattr(fit, "cov_type", "")).upper()


def allows_for_serial_correlation(fit: Any) -> bool:
    return cov_type(fit).startswith(("HAC", "NW"))


def coefficient_names(model: Any) -> tuple[str, ...]:
    """Of the design matrix's columns. Some models list further parameters after them."""
    if model.exog is None:
        refuse("The model has no design matrix.")
    return tuple(map(str, model.exog_names[: model.exog.shape[1]]))


def by_hand(fit: Any, call: str) -> str:
    """The advice to give rk.boot a function that ends in `call`."""
    formula = getattr(fit.model, "formula", None)
    arguments = "(d[y], d[xs], ...)" if formula is None else f".from_formula({formula!r}, d, ...)"
    model = f"sm.{type(fit.model).__name__}{arguments}"
    return f"Fit it your way in each resample: rk.boot(lambda d: {model}.{call}, data)."


def refuse(reason: str) -> NoReturn:
    raise ValueError(f"{reason} To fit it your way in each resample, give rk.boot a function.")


def refuse_observations(reason: str) -> NoReturn:
    raise ValueError(f'{reason} A model of the mean still gives its interval, with kind="mean".')


def must_exist(refit: Any) -> Any:
    """A refit of the full data, or its estimates; an error if it failed."""
    if refit is None:
        refuse(
            "The model cannot be fitted to the full data: its design is not of full rank, or it is "
            "separated or does not converge, whatever the fit reports. Simplify it, or penalize it."
        )
    return refit


def same_estimates(ours: Any, own: Any, errors: Any, agreement: float = _AGREEMENT) -> bool:
    """Whether two sets of estimates lie within `agreement` standard errors of each other."""
    ours = np.asarray(ours)
    slack = agreement * np.nan_to_num(np.asarray(errors)) + 1e-9 * np.abs(ours).max()
    return bool((np.abs(ours - np.asarray(own)) <= slack).all())


def check_same(ours: Any, own: Any, errors: Any) -> None:
    """Refuse unless a refit of the full data gives the fit's own estimates."""
    if not same_estimates(ours, own, errors):
        refuse(
            "Refitting the model does not give this fit. If its data were changed since, fit it "
            "again. Otherwise it has not converged: raise maxiter, or try another method."
        )


def at_maximum(model: Any, params: Array) -> bool:
    """Whether the likelihood is concave here, and a Newton step is negligible."""
    score = model.score(params)
    information = -model.hessian(params)
    if not (np.isfinite(score).all() and np.isfinite(information).all()):
        return False
    try:
        step = np.linalg.solve(np.linalg.cholesky(information), score)
    except np.linalg.LinAlgError:
        return False
    return bool(step @ step < 1e-6)

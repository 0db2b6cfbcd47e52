"""What the families share whose models statsmodels builds from a response, a design and settings."""

import copy
import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting import covariance
from resamplekit.models._refitting.columns import (
    CLUSTER,
    TRIALS,
    WEIGHTS,
    Columns,
    present,
    prior_weights,
    read_columns,
    total_offset,
)
from resamplekit.models._refitting.family import (
    Failure,
    Family,
    Options,
    by_hand,
    cov_type,
    must_exist,
    refuse_observations,
    same_estimates,
)
from resamplekit.models._refitting.labels import Labels
from resamplekit.models._refitting.observations import (
    AroundPrediction,
    FromDistribution,
    NewObservations,
    NormalErrors,
    ResidualErrors,
    about_overdispersion,
    about_unequal_spread,
)
from resamplekit.models._refitting.responses import SAMPLERS, Residuals, Simulated, Wild
from resamplekit.models._refitting.solver import Problem, Solver, mean_range, orthonormalizer
from resamplekit.recorder import recording
from resamplekit.schemes import Scheme

AGREEMENT = 0.02  # In standard errors; statsmodels' optimizers stop that far apart at worst.
MOST_ITERATIONS = 5000


@dataclass(frozen=True, eq=False, kw_only=True)
class Regression(Family):
    """Refits use the fit's design matrix, so coefficients keep their meaning."""

    model_class: type
    settings: dict[str, Any] = field(default_factory=dict)  # Keywords of the model.
    options: Options = field(default_factory=dict)

    extras: ClassVar[tuple[str, ...]] = ()  # The model's other arrays with a value for each row.

    @classmethod
    @abstractmethod
    def candidates(cls, fit: Any, columns: Columns) -> Iterator[Self]:
        """The models that the fit may be of. Results do not record every option of fit()."""

    @classmethod
    def read(cls, fit: Any) -> tuple[Self, Columns]:
        if fit.model.exog is None or np.ndim(fit.model.endog) != 1:
            raise ValueError(
                "The fit must have a design matrix and one response. Use rk.boot otherwise."
            )
        columns = read_columns(fit.model, *cls.extras)
        for key, weights in present(columns, *WEIGHTS, TRIALS).items():
            if np.all(weights == 1):
                del columns[key]
        if orthonormalizer(columns["exog"]) is None:
            raise ValueError(
                "The design matrix is not of full rank, so the coefficients are not identified. "
                "Drop the redundant columns, or the levels that have no rows."
            )
        for family in cls.candidates(fit, columns):
            if family.reproduces(fit, must_exist(family.refit(columns))):
                return family, columns
        raise ValueError(
            "Refitting the model does not give this fit. If its data were changed since, fit it "
            "again. Otherwise it has not converged, or depends on its starting values. "
            + by_hand(fit, "fit(...).params")
        )

    def reproduces(self, fit: Any, results: Any) -> bool:
        """Whether the results of refitting the full data are the fit's."""
        with recording():
            return same_estimates(results.params, fit.params, results.bse, AGREEMENT)

    def converged(self, results: Any) -> bool:
        return True

    def covariance_candidates(self, fit: Any) -> Iterator[Options]:
        """The options that may have given the fit its standard errors."""
        yield covariance.stated_options(fit)

    def fit(self, columns: Columns, labels: Labels, options: Options) -> Any:
        if orthonormalizer(columns["exog"]) is None:
            return None
        results = self.fit_model(columns, labels, options)
        return results if self.converged(results) else None

    def fit_model(self, columns: Columns, labels: Labels, options: Options) -> Any:
        """Build statsmodels' model and fit it, with no checks."""
        extras = present(columns, *self.extras)
        endog = columns["endog"]
        if TRIALS in extras:
            trials = extras.pop(TRIALS)
            endog = np.column_stack([endog * trials, (1 - endog) * trials])
        # Copies, since a binomial family keeps the trials of the last model that used it.
        settings = {key: copy.copy(value) for key, value in self.settings.items()}
        model = self.model_class(*labels.arrays(endog, columns["exog"]), **extras, **settings)
        return model.fit(**self.options | covariance.with_drawn_clusters(options, columns))

    def failure(self, columns: Columns) -> Failure:
        return Failure("rank" if orthonormalizer(columns["exog"]) is None else "stalled")

    def own_clusters(self, fit: Any, columns: Columns) -> Array | None:
        groups = self.own_groups(fit, columns)
        if groups is not None and groups.ndim > 1:
            raise ValueError(
                "The fit is clustered in two ways. Choose one to resample, with clusters=."
            )
        return groups

    def own_groups(self, fit: Any, columns: Columns) -> Array | None:
        """The groups of cluster-robust standard errors: a vector, or a column for each way."""
        return covariance.own_groups(self, fit, columns, self.covariance_candidates(fit))

    def fitted_options(
        self, fit: Any, columns: Columns, method: str
    ) -> tuple[Options, tuple[str, ...]]:
        return covariance.as_fitted(self, fit, columns, method, self.covariance_candidates(fit))

    def response_scheme(self, fit: Any, columns: Columns, method: str, weights: str) -> Scheme:
        """By default, residuals as they are: robust fits centre them in their own sense already."""
        fitted = self.linear_predictor(columns)
        spread = 1 / np.sqrt(prior_weights(columns))
        return Residuals(fitted, (columns["endog"] - fitted) / spread, spread)

    def around_prediction(
        self, columns: Columns, new: Columns, errors: Any, drawn: str
    ) -> NewObservations:
        """For a linear model whose errors share one distribution. `drawn` says where they come from."""
        fitted = self.linear_predictor(columns)
        return AroundPrediction(
            design=new["exog"],
            offset=total_offset(new),
            fitted=must_exist(self.estimates(columns)),
            errors=errors,
            remark=(
                f"Each prediction error joined a refit's error to a new error term, drawn from {drawn} "
                "(Davison and Hinkley 1997)."
            ),
            notes=about_unequal_spread(fitted, columns["endog"] - fitted),
        )

    def linear_predictor(self, columns: Columns) -> Array:
        return columns["exog"] @ self.refit(columns).params + total_offset(columns)


@dataclass(frozen=True, eq=False, kw_only=True)
class GeneralizedLinear(Regression):
    """A model that `Solver` fits, many resamples at a time."""

    start: Array
    distribution: Any = None  # A statsmodels family, or None for least squares.

    batched = True
    iterates: ClassVar[bool] = True  # Whether statsmodels' fit() takes starting values.

    @property
    def mean_range(self) -> tuple[float, float]:
        return mean_range(self.distribution)

    def inverse_link(self, predictor: Array) -> Array:
        return predictor if self.distribution is None else self.distribution.link.inverse(predictor)

    def solver(self, columns: Columns) -> Solver:
        return Solver(Problem.of(columns, self.distribution, self.start))

    def estimates(self, columns: Columns) -> Array | None:
        params = self.solver(columns).params
        return None if np.isnan(params).any() else params

    def fit(self, columns: Columns, labels: Labels, options: Options) -> Any:
        params = self.estimates(columns)
        if params is None:
            return None
        if self.iterates:
            options = options | {"start_params": params}
        return self.fit_model(columns, labels, options)

    def failure(self, columns: Columns) -> Failure:
        if orthonormalizer(columns["exog"][prior_weights(columns) != 0]) is None:
            return Failure("rank")
        signs = self.solver(columns).runaway_signs()
        return Failure("separated" if signs.any() else "stalled", tuple(signs.tolist()))

    def studentizing_options(
        self, fit: Any, columns: Columns, method: str, block_length: float | None
    ) -> Options | None:
        kind = cov_type(fit)
        if CLUSTER in columns:
            return {"cov_type": "cluster"}
        if block_length and kind != "HAC":
            return {"cov_type": "HAC", "cov_kwds": {"maxlags": math.ceil(block_length) - 1}}
        if kind == "HAC" or kind.startswith("HC"):
            return covariance.stated_options(fit) | {"cov_type": kind}
        return {"cov_type": "HC1"} if method == "wild" else {}

    def response_scheme(self, fit: Any, columns: Columns, method: str, weights: str) -> Scheme:
        prior = prior_weights(columns)
        if not prior.all():
            raise ValueError(
                f"{np.sum(prior == 0):,} of the {len(prior):,} rows have a weight of zero. Drop them, "
                'or use method="cases".'
            )
        if method == "wild":
            return Wild(self.linear_predictor(columns), weights)
        if method == "parametric":
            return self._simulation(fit, columns)
        raw: Any = super().response_scheme(fit, columns, method, weights)
        return replace(raw, pool=raw.pool - raw.pool.mean())

    def new_observations(
        self, fit: Any, columns: Columns, new: Columns, method: str
    ) -> NewObservations:
        if (prior_weights(columns) != 1).any():
            refuse_observations(
                "The fit has weights or binomial trials, and does not say what a new row's would be."
            )
        if self.distribution is None:
            return self._of_least_squares(columns, new, method)
        if "parametric" not in self.methods:
            refuse_observations("This quasi-likelihood fit has no distribution to draw from.")
        name = distribution_name(self.distribution)
        means = self.inverse_link(self.linear_predictor(columns))
        is_poisson = name == "Poisson"
        return FromDistribution(
            simulate=partial(self._draw, new, float(fit.scale)),
            size=len(new["exog"]),
            remark="Each new observation was drawn from the distribution that a refit gave it.",
            notes=about_overdispersion(columns["endog"], means, len(self.names))
            if is_poisson
            else (),
        )

    def _draw(
        self, new: Columns, scale: float, estimates: Array, rng: np.random.Generator
    ) -> Array:
        means = self.inverse_link(new["exog"] @ estimates + total_offset(new))
        sample = SAMPLERS[distribution_name(self.distribution)]
        return sample(rng, self.distribution, means, np.ones(len(means)), scale)

    def _of_least_squares(self, columns: Columns, new: Columns, method: str) -> NewObservations:
        """Residuals are smaller than errors, by their leverage."""
        x = columns["exog"]
        residuals = columns["endog"] - self.linear_predictor(columns)
        df = len(x) - x.shape[1]
        if df < 1:
            refuse_observations("The fit has no residual degrees of freedom.")
        if method == "parametric":
            normal = NormalErrors(math.sqrt(residuals @ residuals / df), df)
            return self.around_prediction(columns, new, normal, "a normal distribution")
        free = 1 - np.square(np.linalg.qr(x)[0]).sum(axis=1)
        pool = residuals[free > 1e-8] / np.sqrt(free[free > 1e-8])
        factor = math.sqrt(len(x) / df) if method == "residuals" else 1.0
        errors = ResidualErrors(pool - pool.mean(), factor)
        return self.around_prediction(columns, new, errors, "the residuals, adjusted for leverage")

    def _simulation(self, fit: Any, columns: Columns) -> Scheme:
        means = self.inverse_link(self.linear_predictor(columns))
        scale = getattr(fit, "scale", None)
        if scale is None:  # As after fit_regularized with a penalty of zero.
            scale = self.refit(columns).scale
        name = distribution_name(self.distribution)
        return Simulated(means, name, self.distribution, prior_weights(columns), float(scale))


def distribution_name(distribution: Any) -> str:
    return "Gaussian" if distribution is None else type(distribution).__name__


def methods_for(distribution: Any, fit: Any, columns: Columns) -> tuple[str, ...]:
    """The methods that suit a generalized linear model."""
    if distribution is None:
        return ("cases", "residuals", "wild", "parametric")
    if _can_simulate(distribution_name(distribution), fit, columns):
        return ("cases", "parametric")
    return ("cases",)


def _can_simulate(distribution: str, fit: Any, columns: Columns) -> bool:
    """Quasi-likelihood fits, and fractional responses, have no distribution to draw from."""
    if distribution not in ("Binomial", "Poisson", "NegativeBinomial"):
        return distribution in SAMPLERS
    prior = prior_weights(columns)
    if distribution == "Binomial" and not _are_whole(prior):
        return False
    return fit.scale == 1 and _are_whole(prior * columns["endog"])


def _are_whole(values: Array) -> bool:
    return np.allclose(values, np.rint(values), rtol=0, atol=1e-6)

"""Generalized linear models."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from resamplekit.errors import Note
from resamplekit.models._refitting.columns import CLUSTER, TRIALS, Columns
from resamplekit.models._refitting.covariance import stated_options
from resamplekit.models._refitting.family import Options, coefficient_names, cov_type, register
from resamplekit.models._refitting.regression import (
    GeneralizedLinear,
    distribution_name,
    methods_for,
)

_WORDS = {
    "Binomial": "binomial",
    "Gamma": "gamma",
    "InverseGaussian": "inverse Gaussian",
    "NegativeBinomial": "negative binomial",
    "CLogLog": "complementary log-log",
    "InversePower": "inverse",
    "InverseSquared": "inverse-square",
}
_FREQUENCIES = Note(
    "Each row was resampled as one unit, with its frequency weight. If the weights count "
    'independent observations, repeat the rows instead, or use method="parametric".',
    serious=True,
)
_TRIALS = Note(
    "Each row counts successes in several trials, but rows were drawn and not trials. If the "
    'trials are independent, use method="parametric", or give each trial a row. If rows are '
    "the sampled units, say so with clusters= and an id for each.",
    serious=True,
)


@register("GLM")
@dataclass(frozen=True, eq=False, kw_only=True)
class Glm(GeneralizedLinear):
    extras = ("offset", "exposure", "freq_weights", "var_weights", TRIALS)

    @classmethod
    def candidates(cls, fit: Any, columns: Columns) -> Iterator[Self]:
        model = fit.model
        distribution = None if _is_linear(model.family) else copy.deepcopy(model.family)
        family = cls(
            names=coefficient_names(model),
            description=_describe(model.family),
            methods=methods_for(distribution, fit, columns),
            model_class=type(model),
            settings={"family": copy.deepcopy(model.family)},
            start=np.array(fit.params, np.float64),
            distribution=distribution,
        )
        # The model's own `scaletype` is that of its latest fit, which need not be this one.
        for scale in (model.scaletype, None, "X2", "dev", float(fit.scale)):
            yield replace(family, options={"use_t": fit.use_t, "scale": scale})

    def reproduces(self, fit: Any, results: Any) -> bool:
        same_scale = np.isclose(results.scale, fit.scale, rtol=1e-3, atol=0)
        return bool(same_scale) and super().reproduces(fit, results)

    def covariance_candidates(self, fit: Any) -> Iterator[Options]:
        yield stated_options(fit)
        if fit.method != "IRLS":  # The others use the observed information.
            yield stated_options(fit) | {"method": "newton"}

    def about_method(self, fit: Any, columns: Columns, method: str) -> list[Note]:
        notes = []
        if "freq_weights" in columns and method != "parametric":
            notes.append(_FREQUENCIES)
        if method == "cases" and self._trials_are_the_units(fit, columns):
            notes.append(_TRIALS)
        return notes

    def _trials_are_the_units(self, fit: Any, columns: Columns) -> bool:
        if distribution_name(self.distribution) != "Binomial":
            return False
        # Clusters, a free scale and robust errors all say that the trials are not independent.
        if CLUSTER in columns or fit.scale != 1 or cov_type(fit) != "NONROBUST":
            return False
        if np.max(columns.get(TRIALS, 1)) > 1:
            return True
        weights = columns.get("var_weights", np.ones(1))
        are_counts = weights.max() > 1 and np.allclose(weights, np.rint(weights))
        are_proportions = (columns["endog"] % 1).any()
        return bool(are_counts and are_proportions)


def _is_linear(distribution: Any) -> bool:
    from statsmodels.genmod import families

    is_gaussian = type(distribution) is families.Gaussian
    return is_gaussian and isinstance(distribution.link, families.links.Identity)


def _describe(distribution: Any) -> str:
    name = type(distribution).__name__
    link = type(distribution.link).__name__
    return f"{_WORDS.get(name, name)} GLM with {_WORDS.get(link, link.lower())} link"

"""Logistic, probit and Poisson regression: statsmodels' discrete models that are GLMs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from resamplekit.models._refitting.columns import Columns
from resamplekit.models._refitting.family import coefficient_names, register
from resamplekit.models._refitting.regression import GeneralizedLinear, methods_for

_DESCRIPTIONS = {
    "Logit": "logistic regression",
    "Probit": "probit regression",
    "Poisson": "Poisson regression",
}


@register(*_DESCRIPTIONS)
@dataclass(frozen=True, eq=False, kw_only=True)
class Discrete(GeneralizedLinear):
    extras = ("offset", "exposure")

    @classmethod
    def candidates(cls, fit: Any, columns: Columns) -> Iterator[Self]:
        name = type(fit.model).__name__
        distribution = _distribution(name)
        yield cls(
            names=coefficient_names(fit.model),
            description=_DESCRIPTIONS[name],
            methods=methods_for(distribution, fit, columns),
            model_class=type(fit.model),
            options={"use_t": getattr(fit, "use_t", None), "disp": False},
            start=np.array(fit.params, np.float64),
            distribution=distribution,
        )

    @classmethod
    def is_regularized(cls, fit: Any) -> bool:
        """These results record their penalty, and one of zero does not count."""
        return bool(np.any(getattr(fit, "mle_settings", {}).get("alpha", 0)))


def _distribution(model_name: str) -> Any:
    from statsmodels.genmod import families

    if model_name == "Poisson":
        return families.Poisson()
    link = families.links.Probit() if model_name == "Probit" else families.links.Logit()
    return families.Binomial(link)

"""A scheme whose variables are read from the rows that a fit kept."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_dataset
from resamplekit.models._labels import row_values
from resamplekit.schemes import Design, Observed, Scheme, Stream, Traits, bind_scheme


@dataclass(frozen=True, eq=False)
class AlreadyBound(Scheme):
    """Hands `boot` a scheme that has seen its data, with the traits that it stated there."""

    scheme: Scheme
    stated: Traits

    def bind(self, observed: Observed) -> Scheme:
        return self.scheme

    def traits(self, design: Design) -> Traits:
        return self.stated

    def draw(self, design: Design, stream: Stream, replicates: range) -> NoReturn:
        raise NotImplementedError("Only the bound scheme draws.")


def bind_to_fit(
    scheme: Scheme, fit: Any, strata: Array | None, clusters: Array | None, weights: Array | None
) -> AlreadyBound:
    dataset = as_dataset(np.asarray(fit.model.endog), None)
    bound, design = bind_scheme(
        scheme, dataset, strata, clusters, weights, partial(row_values, fit)
    )
    return AlreadyBound(bound, bound.traits(design))


def suits_fitted_errors(traits: Traits) -> bool:
    """A fit's own standard errors know nothing of a survey's design, or of crossed factors."""
    return not (traits.survey or traits.factors)

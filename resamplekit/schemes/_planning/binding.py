"""Showing a scheme its data."""

from typing import Any

from resamplekit._types import Array
from resamplekit.data import Dataset
from resamplekit.schemes._interface.design import (
    Design,
    check_nesting,
    encode_design,
    nest_in_strata,
)
from resamplekit.schemes._interface.observed import Observed, Reader
from resamplekit.schemes._interface.scheme import Scheme
from resamplekit.schemes._rows.crossed import Crossed
from resamplekit.schemes._rows.poisson import Poisson
from resamplekit.schemes._weights.replicate_weights import ReplicateWeights
from resamplekit.schemes._weights.survey import Survey

# The public schemes that read the data. Binding one of them twice is the same as binding it once.
_READ_THE_DATA = (Crossed, Poisson, ReplicateWeights, Survey)


def bind_scheme(
    scheme: Scheme,
    dataset: Dataset,
    strata: Any,
    clusters: Any,
    sample_weight: Array | None = None,
    read: Reader | None = None,
) -> tuple[Scheme, Design]:
    """The scheme that draws from these data, and their design."""
    as_labelled = encode_design(dataset, strata, clusters)
    design = nest_in_strata(as_labelled)
    observed = Observed(design, _read_only(sample_weight), dataset, clusters, read)
    bound = scheme.bind(observed)
    if not isinstance(bound, Scheme):
        raise TypeError(
            f"{type(scheme).__name__}.bind must return the scheme that draws: itself, or another; "
            f"got {bound!r:.60}."
        )
    if type(bound) in _READ_THE_DATA and type(scheme) not in _READ_THE_DATA:
        bound = bound.bind(observed)  # A user's bind chose it, and need not have bound it.
    # Surveys number their primary units afresh in each stratum. Elsewhere that is a mistake.
    if design is not as_labelled and not bound.traits(design).survey:
        check_nesting(as_labelled)
    return bound, design


def _read_only(values: Array | None) -> Array | None:
    if values is None:
        return None
    view = values.view()
    view.flags.writeable = False
    return view

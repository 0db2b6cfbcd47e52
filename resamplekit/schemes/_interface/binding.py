"""Showing a scheme its data."""

from typing import Any

from resamplekit._types import Array
from resamplekit.data import Dataset
from resamplekit.schemes._interface.design import Design, check_nesting, encode_design, nested
from resamplekit.schemes._interface.observed import Observed, Reader
from resamplekit.schemes._interface.scheme import Scheme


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
    design = nested(as_labelled)
    bound = scheme.bind(Observed(design, sample_weight, dataset, clusters, read))
    if not isinstance(bound, Scheme):
        raise TypeError(
            f"{type(scheme).__name__}.bind must return the scheme that draws: itself, or another; "
            f"got {bound!r:.60}."
        )
    # Surveys number their primary units afresh in each stratum. Elsewhere that is a mistake.
    if design is not as_labelled and not bound.traits(design).survey:
        check_nesting(as_labelled)
    return bound, design

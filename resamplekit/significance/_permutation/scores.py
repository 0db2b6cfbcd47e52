"""Permuted statistics on a common scale: studentized, or standardized for max-T."""

from collections.abc import Sequence

import numpy as np

from resamplekit._types import Array
from resamplekit.significance._ties import tie_slack
from resamplekit.statistic import NATURAL_SCALES, Facts

# Larger changes are infinite, up to rounding: on the natural scale, and along its tangent.
_LARGEST_CHANGE = 20
_LARGEST_TANGENT = 1e8


def on_scale(values: Array, facts: Sequence[Facts]) -> Array:
    """Each output on its natural scale, if it has one. Outputs run along the last axis."""
    outputs = []
    for j, own in enumerate(facts):
        output = values[..., j]
        if own.transform is not None:
            with np.errstate(all="ignore"):
                output = NATURAL_SCALES[own.transform].forward(output)
        outputs.append(output)
    return np.stack(outputs, axis=-1)


def jackknife_errors(values: Array, changes: Array, strata: Array, facts: Sequence[Facts]) -> Array:
    """Standard errors on the natural scale, for each arrangement and output.

    `changes` is arrangements × units × outputs. `strata` gives each unit's sample and stratum as one
    code, and changes are centred among the units that share it.
    """
    offsets = (int(strata.max()) + 1) * np.arange(len(strata))
    keys = strata + offsets[:, np.newaxis]  # No two arrangements share a key.
    sizes = np.bincount(keys.ravel())[keys]
    errors = np.empty_like(values)
    with np.errstate(all="ignore"):
        for j, own in enumerate(facts):
            moved = _changes_on_scale(values[:, [j]], changes[..., j], own.transform)
            centred = moved - np.bincount(keys.ravel(), moved.ravel())[keys] / sizes
            errors[:, j] = np.sqrt((centred**2 * (1 - 1 / sizes)).sum(axis=1))
    return errors


def _changes_on_scale(values: Array, changes: Array, transform: str | None) -> Array:
    if transform is None:
        return changes
    scale = NATURAL_SCALES[transform]
    moved = scale.forward(values + changes) - scale.forward(values)
    # Deleting a sample's only event leaves the scale, so the tangent stands in.
    tangent = changes * scale.derivative(values)
    # In a ratio's denominator that is infinite too. The reciprocal's tangent is then 1.
    tangent = np.where(np.abs(tangent) > _LARGEST_TANGENT, 1, tangent)
    return np.where(np.abs(moved) < _LARGEST_CHANGE, moved, tangent)


def studentized(values: Array, errors: Array, centre: Array) -> Array:
    """Row 0 is the observed one. With no spread, any distance from the centre is infinite."""
    slack = tie_slack(values[0], values)
    distance = values - centre
    with np.errstate(all="ignore"):
        ratio = distance / np.where(errors <= slack, 0, errors)
    ratio = np.where(np.abs(distance) <= slack, 0, ratio)
    return np.where(np.isinf(distance), distance, ratio)


def finite_mean(values: Array) -> Array:
    """The mean of each column's finite values, or 0 if it has none."""
    return np.ma.masked_invalid(values).mean(axis=0).filled(0)


def standardized(values: Array, reference: Array) -> Array:
    """In standard deviations of `reference` from its mean; 0 for an output that never varies."""
    centre = finite_mean(reference)
    spread = np.sqrt(finite_mean((reference - centre) ** 2))
    with np.errstate(all="ignore"):
        varies = spread > tie_slack(values[0], reference)
        return (values - centre) / np.where(varies, spread, np.inf)

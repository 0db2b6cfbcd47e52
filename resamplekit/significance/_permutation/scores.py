"""Permuted statistics on a common scale: studentized, or standardized for max-T."""

from collections.abc import Callable, Sequence

import numpy as np

from resamplekit._types import Array
from resamplekit.significance._counting import tie_slack
from resamplekit.statistic import Facts

# Each natural scale, and its slope.
_SCALES: dict[str | None, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    None: (np.positive, np.ones_like),
    "log": (np.log, np.reciprocal),
    "log1p": (np.log1p, lambda t: 1 / (1 + t)),
    "logit": (lambda t: np.log(t / (1 - t)), lambda t: 1 / (t * (1 - t))),
    "atanh": (np.arctanh, lambda t: 1 / (1 - t * t)),
}


def on_scale(values: Array, facts: Sequence[Facts]) -> Array:
    """Outputs run along the last axis."""
    with np.errstate(all="ignore"):
        return np.stack([_SCALES[f.transform][0](values[..., j]) for j, f in enumerate(facts)], -1)


def jackknife_errors(values: Array, changes: Array, cells: Array, facts: Sequence[Facts]) -> Array:
    """Standard errors on the natural scale, from each unit's change about the mean of its cell."""
    keys = cells + (int(cells.max()) + 1) * np.arange(len(cells))[:, np.newaxis]
    sizes, errors = np.bincount(keys.ravel())[keys], np.empty_like(values)
    with np.errstate(all="ignore"):
        for j, own in enumerate(facts):
            moved = _changes_on_scale(values[:, [j]], changes[..., j], own.transform)
            moved = moved - np.bincount(keys.ravel(), moved.ravel())[keys] / sizes
            errors[:, j] = np.sqrt((moved**2 * (1 - 1 / sizes)).sum(axis=1))
    return errors


def _changes_on_scale(values: Array, changes: Array, transform: str | None) -> Array:
    if transform is None:
        return changes
    scale, slope = _SCALES[transform]
    moved = scale(values + changes) - scale(values)
    # Deleting a sample's only event leaves the scale, up to rounding. The tangent stands in.
    # In a ratio's denominator that is infinite too: there it is the reciprocal's, which is 1.
    tangent = changes * slope(values)
    return np.where(np.abs(moved) < 20, moved, np.where(np.abs(tangent) > 1e8, 1, tangent))


def studentized(values: Array, errors: Array, centre: Array) -> Array:
    """Row 0 is the observed one. With no spread, any distance from the centre is infinite."""
    slack, distance = tie_slack(values[0], values), values - centre
    with np.errstate(all="ignore"):
        ratio = distance / np.where(errors <= slack, 0, errors)
    return np.where(np.isinf(distance), distance, np.where(np.abs(distance) <= slack, 0, ratio))


def finite_mean(values: Array) -> Array:
    return np.ma.masked_invalid(values).mean(axis=0).filled(0)


def standardized(values: Array, reference: Array) -> Array:
    """In standard deviations of `reference` from its mean; 0 for an output that never varies."""
    centre = finite_mean(reference)
    spread = np.sqrt(finite_mean((reference - centre) ** 2))
    with np.errstate(all="ignore"):
        return (values - centre) / np.where(
            spread > tie_slack(values[0], reference), spread, np.inf
        )

"""Jackknife values, and the influence values that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note


@dataclass(frozen=True, eq=False)
class Influence:
    """Influence values (units × outputs), on the scale of ``x - mean(x)`` for a mean."""

    values: Array
    strata: Array | None = None
    source: str = "jackknife"  # For the methods text.
    notes: tuple[Note, ...] = ()
    grouped: bool = False
    counts: Array | None = None  # The units behind each value, unless that is one.

    def divided(self) -> Array:
        """Each value over its stratum's size. Their squares add up to the variance."""
        return self.values / stratum_sizes(self.strata, len(self.values), self.counts)


@dataclass(frozen=True, eq=False)
class Jackknife:
    """How each output changes when a unit is deleted (units × outputs).

    Changes keep digits that the deleted values themselves would lose to a large offset.
    """

    changes: Array
    strata: Array | None = None
    grouped: bool = False  # Whether random groups of units were deleted.
    supplied: bool = False  # Whether they stand for a user's influence values.
    notes: tuple[Note, ...] = ()
    counts: Array | None = None

    @classmethod
    def from_influence(cls, values: Array) -> "Jackknife":
        return cls(-values / (len(values) - 1), supplied=True)

    def influence(self, *, centred: bool = True) -> Influence:
        """Centred on the mean of each stratum, or else on the estimate."""
        return self._centred if centred else self._influence(centred=False)

    @cached_property
    def _centred(self) -> Influence:
        return self._influence(centred=True)

    def _influence(self, *, centred: bool) -> Influence:
        sizes = stratum_sizes(self.strata, len(self.changes), self.counts)
        # A stratum's only unit is in every resample, so it has no influence.
        changes = self.changes if self.strata is None else np.where(sizes > 1, self.changes, 0)
        with np.errstate(invalid="ignore"):
            if centred and not self.supplied:
                changes = changes - stratum_means(changes, self.strata, self.counts)
            values = changes * (1 - sizes)
        if self.counts is not None:
            values[self.counts == 0] = 0
        notes = self._all_notes()
        return Influence(values, self.strata, self._source(), notes, self.grouped, self.counts)

    def _source(self) -> str:
        if self.supplied:
            return "supplied"
        return "grouped jackknife" if self.grouped else "jackknife"

    def _all_notes(self) -> tuple[Note, ...]:
        if not self.grouped:
            return self.notes
        text = f"To save time, the jackknife deleted {len(self.changes):,} random groups of units."
        return (Note(text), *self.notes)


class PendingJackknife:
    """A jackknife that runs once, when first needed. A quick one also serves mere diagnostics."""

    def __init__(self, source: Callable[[], Jackknife] | Jackknife, quick: bool = False) -> None:
        self.source = source
        self.quick = quick

    def __call__(self) -> Jackknife:
        source = self.source  # Read once, since another thread may replace it.
        if not isinstance(source, Jackknife):
            source = source()
            self.source = source
        return source


def stratum_sizes(strata: Array | None, count: int, counts: Array | None = None) -> Array:
    """The size of each unit's stratum, as a column that broadcasts."""
    if strata is None:
        return np.array([[count if counts is None else counts.sum()]])
    return np.bincount(strata, counts)[strata, np.newaxis]


def stratum_means(values: Array, strata: Array | None, counts: Array | None = None) -> Array:
    """For each unit, the mean of the finite values in its stratum."""
    if strata is None and counts is None:
        total = values.sum(axis=0)
        if np.isfinite(total).all():
            return total / len(values)
    weights = np.isfinite(values)
    if not weights.all():
        values = np.where(weights, values, 0)
    if counts is not None:
        values = values * counts[:, np.newaxis]
        weights = weights * counts[:, np.newaxis]
    if strata is None:
        return values.sum(axis=0) / weights.sum(axis=0)
    means = [
        np.bincount(strata, column) / np.bincount(strata, own)
        for column, own in zip(values.T, weights.T, strict=True)
    ]
    return np.transpose(means)[strata]

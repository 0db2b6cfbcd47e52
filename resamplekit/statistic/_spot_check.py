"""Recognising a statistic by its values, since code has no reliable fingerprint."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array

_LOOKED_AT = 32
_HARMLESS = 0.01  # Of the replicates' spread. Warm starts and threaded sums stay below it.
_REPEATS = 8
_SECONDS_FOR_CHECKS = 0.5


def spread_around(centre: Array, replicates: Array) -> Array:
    """Each output's mean distance from `centre`. Values that are not finite count as 0."""
    with np.errstate(invalid="ignore"):
        apart = np.abs(replicates - centre)
    return np.where(np.isfinite(apart), apart, 0).mean(axis=0)


def agrees(new: Array, stored: Array, slack: Array) -> bool:
    """Whether two arrays of outputs are equal, but for rounding and `slack`."""
    if new.shape != stored.shape:
        return False
    with np.errstate(invalid="ignore"):
        near = np.abs(new - stored) <= slack + 1e-12 * np.nan_to_num(np.abs(stored), posinf=0)
    return bool((near | (new == stored) | (np.isnan(new) & np.isnan(stored))).all())


def informative_rows(values: Array, count: int) -> list[int]:
    """Rows likely to tell two statistics apart: extremes, one with a NaN, then evenly spaced ones."""
    missing = np.isnan(values)
    rows = np.flatnonzero(~missing.all(axis=1))
    if not len(rows):
        return []
    fullest = values[:, missing.sum(axis=0).argmin()]
    partly_missing = rows[missing[rows].any(axis=1)][:1]
    spaced = rows[np.linspace(0, len(rows) - 1, count, dtype=int)]
    chosen = (np.nanargmax(fullest), *partly_missing, np.nanargmin(fullest), *spaced)
    return list(dict.fromkeys(map(int, chosen)))[:count]


def reproduces(compute: Callable[[int], Array], values: Array, count: int) -> bool:
    """Whether up to `count` stored rows come out again; fewer are tried if that is slow."""
    began = time.monotonic()
    for r in informative_rows(values, count):
        if not agrees(compute(r), values[r], 1e-7 * spread_around(values[r], values)):
            return False
        if time.monotonic() - began > _SECONDS_FOR_CHECKS:
            break
    return True


@dataclass(frozen=True, eq=False)
class SpotCheck:
    """The estimate and replicate r, kept to be redone before any later work."""

    r: int
    values: Array
    spread: Array

    @classmethod
    def of(cls, t0: Array, t: Array) -> "SpotCheck":
        rows = informative_rows(t[:_LOOKED_AT], 1)
        r = rows[0] if rows else 0
        return cls(r, np.array([t0, t[r]]), spread_around(t0, t[:_LOOKED_AT]))

    def check(self, redo: Callable[[], Array], what: str) -> None:
        """Raise unless `redo` gives the two rows again, or is random and comes near them."""
        first = redo()
        if agrees(first, self.values, _HARMLESS * self.spread):
            return
        runs = np.array([first, *(redo() for _ in range(_REPEATS))])
        is_random = not all(agrees(run, first, 1e-7 * self.spread) for run in runs)
        if is_random and self._is_near(runs):
            return
        raise ValueError(
            f"{what} no longer gives this result's estimate and replicates, so nothing more can be "
            "computed with it. Something that it reads has changed since the call: most likely a "
            "loop variable, or a list, frame or model that was changed in place. Give it its own "
            "copy, as in lambda d, c=c: ..., or ask for the interval before the change."
        )

    def _is_near(self, runs: Array) -> bool:
        allowed = 6 * spread_around(runs[0], runs) + 2 * self.spread
        with np.errstate(invalid="ignore"):
            return not (np.abs(np.median(runs, axis=0) - self.values) > allowed).any()

"""Resamples that hold no rows, as a Poisson one may."""

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.statistic._evaluation.parts import Batch, Part, PlainPart
from resamplekit.statistic._groups.per_group import TOTALS
from resamplekit.statistic._kernel import unwrap

EMPTY = Note("{count} resamples were empty. With so few units, use the Ordinary scheme.")


def around_empty(parts: tuple[Part, ...], batch: Batch, empty: Array) -> Array:
    """The batch's values, with no statistic asked about a resample that has no rows."""
    values = np.tile(np.concatenate([_of_nothing(part) for part in parts]), (len(empty), 1))
    edges = np.flatnonzero(np.diff(empty, prepend=True, append=True)).tolist()
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        some = Batch(batch.plan, batch.replicates[start:stop])
        values[start:stop] = np.hstack([part.evaluate(some) for part in parts])
        for note, concerned in some.flags.items():
            batch.flag(note, start + np.flatnonzero(concerned))
    batch.flag(EMPTY, empty)
    return values


def _of_nothing(part: Part) -> Array:
    sums = isinstance(part, PlainPart) and unwrap(part.invoke.function)[0] in TOTALS
    return np.array([0.0 if sums or facts.grows else np.nan for facts in part.facts])

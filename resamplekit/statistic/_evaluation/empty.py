"""Resamples that hold no rows, as a Poisson one may."""

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.statistic._evaluation.batch import Batch
from resamplekit.statistic._evaluation.parts import Part, PlainPart
from resamplekit.statistic._groups.per_group import is_total

EMPTY = Note("{count} resamples were empty. With so few units, use the Ordinary scheme.")


def around_empty(parts: tuple[Part, ...], batch: Batch, empty: Array) -> Array:
    """The batch's values, with no statistic asked about a resample that has no rows."""
    of_no_rows = np.concatenate([_of_no_rows(part) for part in parts])
    values = np.tile(of_no_rows, (len(batch), 1))
    edges = np.flatnonzero(np.diff(empty, prepend=True, append=True)).tolist()
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        filled = batch.part(start, stop)
        values[start:stop] = np.hstack([part.evaluate(filled) for part in parts])
        batch.absorb(filled)
    batch.flag(EMPTY, empty)
    return values


def _of_no_rows(part: Part) -> Array:
    sums = isinstance(part, PlainPart) and is_total(part.invoke.function)
    return np.array([0.0 if sums or facts.grows else np.nan for facts in part.facts])

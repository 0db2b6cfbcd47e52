"""Whether a statistic takes a row or cluster that was drawn twice for two.

It may not, if it groups or joins by an id. That shows when each copy gets a new id: a resample's value
changes, while that of the full data does not.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import INDEX
from resamplekit.errors import Note
from resamplekit.schemes import units_of
from resamplekit.statistic._checks.probes import Probe

_MOST_IDS = 4
_DRAWS = 2


def about_copies(probe: Probe) -> list[Note]:
    if probe.plan.scheme.yields != "rows" or probe.call.form.stype not in ("data", "i"):
        return []
    notes = _about_borrowed_ids(probe)
    for key, codes in islice(_ids(probe), _MOST_IDS):
        if _merges(probe, key, codes):
            return [*notes, Note(_merging(probe, key), serious=True)]
    return notes


def _merging(probe: Probe, key: Any) -> str:
    if key is INDEX:
        return (
            "Drawn copies of a row share its index label, and the statistic joins or groups by those "
            "labels, so copies are merged or multiplied. Call reset_index(drop=True) on the data or, "
            "if the index holds cluster ids, make it a column and pass its name as clusters=."
        )
    form, clustered = probe.call.form, probe.plan.design.clusters is not None
    cure = "Drop the grouping, or give the copies new ids inside the statistic."
    if form.stype == "data" and form.cluster_column is not None:
        cure = f"Group by both it and {form.cluster_column!r}, in which each copy has its own id."
    elif clustered:
        cure = "Pass a frame, with that column's name as clusters= and no stype=: each copy then gets an id."
    return (
        f"Drawn copies of a {'cluster' if clustered else 'row'} share their value of {key!r}, and the "
        f"statistic groups or joins by it, so they do not count as two. {cure}"
    )


def _ids(probe: Probe) -> Iterator[tuple[Any, Array]]:
    """Labels that never span two units, with a code for each row."""
    data, design = probe.call.data, probe.plan.design
    drawn = np.arange(design.n) if design.clusters is None else design.clusters
    units = probe.plan.traits.factors or (drawn,)
    for key, values in data.labels(unnamed=design.clusters is not None):
        if key == probe.call.form.cluster_column and probe.call.form.stype == "data":
            continue
        _, first, codes = np.unique(values, return_index=True, return_inverse=True)
        if any((unit[first][codes] == unit).all() for unit in units):
            yield key, codes


def _merges(probe: Probe, key: Any, codes: Array) -> bool:
    everything, stream = np.arange(len(codes)), probe.plan.stream.child("probes")
    # The new ids have another order too, or a statistic of ranks would seem to ignore their values.
    scrambles = [1 + 3 * np.argsort(u)[codes] for u in stream.uniforms(range(2), codes.max() + 1)]
    for index in _draws(probe):
        order = np.argsort(index, kind="stable")
        copy = np.empty_like(index)
        copy[order] = np.arange(len(index)) - index[order].searchsorted(index[order])
        apart = _value(probe, index, key, scrambles[0][index] + copy * (scrambles[0].max() + 1))
        if apart is not None and not probe.same(apart, _value(probe, index)):
            full = (_value(probe, everything, key, ids) for ids in scrambles)
            return all(probe.same(value, probe.part.estimate) for value in full)
    return False


def _about_borrowed_ids(probe: Probe) -> list[Note]:
    """Where no cluster is drawn twice, its own id and a borrowed one should give the same value."""
    call = probe.call
    if call.form.cluster_column is None or call.form.stype != "data":
        return []
    for drawn in _draws(probe):
        units = units_of(probe.plan.design)
        index = units.rows_of(np.unique(np.asarray(units.of_row)[drawn]))
        own = probe.value(call.data.take(index), call.weights_of(index))
        if own is not None and np.isfinite(own).any():
            borrowed = probe.value(*call.one(probe.plan, index, "rows"))
            if borrowed is not None and not probe.same(borrowed, own, 0.1):
                text = (
                    f"The statistic depends on the values of {call.form.cluster_column!r}, but drawn "
                    "clusters get other clusters' ids there, which keeps their copies apart. Look ids "
                    "up in a copy of that column, or merge the other table into the data first."
                )
                return [Note(text, serious=True)]
    return []


def _draws(probe: Probe) -> Iterator[Array]:
    for r in np.flatnonzero(~np.isnan(probe.t[:100]).all(axis=1))[:_DRAWS].tolist():
        yield np.asarray(probe.plan.draw(range(r, r + 1))[0])


def _value(probe: Probe, index: Array, key: Any = None, ids: Array | None = None) -> Array | None:
    """The statistic of these rows, with `ids` in place of their labels under `key`."""
    call = probe.call
    by_data = call.form.stype == "data"
    samples = call.one(probe.plan, index, "rows")[0] if by_data else call.data.take(index)
    if ids is not None:
        samples = call.data.with_labels(samples, index, key, ids)
    return probe.value(
        samples if by_data else (*samples, np.arange(len(index))), call.weights_of(index)
    )

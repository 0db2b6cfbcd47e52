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
from resamplekit.statistic._checks.probe import Probe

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
    form = probe.call.form
    unit = "row" if probe.plan.design.clusters is None else "cluster"
    if form.stype == "data" and form.cluster_column is not None:
        cure = f"Group by both it and {form.cluster_column!r}, in which each copy has its own id."
    elif unit == "cluster":
        cure = "Pass a frame, with that column's name as clusters= and no stype=: each copy then gets an id."
    else:
        cure = "Drop the grouping, or give the copies new ids inside the statistic."
    return (
        f"Drawn copies of a {unit} share their value of {key!r}, and the "
        f"statistic groups or joins by it, so they do not count as two. {cure}"
    )


def _ids(probe: Probe) -> Iterator[tuple[Any, Array]]:
    """Labels that never span two units, with a code for each row."""
    design = probe.plan.design
    drawn = np.arange(design.n) if design.clusters is None else design.clusters
    units = probe.plan.traits.factors or (drawn,)
    for key, values in probe.call.data.labels(unnamed=design.clusters is not None):
        if key == probe.call.form.cluster_column and probe.call.form.stype == "data":
            continue
        _, first, codes = np.unique(values, return_index=True, return_inverse=True)
        if any((unit[first][codes] == unit).all() for unit in units):
            yield key, codes


def _merges(probe: Probe, key: Any, codes: Array) -> bool:
    """Whether new ids for the copies change a resample's value, while new ids as such do not."""
    # The new ids have another order too, or a statistic of ranks would seem to ignore their values.
    uniforms = probe.plan.stream.child("probes").uniforms(range(2), codes.max() + 1)
    relabellings = [1 + 3 * np.argsort(own)[codes] for own in uniforms]
    ids = relabellings[0]
    for index in _draws(probe):
        apart = _value(probe, index, key, ids[index] + _copy_numbers(index) * (ids.max() + 1))
        if apart is not None and not probe.same(apart, _value(probe, index)):
            everything = np.arange(len(codes))
            of_full_data = (_value(probe, everything, key, each) for each in relabellings)
            return all(probe.same(value, probe.part.estimate) for value in of_full_data)
    return False


def _copy_numbers(index: Array) -> Array:
    """For each drawn row, how often it was drawn before."""
    order = np.argsort(index, kind="stable")
    numbers = np.empty_like(index)
    numbers[order] = np.arange(len(index)) - index[order].searchsorted(index[order])
    return numbers


def _about_borrowed_ids(probe: Probe) -> list[Note]:
    """Where no cluster is drawn twice, its own id and a borrowed one should give the same value."""
    call = probe.call
    if call.form.cluster_column is None or call.form.stype != "data":
        return []
    units = units_of(probe.plan.design)
    for drawn in _draws(probe):
        index = units.rows_of(np.unique(np.asarray(units.of_row)[drawn]))
        own = probe.value(call.data.take(index), call.weights_of(index))
        if own is None or not np.isfinite(own).any():
            continue
        borrowed = probe.value(*call.one(probe.plan, index, "rows"))
        if borrowed is not None and not probe.same(borrowed, own, 0.1):
            text = (
                f"The statistic depends on the values of {call.form.cluster_column!r}, but drawn "
                "clusters get other clusters' ids there, which keeps their copies apart. Look ids "
                "up in a copy of that column, or merge the other table into the data first."
            )
            return [
                Note(
                    text,
                    serious=True,
                    fact=(
                        "The estimate depends on the clusters' identifiers, which were changed in the "
                        "resamples."
                    ),
                )
            ]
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
    if not by_data:
        samples = (*samples, np.arange(len(index)))
    return probe.value(samples, call.weights_of(index))

"""What an output of `map`, `contrasts` or `combine` was computed from."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from resamplekit._types import Array
from resamplekit.result import ContrastStep, Run
from resamplekit.statistic import Step

T = TypeVar("T")

_MOST_INPUTS = 200  # A map of more is taken to depend on all of them.
_REPLICATES_MOVED = 5


def in_whole(run: Run, output: int) -> tuple[Run, int]:
    """The run that made the output, before any picking or combining, and its place there."""
    if run.whole is not None:
        return in_whole(run.whole, run.whole.names.index(run.names[output]))
    if run.combined_from:
        source, place = _places_in_sources(run)[output]
        return in_whole(run.combined_from[source], place)
    return run, output


def from_sources(run: Run, compute: Callable[[Run], Iterable[T]]) -> list[T] | None:
    """For a combined run or a pick of one, what `compute` gives each output in its own result."""
    whole = run.whole or run
    if not whole.combined_from:
        return None
    located = dict(zip(whole.names, _places_in_sources(whole), strict=True))
    wanted = defaultdict(list)
    for name in run.names:
        source, place = located[name]
        wanted[source].append(place)
    found: dict[tuple[int, int], T] = {}
    for source, places in wanted.items():
        own = whole.combined_from[source]
        if places != list(range(len(own.names))):
            own = own.at(places)
        found.update(zip(((source, place) for place in places), compute(own), strict=True))
    return [found[located[name]] for name in run.names]


def _places_in_sources(combined: Run) -> list[tuple[int, int]]:
    sizes = (len(source.names) for source in combined.combined_from)
    return [(source, place) for source, size in enumerate(sizes) for place in range(size)]


def denominator_of(run: Run, output: int, kind: str | None = None) -> tuple[Run, int] | None:
    """The run and the place of the reference, if the output is a ratio or a lift (of this kind)."""
    whole, place = in_whole(run, output)
    if whole.mapped_from is None:
        return None
    before, step = whole.mapped_from
    if not isinstance(step, ContrastStep) or not step.contrast.divides:
        return None
    if kind is not None and step.contrast.kind != kind:
        return None
    sides = step.inputs[place]
    return (before, sides[1]) if len(sides) == 2 else None


def groups_behind(run: Run, output: int) -> set[str] | None:
    """The groups of `by` that the output depends on; None if that may be any of them."""
    whole, place = in_whole(run, output)
    if whole.mapped_from is None:
        return _named_groups(whole, place)
    groups: set[str] = set()
    for source in _inputs_of(whole, place):
        own = groups_behind(whole.mapped_from[0], source)
        if own is None:
            return None
        groups |= own
    return groups if groups else None


def _named_groups(run: Run, output: int) -> set[str] | None:
    if run.groups is None:
        return None
    name = run.names[output]
    if name in run.parents:  # A loaded contrast keeps only the names of its sides.
        _, *sides = run.parents[name]
        found = {side if side in run.groups.names else side.partition("[")[0] for side in sides}
    elif run.outputs.grouped_names:
        found = {run.outputs.grouped_names[output].group}
    else:
        return None
    return found if found <= set(run.groups.names) else None


def _inputs_of(run: Run, output: int) -> list[int]:
    assert run.mapped_from is not None
    before, step = run.mapped_from
    if isinstance(step, ContrastStep):
        return list(step.inputs[output])
    if len(before.names) > _MOST_INPUTS:
        return list(range(len(before.names)))
    depends = run.remember("inputs of map", lambda: _dependence(before, step, len(run.names)))
    return np.flatnonzero(depends[:, output]).tolist()


def _dependence(before: Run, step: Step, width: int) -> Array:
    """Inputs × outputs. Each input is moved a little, and past all others, as a maximum needs."""
    rows = np.vstack([before.t0, before.t[:_REPLICATES_MOVED]])
    depends = np.ones((len(before.names), width), bool)
    known = rows[np.isfinite(rows)]
    if not len(known):
        return depends
    margin = 1e-6 * (np.abs(known).max() + 1e-3)
    unmoved = np.tile(step.apply(rows), (3, 1))
    for source, own in enumerate(rows.T):
        moved = np.tile(rows, (3, 1))
        extremes = np.repeat([known.min() - margin, known.max() + margin], len(rows))
        moved[:, source] = np.concatenate([own - margin, extremes])
        try:
            with np.errstate(all="ignore"):
                values = step.apply(moved)
        except (ArithmeticError, ValueError):  # It left the function's domain, so it is read.
            continue
        same = (values == unmoved) | (np.isnan(values) & np.isnan(unmoved))
        depends[source] = ~same.all(axis=0)
    return depends

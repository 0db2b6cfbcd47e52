"""The notes of several intervals, merged, each with the entries that it concerns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from resamplekit.ci._display.digits import places
from resamplekit.ci._display.labels import Interval, label
from resamplekit.errors import Note
from resamplekit.schemes import Plan, RSeed
from resamplekit.text import list_names, percent

ROUGH = "Monte Carlo error reaches the last digit shown."


class Entry(NamedTuple):
    """The place of an interval in a sequence, and of an output in it."""

    interval: int
    output: int


def collect_notes(
    intervals: Sequence[Interval], digits: int | None = None
) -> list[tuple[Note, list[Entry]]]:
    """Each note once, serious ones first, headed by the outputs and methods that it concerns."""
    entries: dict[Note, list[Entry]] = defaultdict(list)
    rough = rough_entries(intervals, digits)
    unsteady = _monte_carlo_note(intervals[0]._context.plan)
    for i, interval in enumerate(intervals):
        for j, own in enumerate(interval._context.by_output):
            notes = [*interval._context.general, *own]
            if Entry(i, j) in rough:
                notes.append(unsteady)
            for note in dict.fromkeys(notes):
                entries[note].append(Entry(i, j))
    headed = [(_headed(note, own, intervals), own) for note, own in entries.items()]
    return sorted(headed, key=lambda item: not item[0].serious)


def rough_entries(intervals: Sequence[Interval], digits: int | None) -> set[Entry]:
    """Those whose last digit may change with the seed."""
    last_digits = 10.0 ** np.array(places(intervals, digits))
    found: set[Entry] = set()
    for i, interval in enumerate(intervals):
        errors = np.fmax(*map(np.ravel, interval.mc_error))
        found |= {Entry(i, j) for j in np.flatnonzero(errors >= last_digits).tolist()}
    return found


def _monte_carlo_note(plan: Plan | None) -> Note:
    if plan is not None and plan.traits.R:
        cure = "The scheme fixes R, so prefer the normal interval."
    elif plan is None or isinstance(plan.seed, RSeed):  # Such a run cannot be extended.
        cure = "Raise R."
    else:
        cure = "Raise R, or use rk.refine."
    return Note(f"{ROUGH} {cure}")


def _headed(note: Note, entries: list[Entry], intervals: Sequence[Interval]) -> Note:
    """Name the outputs, the methods and the levels, unless the note concerns all of them."""
    names = intervals[0].names
    parts = []
    outputs = sorted({entry.output for entry in entries})
    if len(outputs) < len(names):
        parts.append(list_names([names[j] for j in outputs]))
    concerned = [intervals[i] for i in sorted({entry.interval for entry in entries})]
    for describe in (label, _level):
        some = dict.fromkeys(map(describe, concerned))
        if len(some) < len(set(map(describe, intervals))):
            parts.append(", ".join(some))
    if not parts:
        return note
    return replace(note, text=f"{'; '.join(parts)}: {note.text}")


def _level(interval: Interval) -> str:
    return percent(interval.level)

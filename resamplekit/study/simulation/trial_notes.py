"""The warnings and errors of a coverage study's trials, summed up."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import label_of
from resamplekit.study.simulation.performance import Intervals
from resamplekit.study.simulation.scenarios import Scenario
from resamplekit.study.simulation.trials import FAILED, MaskedNote, Trials
from resamplekit.text import list_names

_FEWEST_ALIKE = 20


def about_nothing_found(trials: Trials, scenario: Scenario, intervals: Intervals) -> list[str]:
    """Outputs whose estimate is always missing or the same, and methods that always fail."""
    unestimated = np.isnan(intervals.estimate).all(axis=(0, 1, 2, 4))
    notes = [
        f"No trial gave an estimate of {name!r}{scenario.where}."
        for name in np.compress(unestimated, scenario.names).tolist()
    ]
    if unestimated.all():
        return notes
    if trials.count >= _FEWEST_ALIKE and (intervals.estimate == intervals.estimate[..., :1]).all():
        notes.append(
            f"Every trial gave the same estimate{scenario.where}. Have simulate draw from the rng that it "
            "is given."
        )
    always_failed = np.ravel(intervals.failed.all(axis=(0, 2, 3, 4)))
    for method, failed in zip(trials.methods, always_failed, strict=True):
        if failed:
            notes.append(f"The method {method.name!r} failed in every trial{scenario.where}.")
    return notes


def cautioned(trials: Trials, flags: Mapping[Any, Array]) -> dict[str, int]:
    """For each method that had any, the number of trials in which its interval came with a warning."""
    counts = {}
    for method in trials.methods:
        own = [
            steps
            for note, steps in flags.items()
            if note.method == method.name and not note.text.startswith(FAILED)
        ]
        if own:
            counts[method.name] = int(np.any(own, axis=0).sum())
    return counts


def about_trials(trials: Trials, flags: Mapping[Any, Array]) -> list[str]:
    """Each kind of note once, commonest first. `flags` has the steps that gave each `MaskedNote`."""
    of_text: dict[str, list[MaskedNote]] = defaultdict(list)
    for note in sorted(flags, key=lambda note: (note.method, note.text)):
        of_text[note.text].append(note)
    counted = [_summed(trials, notes, flags) for notes in of_text.values()]
    counted.sort(key=lambda pair: (-pair[0], pair[1]))
    return [text for _, text in counted]


def _summed(trials: Trials, notes: list[MaskedNote], flags: Mapping[Any, Array]) -> tuple[int, str]:
    """The number of trials that gave this text under any method, and a sentence that says so."""
    concerned = np.any([flags[note] for note in notes], axis=0)
    count = int(concerned.sum())
    first_step = int(concerned.argmax())
    first_note = next(note for note in notes if flags[note][first_step])
    example = trials.example(first_note, first_step)

    is_met = concerned.reshape(len(trials.scenarios), -1).any(axis=1)
    heading = f"In {count:,} of {is_met.sum() * trials.per_scenario:,} trials"
    if not is_met.all():
        labels = [each.label for each, met in zip(trials.scenarios, is_met, strict=True) if met]
        heading += f" of {list_names(labels, in_sentence=True)}"
    noted = {note.method for note in notes}
    methods = [label_of(method.name) for method in trials.methods if method.name in noted]
    if 0 < len(methods) < len(trials.methods):
        heading += f" ({', '.join(methods)})"
    if count > 1 and example != first_note.text:  # Its numbers may differ between trials.
        heading += ", for example"
    return count, f"{heading}: {example}"

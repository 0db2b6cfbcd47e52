"""The warnings and errors of a coverage study's trials, summed up."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import label_of
from resamplekit.study.trials import MaskedNote, Trials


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

    heading = f"In {count:,} of {len(concerned):,} trials"
    noted = {note.method for note in notes}
    methods = [label_of(method.name) for method in trials.methods if method.name in noted]
    if 0 < len(methods) < len(trials.methods):
        heading += f" ({', '.join(methods)})"
    if count > 1 and example != first_note.text:  # Its numbers may differ between trials.
        heading += ", for example"
    return count, f"{heading}: {example}"

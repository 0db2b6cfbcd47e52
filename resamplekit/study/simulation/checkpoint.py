"""Keeping a study's finished trials in a file, by scenario and size, so that a larger study can use them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.engine import CheckpointFile, Ledger, Task
from resamplekit.result import Location, check_folder, seed_to_json
from resamplekit.statistic import reproduces
from resamplekit.study.simulation.scenarios import Scenario
from resamplekit.study.simulation.trials import MaskedNote, Trials

KIND = "study's checkpoint"
_SPOT_CHECKS = 2  # For each scenario and size.
Entry = dict[str, Any]  # The header's, for one scenario and size: those, its outputs and its notes.


@dataclass(frozen=True, eq=False)
class StudyCheckpoint:
    """Functions cannot be compared, so some of the stored trials are run again."""

    file: CheckpointFile
    trials: Trials

    @classmethod
    def of(cls, path: Location, trials: Trials, seed: int) -> "StudyCheckpoint":
        check_folder(path)
        study = {
            "seed": seed_to_json(seed),
            "R": trials.R,
            "methods": [method.name for method in trials.methods],
            "level": [float(request.level) for request in trials.requests],
            "alternative": trials.requests[0].alternative,
        }
        return cls(CheckpointFile(Path(path).absolute(), KIND, "study", study), trials)

    @contextmanager
    def tracking(self, task: Task, ledger: Ledger) -> Iterator[None]:
        """Restore the finished trials, and keep new ones until the block ends in any way."""
        header, arrays = self.file.read()
        entries = header.setdefault("cells", [])
        self._check(entries, arrays)
        cells = self._cells(entries, arrays)
        for cell in cells:
            cell.restore(ledger)
        ledger.reopen()
        with self.file.kept(header, arrays, ledger, partial(_update, cells)):
            yield

    def _check(self, entries: list[Entry], arrays: dict[str, Array]) -> None:
        scenarios = {scenario.label: scenario for scenario in self.trials.scenarios}
        if entries and all(entry["scenario"] not in scenarios for entry in entries):
            self.file.refuse("scenarios, all of them")
        for number, entry in enumerate(entries):
            scenario = scenarios.get(entry["scenario"])
            if scenario is not None and not self._repeats(
                scenario, entry, arrays[f"values_{number}"]
            ):
                self.file.refuse(
                    f"statistic, simulated data, methods or options{scenario.where} (if a function of "
                    "yours is random, draw from the rng that it is given, or from result.seed)"
                )

    def _repeats(self, scenario: Scenario, entry: Entry, values: Array) -> bool:
        if entry["names"] != list(scenario.names):
            self.file.refuse(f"outputs, or their order{scenario.where}")
        alone = replace(
            self.trials,
            scenarios=(scenario,),
            sizes=(entry["n"],),
            count=len(values),
            done={},
            examples={},
        )
        return reproduces(lambda t: alone(range(t, t + 1)).values[0], values, _SPOT_CHECKS)

    def _cells(self, entries: list[Entry], arrays: dict[str, Array]) -> list["_Cell"]:
        """This study's, each with an entry. Those of other scenarios and sizes stay in the file."""
        trials = self.trials
        numbers = {(entry["scenario"], entry["n"]): j for j, entry in enumerate(entries)}
        cells = []
        for first in range(0, len(trials.scenarios) * trials.per_scenario, trials.count):
            scenario, n, _ = trials.place(first)
            number = numbers.get((scenario.label, n), len(entries))
            if number == len(entries):
                names = list(scenario.names)
                entries.append({"scenario": scenario.label, "n": n, "names": names, "notes": []})
            steps = slice(first, first + trials.count)
            notes = entries[number]["notes"]
            cells.append(_Cell(number, steps, trials.width_of(scenario), notes, arrays))
        return cells


@dataclass(frozen=True, eq=False)
class _Cell:
    """The trials of one scenario and size. The file may hold more of them than the study asks for."""

    number: int
    steps: slice
    width: int
    notes: list[list[Any]]  # Each is a text, a method, and the trials that gave it.
    arrays: dict[str, Array]

    def restore(self, ledger: Ledger) -> None:
        count = self.steps.stop - self.steps.start
        done = self.arrays.get(f"done_{self.number}", np.zeros(0, bool))[:count]
        if not done.any():
            return
        stored = slice(self.steps.start, self.steps.start + len(done))
        ledger.values[stored] = np.nan
        ledger.values[stored, : self.width] = self.arrays[f"values_{self.number}"][:count]
        ledger.done[stored] = done
        for text, method, trials in self.notes:
            own = [trial for trial in trials if trial < count]
            if own:
                ledger.flags_of(MaskedNote(text, method=method))[self.steps][own] = True

    def update(self, ledger: Ledger) -> None:
        done = ledger.done[self.steps]
        values = ledger.values[self.steps, : self.width]
        self._overlay("values", np.where(done[:, np.newaxis], values, np.nan))
        self._overlay("done", done)
        noted = {(text, method): set(trials) for text, method, trials in self.notes}
        for note, flags in ledger.flags.items():
            assert isinstance(note, MaskedNote)
            trials = np.flatnonzero(flags[self.steps]).tolist()
            if trials:
                noted.setdefault((note.text, note.method), set()).update(trials)
        self.notes[:] = [[*key, sorted(trials)] for key, trials in noted.items()]

    def _overlay(self, name: str, new: Array) -> None:
        key = f"{name}_{self.number}"
        self.arrays[key] = np.concatenate([new, self.arrays.get(key, new)[len(new) :]])


def _update(cells: list[_Cell], ledger: Ledger) -> None:
    for cell in cells:
        cell.update(ledger)

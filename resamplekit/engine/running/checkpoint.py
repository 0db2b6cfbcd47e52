"""Keeping a run's finished work in a file, and resuming from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import digest
from resamplekit.engine.running.checkpoint_file import CheckpointFile
from resamplekit.engine.running.ledger import Ledger, Task
from resamplekit.errors import Note
from resamplekit.result import Location, check_folder, seed_to_json
from resamplekit.schemes import Plan, RSeed, by_appearance, identify
from resamplekit.statistic import Call, agrees, reproduces, spread_around

KIND = "checkpoint"
_SPOT_CHECKS = 3


@dataclass(frozen=True, eq=False)
class Checkpoint:
    file: CheckpointFile
    estimate: Array | None = None  # Known once the statistic is bound.

    @classmethod
    def of(cls, path: Location, call: Call, plan: Plan, R: int) -> "Checkpoint":
        check_folder(path)
        design = plan.design
        is_r = isinstance(plan.seed, RSeed)
        strata = design.strata
        if strata is not None and not is_r:  # Only R's resamples depend on the order of the labels.
            strata = by_appearance(strata)
        scheme, arrays = identify(plan.scheme)
        run = {
            "data": call.data.digest() + digest([call.sample_weight]),
            "design": digest([strata, design.clusters, design.sizes]),
            "scheme": scheme | {name: digest([array]) for name, array in arrays.items()},
            "seed": seed_to_json(plan.seed),
            "R": R if is_r else None,  # Only R's resamples depend on their number.
            "on_error": call.form.on_error,
        }
        return cls(CheckpointFile(Path(path).absolute(), KIND, "run", run))

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickled result may wake on another machine, so it leaves the file be.
        return type(None), ()

    @contextmanager
    def tracking(self, task: Task, ledger: Ledger) -> Iterator[None]:
        """Restore the task's finished steps, and keep new ones until the block ends in any way."""
        header, arrays = self.file.read()
        section = _Section(task.label.split()[0], header, arrays)
        estimate: Any = self.estimate
        stored = arrays.setdefault("t0", estimate)
        slack = 1e-7 * spread_around(stored, arrays.get("replicates", stored[np.newaxis]))
        if not agrees(estimate, stored, slack) or not section.restore(task, ledger):
            self.file.refuse("statistic (if yours is random, use pass_rng=True)")
        with self.file.kept(header, arrays, ledger, section.update):
            yield


class _Section:
    """The part of a checkpoint that one task owns. It may be longer than the task."""

    def __init__(self, name: str, header: dict[str, Any], arrays: dict[str, Array]) -> None:
        self.name = name
        self.arrays = arrays
        self.notes: list[dict[str, Any]] = header.setdefault("notes", {}).setdefault(name, [])

    def restore(self, task: Task, ledger: Ledger) -> bool:
        """Fill the ledger; False if the stored values are not this task's."""
        if self.name not in self.arrays:
            return True
        values = self.arrays[self.name][: task.count]
        done = self.arrays[f"{self.name}_done"][: task.count]

        def redo(r: int) -> Array:
            return task.compute(range(r, r + 1)).values[0]

        if values.shape[1] != task.width or not reproduces(redo, values, _SPOT_CHECKS):
            return False
        done = done & ~np.isnan(values).all(axis=1)  # The statistic may have been mended since.
        ledger.values[: len(done)] = values
        ledger.done[: len(done)] = done
        for j, note in enumerate(self.notes):
            flags = ledger.flags_of(Note(**note))
            stored = self.arrays[f"{self.name}_note_{j}"][: task.count]
            flags[: len(stored)] = stored & done[: len(stored)]
        ledger.reopen()
        return True

    def update(self, ledger: Ledger) -> None:
        self._overlay(self.name, np.where(ledger.done[:, np.newaxis], ledger.values, np.nan))
        self._overlay(f"{self.name}_done", ledger.done)
        for note, flags in ledger.flags.items():
            if asdict(note) not in self.notes:
                self.notes.append(asdict(note))
            self._overlay(f"{self.name}_note_{self.notes.index(asdict(note))}", flags)

    def _overlay(self, key: str, new: Array) -> None:
        self.arrays[key] = np.concatenate([new, self.arrays.get(key, new)[len(new) :]])

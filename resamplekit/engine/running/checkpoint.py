"""Keeping finished work in a file, and resuming from it."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import digest
from resamplekit.engine.running.ledger import Ledger, Task
from resamplekit.errors import Note, warn
from resamplekit.result import (
    Location,
    check_folder,
    has_content,
    read_archive,
    seed_from_json,
    seed_to_json,
    write_archive,
)
from resamplekit.schemes import Plan, RSeed, Seed, by_appearance, identify
from resamplekit.statistic import Call, agrees, reproduces, spread_around

KIND = "checkpoint"
_SECONDS_BETWEEN_WRITES = 1.0
_SPOT_CHECKS = 3


def stored_seed(path: Location) -> Seed | None:
    if not has_content(path):
        return None
    return seed_from_json(read_archive(path, KIND)[0]["run"]["seed"])


@dataclass(frozen=True, eq=False)
class Checkpoint:
    path: Path
    run: dict[str, Any]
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
        return cls(Path(path).absolute(), run)

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickled result may wake on another machine, so it leaves the file be.
        return type(None), ()

    @contextmanager
    def tracking(self, task: Task, ledger: Ledger) -> Iterator[None]:
        """Restore the task's finished steps, and keep new ones until the block ends in any way."""
        header, arrays = self._read()
        section = _Section(task.label.split()[0], header, arrays)
        estimate: Any = self.estimate
        stored = arrays.setdefault("t0", estimate)
        slack = 1e-7 * spread_around(stored, arrays.get("replicates", stored[np.newaxis]))
        if not agrees(estimate, stored, slack) or not section.restore(task, ledger):
            self._refuse("statistic (if yours is random, use pass_rng=True)")
        writer = _Writer(self, header, section, ledger)
        writer.write(now=True)
        ledger.listeners.append(writer.write)
        try:
            yield
        finally:
            writer.write(now=True)

    def _read(self) -> tuple[dict[str, Any], dict[str, Array]]:
        if not has_content(self.path):
            return {"notes": {}, "writer": None}, {}
        header, arrays = read_archive(self.path, KIND)
        changed = [key for key, value in self.run.items() if header["run"][key] != value]
        if changed:
            self._refuse(" and ".join(changed))
        del arrays["header"]
        return header, arrays

    def _refuse(self, what: str) -> None:
        raise ValueError(
            f"The checkpoint {self.path} is from another run, which differs in its {what}. "
            "It was left as it is. Use another path, or delete the file to start afresh."
        )


class _Writer:
    """It signs the file, and stops if another run has signed it since."""

    def __init__(
        self, checkpoint: Checkpoint, header: dict[str, Any], section: "_Section", ledger: Ledger
    ) -> None:
        self.path = checkpoint.path
        self.section = section
        self.ledger = ledger
        self.header = {"run": checkpoint.run, "notes": header["notes"], "writer": uuid.uuid4().hex}
        self.signatures = {header["writer"], self.header["writer"]}
        self.time = 0.0  # Of the last write.
        self.kept = -1  # The steps that the file holds.
        self.warned = False

    def write(self, now: bool = False) -> None:
        due = now or time.monotonic() - self.time > _SECONDS_BETWEEN_WRITES
        if self.kept == self.ledger.finished or not due:
            return
        self.time = time.monotonic()
        finished = self.ledger.finished
        self.section.update(self.ledger)
        for _ in range(2):
            try:
                self._check_signature()
                write_archive(self.path, KIND, self.header, self.section.arrays)
            except OSError as error:  # Such as a virus scanner's hold on the file.
                self._warn(error)
            else:
                self.kept = finished
                return

    def _check_signature(self) -> None:
        if has_content(self.path):
            header = read_archive(self.path, KIND, header_only=True)[0]
            if header["writer"] not in self.signatures:
                raise ValueError(
                    f"Another run is writing to the checkpoint {self.path}, so this one stopped and "
                    "left the file as it is. Give each run its own path."
                )

    def _warn(self, error: OSError) -> None:
        if not self.warned:
            text = (
                f"A write to the checkpoint {self.path} failed with {error!r}. The run goes on and "
                "will try again; until a write succeeds, the file lacks the newest work."
            )
            warn([Note(text, serious=True)])
        self.warned = True


class _Section:
    """The part of a checkpoint that one task owns. It may be longer than the task."""

    def __init__(self, name: str, header: dict[str, Any], arrays: dict[str, Array]) -> None:
        self.name = name
        self.arrays = arrays
        self.notes: list[dict[str, Any]] = header["notes"].setdefault(name, [])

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
            flags = np.zeros_like(ledger.done)
            ledger.flags[Note(**note)] = flags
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

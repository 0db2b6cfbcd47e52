"""One trial of a coverage study: simulate, resample once, and try every method."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import Choice, Request, common_outputs
from resamplekit.engine import boot
from resamplekit.errors import Note, held_warnings
from resamplekit.recorder import recording
from resamplekit.result import Run, run_of
from resamplekit.schemes import Stream
from resamplekit.statistic import Evaluated, Statistics

Limits = tuple[float, float, float]  # Low, high and the estimate.

ALL_METHODS = ""  # In place of a method's name, for what happens before any is tried.
_NO_LIMITS = (np.nan, np.nan, np.nan)
_MAY_DEPEND_ON_DATA = ("by", "counts", "strata", "clusters", "sample_weight", "scheme")
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:[.,]\d+)*")


@dataclass(frozen=True)
class MaskedNote(Note):
    """A note with "#" for each of its numbers, so that like notes of different trials add up."""

    method: str = ALL_METHODS


@dataclass(eq=False)
class Outcome:
    """What one trial has given so far."""

    names: tuple[str, ...] = ()  # Empty if resampling failed.
    limits: dict[str, list[Limits]] = field(default_factory=dict)  # By method, for each output.
    errors: dict[str, Exception] = field(default_factory=dict)  # By method.
    notes: list[tuple[str, str]] = field(default_factory=list)  # A method and a text.

    def attempt(self, method: str, action: Callable[..., Any], *arguments: Any) -> Any:
        """What the action returns, or None if it raises. Its error and warnings become notes."""
        value = None
        with recording() as raised:
            try:
                value = action(*arguments)
            except Exception as error:
                self.errors[method] = error
                text = f"It failed with {type(error).__name__}: {error}"
                self.notes.append((method, shorten(text, 300, placeholder=" ...")))
        self.notes += [(method, f"{kind.__name__}: {text}") for text, kind, _, _ in raised]
        return value


@dataclass(frozen=True, eq=False)
class Trials:
    """Step ``j * count + t`` is trial t at ``sizes[j]``. It depends on the seed, t and that size.

    Each stage runs for a batch of trials in turn, which is faster, as its code stays cached.
    """

    statistic: Statistics
    simulate: Callable[[int, np.random.Generator], Any]
    sizes: tuple[int, ...]
    count: int
    stream: Stream
    R: int
    boot_options: Mapping[str, Any]
    request: Request
    methods: list[Choice] = field(default_factory=list)
    names: tuple[str, ...] = ()
    done: tuple[Outcome, ...] = ()  # The first steps, which ran to check the arguments.
    # The first step at which this process met each masked note, and its text there.
    examples: dict[Note, tuple[int, str]] = field(default_factory=dict)

    def __call__(self, steps: range) -> Evaluated:
        """A row of (methods, outputs, 3) for each step."""
        outcomes = list(self.done[steps.start : steps.stop])
        with recording(), held_warnings():
            fresh, runs = self.resample(steps[len(outcomes) :])
            self.try_methods(fresh, runs)
        outcomes += fresh
        values = np.reshape([self._row(outcome) for outcome in outcomes], (len(steps), -1))
        return Evaluated(values, self._flags(steps, outcomes))

    def seed(self, n: int, trial: int) -> int:
        """That of a trial's resamples."""
        return self.stream.child(f"resamples/{n}/{trial}").key >> 11

    def resample(self, steps: range) -> tuple[list[Outcome], list[Run | None]]:
        """A run is None where `boot` raised. An error of `simulate` ends the study."""
        outcomes = [Outcome() for _ in steps]
        samples = []
        for outcome, step in zip(outcomes, steps, strict=True):
            samples.append(outcome.attempt(ALL_METHODS, self._simulate, step))
            if outcome.errors:
                raise outcome.errors[ALL_METHODS]
        runs = [
            outcome.attempt(ALL_METHODS, self._boot, step, sample)
            for outcome, step, sample in zip(outcomes, steps, samples, strict=True)
        ]
        return outcomes, runs

    def try_methods(self, outcomes: Sequence[Outcome], runs: Sequence[Run | None]) -> None:
        """Add each method's limits, or its error, to the outcomes."""
        resampled = []
        for outcome, run in zip(outcomes, runs, strict=True):
            if run is not None:
                run = common_outputs(run, self.methods)
                outcome.names = run.names
                resampled.append((outcome, run))
        for method in self.methods:
            for outcome, run in resampled:
                outcome.attempt(method.name, self._add_limits, outcome, method, run)

    def example(self, note: Note, step: int) -> str:
        """A masked note as it read at this step, which is run again if only a worker met it."""
        first_met, _ = self.examples.get(note, (None, ""))
        if "#" in note.text and first_met != step:
            self.examples.pop(note, None)
            self(range(step, step + 1))
        _, text = self.examples.get(note, (step, note.text))
        return text

    def _size_and_trial(self, step: int) -> tuple[int, int]:
        j, trial = divmod(step, self.count)
        return self.sizes[j], trial

    def _simulate(self, step: int) -> Any:
        n, trial = self._size_and_trial(step)
        try:
            return self.simulate(n, self.stream.child(f"data/{n}").generator(trial))
        except Exception as error:
            error.add_note(f"simulate(n, rng) raised this in trial {trial}, at n={n}.")
            raise

    def _boot(self, step: int, data: Any) -> Run:
        options = dict(self.boot_options)
        for key in _MAY_DEPEND_ON_DATA:
            if callable(options.get(key)):
                options[key] = options[key](data)
        seed = self.seed(*self._size_and_trial(step))
        result = boot(self.statistic, data, self.R, rng=seed, n_jobs=1, progress=False, **options)
        return run_of(result)

    def _add_limits(self, outcome: Outcome, method: Choice, run: Run) -> None:
        rows, general = method.rows(run, self.request)
        notes = (*general, *(note for row in rows for note in row.notes))
        outcome.notes += [(method.name, note.text) for note in notes if note.serious]
        outcome.limits[method.name] = [(row.low, row.high, row.estimate) for row in rows]

    def _row(self, outcome: Outcome) -> list[list[Limits]]:
        """Outputs are matched by name, since a simulated sample may lack a group."""
        row = []
        for method in self.methods:
            by_name = {}
            if method.name in outcome.limits:
                by_name = dict(zip(outcome.names, outcome.limits[method.name], strict=True))
            row.append([by_name.get(name, _NO_LIMITS) for name in self.names])
        return row

    def _flags(self, steps: range, outcomes: Sequence[Outcome]) -> dict[Note, Array]:
        """For each masked note, the steps that gave it."""
        flags: dict[Note, Array] = {}
        for j, outcome in enumerate(outcomes):
            for method, text in outcome.notes:
                note = MaskedNote(_NUMBER.sub("#", text), method=method)
                flags.setdefault(note, np.zeros(len(steps), bool))[j] = True
                self.examples.setdefault(note, (steps[j], text))
        return flags

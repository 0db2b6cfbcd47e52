"""One trial of a coverage study: simulate, resample once, and try every method."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from textwrap import shorten
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import Choice, Request, common_outputs
from resamplekit.engine import boot
from resamplekit.errors import Note, held_warnings
from resamplekit.recorder import recording
from resamplekit.result import Run, run_of
from resamplekit.statistic import Evaluated, Statistics
from resamplekit.study.simulation.scenarios import Scenario

Limits = tuple[float, float, float]  # Low, high and the estimate.

FIELDS = ("low", "high", "estimate", "se")  # What is kept of each interval.
ALL_METHODS = ""  # In place of a method's name, for what happens before any is tried.
FAILED = "It failed with"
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
    estimates: Sequence[float] = ()  # For each output, and likewise their bootstrap errors.
    se: Sequence[float] = ()
    # By method and level.
    limits: dict[tuple[str, float], list[Limits]] = field(default_factory=dict)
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
                text = f"{FAILED} {type(error).__name__}: {error}"
                self.notes.append((method, shorten(text, 300, placeholder=" ...")))
        self.notes += [(method, f"{kind.__name__}: {text}") for text, kind, _, _ in raised]
        return value

    def row(self, asked: Sequence[tuple[str, float]], names: tuple[str, ...]) -> list[float]:
        """For each method and level. Outputs are matched by name, since a sample may lack a group."""
        places = {name: j for j, name in enumerate(self.names)}
        row: list[float] = []
        for key in asked:
            limits = self.limits.get(key)
            for j in map(places.get, names):
                if j is None:
                    row += [np.nan] * len(FIELDS)
                elif limits is None:
                    row += (np.nan, np.nan, self.estimates[j], self.se[j])
                else:
                    row += (*limits[j], self.se[j])
        return row


@dataclass(frozen=True, eq=False)
class Trials:
    """The steps go by scenario, then size, then trial. A step depends on those three and the seed.

    Each stage runs for a batch of trials in turn, which is faster, as its code stays cached.
    """

    statistic: Statistics
    scenarios: tuple[Scenario, ...]
    sizes: tuple[int, ...]
    count: int  # For each scenario and size.
    R: int
    boot_options: Mapping[str, Any]
    requests: tuple[Request, ...]
    methods: list[Choice] = field(default_factory=list)
    done: Mapping[int, Outcome] = field(default_factory=dict)  # The pilot's steps.
    # The first step at which this process met each masked note, and its text there.
    examples: dict[Note, tuple[int, str]] = field(default_factory=dict)

    def __call__(self, steps: range) -> Evaluated:
        """A row of (methods, levels, outputs, fields) for each step, padded with NaN to `width`."""
        fresh = [step for step in steps if step not in self.done]
        with recording(), held_warnings():
            found, runs = self.resample(fresh)
            self.try_methods(found, runs)
        by_step = dict(zip(fresh, found, strict=True))
        outcomes = [by_step.get(step) or self.done[step] for step in steps]
        values = np.full((len(steps), self.width), np.nan)
        asked = [(method.name, each.level) for method in self.methods for each in self.requests]
        for target, step, outcome in zip(values, steps, outcomes, strict=True):
            row = outcome.row(asked, self.place(step)[0].names)
            target[: len(row)] = row
        return Evaluated(values, self._flags(steps, outcomes))

    @cached_property
    def width(self) -> int:
        return max(map(self.width_of, self.scenarios))

    def width_of(self, scenario: Scenario) -> int:
        return len(self.methods) * len(self.requests) * len(scenario.names) * len(FIELDS)

    @property
    def per_scenario(self) -> int:
        return len(self.sizes) * self.count

    def place(self, step: int) -> tuple[Scenario, int, int]:
        """A step's scenario, size and trial."""
        scenario, within = divmod(step, self.per_scenario)
        size, trial = divmod(within, self.count)
        return self.scenarios[scenario], self.sizes[size], trial

    def resample(self, steps: Sequence[int]) -> tuple[list[Outcome], list[Run | None]]:
        """A run is None where `boot` raised. An error of `simulate` ends the study."""
        outcomes = [Outcome() for _ in steps]
        places = [self.place(step) for step in steps]
        samples = []
        for outcome, (scenario, n, trial) in zip(outcomes, places, strict=True):
            samples.append(outcome.attempt(ALL_METHODS, scenario.sample, n, trial))
            if outcome.errors:
                raise outcome.errors[ALL_METHODS]
        runs = [
            outcome.attempt(ALL_METHODS, self._boot, sample, scenario.seed(n, trial))
            for outcome, (scenario, n, trial), sample in zip(outcomes, places, samples, strict=True)
        ]
        return outcomes, runs

    def try_methods(self, outcomes: Sequence[Outcome], runs: Sequence[Run | None]) -> None:
        """Add each method's limits, or its error, to the outcomes."""
        resampled = []
        for outcome, run in zip(outcomes, runs, strict=True):
            if run is not None:
                run = common_outputs(run, self.methods)
                outcome.names = run.names
                outcome.estimates = run.t0.tolist()
                outcome.se = run.reference.se.tolist()
                resampled.append((outcome, run))
        for method in self.methods:
            for requests in self._asked_together(method):
                for outcome, run in resampled:
                    outcome.attempt(method.name, _add_limits, outcome, method, run, requests)

    def example(self, note: Note, step: int) -> str:
        """A masked note as it read at this step, which is run again if only a worker met it."""
        first_met, _ = self.examples.get(note, (None, ""))
        if "#" in note.text and first_met != step:
            self.examples.pop(note, None)
            self(range(step, step + 1))
        _, text = self.examples.get(note, (step, note.text))
        return text

    def _asked_together(self, method: Choice) -> list[tuple[Request, ...]]:
        """A built-in method shares its work between levels. A user's may fail at one of them alone."""
        if method.method is not None:
            return [self.requests]
        return [(request,) for request in self.requests]

    def _boot(self, data: Any, seed: int) -> Run:
        options = dict(self.boot_options)
        for key in _MAY_DEPEND_ON_DATA:
            if callable(options.get(key)):
                options[key] = options[key](data)
        result = boot(self.statistic, data, self.R, rng=seed, n_jobs=1, progress=False, **options)
        return run_of(result)

    def _flags(self, steps: range, outcomes: Sequence[Outcome]) -> dict[Note, Array]:
        """For each masked note, the steps that gave it."""
        flags: dict[Note, Array] = {}
        for j, outcome in enumerate(outcomes):
            for method, text in outcome.notes:
                note = MaskedNote(_NUMBER.sub("#", text), method=method)
                flags.setdefault(note, np.zeros(len(steps), bool))[j] = True
                self.examples.setdefault(note, (steps[j], text))
        return flags


def _add_limits(outcome: Outcome, method: Choice, run: Run, requests: Sequence[Request]) -> None:
    rows_at = method.prepare_rows(run)
    for request in requests:
        rows, general = rows_at(request)
        notes = (*general, *(note for row in rows for note in row.notes))
        outcome.notes += [(method.name, note.text) for note in notes if note.serious]
        outcome.limits[method.name, request.level] = [
            (row.low, row.high, row.estimate) for row in rows
        ]

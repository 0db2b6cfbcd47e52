"""A trace as a kernel."""

from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, warn
from resamplekit.statistic import (
    DOUBTFUL,
    AdditiveKernel,
    DataSummary,
    FeatureSums,
    cast_weights,
    read_output,
)
from resamplekit.tracing._program.facts import certain_facts, lone_reduction
from resamplekit.tracing._program.partitions import reduced_from
from resamplekit.tracing._program.program import Program
from resamplekit.tracing._program.resamples import Resamples
from resamplekit.tracing._program.rounding import has_jumps
from resamplekit.tracing._program.steps import BuiltIn, Elementwise, OfFixedRows
from resamplekit.tracing._program.tape import Tape

_EFFORT_OF_FORMULAS = 16  # Their arrays of floats must stay in the cache.


class Tally(NamedTuple):
    outputs: Array
    doubtful: Array


class TracedKernel(AdditiveKernel):
    """It only evaluates, until `describe` is called."""

    compact = True
    _self_contained = True
    _is_twin = True
    _is_traced = True

    def __init__(self, tape: Tape, program: Program, template: Any, is_compiled: bool) -> None:
        """`template` is what a plain call returns, but holds a distinct place for each output."""
        self.places, layout = read_output(template)
        self.template = template
        self.n = tape.n
        self.sample_weight = tape.sample_weight
        self.is_single_precision = tape.is_single_precision
        self.program = program
        self.shape = layout.shape
        self.labels = layout.labels
        self._columns_read = frozenset(tape.columns_read)
        self._is_compiled = is_compiled
        if program.has_varying_rows or not is_compiled:
            self.effort = _EFFORT_OF_FORMULAS
        else:
            self.effort = max(1, len(program.reductions) // 4)

    def describe(self) -> None:
        """Take on what is certain from the reductions."""
        outputs = range(len(self.program.outputs))
        self.facts = [certain_facts(self.program, j) for j in outputs]
        self._is_quotient = any(lone_reduction(self.program, j) is None for j in outputs)
        kernels = [step.kernel for step in self.program.reductions.values() if step.kernel]
        self.notes = tuple(dict.fromkeys(note for kernel in kernels for note in kernel.notes))
        self._takes_negative_weights = not self.program.has_varying_quantile and all(
            kernel._takes_negative_weights for kernel in kernels
        )

    def tally(self, weights: Array) -> Tally:
        resamples = Resamples(weights, self.sample_weight, self._is_compiled)
        outputs = self.program.run(resamples)
        if self.is_single_precision and resamples.is_checked:
            resamples.doubtful[:] = True
        return Tally(outputs, resamples.doubtful)

    def _tally_from(self, sums: FeatureSums) -> Tally:
        count = len(sums.weight)
        return Tally(self._of(reduced_from(self.program, sums), count), np.zeros(count, bool))

    def evaluate(self, tally: Tally) -> Array:
        return tally.outputs.reshape(len(tally.outputs), *self.shape)

    def cautions(self, tally: Tally) -> dict[Note, Array]:
        return {DOUBTFUL: tally.doubtful}

    @property
    def closed_form(self) -> bool:
        """Beside a jump, deletions need the checks that only an evaluation has."""
        steps = self.program.steps
        if self.program.has_varying_rows:
            return False
        if any(isinstance(step, Elementwise) and has_jumps(step.function) for step in steps):
            return False
        return all(map(_has_closed_form, self.program.reductions.values()))

    def jackknife(self, counts: Array) -> Array:
        whole, deleted = {}, {}
        for place, step in self.program.reductions.items():
            whole[place] = step.of_weights(step.subset.of(counts))
            deleted[place] = self._after_deletions(step, counts, whole[place])
        before = self._of(whole, len(counts))[:, np.newaxis]
        after = self._of(deleted, counts.size).reshape(*counts.shape, -1)
        return (after - before).reshape(*counts.shape, *self.shape)

    def _after_deletions(self, step: OfFixedRows, counts: Array, value: Array) -> Array:
        """A row for each resample and each row of the data."""
        after = np.repeat(value[:, np.newaxis], self.n, axis=1)
        if step.kernel is not None:
            own = cast_weights(step.kernel, step.subset.of(counts))
            after[:, step.subset.rows] += np.reshape(step.kernel.jackknife(own), (*own.shape, -1))
        return after.reshape(counts.size, -1)

    def _of(self, reduced: dict[int, Array], count: int) -> Array:
        """The outputs, from the values of all the reductions."""
        return self.program.run(Resamples(np.empty((count, 0)), None, True), reduced)

    def _data_summary(self, output: int) -> DataSummary | None:
        lone = lone_reduction(self.program, output)
        if lone is None or lone[0].kernel is None:
            return None
        return lone[0].kernel._data_summary(lone[1])

    def present(self, value: Array) -> Any:
        warn(self.notes)  # A plain call has no result to carry them.
        by_place = np.empty(int(self.places.max()) + 1)
        by_place[self.places.astype(int)] = value.ravel()
        return _filled(self.template, by_place)


def _filled(template: Any, by_place: Array) -> Any:
    if isinstance(template, float):
        return float(by_place[int(template)])
    if isinstance(template, dict):
        return {key: _filled(each, by_place) for key, each in template.items()}
    if isinstance(template, list | tuple):
        items = [_filled(each, by_place) for each in template]
        return tuple.__new__(type(template), items) if isinstance(template, tuple) else items
    return 0 * template + by_place[np.asarray(template)]  # The sum keeps any labels.


def _has_closed_form(step: OfFixedRows) -> bool:
    if len(step.subset.rows) == 1:  # Deleting it takes a label out of a plain call's tables.
        return False
    if step.subset.is_joined and len(np.unique(step.subset.rows)) < len(step.subset.rows):
        return False
    return step.bound.closed_form if isinstance(step, BuiltIn) else True

"""A finished trace, as a function from weights to outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resamplekit._types import Array
from resamplekit.tracing._program.quantiles import Quantile
from resamplekit.tracing._program.resamples import Resamples
from resamplekit.tracing._program.rounding import Bounded
from resamplekit.tracing._program.steps import (
    BuiltIn,
    Constant,
    Elementwise,
    OfFixedRows,
    Step,
    VaryingReduction,
)

# The relative bound that an output may have, for each row of the data. Bounds are for the worst case,
# and grow with the rows much faster than actual errors do.
_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class Program:
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]

    @classmethod
    def of(cls, steps: Sequence[Step], outputs: tuple[int, ...]) -> "Program":
        """Without the rows that nothing reads. An unread number stays: a plain call may raise there."""
        kept = list(steps)
        read = set(outputs)
        for place, step in reversed(list(enumerate(steps))):
            if place not in read and (_gives_rows(step) or isinstance(step, Constant)):
                kept[place] = Constant((), 0.0)
            else:
                read.update(step.inputs)
        return cls(tuple(kept), outputs)

    def run(self, resamples: Resamples, given: Mapping[int, Array] | None = None) -> Array:
        """A row of outputs for each resample. `given` has the values of some steps, by place."""
        values: dict[int, Bounded] = {}
        of_numbers = np.zeros((len(resamples.doubtful), 1))
        with np.errstate(all="ignore"):
            for place, step in enumerate(self.steps):
                if given is not None and place in given:
                    values[place] = Bounded(given[place])
                else:
                    values[place] = step.compute([values[j] for j in step.inputs], resamples)
                if resamples.is_checked and self._are_numbers[place]:
                    of_numbers = of_numbers + _nan_unless_finite(values[place])
                for finished in self._last_used_at.get(place, ()):
                    del values[finished]
            resamples.doubt(np.isnan(of_numbers))
            return self._checked_outputs(values, resamples)

    def _checked_outputs(self, values: dict[int, Bounded], resamples: Resamples) -> Array:
        outputs = np.empty((len(resamples.doubtful), len(self.outputs)))
        tolerance = _TOLERANCE * resamples.weights.shape[1]
        for j, place in enumerate(self.outputs):
            output = values[place]
            outputs[:, j : j + 1] = output.value
            if not output.is_exact:
                resamples.doubt(output.error > tolerance * np.abs(output.value))
        return outputs

    @cached_property
    def reductions(self) -> dict[int, OfFixedRows]:
        each = enumerate(self.steps)
        return {place: step for place, step in each if isinstance(step, OfFixedRows)}

    @cached_property
    def has_varying_rows(self) -> bool:
        return any(map(is_on_varying_rows, self.steps))

    @property
    def has_built_in(self) -> bool:
        return any(isinstance(step, BuiltIn) for step in self.steps)

    @property
    def has_varying_quantile(self) -> bool:
        varying = [step for step in self.steps if isinstance(step, VaryingReduction)]
        return any(isinstance(step.reduction, Quantile) for step in varying)

    @cached_property
    def _are_numbers(self) -> list[bool]:
        """Where one of these is NaN or infinite, a plain call may raise, warn or skip it."""
        return [not isinstance(step, Constant) and not _gives_rows(step) for step in self.steps]

    @cached_property
    def _last_used_at(self) -> dict[int, list[int]]:
        last = {place: place for place in range(len(self.steps))}
        for place, step in enumerate(self.steps):
            last.update(dict.fromkeys(step.inputs, place))
        finished: dict[int, list[int]] = {}
        for used in last.keys() - set(self.outputs):
            finished.setdefault(last[used], []).append(used)
        return finished


def is_on_varying_rows(step: Step) -> bool:
    return isinstance(step, VaryingReduction) or _gives_rows(step)


def _gives_rows(step: Step) -> bool:
    return isinstance(step, Elementwise) and step.subset is not None


def _nan_unless_finite(number: Bounded) -> Array:
    """Otherwise 0."""
    marks = 0.0 * (number.value if number.is_exact else number.value + number.error)
    return marks.sum(axis=1, keepdims=True) if np.ndim(marks) and marks.shape[1] > 1 else marks

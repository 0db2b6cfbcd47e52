"""Values that were found from sums, handed to the evaluator that serves data in memory.

So names, groups and notes come from the same code. To the evaluator each group is one row, and
that row's weight says which value to look up: 0 if the group is absent, 1 for the data, 2 for the
data taken twice, and 3 onward for the replicates.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.data import ArrayRows, Dataset, Groups, with_groups
from resamplekit.engine import setup
from resamplekit.engine.dask.summing import FIRST_REPLICATE
from resamplekit.errors import Note
from resamplekit.schemes import Design, Given, Plan
from resamplekit.statistic import (
    EMPTY,
    AdditiveKernel,
    Call,
    Evaluated,
    Evaluator,
    FeatureSums,
    Form,
    Kernel,
    about_run,
    facts_of,
)


class SummedGroup(NamedTuple):
    """A group's example rows, as a statistic's arguments, and the sums of all its rows."""

    data: list[Any]
    weights: Array | None
    sums: FeatureSums


class Lookup:
    """A statistic whose data are the number of a group. It reads `features` of the sums."""

    def __init__(
        self,
        name: str,
        bind: Callable[..., AdditiveKernel],
        features: range,
        groups: Sequence[SummedGroup],
    ) -> None:
        self.__name__ = name
        self.bind = bind
        self.features = features
        self.groups = groups

    def __call__(self, number: Array) -> Array:
        return self.bind_kernel(number).values[0]

    def bind_kernel(self, number: Array) -> "_Table":
        data, weights, sums = self.groups[number[0]]
        own = sums.select(self.features.start, len(self.features))
        return _Table(self.bind(*data, sample_weight=weights), own)


class _Table(Kernel):
    """A kernel's values and cautions for each row of the sums."""

    n = 1

    def __init__(self, kernel: AdditiveKernel, sums: FeatureSums) -> None:
        with np.errstate(all="ignore"):
            tally = kernel._tally_from(sums)
            self.values = np.asarray(kernel.evaluate(tally), np.float64)
            self.flags = kernel.cautions(tally)
        self.kernel = kernel
        self.labels = kernel.labels
        self.notes = kernel.notes
        self._has_output_notes = kernel._has_output_notes
        self.facts = facts_of(kernel, self.values[0].size)
        self.if_absent = 0.0 if self.facts[0].grows else np.nan

    def tally(self, weights: Array) -> Array:
        return weights[:, 0].astype(np.intp) - 1

    def evaluate(self, tally: Array) -> Array:
        values = self.values[tally]
        values[tally < 0] = self.if_absent
        return values

    def cautions(self, tally: Array) -> dict[Note, Array]:
        return {note: where[tally] & (tally >= 0) for note, where in self.flags.items()}

    def _output_notes(self, counts: Array, se: Array) -> list[tuple[int, Note]]:
        return self.kernel._output_notes(np.ones(self.kernel.n, np.int64), se)


def look_up(
    statistic: Lookup | Mapping[Any, Lookup], present: Array, groups: Groups | None, plan: Plan
) -> tuple[Evaluator, Evaluated, list[Note]]:
    """The replicates and the statistic's notes. `present` is whether each replicate has each group."""
    R, count = present.shape
    data = Dataset((ArrayRows(np.arange(count), count),), False, False)
    if groups is not None:
        data = with_groups(data, groups)
    of_groups = replace(plan, design=Design(count))
    places = 1.0 + FIRST_REPLICATE + np.arange(R)
    given = replace(of_groups, scheme=Given(present * places[:, np.newaxis]))

    evaluator = setup.bind(statistic, Call(data, Form()), given, R)
    done = evaluator(given, range(R))
    empty = present.sum(axis=1) == 0
    flags = {note: where & ~empty for note, where in done.flags.items()}
    flags[EMPTY] = empty
    return evaluator, Evaluated(done.values, flags), about_run(evaluator, of_groups, done.values)

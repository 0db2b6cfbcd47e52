"""Values that were found from sums, dressed as kernels.

Names, groups and notes then come from the same code as in memory. Each group is one row, and its
weight says which of its values to read: 1 the estimate, r + 2 replicate r, and 0 that it is absent.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import ArrayRows, Dataset, Groups, with_groups
from resamplekit.engine import setup
from resamplekit.engine.dask.additive import Values
from resamplekit.errors import Note
from resamplekit.schemes import Design, Given, Plan
from resamplekit.statistic import EMPTY, Call, Evaluated, Form, Kernel, Outputs


class _Found(Kernel):
    n = 1

    def __init__(self, found: Values) -> None:
        self.found, self.facts, self.labels = found, found.facts, found.labels

    def tally(self, weights: Array) -> Array:
        return weights[:, 0].astype(np.intp) - 1

    def evaluate(self, tally: Array) -> Array:
        values = self.found.values[tally]
        values[tally < 0] = 0.0 if self.found.facts[0].grows else np.nan
        return values

    def cautions(self, tally: Array) -> dict[Note, Array]:
        return {note: where[tally] & (tally >= 0) for note, where in self.found.cautions.items()}


class Lookup:
    """A statistic whose data are the number of a group."""

    def __init__(self, name: str, groups: Sequence[Values]) -> None:
        self.__name__, self.groups = name, groups

    def __call__(self, group: Array) -> Array:
        return self.groups[group[0]].values[0]

    def bind_kernel(self, group: Array) -> Kernel:
        return _Found(self.groups[group[0]])


def looked_up(
    statistic: Lookup | Mapping[Any, Lookup], present: Array, groups: Groups | None, plan: Plan
) -> tuple[Outputs, Evaluated]:
    """`present` is whether each replicate has each group."""
    R, count = present.shape
    data = Dataset((ArrayRows(np.arange(count), count),), False, False)
    call = Call(data if groups is None else with_groups(data, groups), Form())
    turns = present * np.arange(2.0, R + 2)[:, np.newaxis]
    plan = replace(plan, design=Design(count), scheme=Given(turns))
    evaluator = setup.bind(statistic, call, plan, R)
    done, empty = evaluator(plan, range(R)), present.sum(axis=1) == 0
    flags = {note: where & ~empty for note, where in done.flags.items()}
    return evaluator.outputs, Evaluated(done.values, flags | {EMPTY: empty})

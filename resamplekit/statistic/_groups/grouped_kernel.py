"""The kernels of several groups, as one kernel of all their rows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.statistic._data_summary import DataSummary
from resamplekit.statistic._facts import Facts
from resamplekit.statistic._kernel import Kernel, cast_weights, facts_of
from resamplekit.statistic._outputs.layout import Layout

_ABSENT = Note(
    "{count} resamples lacked a group. To keep every group in each, pass the same labels as "
    "strata=, unless the scheme is a survey's or Poisson."
)


class GroupedKernel(Kernel):
    """A tally is that of each group's kernel, and whether each replicate holds each group."""

    compact = True

    def __init__(
        self,
        kernels: list[Kernel],
        members: list[Array],
        layouts: list[Layout],
        common: Layout,
        stated: Facts | Sequence[Facts] | None,
    ) -> None:
        self._inherit(kernels)
        self.kernels = kernels
        self.order = np.concatenate(members).astype(np.uint32)
        self.bounds = np.cumsum([0, *map(len, members)])
        self.n = len(self.order)
        self.common = common
        self.size = common.size
        self.places = [
            _places(layout, common) for layout in layouts
        ]  # Of each group's own outputs.
        facts = np.full((len(kernels), self.size), Facts(smooth=True))
        for row, kernel, places in zip(facts, kernels, self.places, strict=True):
            row[places] = facts_of(kernel, len(places), stated)
        self.facts = facts.ravel().tolist()
        of_no_rows = [0.0 if each.grows else np.nan for each in facts.flat]
        self.of_no_rows = np.reshape(of_no_rows, facts.shape)
        self.effort = kernels[0].effort
        self._has_output_notes = any(kernel._has_output_notes for kernel in kernels)
        self._least_batch = len(kernels) // 2  # So that each group's calls serve many rows.

    def tally(self, weights: Array) -> tuple[list[Any], Array]:
        each, present = self._split(weights)
        return [kernel.tally(own) for kernel, own in zip(self.kernels, each, strict=True)], present

    def evaluate(self, tally: tuple[list[Any], Array]) -> Array:
        tallies, present = tally
        values = np.full((*present.shape, self.size), np.nan)
        for g, (kernel, own) in enumerate(zip(self.kernels, tallies, strict=True)):
            values[:, g, self.places[g]] = np.reshape(kernel.evaluate(own), (len(present), -1))
        if not present.all():
            values = np.where(present[..., np.newaxis], values, self.of_no_rows)
        return values.reshape(*present.shape, *self.common.shape)

    def cautions(self, tally: tuple[list[Any], Array]) -> dict[Note, Array]:
        tallies, present = tally
        found: dict[Note, Any] = {}
        if np.isnan(self.of_no_rows).any():
            found[_ABSENT] = ~present.all(axis=1)
        for g, (kernel, own) in enumerate(zip(self.kernels, tallies, strict=True)):
            for note, concerned in kernel.cautions(own).items():
                found[note] = found.get(note, False) | (concerned & present[:, g])
        return found

    @property
    def closed_form(self) -> bool:
        return all(kernel.closed_form for kernel in self.kernels)

    def jackknife(self, counts: Array) -> Array:
        changes = np.zeros((*counts.shape, len(self.kernels) * self.size))
        for rows, outputs, own in self._jackknife_blocks(counts):
            changes[:, rows[:, np.newaxis], outputs] = own
        return changes.reshape(*counts.shape, len(self.kernels), self.size)

    def _jackknife_blocks(self, counts: Array) -> Iterator[tuple[Array, Array, Array]]:
        for g, (kernel, own) in enumerate(zip(self.kernels, self._split(counts)[0], strict=True)):
            changes = np.reshape(kernel.jackknife(own), (*own.shape, -1))
            yield self._rows(g), g * self.size + self.places[g], changes

    def _data_summary(self, output: int) -> DataSummary | None:
        g, place = divmod(output, self.size)
        own = np.flatnonzero(self.places[g] == place)
        return self.kernels[g]._data_summary(int(own[0])) if len(own) else None

    def _output_notes(self, counts: Array, se: Array) -> list[tuple[int, Note]]:
        found = []
        for g, (kernel, places) in enumerate(zip(self.kernels, self.places, strict=True)):
            outputs = g * self.size + places
            for j, note in kernel._output_notes(counts[self._rows(g)], se[outputs]):
                found.append((int(outputs[j]), note))
        return found

    def _rows(self, group: int) -> Array:
        return self.order[self.bounds[group] : self.bounds[group + 1]]

    def _split(self, weights: Array) -> tuple[list[Array], Array]:
        """Each group's weights, and whether each replicate has any for each group."""
        if not self._is_compiled:
            each = [weights.take(self._rows(g), axis=1) for g in range(len(self.kernels))]
            return each, np.column_stack([own.any(axis=1) for own in each])
        from resamplekit.statistic._groups.kernels import gather_groups

        count = len(weights)
        flat = np.empty(weights.size, weights.dtype)
        present = np.zeros((count, len(self.kernels)), bool)
        gather_groups(np.ascontiguousarray(weights), self.order, self.bounds, flat, present)
        spans = pairwise((count * self.bounds).tolist())
        each = [
            cast_weights(kernel, flat[start:stop].reshape(count, -1))
            for kernel, (start, stop) in zip(self.kernels, spans, strict=True)
        ]
        return each, present


def _places(own: Layout, common: Layout) -> Array:
    if own.labels is not None and common.labels is not None:
        place = {label: j for j, label in enumerate(common.labels)}
        return np.array([place[label] for label in own.labels])
    if own.shape != common.shape:
        raise ValueError(f"The groups' outputs differ in shape: {own.shape} and {common.shape}.")
    return np.arange(own.size)

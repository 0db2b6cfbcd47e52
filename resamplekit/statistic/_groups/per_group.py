"""A statistic in each group of rows. The groups' codes are its last argument."""

from itertools import pairwise
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import as_rows
from resamplekit.errors import Note
from resamplekit.statistic._arguments.signature import weight_keyword
from resamplekit.statistic._data_summary import DataSummary
from resamplekit.statistic._facts import UNKNOWN, Facts
from resamplekit.statistic._kernel import (
    Kernel,
    cast_weights,
    estimate_of,
    facts_of,
    protocol_attribute,
    unwrap,
)
from resamplekit.statistic._outputs.layout import Layout, read_output

_ABSENT = Note(
    "{count} resamples lacked a group. To keep every group in each, pass the same labels as "
    "strata=, unless the scheme is a survey's or Poisson."
)
TOTALS = (np.sum, sum, len)


class PerGroup:
    """Its values have a first axis of groups. `layout`, that of one group, is set by the estimate."""

    def __init__(self, statistic: Statistic, names: tuple[str, ...], tolerant: bool) -> None:
        self.statistic, self.names, self.tolerant = statistic, names, tolerant
        self.layout: Layout | None = None
        self._keyword, stated = weight_keyword(statistic), protocol_attribute(statistic, "facts")
        self.facts = stated if isinstance(stated, Facts) else UNKNOWN
        self._absent = 0.0 if self.facts.grows or unwrap(statistic)[0] in TOTALS else np.nan

    def __call__(self, *arguments: Any, sample_weight: Any = None, **kwargs: Any) -> Array:
        *data, codes = arguments
        if sample_weight is not None and self._keyword is None:
            raise TypeError(
                "This run gives the statistic row weights. Add a sample_weight parameter."
            )
        containers, outputs = (
            [each if type(each) is np.ndarray else as_rows(each) for each in data],
            {},
        )
        order, bounds = _lined_up(codes, len(self.names))
        for g, (start, stop) in enumerate(pairwise(bounds)):
            rows = order[start:stop]
            weights = {} if sample_weight is None else {str(self._keyword): sample_weight[rows]}
            if len(rows) and all(w.any() for w in weights.values()):
                outputs[g] = self._attempt(
                    g, self.statistic, _take(containers, rows), kwargs | weights
                )
        if self.layout is None:
            self.layout = _common([read_output(output)[1] for output in outputs.values()])
        values = np.full((len(self.names), int(np.prod(self.layout.shape))), self._absent)
        for g, output in outputs.items():
            values[g] = output if isinstance(output, float) else self.layout.align(output)[0]
        return values.reshape(len(values), *self.layout.shape)

    def bind_kernel(
        self, *arguments: Any, sample_weight: Any = None, **kwargs: Any
    ) -> Kernel | None:
        if (bind := protocol_attribute(self.statistic, "bind_kernel")) is None:
            return None
        *data, codes = arguments
        containers = [each if type(each) is np.ndarray else as_rows(each) for each in data]
        (order, bounds), kernels = _lined_up(codes, len(self.names)), []
        for g, (start, stop) in enumerate(pairwise(bounds)):
            rows = order[start:stop]
            weights = {} if sample_weight is None else {"sample_weight": sample_weight[rows]}
            keywords = unwrap(self.statistic)[1] | kwargs | weights
            kernels.append(self._attempt(g, bind, _take(containers, rows), keywords))
        if None in kernels:
            return None
        layouts = [Layout(estimate_of(kernel).shape, kernel.labels) for kernel in kernels]
        self.layout = self.layout or _common(layouts)
        return _ByGroup(kernels, layouts, self.layout, order, bounds)

    def _attempt(self, g: int, function: Statistic, data: list[Any], kwargs: dict[str, Any]) -> Any:
        try:
            return function(*data, **kwargs)
        except Exception as error:
            if self.tolerant and self.layout is not None:  # One group's failure spares the others.
                return np.nan
            error.add_note(f"This was in the group {self.names[g]!r}.")
            if len(data) == 1 and protocol_attribute(self.statistic, "bind_samples"):
                error.add_note("It takes two samples. Drop by=, and pass (a, b) with paired=False.")
            raise


def _lined_up(codes: Array, count: int) -> tuple[Array, Array]:
    order = np.argsort(codes.astype(np.uint16), kind="stable")
    return order, np.concatenate([[0], np.cumsum(np.bincount(codes, minlength=count))])


def _take(containers: list[Any], rows: Array) -> list[Any]:
    return [each[rows] if isinstance(each, np.ndarray) else each.take(rows) for each in containers]


def _common(layouts: list[Layout]) -> Layout:
    """Groups may differ in their labels, as when one lacks a class."""
    widest = max(layouts, key=lambda layout: (layout.labels is not None, np.prod(layout.shape)))
    if widest.labels is None:
        return Layout(widest.shape)
    labels = tuple(dict.fromkeys(x for each in (widest, *layouts) for x in each.labels or ()))
    return widest if labels == widest.labels else Layout((len(labels),), labels)


class _ByGroup(Kernel):
    compact = True

    def __init__(
        self,
        kernels: list[Kernel],
        layouts: list[Layout],
        common: Layout,
        order: Array,
        bounds: Array,
    ) -> None:
        self.kernels, self.order, self.bounds = kernels, order.astype(np.uint32), bounds
        self.n, self.shape, self.size = len(order), common.shape, int(np.prod(common.shape))
        self.places = [_places(layout, common) for layout in layouts]
        facts = np.full((len(kernels), self.size), Facts(smooth=True))
        for row, kernel, places in zip(facts, kernels, self.places, strict=True):
            row[places] = facts_of(kernel, len(places))
        self.facts = facts.ravel().tolist()
        self.absent = np.reshape(
            [0.0 if each.grows else np.nan for each in facts.flat], facts.shape
        )
        self.notes = tuple(dict.fromkeys(note for kernel in kernels for note in kernel.notes))
        self.effort, self._self_contained = kernels[0].effort, kernels[0]._self_contained
        self._is_twin = kernels[0]._is_twin
        self._has_output_notes = kernels[0]._has_output_notes
        self._least_batch = (
            len(kernels) // 2
        )  # So that each group's calls are spread over many rows.

    def tally(self, weights: Array) -> tuple[list[Any], Array]:
        each, present = self._split(weights)
        return [kernel.tally(own) for kernel, own in zip(self.kernels, each, strict=True)], present

    def evaluate(self, tally: tuple[list[Any], Array]) -> Array:
        tallies, present = tally
        values = np.full((*present.shape, self.size), np.nan)
        for g, (kernel, own) in enumerate(zip(self.kernels, tallies, strict=True)):
            values[:, g, self.places[g]] = np.reshape(kernel.evaluate(own), (len(present), -1))
        values = (
            values if present.all() else np.where(present[..., np.newaxis], values, self.absent)
        )
        return values.reshape(*present.shape, *self.shape)

    def cautions(self, tally: tuple[list[Any], Array]) -> dict[Note, Array]:
        tallies, present = tally
        found: dict[Note, Any] = (
            {_ABSENT: ~present.all(axis=1)} if np.isnan(self.absent).any() else {}
        )
        for g, (kernel, own) in enumerate(zip(self.kernels, tallies, strict=True)):
            for note, concerned in kernel.cautions(own).items():
                found[note] = found.get(note, False) | (concerned & present[:, g])
        return found

    @property
    def closed_form(self) -> bool:
        return all(kernel.closed_form for kernel in self.kernels)

    def jackknife(self, counts: Array) -> Array:
        changes = np.zeros((*counts.shape, len(self.kernels), self.size))
        for g, (kernel, own) in enumerate(zip(self.kernels, self._split(counts)[0], strict=True)):
            rows = self.order[self.bounds[g] : self.bounds[g + 1], np.newaxis]
            changes[:, rows, g, self.places[g]] = np.reshape(
                kernel.jackknife(own), (*own.shape, -1)
            )
        return changes

    def _data_summary(self, output: int) -> DataSummary | None:
        g, place = divmod(output, self.size)
        own = np.flatnonzero(self.places[g] == place)
        return self.kernels[g]._data_summary(int(own[0])) if len(own) else None

    def _output_notes(self, counts: Array, se: Array) -> list[tuple[int, Note]]:
        found = []
        for g, (kernel, places) in enumerate(zip(self.kernels, self.places, strict=True)):
            rows, outputs = self.order[self.bounds[g] : self.bounds[g + 1]], g * self.size + places
            found += [
                (int(outputs[j]), note)
                for j, note in kernel._output_notes(counts[rows], se[outputs])
            ]
        return found

    def _split(self, weights: Array) -> tuple[list[Array], Array]:
        from resamplekit.statistic import _kernels

        count, flat = len(weights), np.empty(weights.size, weights.dtype)
        present = np.zeros((count, len(self.kernels)), bool)
        _kernels.gather_groups(
            np.ascontiguousarray(weights), self.order, self.bounds, flat, present
        )
        spans = zip(self.kernels, pairwise((count * self.bounds).tolist()), strict=True)
        return [cast_weights(k, flat[a:b].reshape(count, -1)) for k, (a, b) in spans], present


def _places(own: Layout, common: Layout) -> Array:
    if own.labels is not None and common.labels is not None:
        place = {label: j for j, label in enumerate(common.labels)}
        return np.array([place[label] for label in own.labels])
    if own.shape != common.shape:
        raise ValueError(f"The groups' outputs differ in shape: {own.shape} and {common.shape}.")
    return np.arange(int(np.prod(own.shape)))

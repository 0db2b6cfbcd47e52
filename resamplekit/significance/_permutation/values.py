"""A statistic, and its jackknife, under each arrangement: by kernel or call by call."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.errors import Note, held_warnings
from resamplekit.significance._permutation.arrangements import Arrangements
from resamplekit.significance._permutation.kinds import Kind
from resamplekit.significance._permutation.scores import jackknife_errors
from resamplekit.statistic import (
    ONE_AT_A_TIME,
    Evaluated,
    Evaluator,
    Facts,
    Form,
    Kernel,
    Layout,
    cast_weights,
    facts_of,
    protocol_attribute,
    read_output,
    unwrap,
)

_CELLS = 2**20  # Weights in a batch.
Flags = dict[Note, Array]


@dataclass(frozen=True, eq=False)
class Route(ABC):
    """One statistic. Its methods take a row of labels for each arrangement."""

    kind: Kind
    facts: tuple[Facts, ...]

    @abstractmethod
    def values(self, labels: Array, flags: Flags) -> Array:
        """As (arrangements, outputs)."""

    @abstractmethod
    def changes(self, labels: Array, values: Array) -> Array:
        """On deleting each unit, as (arrangements, units, outputs)."""

    def _unit_of_row(self) -> Array:
        return self.kind.of_rows(np.arange(self.kind.units))


@dataclass(frozen=True, eq=False)
class ByKernel(Route):
    kernel: Kernel
    plain: Route | None = None  # Behind a twin's kernel, whose NaN may hide an exception.

    @property
    def closed_form(self) -> bool:
        return self.kernel.closed_form and self.kind.clusters is None

    def values(self, labels: Array, flags: Flags) -> Array:
        values = self._evaluate(self.kind.weights(labels))
        if self.plain and (again := np.isnan(values).any(axis=1)).any():
            own: Flags = {}
            with ONE_AT_A_TIME:
                values[again] = self.plain.values(labels[again], own)
            for note, failed in own.items():
                flags.setdefault(note, np.zeros(len(labels), bool))[again] |= failed
        return values

    def changes(self, labels: Array, values: Array) -> Array:
        kind, weights = self.kind, self.kind.weights(labels)
        if self.closed_form:
            with np.errstate(all="ignore"):
                each = self.kernel.jackknife(cast_weights(self.kernel, weights))
            chosen = kind.copy_of_unit(labels)[:, np.newaxis, :, np.newaxis]
            by_copy = np.reshape(each, (len(labels), kind.copies, kind.units, -1))
            return np.take_along_axis(by_copy, chosen, axis=1)[:, 0]
        units = np.tile(self._unit_of_row(), kind.copies)
        left = [self._evaluate(weights * (units != unit)) for unit in range(kind.units)]
        return np.stack(left, axis=1) - values[:, np.newaxis]

    def _evaluate(self, weights: Array) -> Array:
        with np.errstate(all="ignore"):
            values = self.kernel.evaluate(self.kernel.tally(cast_weights(self.kernel, weights)))
        return np.array(values, np.float64).reshape(len(weights), -1)


@dataclass(frozen=True, eq=False)
class ByCalls(Route):
    function: Statistic
    form: Form
    layout: Layout

    def values(self, labels: Array, flags: Flags) -> Array:
        out = np.empty((len(labels), len(self.facts)))
        with held_warnings():  # The call on the observed data has given them.
            for b, own in enumerate(labels):
                out[b], failure = self._call(self.kind.arguments(own))
                if failure:
                    note = Note(f"The statistic raised {failure} in {{count}} arrangements.")
                    flags.setdefault(note, np.zeros(len(labels), bool))[b] = True
        return out

    def changes(self, labels: Array, values: Array) -> Array:
        out, units = np.empty((len(labels), self.kind.units, len(self.facts))), self._unit_of_row()
        with held_warnings():
            for unit in range(self.kind.units):
                rows = np.flatnonzero(units != unit)
                for b, own in enumerate(labels):
                    out[b, unit] = self._call(self.kind.arguments(own, rows))[0]
        return out - values[:, np.newaxis]

    def _call(self, arguments: tuple[Any, ...]) -> tuple[Any, str]:
        """The flat output, and the name of any exception."""
        try:
            output = self.function(*arguments, **self.form.kwargs)
        except Exception as error:
            if self.form.on_error == "nan":
                return np.nan, type(error).__name__
            error.add_note(
                "The statistic raised this on permuted data. To record such failures as NaN and "
                'go on, pass on_error="nan".'
            )
            raise
        if isinstance(output, float) and not self.layout.shape:
            return output, ""
        return self.layout.align(output)[0], ""


@dataclass(frozen=True, eq=False)
class Permuted:
    """All the statistics. With `studentize`, their standard errors follow them in each row."""

    kind: Kind
    routes: tuple[Route, ...]
    arrangements: Arrangements
    studentize: bool

    def __call__(self, span: range) -> Evaluated:
        return self.evaluate(self.arrangements.draw(span))

    def evaluate(self, labels: Array) -> Evaluated:
        flags: Flags = {}
        values = [route.values(labels, flags) for route in self.routes]
        if self.studentize:
            cells = self.kind.cells(labels)
            values += [
                jackknife_errors(own, route.changes(labels, own), cells, route.facts)
                for route, own in zip(self.routes, values, strict=True)
            ]
        return Evaluated(np.hstack(values), flags)

    @property
    def facts(self) -> tuple[Facts, ...]:
        return tuple(facts for route in self.routes for facts in route.facts)

    @property
    def compiled(self) -> bool:
        return all(isinstance(route, ByKernel) for route in self.routes)

    @property
    def batch(self) -> int:
        effort = 8 * max(len(route.facts) for route in self.routes) if self.studentize else 1
        cells = _CELLS if self.compiled else _CELLS // 16
        return int(
            np.clip(cells // (self.kind.data.n * max(self.kind.copies, 2) * effort), 1, 4096)
        )


def routes_of(evaluator: Evaluator, kind: Kind) -> tuple[Route, ...]:
    given = evaluator.statistic
    functions = given.values() if isinstance(given, Mapping) else [given]
    return tuple(
        _route(function, evaluator.call.form, kind, part.estimate, part.facts)
        for function, part in zip(functions, evaluator.parts, strict=True)
    )


def _route(
    function: Statistic, form: Form, kind: Kind, estimate: Array, facts: tuple[Facts, ...]
) -> Route:
    if (kernel := _bind(function, form, kind)) is not None:
        route = ByKernel(kind, facts, kernel)
        value = route.values(kind.labels[np.newaxis], {})[0]
        # A kernel may read more from its data than the weighted rows; it then cannot serve.
        if value.shape == estimate.shape and np.allclose(value, estimate, 1e-9, 1e-12, True):
            plain = _by_calls(function, form, kind, facts) if kernel._is_twin else None
            return replace(route, facts=facts_of(kernel, estimate.size), plain=plain)
    return _by_calls(function, form, kind, facts)


def _by_calls(function: Statistic, form: Form, kind: Kind, facts: tuple[Facts, ...]) -> Route:
    layout = read_output(function(*kind.arguments(kind.labels), **form.kwargs))[1]
    return ByCalls(kind, facts, function, form, layout)


def _bind(function: Statistic, form: Form, kind: Kind) -> Kernel | None:
    if not kind.copies or (bind := protocol_attribute(function, kind.binder)) is None:
        return None
    try:
        return bind(*kind.expanded(), **{**unwrap(function)[1], **form.kwargs})
    except ValueError:  # It took the observed data. Plain calls will show if others are at fault.
        return None

"""The steps of a trace. Each refers to earlier ones by their places.

On a batch, a step's value has a row for each resample, and a column for each row of its subset, or just
one if it is a number.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.statistic import Kernel, Summands, cast_weights
from resamplekit.tracing._program.reductions import Column, Drawn, Reduction
from resamplekit.tracing._program.resamples import Resamples, Subset
from resamplekit.tracing._program.rounding import (
    COMPARISONS,
    EPS,
    Bounded,
    error_of,
    near_threshold,
)

Limits = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Step(ABC):
    inputs: tuple[int, ...]

    @abstractmethod
    def compute(self, inputs: Sequence[Bounded], resamples: Resamples) -> Bounded: ...


@dataclass(frozen=True, eq=False)
class Constant(Step):
    """A number, or a number for each row."""

    value: Any

    def compute(self, inputs: Sequence[Bounded], resamples: Resamples) -> Bounded:
        return Bounded(self.value)


@dataclass(frozen=True, eq=False)
class Elementwise(Step):
    function: Callable[..., Any]
    is_logical: bool  # Whether it gives booleans. Any other is computed in float64.
    limits: Limits | None  # Those of its integer type in a plain call, which may wrap around.
    subset: Subset | None  # None for a number.

    def compute(self, inputs: Sequence[Bounded], resamples: Resamples) -> Bounded:
        if not self.is_logical:
            inputs = [each._replace(value=np.asarray(each.value, np.float64)) for each in inputs]
        value = self.function(*(each.value for each in inputs))
        if not resamples.is_checked:
            return Bounded(value)
        if self.is_logical:
            if self.function in COMPARISONS and not all(each.is_exact for each in inputs):
                resamples.doubt(near_threshold(*inputs), self.subset)
            return Bounded(value)
        if self.limits is not None:
            resamples.doubt(~((value >= self.limits[0]) & (value <= self.limits[1])), self.subset)
        result = Bounded(value, error_of(self.function, inputs, value))
        if self.subset is None:
            return result
        return self._without_lost_rows(result, inputs, resamples)

    def _without_lost_rows(
        self, result: Bounded, inputs: Sequence[Bounded], resamples: Resamples
    ) -> Bounded:
        """A missing value stays missing. One that turns NaN or infinite here is in doubt."""
        if np.isfinite(result.value if result.is_exact else result.error).all():
            return result
        lost = ~np.isfinite(result.value + result.error)
        is_missing = np.isnan(result.value)
        was_missing = np.zeros_like(lost)
        for each in inputs:
            was_missing |= np.isnan(each.value)
        resamples.doubt(lost & ~(is_missing & was_missing), self.subset)
        return result if result.is_exact else result._replace(error=np.where(lost, 0, result.error))


@dataclass(frozen=True, eq=False)
class Output(Step):
    """One of the several that a built-in statistic gives."""

    place: int

    def compute(self, inputs: Sequence[Bounded], resamples: Resamples) -> Bounded:
        own = slice(self.place, self.place + 1)
        value, error = inputs[0]
        return Bounded(value[:, own], 0.0 if inputs[0].is_exact else error[:, own])


@dataclass(frozen=True, eq=False)
class OfFixedRows(Step):
    """A statistic of rows whose values are the same in every resample, so that a kernel can hold them."""

    subset: Subset
    size: int  # Its number of outputs.
    of_no_rows: float

    @property
    @abstractmethod
    def kernel(self) -> Kernel | None:
        """None if there are no rows."""

    @abstractmethod
    def of_counts(self, resamples: Resamples) -> Bounded: ...

    def compute(self, inputs: Sequence[Bounded], resamples: Resamples) -> Bounded:
        if resamples.is_checked and len(self.subset.rows):
            return self.of_counts(resamples)
        return Bounded(self.of_weights(resamples.drawn(self.subset)))

    def of_weights(self, weights: Array) -> Array:
        kernel = self.kernel
        if kernel is None:
            return np.full((len(weights), 1), self.of_no_rows)
        return self.of_tally(kernel, kernel.tally(cast_weights(kernel, weights)))

    def of_tally(self, kernel: Kernel, tally: Any) -> Array:
        values = np.asarray(kernel.evaluate(tally), np.float64)
        return values.reshape(len(values), -1)


@dataclass(frozen=True, eq=False)
class FixedReduction(OfFixedRows):
    reduction: Reduction
    columns: tuple[Column, ...]
    sample_weight: Array | None  # Of its rows.

    @cached_property
    def kernel(self) -> Kernel | None:
        if not len(self.subset.rows):
            return None
        return self.reduction.built_in([each.values for each in self.columns], self.sample_weight)

    @cached_property
    def _for_counts(self) -> Kernel:
        return self.reduction.for_counts(self.columns)

    def of_counts(self, resamples: Resamples) -> Bounded:
        if resamples.is_compiled:
            counts = resamples.drawn(self.subset)
            return _as_column(self.reduction.by_kernel(self._for_counts, self.columns, counts))
        drawn = Drawn(resamples.weighed(self.subset))
        return _as_column(self.reduction.by_formula(self.columns, drawn))


@dataclass(frozen=True, eq=False)
class BuiltIn(OfFixedRows):
    """One of our statistics or metrics, or a twin."""

    bound: Kernel
    scale: float  # Of the numbers that it adds up.
    classes: tuple[Subset, ...]  # A plain call that lacks one may read the labels otherwise.
    summands: Summands | None  # On a Dask frame, if it adds over partitions.

    @property
    def kernel(self) -> Kernel:
        return self.bound

    def of_counts(self, resamples: Resamples) -> Bounded:
        tally = self.bound.tally(cast_weights(self.bound, resamples.drawn(self.subset)))
        for concerned in self.bound.cautions(tally).values():
            resamples.doubt(concerned[:, np.newaxis])
        for rows in self.classes:
            resamples.doubt(~rows.of(resamples.weights).any(axis=1, keepdims=True))
        value = self.of_tally(self.bound, tally)
        return Bounded(value, 4 * EPS * self.bound.n * (np.abs(value) + self.scale))


@dataclass(frozen=True, eq=False)
class VaryingReduction(Step):
    """Of rows that depend on an earlier reduction. Its inputs are a mask, and then the columns."""

    subset: Subset
    reduction: Reduction
    skips_missing: bool
    are_whole: bool

    def compute(self, inputs: Sequence[Bounded], resamples: Resamples) -> Bounded:
        mask, *given = inputs
        weights = resamples.weighed(self.subset)
        if mask.value is not True:
            weights = weights * mask.value
        is_undefined = np.zeros(len(weights), bool)
        columns = []
        for values, error in given:
            values = np.asarray(values, np.float64)
            is_finite = np.isfinite(values)
            if not is_finite.all():
                if self.skips_missing:
                    weights = weights * ~np.isnan(values)
                is_undefined |= (~is_finite & (weights != 0)).any(axis=1)
                values = np.where(is_finite, values, 0)
            columns.append(Column(values, error, self.are_whole))
        value, error = self.reduction.by_formula(columns, Drawn(weights, self._copies(resamples)))
        value = np.where(is_undefined, np.nan, value)
        return _as_column(Bounded(value, error if resamples.is_checked else 0.0))

    def _copies(self, resamples: Resamples) -> Array | None:
        if resamples.is_checked:
            return None
        drawn = resamples.drawn(self.subset)
        return np.ones(1) if drawn.dtype.kind == "f" else drawn


def _as_column(reduced: Bounded) -> Bounded:
    error = 0.0 if reduced.is_exact else reduced.error[:, np.newaxis]
    return Bounded(reduced.value[:, np.newaxis], error)

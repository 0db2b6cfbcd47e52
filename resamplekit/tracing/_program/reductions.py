"""The reductions of rows to a number. Each is a built-in statistic, and follows its rule for weights.

Rows that are the same in every resample run on its kernel. The formula serves rows that depend on
an earlier reduction, and jobs that are too short to wait for a kernel to compile.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from resamplekit import stats
from resamplekit._types import Array
from resamplekit.statistic import Kernel
from resamplekit.tracing._program.rounding import EPS, LARGEST_WHOLE, Bounded


@dataclass(frozen=True, eq=False)
class Column:
    """Finite numbers: a vector, or a row of them for each resample."""

    values: Array
    error: Any = 0.0
    are_whole: bool = False

    @cached_property
    def size(self) -> Any:
        """The largest, whatever its sign."""
        highest = self.values.max(axis=-1, initial=0)
        return np.maximum(highest, -self.values.min(axis=-1, initial=0))

    @cached_property
    def largest_error(self) -> Any:
        return np.max(self.error, axis=-1, initial=0) if np.ndim(self.error) else self.error

    @cached_property
    def order(self) -> Array:
        return np.argsort(self.values, axis=-1)

    def slack(self, count: Array) -> Array:
        """The most that rounding can move the mean of `count` of them (Higham 2002, section 4.2)."""
        return 2 * EPS * count * self.size + self.largest_error


@dataclass(frozen=True, eq=False)
class Drawn:
    """The weights of some rows in each resample."""

    weights: Array
    copies: Array | None = None  # Each row's number of copies, unless that is its weight.

    @cached_property
    def total(self) -> Array:
        return self.weights.sum(axis=1)

    @property
    def rows(self) -> Array:
        if self.copies is None:
            return self.total
        return (self.copies * (self.weights != 0)).sum(axis=1)

    def sum(self, values: Array) -> Array:
        return np.vecdot(self.weights, values)

    def centred(self, values: Array) -> Array:
        return values - (self.sum(values) / self.total)[:, np.newaxis]


class Reduction(ABC):
    """Its methods give a value for each resample."""

    of_no_rows: ClassVar[float] = np.nan
    # Nanoseconds for each row of a resample: by the kernel, and by the formula.
    costs: ClassVar[tuple[float, float]]

    @abstractmethod
    def built_in(self, columns: Sequence[Array], sample_weight: Array | None) -> Kernel: ...

    def for_counts(self, columns: Sequence[Column]) -> Kernel:
        """The kernel that `by_kernel` gets."""
        return self.built_in([column.values for column in columns], None)

    @abstractmethod
    def by_kernel(self, kernel: Any, columns: Sequence[Column], counts: Array) -> Bounded: ...

    @abstractmethod
    def by_formula(self, columns: Sequence[Column], drawn: Drawn) -> Bounded: ...


@dataclass(frozen=True)
class Sum(Reduction):
    of_no_rows = 0.0
    costs = (0.4, 0.8)

    def built_in(self, columns: Sequence[Array], sample_weight: Array | None) -> Kernel:
        return stats.Total(columns[0], sample_weight)

    def for_counts(self, columns: Sequence[Column]) -> Kernel:
        return stats.Mean(columns[0].values, None, centred=False)

    def by_kernel(self, kernel: Any, columns: Sequence[Column], counts: Array) -> Bounded:
        count, total = kernel.tally(counts).T
        return self._bounded(total, count, columns[0])

    def by_formula(self, columns: Sequence[Column], drawn: Drawn) -> Bounded:
        return self._bounded(drawn.sum(columns[0].values), drawn.total, columns[0])

    def _bounded(self, total: Array, count: Array, column: Column) -> Bounded:
        error = count * column.slack(count)
        if column.are_whole:
            is_exact = (count * column.size < LARGEST_WHOLE) & (column.largest_error == 0)
            error = np.where(is_exact, 0, error)
        return Bounded(total, error)


@dataclass(frozen=True)
class Mean(Sum):
    """As in NumPy and pandas, the sum is divided last. So equal shares come out equal."""

    of_no_rows = np.nan

    def built_in(self, columns: Sequence[Array], sample_weight: Array | None) -> Kernel:
        return stats.Mean(columns[0], sample_weight)

    def _bounded(self, total: Array, count: Array, column: Column) -> Bounded:
        return Bounded(total / count, super()._bounded(total, count, column).error / count)


@dataclass(frozen=True)
class Spread(Reduction):
    """The variance or, with `root`, the standard deviation."""

    ddof: float
    root: bool
    costs = (1.0, 2.5)

    def built_in(self, columns: Sequence[Array], sample_weight: Array | None) -> Kernel:
        return stats.Variance(columns[0], sample_weight, self.ddof, self.root)

    def by_kernel(self, kernel: Any, columns: Sequence[Column], counts: Array) -> Bounded:
        tally = kernel.tally(counts)
        return self._bounded(kernel.evaluate(tally), tally[1][:, 0], columns[0])

    def by_formula(self, columns: Sequence[Column], drawn: Drawn) -> Bounded:
        squares = drawn.sum(np.square(drawn.centred(columns[0].values)))
        rows = drawn.rows
        divisor = np.where(rows > self.ddof, drawn.total * (rows - self.ddof), np.nan)
        variance = squares * (rows / divisor)
        return self._bounded(np.sqrt(variance) if self.root else variance, rows, columns[0])

    def _bounded(self, value: Array, rows: Array, column: Column) -> Bounded:
        """An SD is a norm of the deviations, so it moves no more than they do."""
        of_sd = 2 * column.slack(rows) * np.sqrt(rows / (rows - self.ddof))
        if self.root:
            return Bounded(value, of_sd)
        return Bounded(value, of_sd * (2 * np.sqrt(value) + of_sd))


@dataclass(frozen=True)
class Correlation(Reduction):
    costs = (2.5, 5.0)

    def built_in(self, columns: Sequence[Array], sample_weight: Array | None) -> Kernel:
        return stats.Correlation(columns[0], columns[1], sample_weight)

    def by_kernel(self, kernel: Any, columns: Sequence[Column], counts: Array) -> Bounded:
        tally = kernel.tally(counts)
        count = tally.x.total[:, 0]
        pairs = zip((tally.x, tally.y), kernel.scales, strict=True)
        sds = [scale * np.sqrt(sums.squares[:, 0] / count) for sums, scale in pairs]
        return self._bounded(kernel.evaluate(tally), count, sds, columns)

    def by_formula(self, columns: Sequence[Column], drawn: Drawn) -> Bounded:
        x, y = (drawn.centred(column.values) for column in columns)
        sds = [np.sqrt(drawn.sum(np.square(each)) / drawn.total) for each in (x, y)]
        value = drawn.sum(x * y) / drawn.total / sds[0] / sds[1]
        return self._bounded(value.clip(-1, 1), drawn.total, sds, columns)

    def _bounded(
        self, value: Array, count: Array, sds: list[Array], columns: Sequence[Column]
    ) -> Bounded:
        pairs = zip(columns, sds, strict=True)
        return Bounded(value, sum(4 * column.slack(count) / sd for column, sd in pairs))

"""The statistics whose tallies add: what each sums over rows, and its values from those sums."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from resamplekit import metrics, stats
from resamplekit._types import Array, Statistic
from resamplekit.data import as_numbers, list_to_array
from resamplekit.engine.dask.tallies import Pairs, Tally
from resamplekit.errors import Note
from resamplekit.statistic import Facts, FromMeans, facts_of, name_of, protocol_attribute, unwrap
from resamplekit.stats import SIGN_CHANGE, correlation_from, find_twin

Tallies = Mapping[tuple[Any, ...], Tally]  # One group's, by the labels of their cell, if any.


class Values(NamedTuple):
    """A row for the full data, and then one for each replicate."""

    values: Array
    facts: Sequence[Facts]
    labels: tuple[str, ...] | None = None
    cautions: Mapping[Note, Array] = {}
    total: bool = False


@dataclass(frozen=True, eq=False)
class Additive:
    """A built-in statistic of columns of numbers."""

    function: Any
    kwargs: dict[str, Any]
    formula: Callable[[Any, Tally], Array] | None = None
    pairs: Pairs = ()
    by_cells: ClassVar[bool] = False  # Whether rows are told apart by their labels.

    def check(self, count: int) -> None:
        """Raise now, and not on a worker, if the arguments do not fit."""
        try:
            inspect.signature(self.function).bind(*range(count), **self.kwargs)
        except TypeError as error:
            raise TypeError(
                f"{name_of(self.function)} cannot take {count} column(s) and these keywords: {error}. "
                "Name its arguments with columns=."
            ) from None

    def features(self, data: Sequence[Any]) -> Array:
        names = (
            f"The column {x.name!r}" if x.ndim == 1 else "Without columns=, the frame" for x in data
        )
        return np.array(list(map(as_numbers, data, names)))

    def values(self, tallies: Tallies) -> Values:
        assert self.formula is not None
        tally = tallies[()]
        kernel = self.bind(*tally.examples())
        facts, cautions = facts_of(kernel, 1), {}
        if self.function is stats.ratio:
            bottom = tally.means[:, 1]
            cautions[SIGN_CHANGE] = bottom * np.sign(bottom[0]) <= 0
        return Values(self.formula(kernel, tally), facts, None, cautions, facts[0].grows)

    def bind(self, *data: Any, **more: Any) -> Any:
        return protocol_attribute(self.function, "bind_kernel")(*data, **self.kwargs, **more)


class _OfMeans(Additive):
    def check(self, count: int) -> None:
        Additive(self.function.features, self.kwargs).check(count)

    def features(self, data: Sequence[Any]) -> Array:
        columns = self.function.columns(*data, **self.kwargs)
        self.function.check_rowwise(columns, tuple(data), self.kwargs)
        self.function.check_fixed(len(columns), tuple(data), self.kwargs)
        return columns

    def values(self, tallies: Tallies) -> Values:
        means = tallies[()].means
        self.function.check_last_axis(means[0])
        values = self.function.of_means(means)
        return Values(
            values, [self.function.facts] * values[0].size, self.function.labels(means[0])
        )


class _Loss(Additive):
    def check(self, count: int) -> None:
        super().check(count)
        if self.kwargs.get("labels") is not None:
            raise ValueError(
                "On a Dask frame, name the positive class with pos_label=, not labels=."
            )

    def features(self, data: Sequence[Any]) -> Array:
        kernel = self.bind(*data)
        return (kernel.x + kernel.centre)[np.newaxis]

    def values(self, tallies: Tallies) -> Values:
        options = {**self.kwargs, "pos_label": None}
        kernel = protocol_attribute(self.function, "bind_kernel")([0, 1], [0.5, 0.5], **options)
        total = isinstance(kernel, stats.Total)
        values = (_total if total else _mean)(kernel, tallies[()])
        return Values(values, facts_of(kernel, 1), total=total)


class _OfCells(Additive):
    """The metric's own kernel, on a row for each cell of the confusion matrix."""

    by_cells = True

    def features(self, data: Sequence[Any]) -> Array:
        return np.empty((0, len(data[0])))

    def values(self, tallies: Tallies) -> Values:
        # Rows of zero weight count for nothing, but they do make their class present.
        live = [(cell, 1, t.weight) for cell, t in tallies.items() if t.live[0]]
        idle = [
            (cell, 0, t.copies - t.live) for cell, t in tallies.items() if t.copies[0] > t.live[0]
        ]
        labels, counted, sums = zip(*live, *idle, strict=True)
        kernel = self.bind(*map(list_to_array, zip(*labels, strict=True)), sample_weight=counted)
        weights = np.column_stack(sums)
        values = np.asarray(kernel.evaluate(cells := kernel.tally(weights)), np.float64)
        doubled = kernel.evaluate(kernel.tally(2 * weights[:1]))[0]
        total = bool(((doubled == 2 * values[0]) & (doubled > 0)).any())
        facts = facts_of(kernel, values[0].size)
        return Values(values, facts, kernel.labels, kernel.cautions(cells), total)


def _mean(kernel: Any, tally: Tally) -> Array:
    return tally.means[:, 0]


def _total(kernel: Any, tally: Tally) -> Array:
    return tally.centre[0] * tally.weight + tally.sums[:, 0]


def _ratio(kernel: Any, tally: Tally) -> Array:
    return np.divide(*tally.means.T)


def _spread(kernel: Any, tally: Tally) -> Array:
    free = np.where(tally.live > kernel.ddof, tally.live - kernel.ddof, np.nan)
    variance = tally.central(0, 0) / tally.weight * (tally.live / free)
    return np.sqrt(variance) if kernel.root else variance


def _correlation(kernel: Any, tally: Tally) -> Array:
    return correlation_from(tally.central(0, 0), tally.central(1, 1), tally.central(0, 1))


_FORMULAS: list[tuple[Any, Callable[[Any, Tally], Array], Pairs]] = [
    (stats.mean, _mean, ()),
    (stats.total, _total, ()),
    (stats.ratio, _ratio, ()),
    (stats.var, _spread, ((0, 0),)),
    (stats.std, _spread, ((0, 0),)),
    (stats.correlation, _correlation, ((0, 0), (1, 1), (0, 1))),
]
_NUMPY: list[tuple[Any, Any, dict[str, Any]]] = [
    (np.mean, stats.mean, {}),
    (np.sum, stats.total, {}),
    (np.var, stats.var, {"ddof": 0}),
    (np.std, stats.std, {"ddof": 0}),
]
_OF_CELLS = (
    *(metrics.accuracy, metrics.balanced_accuracy, metrics.mcc, metrics.precision, metrics.recall),
    *(metrics.specificity, metrics.npv, metrics.f1, metrics.fbeta),
    *(metrics.cohen_kappa, metrics.confusion_matrix, metrics.classification_report),
)


def as_additive(statistic: Statistic, kwargs: Mapping[str, Any]) -> Additive:
    function, keywords = unwrap(statistic)
    keywords = {**keywords, **kwargs}
    if "sample_weight" in keywords:
        raise ValueError("Pass sample_weight= to boot itself, as the name of a column.")
    for original, twin, defaults in _NUMPY:
        if function is original:
            function, keywords = twin, defaults | keywords
    for known, formula, pairs in _FORMULAS:
        if function is known:
            return Additive(function, keywords, formula, pairs)
    if isinstance(function, FromMeans):
        return _OfMeans(function, keywords)
    if function in (metrics.brier, metrics.log_loss):
        return _Loss(function, keywords)
    if function in _OF_CELLS:
        return _OfCells(function, keywords)
    if (twin := find_twin(statistic)) is not None and twin.arguments > 1:
        raise TypeError(
            f"On a Dask frame, {name_of(statistic)} cannot be passed as it is. If it is a confusion "
            "metric or a loss, take its namesake from rk.metrics, such as rk.metrics.f1. Metrics of "
            "ranks need all the rows at once: call .compute() on the frame."
        )
    raise TypeError(
        f"{name_of(statistic, 'This statistic')} needs all the rows at once, but a Dask frame is read "
        "piece by piece, and only sums are kept. Use mean, total, ratio, var, std or correlation from "
        "rk.stats, a confusion metric, brier or log_loss; write it with rk.statistic.from_means; or "
        "call .compute() on the frame."
    )

"""A metric of binary scores, extended to several classes or labels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any, Literal, cast

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_array, as_weights, check_lengths
from resamplekit.errors import Note, TooLargeError, check_choice
from resamplekit.metrics._inputs.columns import column_names, like_truth, one_hot
from resamplekit.metrics._inputs.labels import LOST_CLASS, as_indicators, as_scores
from resamplekit.statistic import Facts, Kernel, estimate_of
from resamplekit.stats import SMOOTH, Mean, WeightedKernel

Average = Literal["micro", "macro", "weighted", "samples"] | None
Binary = Callable[[Array, Array, Array | None], Kernel]  # From positives, scores and weights.
_MOST_FOR_PAIRS = 100


@dataclass(frozen=True, eq=False)
class Problem:
    """Indicators and scores with a column per class, and how to treat the classes."""

    truth: Array
    scores: Array
    weights: Array | None
    names: tuple[str, ...]
    fixed: bool  # Whether a class stays in the average when a resample lacks it.
    fill: float = np.nan  # What an undefined value counts as inside an average.


def read_scores(y_true: Any, y_score: Any, average: Average) -> tuple[Array, Array]:
    check_choice(average, "average", (None, "micro", "macro", "weighted", "samples"))
    truth = as_array(y_true, "y_true")
    scores = as_scores(y_score)
    check_lengths(y_true=len(truth), y_score=len(scores))
    if scores.ndim > 2 or (truth.ndim > 1 and truth.shape != scores.shape):
        raise ValueError(
            f"y_true has shape {truth.shape} and y_score {scores.shape}. Pass a column of scores "
            "for each class or label."
        )
    return truth, scores


def as_problem(
    y_true: Any, truth: Array, y_score: Any, scores: Array, labels: Any, sample_weight: Any
) -> Problem:
    weights = as_weights(sample_weight, len(truth))
    if truth.ndim == 2:
        names = tuple(column_names(y_true, scores.shape[1]))
        scores = like_truth(scores, y_score, y_true)
        return Problem(as_indicators(truth, "y_true"), scores, weights, names, fixed=True)
    truth, scores, classes = one_hot(y_true, truth, y_score, scores, labels)
    return Problem(truth, scores, weights, tuple(map(str, classes)), fixed=labels is not None)


@dataclass(frozen=True, eq=False)
class Comparison:
    """One class against the rest, or against another on the rows of those two."""

    kernel: Kernel
    classes: list[int]
    rows: Any

    def value(self, weights: Array) -> Array:
        return self.kernel.evaluate(self.kernel.tally(np.ascontiguousarray(weights[:, self.rows])))

    def deleted(self, counts: Array) -> Array:
        values = np.repeat(self.value(counts)[:, np.newaxis], counts.shape[1], axis=1)
        values[:, self.rows] += self.kernel.jackknife(np.ascontiguousarray(counts[:, self.rows]))
        return values


class ByClass(WeightedKernel):
    def __init__(self, problem: Problem, binary: Binary, average: str | None, pairs: bool) -> None:
        super().__init__(len(problem.truth), problem.weights)
        self.problem = problem
        self.average = average
        self.fixed = problem.fixed and not pairs  # scikit-learn pairs only the classes present.
        self.comparisons = list(_comparisons(problem, binary, pairs))
        self.members = [np.flatnonzero(column) for column in problem.truth.T]
        self.labels = problem.names if average is None else None
        self.facts = _in_range_of(self.comparisons[0].kernel) if self.comparisons else SMOOTH

    def tally(self, weights: Array) -> tuple[Array, Array]:
        weighed = self.weigh(weights)
        support = [weighed[:, rows].sum(axis=1, dtype=np.float64) for rows in self.members]
        return weights, np.array(support)

    def evaluate(self, tally: tuple[Array, Array]) -> Array:
        weights, support = tally
        return self._combine(lambda comparison: comparison.value(weights), lambda k: support[k])

    def cautions(self, tally: tuple[Array, Array]) -> dict[Note, Array]:
        return {LOST_CLASS: (tally[1][self.problem.truth.any(axis=0)] == 0).any(axis=0)}

    @property
    def closed_form(self) -> bool:
        return all(comparison.kernel.closed_form for comparison in self.comparisons)

    def jackknife(self, counts: Array) -> Array:
        tally = self.tally(counts)

        def support(k: int) -> Array:
            return tally[1][k, :, np.newaxis] - self.copy_weight * self.problem.truth[:, k]

        deleted = self._combine(lambda comparison: comparison.deleted(counts), support)
        return deleted - self.evaluate(tally)[:, np.newaxis]

    def _combine(
        self, value: Callable[[Comparison], Array], support: Callable[[int], Array]
    ) -> Array:
        if self.average is None:
            return np.stack([value(comparison) for comparison in self.comparisons], axis=-1)
        total = weight = np.zeros(())
        for comparison in self.comparisons:
            sizes = np.array([support(k) for k in comparison.classes])
            share = (sizes > 0).all(axis=0) | self.fixed
            if self.average == "weighted":
                share = share * sizes.sum(axis=0)
            values = value(comparison)
            values = np.where(np.isnan(values), self.problem.fill, values)
            total = total + np.where(share > 0, values * share, 0)
            weight = weight + share
        return total / weight


class Pooled(WeightedKernel):
    """The micro average: every entry of the matrices is a row of one binary problem."""

    def __init__(self, problem: Problem, binary: Binary) -> None:
        super().__init__(len(problem.truth), problem.weights)
        self.problem = problem
        self.width = problem.truth.shape[1]
        weights = None if problem.weights is None else np.repeat(problem.weights, self.width)
        self.kernel = binary(problem.truth.ravel(), problem.scores.ravel(), weights)
        self.facts = _in_range_of(self.kernel)

    def tally(self, weights: Array) -> Any:
        return self.kernel.tally(np.repeat(weights, self.width, axis=1))

    def evaluate(self, tally: Any) -> Array:
        return self.kernel.evaluate(tally)


def averaged(problem: Problem, binary: Binary, average: str | None, pairs: bool = False) -> Kernel:
    if average == "micro":
        return Pooled(problem, binary)
    if average != "samples":
        return ByClass(problem, binary, average, pairs)
    rows = zip(problem.truth, problem.scores, strict=True)
    values = np.array([estimate_of(binary(truth, score, None)) for truth, score in rows])
    values[np.isnan(values)] = problem.fill
    undefined = np.count_nonzero(np.isnan(values))
    if undefined:
        raise ValueError(
            f'{undefined} rows have every label or none, so average="samples" is undefined. '
            "Drop those rows, or use another average."
        )
    mean = Mean(values, problem.weights)
    first = binary(problem.truth[0], problem.scores[0], None)
    mean.facts = _in_range_of(first, cast(Facts, mean.facts))
    return mean


def _in_range_of(part: Kernel, own: Facts = SMOOTH) -> Facts:
    """An average has the range of its parts, but not their natural scale."""
    return replace(own, range=cast(Facts, part.facts).range, cells=False)


def _comparisons(problem: Problem, binary: Binary, pairs: bool) -> Iterator[Comparison]:
    truth, scores, weights = problem.truth, problem.scores, problem.weights
    if not pairs:
        for k in range(truth.shape[1]):
            yield Comparison(binary(truth[:, k], scores[:, k], weights), [k], slice(None))
        return
    present = np.flatnonzero(truth.any(axis=0)).tolist()
    if len(present) > _MOST_FOR_PAIRS:
        raise TooLargeError(
            f"One-vs-one AUC of {len(present)} classes is past the limit of {_MOST_FOR_PAIRS}. "
            'Use multi_class="ovr".'
        )
    for k, other in permutations(present, 2):
        rows = np.flatnonzero(truth[:, k] | truth[:, other])
        kernel = binary(truth[rows, k], scores[rows, k], None if weights is None else weights[rows])
        yield Comparison(kernel, [k, other], rows)

"""The area under the ROC curve."""

from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, check_choice
from resamplekit.metrics._inputs.labels import as_positive
from resamplekit.metrics._ranks.multiclass import Average, Pooled, as_problem, averaged, read_scores
from resamplekit.metrics._ranks.partial_auc import partial_area
from resamplekit.metrics._ranks.ranking import ONE_CLASS, Ranking, rank
from resamplekit.statistic import Kernel, Placements, from_kernel
from resamplekit.stats import PROPORTION, WeightedKernel

_STAGED_ABOVE = 2**21
_MOST_IN_LANES = 363  # Rows: with counts up to 255, twice the pairs then fit in 32 bits.


@from_kernel
def roc_auc(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    average: Average = "macro",
    sample_weight: Any = None,
    max_fpr: float | None = None,
    multi_class: Literal["raise", "ovr", "ovo"] = "raise",
    labels: Any = None,
) -> Kernel:
    """The area under the ROC curve: the chance that a positive outscores a negative.

    Ties count half. A higher score means positive, and the direction is never guessed. With one
    class only, the value is NaN.

    Parameters
    ----------
    y_true : array_like
        Labels, or a multilabel indicator matrix.
    y_score : array_like
        Numbers or an ordered categorical; with several classes or labels, a column for each.
        A frame's columns are matched by name if they are named after the classes or labels.
    pos_label : optional
        The positive class of a binary problem. Booleans, 0/1 and −1/1 need none.
    average : {"macro", "weighted", "micro", "samples"} or None
        How to combine the columns. None gives a value for each.
    sample_weight : array_like, optional
    max_fpr : float, optional
        Give the McClish-corrected area up to this false positive rate; see `partial_auc`.
    multi_class : {"raise", "ovr", "ovo"}
        For more than two classes: each against the rest, or each pair.
    labels : array_like, optional
        The classes, in the order of the outputs and of unnamed columns of scores. By default, sorted.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.roc_auc([0, 0, 1, 1], [0.1, 0.5, 0.5, 0.9])
    0.875
    """
    check_choice(multi_class, "multi_class", ("raise", "ovr", "ovo"))
    binary = _auc if max_fpr in (None, 1) else partial_area((0, max_fpr), None, corrected=True)
    truth, scores = read_scores(y_true, y_score, average)
    if scores.ndim == 1:
        return binary(as_positive(truth, pos_label), scores, sample_weight)
    if truth.ndim == 1 and multi_class == "raise":
        raise ValueError(
            "y_score has several columns. With two classes, pass the positive class's column; "
            'with more, pass multi_class="ovr" or "ovo".'
        )
    pairs = truth.ndim == 1 and multi_class == "ovo"
    if pairs:
        check_choice(average, 'With multi_class="ovo", average', ("macro", "weighted"))
    problem = as_problem(y_true, truth, y_score, scores, labels, sample_weight)
    if average == "micro" and binary is _auc:
        return PooledAuc(problem, binary)
    return averaged(problem, binary, average, pairs)


def _auc(positive: Array, score: Array, weights: Any) -> Kernel:
    return Auc(rank(positive, score), weights)


class Auc(WeightedKernel):
    """Its tally is the weight of the concordant pairs, of the positives and of the negatives."""

    facts = PROPORTION

    def __init__(self, ranking: Ranking, sample_weight: Any) -> None:
        super().__init__(len(ranking.order), sample_weight)
        self.ranking = ranking
        self.rows = ranking.order
        self.positive = ranking.positive.view(np.uint8)
        is_new = ranking.is_new
        classes_tie = ((self.positive[1:] != self.positive[:-1]) & ~is_new[1:]).any()
        self.is_new = is_new.view(np.uint8) if classes_tie else None
        self._light = self.n <= _MOST_IN_LANES and self.sample_weight is None
        self.staging: Array | None = None
        if self.n > _STAGED_ABOVE:
            self.staging, self.rows = _in_two_stages(self.rows)

    def tally(self, weights: Array) -> Array:
        from resamplekit.metrics._ranks import rank_kernels

        weights = self.weigh(weights)
        out = np.empty((len(weights), 3))
        if self._light and weights.dtype == np.uint8 and len(weights) >= rank_kernels.LANES:
            rank_kernels.count_pairs_in_lanes(weights, self.rows, self.ranking.marks, out)
            return out
        if self.staging is not None:
            staged = np.empty_like(weights)
            rank_kernels.gather(weights, self.staging, staged)
            weights = staged
        zero = 0 if weights.dtype == np.uint8 else 0.0  # Large counts would overflow as integers.
        rank_kernels.count_pairs(weights, self.rows, self.positive, self.is_new, zero, out)
        return out

    def evaluate(self, tally: Array) -> Array:
        return tally[:, 0] / (tally[:, 1] * tally[:, 2])

    def cautions(self, tally: Array) -> dict[Note, Array]:
        return {ONE_CLASS: (tally[:, 1] == 0) | (tally[:, 2] == 0)}

    def placements(self, counts: Array) -> Array:
        """For each sorted row, the weight of the other class that it ranks correctly against."""
        from resamplekit.metrics._ranks import rank_kernels

        out = np.empty(counts.shape)
        rank_kernels.place_rows(self.weigh(counts), self.ranking.order, self.ranking.marks, out)
        return out

    def _data_summary(self, output: int) -> Placements:
        placed = self.placements(np.ones((1, self.n), np.uint8))[0]
        positive = self.ranking.positive
        ones, zeros = placed[positive], placed[~positive]
        return Placements(ones / max(len(zeros), 1), zeros / max(len(ones), 1))

    def jackknife(self, counts: Array) -> Array:
        # The AUC is the mean placement within either class, so this is the jackknife of a mean.
        tally = self.tally(counts)
        order = self.ranking.order
        positive = self.ranking.positive
        positives, negatives = tally[:, 1:2], tally[:, 2:3]
        weight = 1.0 if self.sample_weight is None else self.sample_weight[order]
        change = self.placements(counts) / np.where(positive, negatives, positives)
        np.subtract(self.evaluate(tally)[:, np.newaxis], change, out=change)
        left = np.where(positive, positives, negatives) - weight
        left[left <= 0] = np.nan
        change *= weight / left
        unsorted = left  # Its memory is used again.
        unsorted[:, order] = change
        return unsorted


class PooledAuc(Pooled):
    """The micro average of whole areas, whose jackknife has a closed form."""

    kernel: Auc

    def jackknife(self, counts: Array) -> Array:
        from scipy.stats import rankdata

        tally = self.tally(counts)
        truth = self.problem.truth
        weight = self.copy_weight
        placed = np.empty((len(counts), truth.size))
        repeated = np.repeat(counts, self.width, axis=1)
        placed[:, self.kernel.ranking.order] = self.kernel.placements(repeated)
        # Pairs within the deleted row would be taken away twice.
        own = truth.sum(axis=1)
        within = (rankdata(self.problem.scores, axis=1) * truth).sum(axis=1) - own * (own + 1) / 2
        lost = weight * (placed.reshape(*counts.shape, -1).sum(axis=2) - weight * within)
        left = (tally[:, 1:2] - weight * own) * (tally[:, 2:3] - weight * (self.width - own))
        deleted = (tally[:, :1] - lost) / np.where(left > 0, left, np.nan)
        return deleted - self.evaluate(tally)[:, np.newaxis]


def _in_two_stages(rows: Array) -> tuple[Array, Array]:
    """Indices such that ``x[first][second]`` is ``x[rows]``, without a cache miss for every row.

    The first stage stays within one block of `x` at a time. The second reads each block's part of
    the result from front to back.
    """
    by_block = np.argsort((rows >> 19).astype(np.uint16), kind="stable")
    second = np.empty_like(rows)
    second[by_block] = np.arange(len(rows), dtype=np.uint32)
    return rows[by_block], second

"""The calibration curve: the share of events in each bin of predicted probability."""

from dataclasses import replace
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import list_labels
from resamplekit.errors import Note, check_count
from resamplekit.metrics._inputs.labels import as_binary, as_scores, refuse_scores
from resamplekit.metrics._inputs.risks import as_probabilities
from resamplekit.statistic import (
    AdditiveKernel,
    FeatureSums,
    Kernel,
    Point,
    Summands,
    additive,
    from_kernel,
)
from resamplekit.stats import PROPORTION, WeightedKernel

_MOST_BINS = 1000
_CURE = "Use fewer bins, or edges that share the rows out, such as quantiles of the probabilities."
_EMPTIED = Note(
    "In {count} resamples a bin had no rows. They were left out for that bin alone. " + _CURE
)


class BinShares(WeightedKernel, AdditiveKernel):
    """Its tally is the weight of the negatives and of the positives in each bin."""

    _takes_negative_weights = True

    def __init__(self, positive: Array, proba: Array, edges: Array, sample_weight: Any) -> None:
        super().__init__(len(proba), sample_weight)
        self.positive = positive
        self.edges = edges
        self.bin = _bin_of(proba, edges)
        self.cell = (2 * self.bin + positive).astype(np.uint16)
        self.names = _names(edges)
        self.labels = self.names
        self.size = len(self.names)
        weight = np.broadcast_to(self.copy_weight, self.n)
        each = weight, weight * proba, weight**2
        self._locate(*(np.bincount(self.bin, column, self.size) for column in each))

    def _locate(self, total: Array, moment: Array, squares: Array) -> None:
        """State where the points lie, from each bin's sums of w, of w times p, and of w squared."""
        self.filled = total > 0
        midpoints = (self.edges[:-1] + self.edges[1:]) / 2
        x = np.divide(moment, total, out=midpoints, where=self.filled)
        cases = np.divide(total**2, squares, out=np.zeros(self.size), where=self.filled)
        points = zip(self.names, x.tolist(), cases.tolist(), strict=True)
        self.facts = [replace(PROPORTION, _point=Point("calibration", *each)) for each in points]
        empty = [self.names[j] for j in np.flatnonzero(~self.filled)]
        if empty:
            self.notes = (Note(f"Bins with no rows are NaN: {list_labels(empty)}. {_CURE}"),)

    def tally(self, weights: Array) -> Array:
        from resamplekit.metrics._confusion import count_kernels

        out = np.zeros((len(weights), 2 * self.size))
        count_kernels.add_to_cells(self.weigh(weights), self.cell, out)
        return out.reshape(len(weights), self.size, 2)

    @staticmethod
    def _summands(y_true: Any, y_proba: Any, **options: Any) -> Summands:
        refuse_scores(y_true, "y_true")
        proba = as_probabilities(as_scores(y_proba))
        weight = options["sample_weight"]
        if weight is None:
            weight = np.ones(len(proba))
        place = _bin_of(proba, _edges(options["bins"], proba))
        return Summands([proba, weight], labels=[y_true, place])

    def _tally_from(self, sums: FeatureSums) -> Array:
        tally = np.zeros((len(sums.weight), 2 * self.size))
        of_data = np.zeros((3, self.size))
        for row, own in sums.by_example.items():
            tally[:, self.cell[row]] += own.weight
            of_data[:, self.bin[row]] += own.weight[0], own.total(0)[0], own.total(1)[0]
        self._locate(*of_data)
        return tally.reshape(-1, self.size, 2)

    def evaluate(self, tally: Array) -> Array:
        return tally[..., 1] / tally.sum(axis=2)

    def cautions(self, tally: Array) -> dict[Note, Array]:
        return {_EMPTIED: (tally.sum(axis=2)[:, self.filled] == 0).any(axis=1)}

    def jackknife(self, counts: Array) -> Array:
        tally = self.tally(counts)
        weight = self.copy_weight
        shares = self.evaluate(tally)
        total = tally.sum(axis=2)[:, self.bin]
        left = np.where(total - weight > 1e-12 * total, total - weight, np.nan)
        changes = np.repeat(0 * shares[:, np.newaxis], self.n, axis=1)  # NaN for an empty bin.
        own = weight * (shares[:, self.bin] - self.positive) / left
        changes[:, np.arange(self.n), self.bin] = own
        return changes


@additive(BinShares)
@from_kernel
def calibration_curve(
    y_true: Any, y_proba: Any, *, bins: Any = 10, pos_label: Any = None, sample_weight: Any = None
) -> Kernel:
    """The observed share of positives in each bin of predicted probability.

    The values are scikit-learn's ``prob_true``, but a bin with no rows keeps its place and is NaN, so
    that resamples, groups and models line up. `resamplekit.plot.band` draws each share at its bin's
    mean probability in the full data.

    Parameters
    ----------
    y_true : array_like
        Labels of two classes.
    y_proba : array_like
        The probability of the positive class.
    bins : int or list of float
        So many bins of equal width from 0 to 1, at most 1,000; or rising edges that span the
        probabilities, such as their quantiles. A bin holds its upper edge, and the first its lower too.
    pos_label : optional
        Booleans, 0/1 and −1/1 need none.
    sample_weight : array_like, optional

    Returns
    -------
    ndarray
        In `boot`, the shares are named by their bins, as in "0.1 to 0.2".

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.calibration_curve([0, 1, 1, 1], [0.1, 0.4, 0.6, 0.9], bins=2)
    array([0.5, 1. ])
    """
    positive, score = as_binary(y_true, y_proba, pos_label)
    proba = as_probabilities(score)
    return BinShares(positive, proba, _edges(bins, proba), sample_weight)


def _bin_of(proba: Array, edges: Array) -> Array:
    return edges[1:-1].searchsorted(proba)


def _edges(bins: Any, proba: Array) -> Array:
    is_count = isinstance(bins, Integral)
    count = check_count(bins, "bins", 1) if is_count else np.size(bins) - 1
    if count > _MOST_BINS:
        raise ValueError(
            f"The limit is {_MOST_BINS:,} bins; got {count:,}. Pass fewer, such as bins=10."
        )
    edges = np.linspace(0, 1, int(bins) + 1) if is_count else np.asarray(bins)
    if edges.dtype.kind not in "iuf" or edges.ndim != 1 or len(edges) < 2:
        raise ValueError(f"bins must be a whole number, or a list of edges; got {bins!r:.60}.")
    if not (np.isfinite(edges).all() and (edges[1:] > edges[:-1]).all()):
        raise ValueError("The edges in bins must be finite and rise. Try np.unique(bins).")
    if proba.min() < edges[0] or proba.max() > edges[-1]:
        raise ValueError(
            f"bins run from {edges[0]:g} to {edges[-1]:g}, but the probabilities from "
            f"{proba.min():g} to {proba.max():g}. Start the edges at 0 and end them at 1."
        )
    return edges.astype(np.float64)


def _names(edges: Array) -> tuple[str, ...]:
    """With the fewest digits, from three, that tell the edges apart."""
    for digits in range(3, 18):
        texts = [f"{edge:.{digits}g}" for edge in edges]
        if len(set(texts)) == len(texts):
            break
    return tuple(f"{low} to {high}" for low, high in pairwise(texts))

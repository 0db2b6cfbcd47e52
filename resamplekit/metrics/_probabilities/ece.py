"""The expected calibration error, and when chance alone could explain it."""

import math
from numbers import Integral
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_array, as_vector
from resamplekit.errors import Note
from resamplekit.metrics._inputs.labels import refuse_scores
from resamplekit.metrics._inputs.risks import as_probabilities, as_risks
from resamplekit.statistic import (
    AdditiveKernel,
    FeatureSums,
    Kernel,
    Summands,
    additive,
    estimate_of,
    from_kernel,
)
from resamplekit.stats import SHARE, WeightedKernel

_MOST_BINS = 10**6
# Of |Z|, for a standard normal Z.
_MEAN = math.sqrt(2 / math.pi)
_SD = math.sqrt(1 - 2 / math.pi)
_BEYOND_CHANCE = 3  # In standard deviations.
_SHRUNK = 0.8  # A calibrated model's bootstrap standard error, over that of its summed gaps.


class _Gaps(WeightedKernel, AdditiveKernel):
    facts = SHARE
    effort = 2
    _has_output_notes = True

    def __init__(self, positive: Array, proba: Array, place: Array, sample_weight: Any) -> None:
        super().__init__(len(proba), sample_weight)
        occupied, self.bin = np.unique(place, return_inverse=True)
        self.bins = len(occupied)
        self.positive = positive
        self.proba = proba
        self.residual = positive - proba
        self.from_sums: tuple[float, Array] | None = None  # What `_estimate_and_sds` gives.

    def tally(self, weights: Array) -> tuple[Array, Array]:
        """Each bin's events less its expected events, and the total weight."""
        from resamplekit.metrics._probabilities import calibration_kernels

        gaps = np.zeros((len(weights), self.bins))
        total = np.empty(len(weights))
        calibration_kernels.bin_sums(self.weigh(weights), self.bin, self.residual, gaps, total)
        return gaps, total

    @staticmethod
    def _summands(y_true: Any, y_proba: Any, **options: Any) -> Summands:
        refuse_scores(y_true, "y_true")
        given = as_vector(y_proba, "y_proba")
        proba = as_probabilities(given)
        weight = 1.0 if options["sample_weight"] is None else options["sample_weight"]
        place = _bin_of(given, _edges(options["bins"]))
        return Summands([proba, _variances(proba, weight)], labels=[y_true, place])

    def _tally_from(self, sums: FeatureSums) -> tuple[Array, Array]:
        gaps = np.zeros((len(sums.weight), self.bins))
        variances = np.zeros(self.bins)
        for row, own in sums.by_example.items():
            gaps[:, self.bin[row]] += self.positive[row] * own.weight - own.total(0)
            variances[self.bin[row]] += own.total(1)[0]
        tally = gaps, sums.weight
        self.from_sums = float(self.evaluate(tally)[0]), np.sqrt(variances) / sums.weight[0]
        return tally

    def evaluate(self, tally: tuple[Array, Array]) -> Array:
        return np.abs(tally[0]).sum(axis=1) / tally[1]

    def jackknife(self, counts: Array) -> Array:
        tally = self.tally(counts)
        gaps, total = tally
        own = gaps[:, self.bin]
        left = total[:, np.newaxis] - self.copy_weight
        moved = np.abs(own - self.copy_weight * self.residual) - np.abs(own)
        value = self.evaluate(tally)[:, np.newaxis]
        return (moved + value * self.copy_weight) / np.where(left > 0, left, np.nan)

    def _estimate_and_sds(self, counts: Array) -> tuple[float, Array]:
        """The ECE, and the standard deviation of each bin's gap if the model is calibrated."""
        if self.from_sums is not None:
            return self.from_sums
        weighed = self.weigh(counts)
        variances = np.bincount(self.bin, weighed * _variances(self.proba, self.copy_weight))
        return float(estimate_of(self, counts)), np.sqrt(variances) / weighed.sum()

    def _output_notes(self, counts: Array, se: Array) -> list[tuple[int, Note]]:
        """A rule of our own. If the model is calibrated, each gap is about normal around zero."""
        value, sds = self._estimate_and_sds(counts)
        root = math.hypot(*sds)
        if not root > 0:
            return []
        # Clusters add noise that independent outcomes would not have, and the replicates show it.
        inflation = max(1.0, float(se[0]) / (_SHRUNK * root))
        chance = inflation * (_MEAN * sds.sum() + _BEYOND_CHANCE * _SD * root)
        if value > chance:
            return []
        text = (
            f"The ECE is biased upward, and chance could explain this one ({value:.2g}): a calibrated "
            f"model could reach {min(chance, 1):.2g} on these data. Its interval lies too high, and "
            "excluding 0 is no sign of miscalibration. Judge that by calibration_slope and "
            "calibration_intercept, or use fewer bins."
        )
        return [
            (
                0,
                Note(
                    text,
                    serious=True,
                    fact=(
                        "The expected calibration error is biased upward, and a calibrated model could "
                        "reach this value by chance."
                    ),
                ),
            )
        ]


def _variances(proba: Array, weight: Array | float) -> Array:
    """Their weighted sum is the variance of the weighted number of events."""
    return weight * proba * (1 - proba)


@additive(_Gaps)
@from_kernel
def ece(
    y_true: Any, y_proba: Any, *, bins: Any = 10, sample_weight: Any = None, pos_label: Any = None
) -> Kernel:
    """The expected calibration error, ``sum(share * |event rate - mean probability|)`` over bins.

    It is biased upward: a calibrated model has an ECE above 0, and so has every resample. `boot`
    warns if chance could explain the value, for an interval that excludes 0 then shows nothing.

    Parameters
    ----------
    y_true : array_like
        Labels of two classes.
    y_proba : array_like
        The probability of the positive class.
    bins : int or array_like
        The number of bins of equal width, or their edges, rising from 0 to 1. A probability on an
        edge belongs to the lower bin.
    sample_weight : array_like, optional
    pos_label : optional
        The positive class. Booleans, 0/1 and −1/1 need none.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.ece([0, 1, 1, 1], [0.25, 0.25, 0.75, 0.75])
    0.25
    """
    edges = _edges(bins)
    positive, proba = as_risks(y_true, y_proba, pos_label)
    return _Gaps(positive, proba, _bin_of(as_array(y_proba, "y_proba"), edges), sample_weight)


def _bin_of(proba: Array, edges: Array) -> Array:
    """`proba` is in the type that it came in: a float32 0.1 lies on the edge 0.1, not above it."""
    if proba.dtype.kind == "f":
        edges = edges.astype(proba.dtype)
    return np.searchsorted(edges[1:-1], proba)


def _edges(bins: Any) -> Array:
    if isinstance(bins, Integral) and not isinstance(bins, bool) and 1 <= int(bins) <= _MOST_BINS:
        return np.arange(int(bins) + 1) / int(bins)
    edges = np.asarray(bins)
    listed = edges.ndim == 1 and len(edges) > 1 and edges.dtype.kind in "iuf"
    if not (listed and edges[0] == 0 and edges[-1] == 1 and (edges[1:] > edges[:-1]).all()):
        raise ValueError(
            f"bins must be a whole number from 1 to {_MOST_BINS:,}, or edges that rise from 0 to 1; "
            f"got {bins!r:.60}."
        )
    return edges.astype(np.float64)

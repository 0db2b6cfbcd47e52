"""The expected calibration error, and when chance alone could explain it."""

import math
from numbers import Integral
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_array
from resamplekit.errors import Note
from resamplekit.metrics._inputs.risks import as_risks
from resamplekit.statistic import Kernel, estimate_of, from_kernel
from resamplekit.stats import SHARE, WeightedKernel

_MOST_BINS = 10**6
_MEAN, _SD = math.sqrt(2 / math.pi), math.sqrt(1 - 2 / math.pi)  # Of |Z|, for a standard normal Z.
_BEYOND_CHANCE = 3  # In standard deviations.
_SHRUNK = 0.8  # A calibrated model's bootstrap standard error, over that of its summed gaps.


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
    edges, (positive, proba) = _edges(bins), as_risks(y_true, y_proba, pos_label)
    if (given := as_array(y_proba, "y_proba").dtype).kind == "f":
        edges = edges.astype(given)  # A float32 0.1 lies on the edge 0.1, not above it.
    return _Gaps(positive, proba, np.searchsorted(edges[1:-1], proba), sample_weight)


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


class _Gaps(WeightedKernel):
    facts = SHARE
    effort = 2
    _has_output_notes = True

    def __init__(self, positive: Array, proba: Array, place: Array, sample_weight: Any) -> None:
        super().__init__(len(proba), sample_weight)
        occupied, self.bin = np.unique(place, return_inverse=True)
        self.bins, self.proba, self.residual = len(occupied), proba, positive - proba

    def tally(self, weights: Array) -> tuple[Array, Array]:
        """Each bin's events less its expected events, and the total weight."""
        from resamplekit.metrics._probabilities import calibration_kernels

        gaps, total = np.zeros((len(weights), self.bins)), np.empty(len(weights))
        calibration_kernels.bin_sums(self.weigh(weights), self.bin, self.residual, gaps, total)
        return gaps, total

    def evaluate(self, tally: tuple[Array, Array]) -> Array:
        return np.abs(tally[0]).sum(axis=1) / tally[1]

    def jackknife(self, counts: Array) -> Array:
        gaps, total = tally = self.tally(counts)
        own, left = gaps[:, self.bin], total[:, np.newaxis] - self.copy_weight
        moved = np.abs(own - self.copy_weight * self.residual) - np.abs(own)
        value = self.evaluate(tally)[:, np.newaxis]
        return (moved + value * self.copy_weight) / np.where(left > 0, left, np.nan)

    def _output_notes(self, counts: Array, se: Array) -> list[tuple[int, Note]]:
        """A rule of our own. If the model is calibrated, each gap is about normal around zero."""
        weighed = self.weigh(counts)
        spread = weighed * self.copy_weight * self.proba * (1 - self.proba)
        sds = np.sqrt(np.bincount(self.bin, spread)) / weighed.sum()
        if not (root := math.hypot(*sds)) > 0:
            return []
        # Clusters add noise that independent outcomes would not have, and the replicates show it.
        inflation = max(1.0, float(se[0]) / (_SHRUNK * root))
        chance = inflation * (_MEAN * sds.sum() + _BEYOND_CHANCE * _SD * root)
        if (value := float(estimate_of(self, counts))) > chance:
            return []
        text = (
            f"The ECE is biased upward, and chance could explain this one ({value:.2g}): a calibrated "
            f"model could reach {min(chance, 1):.2g} on these data. Its interval lies too high, and "
            "excluding 0 is no sign of miscalibration. Judge that by calibration_slope and "
            "calibration_intercept, or use fewer bins."
        )
        return [(0, Note(text, serious=True))]

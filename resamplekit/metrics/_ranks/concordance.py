"""Harrell's concordance of a risk score with censored times."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_numbers, check_lengths
from resamplekit.errors import Note
from resamplekit.statistic import Kernel, from_kernel
from resamplekit.stats import PROPORTION, FollowUp, WeightedKernel

_NO_PAIRS = Note("{count} resamples had no event that another row outlived, so no concordance.")


@from_kernel
def concordance(time: Any, event: Any, risk: Any, *, sample_weight: Any = None) -> Kernel:
    """Harrell's C: the share of comparable pairs in which the earlier failure has the higher risk.

    A pair is comparable if one row has an event and the other outlives it, or is censored at that time.
    Tied risks count half, and a pair weighs the product of its weights. With no such pair it is NaN.
    This is R's ``concordance(Surv(time, event) ~ risk, reverse = TRUE)``.

    Parameters
    ----------
    time, event, sample_weight
        As in `resamplekit.stats.survival`.
    risk : array_like
        Higher means an earlier event; the direction is never guessed. Negate a predicted time.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.concordance([1, 2, 3, 4], [1, 0, 1, 0], [9, 5, 2, 3])
    0.75
    """
    rows = FollowUp.of(time, event)
    scores = as_numbers(risk, "risk")
    check_lengths(time=len(rows.place), risk=len(scores))
    return Concordance(rows, scores, sample_weight)


class Concordance(WeightedKernel):
    facts = PROPORTION
    effort = 10

    def __init__(self, rows: FollowUp, risk: Array, sample_weight: Any) -> None:
        super().__init__(len(risk), sample_weight)
        stage = 2 * rows.place.astype(np.int64) - rows.event  # Events precede censoring at a tie.
        rank = np.unique(risk, return_inverse=True)[1]
        self.layout = np.argsort(stage), stage, rank, rows.event

    def tally(self, weights: Array) -> Array:
        from resamplekit.metrics._ranks import concordance_kernels

        out = np.empty((len(weights), 2))
        concordance_kernels.count_pairs(self.weigh(weights), *self.layout, out)
        return out

    def evaluate(self, tally: Array) -> Array:
        return tally[:, 0] / tally[:, 1]

    def cautions(self, tally: Array) -> dict[Note, Array]:
        return {_NO_PAIRS: tally[:, 1] == 0}

    def jackknife(self, counts: Array) -> Array:
        from resamplekit.metrics._ranks import concordance_kernels

        weights = self.weigh(counts)
        own = np.zeros((*counts.shape, 2))
        concordance_kernels.partners(weights, *self.layout, own)
        # Each pair is met from both of its ends.
        concordant, comparable = np.einsum("ri,rik->kr", weights, own)[..., np.newaxis] / 2
        left = comparable - self.copy_weight * own[..., 1]
        left[left <= 1e-12 * comparable] = np.nan
        with np.errstate(invalid="ignore"):
            return self.copy_weight * (concordant / comparable * own[..., 1] - own[..., 0]) / left

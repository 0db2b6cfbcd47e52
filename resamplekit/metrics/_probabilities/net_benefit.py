"""The decision curve: what acting on a model's predictions gains, at each threshold."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_vector, check_lengths
from resamplekit.metrics._inputs.labels import as_positive, refuse_scores
from resamplekit.metrics._inputs.risks import as_probabilities
from resamplekit.statistic import (
    AdditiveKernel,
    Facts,
    FeatureSums,
    Kernel,
    Point,
    Summands,
    additive,
    from_kernel,
)
from resamplekit.stats import WeightedKernel

_MOST_THRESHOLDS = 1000
_SLACK = 1e-12  # So that a probability of 0.3 reaches the threshold 0.1 + 0.2.


class NetBenefits(WeightedKernel, AdditiveKernel):
    """Its tally is the weight of the negatives and the positives that reach 0, 1, ... thresholds."""

    _takes_negative_weights = True

    def __init__(self, positive: Array, p: Array, thresholds: Array, sample_weight: Any) -> None:
        super().__init__(len(p), sample_weight)
        self.shape = thresholds.shape
        self.thresholds = thresholds.ravel()
        self.names = tuple(f"{threshold:.12g}" for threshold in self.thresholds)
        self.labels = self.names if thresholds.ndim else None
        self.odds = self.thresholds / (1 - self.thresholds)
        self.rank = np.argsort(np.argsort(self.thresholds))
        self.positive = positive
        self.reached = _thresholds_reached(p, self.thresholds)
        self.cell = (2 * self.reached + positive).astype(np.uint16)
        self._locate(float(np.average(positive, weights=self.sample_weight)))

    def _locate(self, prevalence: float) -> None:
        self.facts = []
        for name, x, odds in zip(self.names, self.thresholds, self.odds.tolist(), strict=True):
            treat_all = prevalence - (1 - prevalence) * odds
            point = Point("decision", name, float(x), baseline=treat_all)
            self.facts.append(Facts(range=(-np.inf, 1), smooth=True, _point=point))

    def tally(self, weights: Array) -> Array:
        from resamplekit.metrics._confusion import count_kernels

        out = np.zeros((len(weights), 2 * len(self.odds) + 2))
        count_kernels.add_to_cells(self.weigh(weights), self.cell, out)
        return out

    @staticmethod
    def _summands(y: Any, p: Any, **options: Any) -> Summands:
        refuse_scores(y, "y")
        reached = _thresholds_reached(
            as_vector(p, "p"), _as_thresholds(options["thresholds"]).ravel()
        )
        return Summands(labels=[y, reached])

    def _tally_from(self, sums: FeatureSums) -> Array:
        tally = np.zeros((len(sums.weight), 2 * len(self.odds) + 2))
        for row, own in sums.by_example.items():
            tally[:, self.cell[row]] += own.weight
        self._locate(float(tally[0, 1::2].sum() / tally[0].sum()))
        return tally

    def evaluate(self, tally: Array) -> Array:
        by_class = tally.reshape(len(tally), -1, 2)
        at_least = np.cumsum(by_class[:, ::-1], axis=1)[:, ::-1]
        treated = at_least[:, self.rank + 1]
        benefit = treated[..., 1] - self.odds * treated[..., 0]
        return (benefit / at_least[:, :1].sum(axis=2)).reshape(len(tally), *self.shape)

    def jackknife(self, counts: Array) -> Array:
        tally = self.tally(counts)
        mean = self.evaluate(tally).reshape(len(counts), 1, -1)
        if_treated = np.where(self.positive[:, np.newaxis], 1.0, -self.odds)
        own = if_treated * (self.reached[:, np.newaxis] > self.rank)
        total = tally.sum(axis=1, keepdims=True)
        weight = np.broadcast_to(self.copy_weight, self.n)
        left = np.where(total - weight > 1e-12 * total, total - weight, np.nan)
        changes = (mean - own) * (weight / left)[..., np.newaxis]
        return changes.reshape(*counts.shape, *self.shape)


@additive(NetBenefits)
@from_kernel
def net_benefit(
    y: Any, p: Any, *, thresholds: Any, pos_label: Any = None, sample_weight: Any = None
) -> Kernel:
    """The net benefit of treating the rows whose predicted risk is at least a threshold t.

    It is ``(true positives - false positives * t / (1 - t)) / n``. `resamplekit.plot.band` draws it as a
    decision curve, beside treating all and treating none.

    Parameters
    ----------
    y : array_like
        Labels of two classes.
    p : array_like
        The predicted probability of the positive class.
    thresholds : float or list of float
        From 0 to below 1, and at most 1,000. In `boot`, several are named by their values.
    pos_label : optional
        Booleans, 0/1 and −1/1 need none.
    sample_weight : array_like, optional

    Returns
    -------
    float or ndarray

    References
    ----------
    Vickers and Elkin (2006). Decision curve analysis. Med. Decis. Making 26.

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.net_benefit([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.9], thresholds=[0.2, 0.5])
    array([0.4375, 0.25  ])
    """
    positive = as_positive(as_vector(y, "y"), pos_label, "y")
    risks = as_vector(p, "p")
    check_lengths(y=len(positive), p=len(risks))
    return NetBenefits(positive, risks, _as_thresholds(thresholds), sample_weight)


def _thresholds_reached(p: Array, thresholds: Array) -> Array:
    """How many each probability reaches, as far as its own type can tell them apart."""
    ordered = np.sort(thresholds)
    if p.dtype.kind == "f":
        ordered = ordered.astype(p.dtype).astype(np.float64)
    return (ordered * (1 - _SLACK)).searchsorted(as_probabilities(p, "p"), "right")


def _as_thresholds(thresholds: Any) -> Array:
    values = np.asarray(thresholds)
    is_numbers = values.dtype.kind in "iuf" and values.ndim <= 1
    if not is_numbers or not ((values >= 0) & (values < 1)).all():
        raise ValueError(
            "thresholds must be probabilities from 0 to below 1, and not percentages: one, or a flat "
            f"list; got {thresholds!r:.60}."
        )
    if not 0 < values.size <= _MOST_THRESHOLDS:
        raise ValueError(f"Pass from 1 to {_MOST_THRESHOLDS:,} thresholds; got {values.size:,}.")
    if len({f"{value:.12g}" for value in values.flat}) < values.size:
        raise ValueError("thresholds repeats a value. Pass each once.")
    # By way of text, so that float32's 0.1 is a tenth.
    return values.astype(str).astype(np.float64)

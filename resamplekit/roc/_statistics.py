"""Points on the ROC curve as statistics of (positive, score)."""

from functools import partial
from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_rates
from resamplekit.errors import Note
from resamplekit.metrics import (
    Confusion,
    CurveKernel,
    Curves,
    Ranking,
    Reading,
    Totals,
    divide,
    encode,
    npv_ratio,
    positive_only,
    precision_ratio,
    rank,
    recall_ratio,
    reverse,
    specificity_ratio,
)
from resamplekit.statistic import Facts, Kernel, Levels, from_kernel
from resamplekit.stats import SHARE

# A prevalence, or "sample" to estimate it, or None if the design fixes it and it is unknown.
Prevalence = float | Literal["sample"] | None

_THRESHOLD_FACTS = Facts(smooth=False)
_RATE_FACTS = Facts(range=(0, 1), smooth=False)
_NO_PREDICTIVE_VALUES = Note(
    "PPV and NPV are left out, because stratifying fixes the prevalence. Pass prevalence=, or "
    "run boot_roc with stratified=False."
)
_MAXIMISER = Note(
    "The threshold maximises Youden's J afresh in each resample; of tied thresholds, the highest "
    "is taken. The ordinary bootstrap is only approximate for a maximiser, and sensitivity and "
    "specificity at a threshold chosen on the same data are optimistic.",
    fact=(
        "The cut-point maximises Youden's index in these data, so its performance is optimistic. It was "
        "chosen afresh in each resample."
    ),
)
_ROUNDED = Note(
    "Some scores are whole numbers too large for floats to tell apart. The rates are exact, but "
    "thresholds are rounded. Subtract the smallest score first.",
    serious=True,
    fact="",
)


class Points(CurveKernel):
    """The whole curve: a row of false positive rates, and one of true positive rates."""

    facts = SHARE

    def evaluate(self, tally: Curves) -> Array:
        tp, fp = tally
        return np.stack([fp / fp[:, -1:], tp / tp[:, -1:]], axis=1)


class Height(Reading):
    """The TPR at given FPRs or, on the mirrored curve, the FPR at given TPRs."""

    facts = _RATE_FACTS

    def __init__(self, ranking: Ranking, sample_weight: Any, rates: Array, mirrored: bool) -> None:
        super().__init__(ranking, sample_weight, 1 - rates if mirrored else rates)
        self.mirrored = mirrored
        self.scalar = rates.ndim == 0
        stem = "FPR at TPR" if mirrored else "TPR at FPR"
        self.labels = tuple(f"{stem} {rate:.10g}" for rate in rates.ravel())

    def combine(self, readings: Array) -> Array:
        values = 1 - readings if self.mirrored else readings
        return values[..., 0] if self.scalar else values


class BestThreshold(CurveKernel):
    """The threshold that maximises Youden's J, and the operating point there."""

    def __init__(self, positive: Array, score: Array, weights: Any, prevalence: Prevalence) -> None:
        ranking = rank(positive, score)
        super().__init__(ranking, weights)
        self.thresholds = distinct_scores(score, ranking)
        self.prevalence = prevalence
        rates = _point_names(prevalence)
        self.labels = ("threshold", *rates)
        self.facts = (_THRESHOLD_FACTS, *(_RATE_FACTS for _ in rates))
        self.notes = (_MAXIMISER, *_about_prevalence(prevalence), *about_rounding(self.thresholds))

    def evaluate(self, tally: Curves) -> Array:
        tp, fp = (counts[:, 1:] for counts in tally)  # The origin has no threshold.
        positives = tp[:, -1:]
        negatives = fp[:, -1:]
        # A threshold above every score that the resample holds is no candidate.
        youden = np.where(tp + fp > 0, tp / positives - fp / negatives, -np.inf)
        is_best = youden >= youden.max(axis=1, keepdims=True) - 1e-14
        best = is_best.argmax(axis=1, keepdims=True)  # The first is the highest threshold.
        tp = np.take_along_axis(tp, best, 1)
        fp = np.take_along_axis(fp, best, 1)
        totals = Totals(tp, fp, positives - tp, tp, positives + negatives, tp)
        threshold = self.thresholds[best].astype(np.float64)
        values = np.hstack([threshold, _operating_point(self.prevalence, totals)])
        return np.where(positives * negatives > 0, values, np.nan)


@from_kernel
def tpr_at(positive: Array, score: Array, *, fpr: Any, sample_weight: Any = None) -> Kernel:
    return Height(rank(positive, score), sample_weight, as_written(fpr, "fpr"), mirrored=False)


@from_kernel
def fpr_at(positive: Array, score: Array, *, tpr: Any, sample_weight: Any = None) -> Kernel:
    ranking = rank(~positive, reverse(score))
    return Height(ranking, sample_weight, as_written(tpr, "tpr"), mirrored=True)


@from_kernel
def at_threshold(
    positive: Array,
    score: Array,
    *,
    threshold: float,
    prevalence: Prevalence,
    sample_weight: Any = None,
) -> Kernel:
    called = score >= threshold
    cells = positive_only(encode(positive, called, None, sample_weight), None)
    kernel = Confusion(
        cells, partial(_operating_point, prevalence), SHARE, labels=_point_names(prevalence)
    )
    kernel.notes = _about_prevalence(prevalence)
    kernel.levels = [Levels([False, True], positive), Levels([-np.inf, np.inf], called)]
    return kernel


@from_kernel
def best_threshold(
    positive: Array, score: Array, *, prevalence: Prevalence, sample_weight: Any = None
) -> Kernel:
    return BestThreshold(positive, score, sample_weight, prevalence)


def as_written(values: Any, name: str) -> Array:
    """Rates as their decimals: 0.7 in float32 would fall short of the step at 7 of 10."""
    rates = as_rates(values, name)
    given = np.asarray(values)
    return given.astype(str).astype(np.float64) if is_short_float(given.dtype) else rates


def is_short_float(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "f" and dtype.itemsize < 8


def distinct_scores(score: Array, ranking: Ranking) -> Array:
    """From the highest down."""
    return score[ranking.order[ranking.is_new]]


def about_rounding(thresholds: Array) -> tuple[Note, ...]:
    """A note if distinct thresholds, in order, become equal as floats."""
    stay_distinct = thresholds.dtype.kind == "f" or np.diff(thresholds.astype(np.float64)).all()
    return () if stay_distinct else (_ROUNDED,)


def _operating_point(prevalence: Prevalence, totals: Totals) -> Array:
    """A column for each of `_point_names`."""
    sensitivity = divide(*recall_ratio(totals), np.nan)
    specificity = divide(*specificity_ratio(totals), np.nan)
    if prevalence is None:
        return np.hstack([sensitivity, specificity])
    if prevalence == "sample":
        ppv = divide(*precision_ratio(totals), np.nan)
        npv = divide(*npv_ratio(totals), np.nan)
    else:  # By Bayes's rule.
        tp = sensitivity * prevalence
        fn = (1 - sensitivity) * prevalence
        tn = specificity * (1 - prevalence)
        fp = (1 - specificity) * (1 - prevalence)
        ppv = tp / (tp + fp)
        npv = tn / (tn + fn)
    return np.hstack([sensitivity, specificity, ppv, npv])


def _point_names(prevalence: Prevalence) -> tuple[str, ...]:
    if prevalence is None:
        return ("sensitivity", "specificity")
    return ("sensitivity", "specificity", "ppv", "npv")


def _about_prevalence(prevalence: Prevalence) -> tuple[Note, ...]:
    if prevalence is None:
        return (_NO_PREDICTIVE_VALUES,)
    if prevalence == "sample":
        return ()
    return (Note(f"PPV and NPV take the prevalence, {prevalence:g}, as exactly known."),)

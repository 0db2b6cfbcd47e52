"""The logistic regression of an outcome on the logit of its predicted probability."""

from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, check_choice
from resamplekit.metrics._inputs.risks import as_risks
from resamplekit.statistic import Facts, Kernel, estimate_of, from_kernel
from resamplekit.stats import WeightedKernel

_NO_FIT = Note(
    "{count} resamples had no finite calibration fit: they held one class or one probability, or "
    "the probabilities separated the classes. More events, and more non-events, are needed."
)
_NO_ESTIMATE = Note(
    "The data have no finite calibration fit: they hold one class or one probability, or the "
    "probabilities separate the classes. No interval is meaningful. Report the Brier score instead.",
    serious=True,
    fact="The calibration model has no finite fit to these data.",
)


@from_kernel
def calibration_slope(
    y_true: Any, y_proba: Any, *, sample_weight: Any = None, pos_label: Any = None
) -> Kernel:
    """The slope b of the logistic regression ``logit P(y) = a + b * logit(y_proba)``.

    It is 1 for a calibrated model, and below 1 if the predictions are too extreme. It is infinite
    if they separate the classes, and NaN if the outcome or the probability is constant.

    A probability of exactly 0 or 1 has no logit. If the outcome agrees with it, the row says nothing
    about the fit and is left out, with a note. If not, that is an error.

    Parameters
    ----------
    y_true, y_proba, sample_weight, pos_label
        As in `ece`.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> y, p = [1, 0, 0, 0, 1, 1, 1, 0], [0.1] * 4 + [0.9] * 4
    >>> round(rk.metrics.calibration_slope(y, p), 6)
    0.5
    """
    return _Slope(*as_risks(y_true, y_proba, pos_label), sample_weight, free=True)


@from_kernel
def calibration_intercept(
    y_true: Any,
    y_proba: Any,
    *,
    slope: Literal["fixed", "fitted"] = "fixed",
    sample_weight: Any = None,
    pos_label: Any = None,
) -> Kernel:
    """Calibration-in-the-large: the a of ``logit P(y) = a + logit(y_proba)``.

    It is 0 for a calibrated model, and negative if the predictions are too high on the whole. It is
    infinite if the outcome is constant. Probabilities of 0 and 1 are as in `calibration_slope`.

    Parameters
    ----------
    y_true, y_proba, sample_weight, pos_label
        As in `ece`.
    slope : {"fixed", "fitted"}
        "fixed" holds the slope at 1. "fitted" gives the intercept that goes with
        `calibration_slope`, as R's ``rms::val.prob`` does; it is NaN unless that slope is finite.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> round(rk.metrics.calibration_intercept([1, 0, 0, 0], [0.5] * 4), 4)
    -1.0986
    """
    check_choice(slope, "slope", ("fixed", "fitted"))
    return _Intercept(*as_risks(y_true, y_proba, pos_label), sample_weight, free=slope == "fitted")


class _Fit(WeightedKernel):
    """Fits are made on logits less their `centre`. `free` is whether the slope is fitted."""

    effort = 32
    _has_output_notes = True

    def __init__(self, positive: Array, proba: Array, sample_weight: Any, free: bool) -> None:
        super().__init__(len(proba), sample_weight)
        weight = np.ones(self.n) * self.copy_weight
        inner = (proba > 0) & (proba < 1)
        self.notes = _about_certainties(positive, proba, ~inner & (weight > 0))
        usable = np.where(inner, proba, 0.5)
        logit = np.log(usable) - np.log1p(-usable)
        self.centre = float(np.median(logit[inner])) if inner.any() else 0.0
        self.free = free
        self.rows = logit - self.centre, positive.astype(np.float64), weight * inner

    def tally(self, weights: Array) -> Array:
        from resamplekit.metrics._probabilities import calibration_kernels

        fits = np.empty((len(weights), 2))
        calibration_kernels.fit_each(weights.astype(np.float64), *self.rows, self.free, fits)
        return fits

    def cautions(self, tally: Array) -> dict[Note, Array]:
        return {_NO_FIT: ~np.isfinite(tally[:, 0])}

    def jackknife(self, counts: Array) -> Array:
        from resamplekit.metrics._probabilities import calibration_kernels

        fits = np.zeros((len(counts), self.n + 1, 2))
        calibration_kernels.refit_each(counts.astype(np.float64), *self.rows, self.free, fits)
        values = self.evaluate(fits)
        return values[:, :-1] - values[:, -1:]

    def _output_notes(self, counts: Array, se: Array) -> list[tuple[int, Note]]:
        return [] if np.isfinite(estimate_of(self, counts)) else [(0, _NO_ESTIMATE)]


class _Slope(_Fit):
    facts = Facts(smooth=True, null=1.0)

    def evaluate(self, tally: Array) -> Array:
        return tally[..., 1]


class _Intercept(_Fit):
    facts = Facts(smooth=True, null=0.0)

    def evaluate(self, tally: Array) -> Array:
        return tally[..., 0] - self.centre * tally[..., 1]


def _about_certainties(positive: Array, proba: Array, certain: Array) -> tuple[Note, ...]:
    wrong = np.count_nonzero(certain & (proba != positive))
    if wrong:
        raise ValueError(
            f"y_proba is exactly 0 or 1 in {wrong:,} row(s) where the outcome was the opposite, which "
            "no logistic fit can explain. Pass probabilities, not labels. If they are, clip them, as "
            "in np.clip(p, 0.001, 0.999), and report the bound, since the result depends on it."
        )
    text = (
        "Rows whose probability is exactly 0 or 1 were left out of the calibration fit. Their "
        "outcomes agree with it, so they say nothing about the slope or the intercept."
    )
    return (Note(text),) if certain.any() else ()

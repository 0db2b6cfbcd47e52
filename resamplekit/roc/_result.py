"""A bootstrap ROC analysis: many statistics on the same resamples."""

import math
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from resamplekit import metrics
from resamplekit._types import Array, Statistic
from resamplekit.ci import Request
from resamplekit.data import list_labels
from resamplekit.engine import rerun
from resamplekit.errors import Note, one_warning, warn
from resamplekit.metrics import rank
from resamplekit.result import BootResult, Run, result_of, run_of
from resamplekit.roc import _statistics
from resamplekit.roc._band import RocBand, make_band
from resamplekit.roc._curve import RocCurve
from resamplekit.text import Printable, Table


@dataclass(frozen=True, eq=False, repr=False)
class RocResult(Printable):
    """What `boot_roc` returns. Each statistic is a `BootResult` on the same resamples.

    Attributes
    ----------
    curve : RocCurve
        The curve of the full data.
    auc : BootResult
    stratified : bool
        Whether each class was resampled on its own.

    Examples
    --------
    >>> import resamplekit as rk
    >>> roc = rk.roc.boot_roc([0, 1, 0, 1] * 9, range(36), rng=1)
    >>> roc.auc.seed == roc.tpr_at(0.1).seed
    True
    """

    curve: RocCurve
    auc: BootResult
    stratified: bool
    _levels: list[Any] | None  # Those of an ordered categorical score.
    _dtype: np.dtype[Any]  # That of the scores as given.
    _notes: list[Note]  # On the inputs, so they concern every statistic.

    def tpr_at(self, fpr: Any) -> BootResult:
        """The sensitivity at one or several false positive rates.

        It is interpolated linearly, as in pROC. On a vertical step, the top is taken.

        Examples
        --------
        >>> import resamplekit as rk
        >>> rk.roc.boot_roc([1, 1, 0, 0], [0.5, 0.9, 0.1, 0.5], rng=1).tpr_at(0.25).t0
        0.75
        """
        return self._boot(_statistics.tpr_at, fpr=fpr)

    def fpr_at(self, tpr: Any) -> BootResult:
        """The lowest false positive rate at which the curve reaches one or several sensitivities.

        Examples
        --------
        >>> import resamplekit as rk
        >>> rk.roc.boot_roc([1, 1, 0, 0], [0.5, 0.9, 0.1, 0.5], rng=1).fpr_at(0.75).t0
        0.25
        """
        return self._boot(_statistics.fpr_at, tpr=tpr)

    def partial_auc(
        self,
        max_fpr: float | None = None,
        *,
        fpr: tuple[float, float] | None = None,
        tpr: tuple[float, float] | None = None,
        corrected: bool = True,
    ) -> BootResult:
        """The area under part of the curve; see `resamplekit.metrics.partial_auc`.

        Examples
        --------
        >>> import resamplekit as rk
        >>> roc = rk.roc.boot_roc([1, 1, 0, 0], [0.5, 0.9, 0.1, 0.5], rng=1)
        >>> roc.partial_auc(0.5, corrected=False).t0
        0.375
        """
        return self._boot(
            metrics.partial_auc, max_fpr=max_fpr, fpr=fpr, tpr=tpr, corrected=corrected
        )

    def at_threshold(self, threshold: Any, *, prevalence: float | None = None) -> BootResult:
        """``sensitivity``, ``specificity``, ``ppv`` and ``npv`` when ``score >= threshold`` is positive.

        Parameters
        ----------
        threshold : float, or a level of an ordered categorical score
            As in NumPy, a Python number is compared at the precision of the scores.
        prevalence : float, optional
            The prevalence at which to give PPV and NPV. Without it, a stratified run leaves them
            out, because its resamples cannot show how the prevalence varies.

        Examples
        --------
        >>> import resamplekit as rk
        >>> roc = rk.roc.boot_roc([1, 1, 0, 0], [0.5, 0.9, 0.1, 0.5], rng=1)
        >>> roc.at_threshold(0.5)["specificity"].t0
        0.5
        """
        return self._boot(
            _statistics.at_threshold,
            threshold=self._as_score(threshold),
            prevalence=self._prevalence(prevalence),
        )

    def best_threshold(self, *, prevalence: float | None = None) -> BootResult:
        """The ``threshold`` that maximises Youden's J, with the outputs of `at_threshold` there.

        It is an observed score, chosen afresh in each resample. Of tied ones, the highest is taken.

        Examples
        --------
        >>> import resamplekit as rk
        >>> roc = rk.roc.boot_roc([1, 1, 0, 0], [0.5, 0.9, 0.1, 0.5], rng=1)
        >>> roc.best_threshold()["threshold"].t0
        0.9
        """
        known = self._prevalence(prevalence)
        with one_warning():
            result = self._boot(_statistics.best_threshold, prevalence=known)
            return with_notes(run_of(result), _about_positions(self._levels))

    def band(self, level: float = 0.95, *, simultaneous: bool = False, fpr: Any = None) -> RocBand:
        """A confidence band for the curve.

        Parameters
        ----------
        level : float
        simultaneous : bool
            Whether `level` is for the whole curve, or for each FPR on its own.
        fpr : array_like, optional
            The grid. By default 0, 0.01, ..., 1.

        Returns
        -------
        RocBand
            With ``fpr``, ``low`` and ``high``.

        Examples
        --------
        >>> import resamplekit as rk
        >>> roc = rk.roc.boot_roc([0, 1, 0, 1] * 9, range(36), rng=1)
        >>> bool((roc.band(simultaneous=True).low <= roc.band().low).all())
        True
        """
        request = Request(level)
        grid = np.arange(101) / 100 if fpr is None else _statistics.as_written(fpr, "fpr").ravel()
        positive, _, weights = self._data()
        if weights is None:
            weights = np.ones(len(positive))
        positives = _effective_size(weights[positive])
        negatives = _effective_size(weights[~positive])
        with one_warning():
            return make_band(self.tpr_at(grid), grid, request, simultaneous, positives, negatives)

    def _data(self) -> tuple[Array, Array, Array | None]:
        """Whether each row is positive, its score and its weight."""
        call = run_of(self.auc).need_call("ROC analysis")
        positive, score = call.data.originals()
        return positive, score, call.sample_weight

    def _boot(self, statistic: Statistic, **kwargs: Any) -> BootResult:
        with one_warning():
            run = rerun(run_of(self.auc), partial(statistic, **kwargs))
            return with_notes(run, self._notes)

    def _as_score(self, threshold: Any) -> Any:
        """A threshold as a number that compares with the scores as the user's would."""
        if self._levels is not None:
            if threshold not in self._levels:
                raise ValueError(
                    f"threshold must be a level: {list_labels(self._levels)}; got {threshold!r}."
                )
            return self._levels.index(threshold)
        if not isinstance(threshold, Real) or math.isnan(threshold):
            raise ValueError(f"threshold must be one number; got {threshold!r}.")
        if _statistics.is_short_float(self._dtype) and type(threshold) in (int, float):
            with np.errstate(over="ignore"):
                return float(self._dtype.type(threshold))
        return threshold

    def _prevalence(self, prevalence: float | None) -> _statistics.Prevalence:
        if prevalence is None:
            return None if self.stratified else "sample"
        if not isinstance(prevalence, Real) or not 0 < prevalence < 1:
            raise ValueError(f"prevalence must lie between 0 and 1; got {prevalence!r}.")
        return float(prevalence)

    def _table(self) -> Table:
        table = self.auc._table()
        positive, _, _ = self._data()
        counts = f"{positive.sum():,} positives and {(~positive).sum():,} negatives"
        return replace(table, title=f"ROC analysis of {counts}. {table.title}")


def with_notes(run: Run, notes: list[Note]) -> BootResult:
    warn(notes)
    return result_of(run.noted(notes))


def _about_positions(levels: list[Any] | None) -> list[Note]:
    if levels is None or levels == list(range(len(levels))):
        return []
    text = (
        f"The threshold is a position, counted from 0, among the levels {list_labels(levels)}; "
        "at_threshold takes the level itself. For thresholds on the scale of the score, pass it as "
        "numbers."
    )
    could_pass_for_a_level = isinstance(levels[0], Real)
    return [
        Note(
            text,
            serious=could_pass_for_a_level,
            fact="The threshold is a position among the score's levels, counted from 0.",
        )
    ]


def _effective_size(weights: Array) -> float:
    """Kish's."""
    return weights.sum() ** 2 / (weights @ weights)


def resampled_curves(roc: RocResult, count: int) -> list[Array]:
    """The FPRs and TPRs of the first replicates."""
    positive, score, weights = roc._data()
    kernel = _statistics.Points(rank(positive, score), weights)
    plan = run_of(roc.auc).need_plan("Drawing curves")
    curves = []
    with np.errstate(invalid="ignore"):
        for r in range(min(count, roc.auc.R)):
            tally = kernel.tally(plan.weights(range(r, r + 1)))
            curves.append(kernel.evaluate(tally)[0])
    return curves

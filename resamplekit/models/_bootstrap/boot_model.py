"""The bootstrap of a statsmodels fit. What differs between models is their `Family`'s business."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

from resamplekit.data import as_dataset
from resamplekit.errors import one_warning
from resamplekit.models._bootstrap.coefficients import coefficients
from resamplekit.models._bootstrap.driver import (
    boot_by_design,
    boot_refits,
    coefficient_words,
    finished,
    read_model,
    run_options,
)
from resamplekit.models._bootstrap.failures import about_boundary
from resamplekit.models._bootstrap.frames import with_row_numbers
from resamplekit.models._bootstrap.resampling import Resampling, make_resampling
from resamplekit.models._bootstrap.user_statistic import prepare
from resamplekit.models._series.impulse_responses import with_impulse_responses
from resamplekit.result import BootResult, result_of, run_of, words_of
from resamplekit.schemes import Scheme


def boot_model(
    fit: Any,
    R: int | None = None,
    method: Literal["cases", "residuals", "wild", "parametric"] | None = None,
    *,
    clusters: Any = None,
    statistic: Callable[[Any], Any] | None = None,
    weights: Literal["rademacher", "webb"] | None = None,
    bias_correction: bool | None = None,
    rng: Any = None,
    strata: Any = None,
    scheme: Scheme | None = None,
    on_error: Literal["raise", "nan"] = "raise",
    n_jobs: int | None = None,
    progress: bool | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> BootResult:
    """Refit a statsmodels model on resamples.

    Refits use the fit's own design matrix, rows, offset, exposure, weights and options. One that
    loses rank, is separated or does not converge is NaN, and is counted. `ci.studentized` uses each
    refit's standard errors: robust ones for a robust fit, for clusters or blocks, and for "wild".

    Parameters
    ----------
    fit : statsmodels results
        Of OLS, WLS, GLM, Logit, Probit, Poisson, RLM, QuantReg, NegativeBinomial, PHReg, GEE or
        MixedLM, from a formula or arrays. The last two are resampled by their groups.
        Or of AutoReg, VAR, ARIMA or SARIMAX, whose series is rebuilt from new shocks.
        Regularized and constrained fits are refused.
    R : int, optional
        The number of replicates: 9,999, or the scheme's own.
    method : {"cases", "residuals", "wild", "parametric"}, optional
        Resample rows (any regression, and its default); resample residuals (linear models, and the
        default for a series); multiply each residual, or each cluster's, by a random weight (least
        squares and series); or simulate from the fit.
    clusters, strata : array_like or str, optional
        A label per row, with or without the rows that the fit dropped, or a column of the formula's
        data. A cluster-robust fit brings its own clusters. Strata are for "cases".
    statistic : callable, optional
        Takes a refit's results, and returns anything that a statistic may. A refit has the fit's
        labels for strata and groups, and its own rows as ``model.data.frame``. Under "cases" those
        are numbered from 0; otherwise they keep the fit's index.
    weights : {"rademacher", "webb"}, optional
        The wild bootstrap's weights. The default is Rademacher's; Webb's suit few clusters.
    bias_correction : bool, optional
        By default AutoReg and VAR simulate from coefficients that are corrected for their bias, and
        correct each refit too. The replicates then do not centre on ``t0``, and take percentile
        intervals only. False gives plain replicates.
    rng, scheme, on_error, n_jobs, progress, checkpoint
        As in `resamplekit.boot`. A scheme is for "cases".

    Returns
    -------
    BootResult
        Of the coefficients, by name. ``sample(r)`` is a dict with ``endog`` and ``exog`` for
        "cases", and the new response otherwise.

    References
    ----------
    Davison and Hinkley (1997). Bootstrap Methods and their Application, chapters 6 and 7.
    Kilian (1998). Small-sample confidence intervals for impulse response functions. REStat 80.
    Liu (1988). Bootstrap procedures under some non-i.i.d. models. Ann. Statist. 16.
    Webb (2023). Reworking wild bootstrap-based inference for clustered errors. Canad. J. Econ. 56.

    Examples
    --------
    >>> import resamplekit as rk
    >>> import statsmodels.api as sm
    >>> engel = sm.datasets.engel.load_pandas().data
    >>> fit = sm.OLS.from_formula("foodexp ~ income", engel).fit()
    >>> result = rk.models.boot_model(fit, R=999, method="wild", rng=1)
    >>> result.names, round(result["income"].se, 2)
    (('Intercept', 'income'), 0.05)
    """
    if statistic is not None and not callable(statistic):
        raise TypeError(
            f"statistic must be a function of a refit's results; got {statistic!r:.60}."
        )
    options = run_options(R, rng, on_error, n_jobs, progress, checkpoint)
    rows, columns, chosen = read_model(fit, method, weights, strata, scheme, bias_correction)
    with one_warning():
        resampling, notes = make_resampling(
            rows, columns, chosen, clusters, strata, scheme, weights, statistic is not None
        )
        if statistic is None:
            result = boot_refits(coefficients(fit, resampling), resampling, options)
            words = coefficient_words(rows.family)
        else:
            words = words_of(statistic, {}, ())
            trial = prepare(statistic, rows, resampling, clusters)
            result = _boot_statistic(trial.statistic, resampling, options)
            notes += trial.notes(result)
            result, on_responses = with_impulse_responses(result, rows, chosen)
            notes += on_responses
            if run_of(result).outputs.facts[0]._point is not None and rows.family.is_series:
                words = replace(words, link="at horizon")
        notes += about_boundary(result, resampling, of_estimates=statistic is None)
        return finished(result, rows, resampling, notes, words, of_estimates=statistic is None)


def _boot_statistic(statistic: Any, resampling: Resampling, options: dict[str, Any]) -> BootResult:
    if not resampling.draws_rows:
        return boot_by_design(statistic, resampling.data, resampling, options)
    result = boot_by_design(statistic, with_row_numbers(resampling.columns), resampling, options)
    # Only the statistic needs the row numbers, so `sample` gives plain arrays.
    return result_of(replace(run_of(result), data=as_dataset(resampling.columns, None)))

"""The bootstrap of a statsmodels fit."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

from resamplekit.engine import boot
from resamplekit.errors import Note, check_choice, one_warning, warn
from resamplekit.models import _covariance, _methods, _statistics
from resamplekit.models._failures import failures
from resamplekit.models._families.resampling import boot_family, has_family
from resamplekit.models._fitted_scheme import bind_to_fit
from resamplekit.models._labels import doubts_about_order, row_codes
from resamplekit.models._refitting.responses import MULTIPLIERS
from resamplekit.models._refitting.solver import Solver
from resamplekit.models._spec import Columns, Spec, read_fit
from resamplekit.models._statistics import CLUSTER
from resamplekit.result import BootResult, result_of, run_of
from resamplekit.schemes import Scheme, as_scheme


def boot_model(
    fit: Any,
    R: int | None = None,
    method: Literal["cases", "residuals", "wild", "parametric"] = "cases",
    *,
    clusters: Any = None,
    statistic: Callable[[Any], Any] | None = None,
    weights: Literal["rademacher", "webb"] | None = None,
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
        Regularized and constrained fits are refused.
    R : int, optional
        The number of replicates: 9,999, or the scheme's own.
    method : {"cases", "residuals", "wild", "parametric"}
        Resample rows (any model); resample residuals (linear models); multiply each residual, or
        each cluster's, by a random weight (least squares); or simulate from the fit.
    clusters, strata : array_like or str, optional
        A label per row, with or without the rows that the fit dropped, or a column of the formula's
        data. A cluster-robust fit brings its own clusters. Strata are for "cases".
    statistic : callable, optional
        Takes a refit's results, and returns anything that a statistic may.
    weights : {"rademacher", "webb"}, optional
        The wild bootstrap's weights. The default is Rademacher's; Webb's suit few clusters.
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
    _check_options(method, statistic, weights, strata, scheme)
    if has_family(fit):
        who = {"clusters": clusters, "strata": strata, "scheme": scheme}
        how = {"rng": rng, "on_error": on_error, "n_jobs": n_jobs, "progress": progress}
        return boot_family(fit, R, method, statistic, who, how | {"checkpoint": checkpoint})
    spec, columns = read_fit(fit)
    notes = doubts_about_order(fit, clusters=clusters, strata=strata)
    if clusters is None and (clusters := _covariance.own_clusters(spec, columns, fit)) is not None:
        notes.append(Note("The clusters are those of the fit's cluster-robust standard errors."))
    if clusters is not None:
        columns[CLUSTER] = row_codes(fit, clusters, "clusters")
    _methods.check_method(method, spec, columns, fit)
    strata = None if strata is None else row_codes(fit, strata, "strata")
    bound = None
    if scheme is not None:
        design_weights = _methods.survey_weights(columns)
        bound = bind_to_fit(scheme, fit, strata, columns.get(CLUSTER), design_weights)
    notes += _methods.doubts(method, spec, columns, fit, bound)
    if method == "cases":
        _methods.check_draws(spec, columns, bound, statistic)
    fixed = None if method == "cases" else columns
    if statistic is None:
        refit = _coefficients(
            spec, fixed, _covariance.to_studentize(method, spec, columns, fit, bound)
        )
    else:
        refit = _statistics.Derived(
            spec, fixed, statistic, *_covariance.as_fitted(method, spec, columns, fit)
        )
    options: dict[str, Any] = {"rng": rng, "on_error": on_error, "checkpoint": checkpoint}
    options |= {"n_jobs": n_jobs, "progress": progress}
    with one_warning():
        if method == "cases":
            by = CLUSTER if clusters is not None else None
            if bound is not None and bound.stated.survey:
                options["sample_weight"] = _methods.survey_weights(columns)
            result = boot(refit, columns, R, strata=strata, clusters=by, scheme=bound, **options)
        else:
            scheme = _methods.response_scheme(method, spec, columns, fit, weights or "rademacher")
            options["vectorized"] = isinstance(refit, _statistics.BatchedCoefficients)
            by_row = columns.get(CLUSTER)
            result = boot(refit, columns["endog"], R, clusters=by_row, scheme=scheme, **options)
        notes += failures(result, spec, fixed)
        warn(notes)
    return result_of(run_of(result).noted(notes, _methods.model_sentence(spec)))


def _check_options(method: str, statistic: Any, weights: Any, strata: Any, scheme: Any) -> None:
    check_choice(method, "method", _methods.METHODS)
    as_scheme(scheme)
    check_choice(weights, "weights", (None, *MULTIPLIERS))
    if statistic is not None and not callable(statistic):
        raise TypeError(
            f"statistic must be a function of a refit's results; got {statistic!r:.60}."
        )
    if weights is not None and method != "wild":
        raise ValueError('weights= is for method="wild". Weights of rows belong in the fit.')
    if method != "cases" and (strata is not None or scheme is not None):
        raise ValueError(f'strata= and scheme= are for method="cases", not {method!r}.')


def _coefficients(spec: Spec, fixed: Columns | None, covariance: Any) -> Any:
    spec = replace(spec, formula=None)  # Only a user's statistic can need it.
    error = None if covariance is None else _statistics.StandardError(spec, fixed, covariance)
    if fixed is None or not spec.batched:
        return _statistics.Coefficients(spec, fixed, error)
    return _statistics.BatchedCoefficients(spec, fixed, error, Solver(spec.problem(fixed)))

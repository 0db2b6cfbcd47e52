"""The public `boot_predict`."""

import os
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import check_choice, check_memory, one_warning
from resamplekit.models._bootstrap.checks import Shrinkage
from resamplekit.models._bootstrap.coefficients import coefficients
from resamplekit.models._bootstrap.driver import (
    boot_refits,
    finished,
    read_model,
    response_words,
    run_options,
)
from resamplekit.models._bootstrap.resampling import make_resampling
from resamplekit.models._prediction.forecasts import ahead
from resamplekit.models._prediction.new_rows import at_new_rows
from resamplekit.models._prediction.target import Target
from resamplekit.models._refitting.columns import Columns
from resamplekit.models._refitting.fit_rows import FitRows
from resamplekit.models._refitting.observations import NewObservations
from resamplekit.models._series.family import Series
from resamplekit.result import BootResult, Run, Words, result_of, run_of
from resamplekit.schemes import Scheme, Stream
from resamplekit.statistic import UNKNOWN, Outputs


def boot_predict(
    fit: Any,
    new: Any = None,
    R: int | None = None,
    *,
    steps: int | None = None,
    kind: Literal["observation", "mean"] = "observation",
    offset: Any = None,
    exposure: Any = None,
    method: Literal["cases", "residuals", "wild", "parametric"] | None = None,
    clusters: Any = None,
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
    """Predict new rows of a regression, or the next values of a series, allowing for estimation error.

    Parameters
    ----------
    fit : statsmodels results
        As in `boot_model`.
    new : frame, dict or array, optional
        For a regression, the predictors of the new rows; by default, its own rows. For a series with
        exogenous columns, their future values.
    R : int, optional
        The number of replicates: 9,999 by default.
    steps : int, optional
        For a series, how far to go on from its last values.
    kind : {"observation", "mean"}
        A new observation, which has an error term of its own, and gets a prediction interval. Or the
        mean response, which is a parameter, and gets a confidence interval.
    offset, exposure : float or array_like, optional
        Those of the new rows, if the fit has them.
    method : str, optional
        As in `boot_model`. For an observation the default is "residuals" if the model has that, or
        else "parametric"; with clusters or strata, it is "cases".
    clusters, weights, bias_correction, rng, strata, scheme, on_error, n_jobs, progress, checkpoint
        As in `boot_model`. An observation takes no scheme, and not the wild bootstrap.

    Returns
    -------
    BootResult
        ``t0`` is the fit's own prediction. Forecasts are named by their dates, if the series has a
        regular index. Those of a VAR have a column for each variable.

    References
    ----------
    Davison and Hinkley (1997). Bootstrap Methods and their Application, chapters 6 and 7.
    Pascual, Romo and Ruiz (2004). Bootstrap predictive inference for ARIMA processes. J. Time Ser.
    Anal. 25.

    Examples
    --------
    >>> import resamplekit as rk
    >>> import statsmodels.api as sm
    >>> plant = sm.datasets.stackloss.load_pandas().data
    >>> fit = sm.OLS.from_formula("STACKLOSS ~ AIRFLOW", plant).fit()
    >>> result = rk.models.boot_predict(fit, {"AIRFLOW": [60]}, rng=1)
    >>> f"{rk.ci.auto(result):.0f}"
    'row 0: 17 (95% PI 4 to 26)'
    """
    check_choice(kind, "kind", ("observation", "mean"))
    options = run_options(R, rng, on_error, n_jobs, progress, checkpoint)
    rows, columns, chosen = read_model(fit, method, weights, strata, scheme, bias_correction)
    target = _target(rows, columns, new, steps, {"offset": offset, "exposure": exposure})
    check_memory(
        24 * (R or 9999) * len(target.mean.names), "These predictions", "Predict fewer rows."
    )
    if kind == "mean":
        _check_has_mean(rows)
    elif method is None and clusters is None and strata is None:
        chosen = _method_for_observations(rows, columns)
    observations = _observations(target, chosen, scheme) if kind == "observation" else None

    words = _words(rows, kind)
    with one_warning():
        resampling, notes = make_resampling(
            rows, columns, chosen, clusters, strata, scheme, weights, has_statistic=False
        )
        notes += target.notes
        if observations is None:
            means = boot_refits(coefficients(fit, resampling, target.mean), resampling, options)
            return _laid_out(finished(means, rows, resampling, notes, words), target)
        notes = [note for note in notes if not isinstance(note, Shrinkage)]
        refits = boot_refits(coefficients(fit, resampling), resampling, options)
        refits = finished(
            refits,
            rows,
            resampling,
            [*notes, *observations.notes],
            words,
            observations.remark,
            of_estimates=True,
        )
    return _laid_out(result_of(_predictions(run_of(refits), target, observations)), target)


def _target(
    rows: FitRows, columns: Columns, new: Any, steps: int | None, offsets: dict[str, Any]
) -> Target:
    family = rows.family
    if not isinstance(family, Series):
        if steps is not None:
            raise ValueError(
                "steps= is for a model of a series. Pass a regression's new rows as new=."
            )
        return at_new_rows(rows, columns, new, offsets)
    if any(values is not None for values in offsets.values()):
        raise ValueError("offset= and exposure= are for a regression. Drop them.")
    return ahead(family, rows.fit, columns, new, steps)


def _words(rows: FitRows, kind: str) -> Words:
    if rows.family.is_series:
        return response_words("forecast" if kind == "observation" else "mean forecast", rows)
    return response_words("prediction" if kind == "observation" else "predicted mean", rows)


def _check_has_mean(rows: FitRows) -> None:
    family = rows.family
    if family.mean_range is None and not family.is_series:
        raise ValueError(
            f"The {family.description} is not a model of the mean. For what it does predict, give "
            "boot_model a statistic= that calls refit.predict."
        )


def _method_for_observations(rows: FitRows, columns: Columns) -> str:
    family = rows.family
    is_clustered = (
        not family.simulates_groups and family.own_clusters(rows.fit, columns) is not None
    )
    preferred = [each for each in ("residuals", "parametric") if each in family.methods]
    return preferred[0] if preferred and not is_clustered else "cases"


def _observations(target: Target, method: str, scheme: Scheme | None) -> NewObservations:
    if method == "wild":
        raise ValueError(
            "The wild bootstrap gives each row a variance of its own, so it cannot say what a new "
            'observation has. Use another method, or kind="mean".'
        )
    if scheme is not None:
        raise ValueError(
            "A scheme says how to resample the rows, but not how a new observation arises. Drop "
            'scheme=, or use kind="mean".'
        )
    return target.observations(method)


def _predictions(refits: Run, target: Target, observations: NewObservations) -> Run:
    """The new errors have a stream of their own, so a longer run starts with the shorter one."""
    stream = refits.need_plan("Predicting").stream.child("new observations")
    derive = partial(_drawn, observations, stream)
    names = target.mean.names
    estimate = target.mean.of(refits.t0[np.newaxis])[0]
    return replace(
        refits,
        outputs=Outputs(estimate, estimate.shape, names, (UNKNOWN,) * len(names)),
        t=derive(refits.t, range(refits.R)),
        evaluator=None,
        jackknife=None,
        predicts=True,
        derived_from=(refits, derive),
    )


def _drawn(
    observations: NewObservations, stream: Stream, estimates: Array, replicates: range
) -> Array:
    return observations(estimates, stream, replicates)


def _laid_out(result: BootResult, target: Target) -> BootResult:
    run = run_of(result)
    outputs = run.outputs.holding_for(np.vstack([run.t0, run.t]))
    outputs = replace(outputs, shape=target.shape, grouped_names=target.grouped_names)
    if target.points is not None:
        outputs = outputs.with_points(target.points)
    return result_of(replace(run, outputs=outputs))

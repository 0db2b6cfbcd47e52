"""The public `boot_margins`."""

import os
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from resamplekit.errors import one_warning
from resamplekit.models._bootstrap.driver import (
    boot_refits,
    finished,
    read_model,
    response_words,
    run_options,
)
from resamplekit.models._bootstrap.resampling import Resampling, make_resampling
from resamplekit.models._margins.settings import read_settings
from resamplekit.models._margins.standardized import BatchedMargins, Margins, design_key
from resamplekit.models._refitting.columns import prior_weights, total_offset
from resamplekit.result import BootResult, result_of, run_of
from resamplekit.schemes import Scheme
from resamplekit.statistic import GroupedName, Point
from resamplekit.text import listed


def boot_margins(
    fit: Any,
    variable: str,
    R: int | None = None,
    *,
    values: Any = None,
    method: Literal["cases", "residuals", "wild", "parametric"] = "cases",
    clusters: Any = None,
    weights: Literal["rademacher", "webb"] | None = None,
    rng: Any = None,
    strata: Any = None,
    scheme: Scheme | None = None,
    on_error: Literal["raise", "nan"] = "raise",
    n_jobs: int | None = None,
    progress: bool | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> BootResult:
    """Standardized means (g-computation): the mean prediction with a variable set to each value.

    Each resample refits the model, and averages over its own rows, with the fit's weights and offsets.
    So the interval allows for having sampled the covariates too. Interactions and splines follow the
    variable.

    Parameters
    ----------
    fit : statsmodels results
        From a formula, of OLS, WLS, GLM, Logit, Probit, Poisson, NegativeBinomial, GEE or MixedLM.
    variable : str
        A column of the formula's data.
    R : int, optional
        The number of replicates: 9,999, or the scheme's own.
    values : list, optional
        By default the observed ones, if the variable is categorical or has two values.
    method, clusters, weights, rng, strata, scheme, on_error, n_jobs, progress, checkpoint
        As in `boot_model`. Any method but "cases" holds the covariates fixed.

    Returns
    -------
    BootResult
        With a group for each value, so that ``contrasts`` gives differences and ratios.

    References
    ----------
    Snowden, Rose and Mortimer (2011). Implementation of G-computation on a simulated data set.
    Am. J. Epidemiol. 173.

    Examples
    --------
    >>> import resamplekit as rk
    >>> import statsmodels.api as sm
    >>> pupils = sm.datasets.spector.load_pandas().data
    >>> fit = sm.Logit.from_formula("GRADE ~ PSI + GPA", pupils).fit(disp=False)
    >>> risks = rk.models.boot_margins(fit, "PSI", R=999, rng=1)
    >>> effect = risks.contrasts(reference=0)
    >>> effect.names, effect.t0.round(2).tolist()
    (('1 - 0',), [0.36])
    """
    options = run_options(R, rng, on_error, n_jobs, progress, checkpoint)
    rows, columns, chosen = read_model(fit, method, weights, strata, scheme)
    family = rows.family
    if family.mean_range is None:
        raise ValueError(
            f"boot_margins averages predicted means, but the {family.description} is not a regression for "
            "the mean. Compute what you need from each refit, with boot_model(fit, statistic=...)."
        )
    settings = read_settings(rows, variable, values)
    columns = columns | {design_key(name): design for name, design in settings.designs.items()}
    with one_warning():
        resampling, notes = make_resampling(
            rows, columns, chosen, clusters, strata, scheme, weights, has_statistic=False
        )
        names = tuple(settings.designs)
        result = boot_refits(_statistic(resampling, names), resampling, options)
        result = _as_groups(result, variable, settings.numbers)
        remark = _remark(resampling, variable, names)
        is_risk = rows.family.mean_range == (0, 1) and np.isin(columns["endog"], (0, 1)).all()
        words = response_words("standardized risk" if is_risk else "standardized mean", rows)
        result = finished(result, rows, resampling, [*settings.notes, *notes], words, remark)
    run = run_of(result)
    return result_of(replace(run, wording=replace(run.wording, group_column=str(variable))))


def _statistic(resampling: Resampling, names: tuple[str, ...]) -> Margins | BatchedMargins:
    family = resampling.family
    margins = Margins(family, names, resampling.fixed)
    if family.batched and resampling.fixed is not None:
        return BatchedMargins(margins, family.solver(resampling.fixed))
    return margins


def _as_groups(result: BootResult, variable: str, numbers: list[float]) -> BootResult:
    """The values of a continuous variable also lie on a curve."""
    run = run_of(result)
    # An identity link can predict outside the usual range, which then is not stated.
    outputs = run.outputs.holding_for(np.vstack([run.t0, run.t]))
    if numbers:
        places = zip(run.names, numbers, strict=True)
        outputs = outputs.with_points(
            Point("margins", *each, x_label=str(variable)) for each in places
        )
    grouped_names = tuple(GroupedName(name, "") for name in run.names)
    return result_of(replace(run, outputs=replace(outputs, grouped_names=grouped_names)))


def _remark(resampling: Resampling, variable: str, names: tuple[str, ...]) -> str:
    values = listed(names) if len(names) <= 4 else f"each of {len(names)} values"
    is_weighted = (prior_weights(resampling.columns) != 1).any()
    averaged = "averaged, with the fit's weights," if is_weighted else "averaged"
    over = (
        "each resample's own observations"
        if resampling.method == "cases"
        else "the original observations"
    )
    offsets = ", at their own offsets" if total_offset(resampling.columns).any() else ""
    return (
        "Means were standardized by g-computation (Snowden, Rose and Mortimer 2011): predictions with "
        f"{variable} set to {values} were {averaged} over {over}{offsets}."
    )

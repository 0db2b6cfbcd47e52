"""Influence values: how much each unit moves the statistic."""

from collections import defaultdict
from typing import Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.engine.jackknife.deletion import jackknife_units, run_jackknife
from resamplekit.engine.running.runner import complete, evaluation
from resamplekit.errors import check_choice, check_memory, warn
from resamplekit.result import BootResult, Influence, Jackknife, Run, batches, run_of, stratum_means
from resamplekit.schemes import Plan, Reweightings
from resamplekit.statistic import Evaluator

INFLUENCE_METHODS = ("jackknife", "regression", "infinitesimal")


def influence(
    result: BootResult, method: Literal["jackknife", "regression", "infinitesimal"] = "jackknife"
) -> Array:
    """The empirical influence value of each row, or of each cluster in order of appearance.

    With ``counts=`` it is that of one of the row's units; after ``collapse=``, rows are in sorted order.

    The scale is that of R's ``empinf``: for a mean, the values are ``x - mean(x)``. They sum to
    zero in each stratum, and are not divided by its size.

    Parameters
    ----------
    result : BootResult
    method : {"jackknife", "regression", "infinitesimal"}
        Delete each unit; regress the replicates on the units' counts, which needs R ≥ n and n²
        memory; or differentiate a statistic that takes weights.

    Returns
    -------
    ndarray
        Of shape ``(units, *t0.shape)``.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> rk.influence(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1)).round(9) + 0
    array([-3., -2., -1.,  0.,  6.])
    """
    check_choice(method, "method", INFLUENCE_METHODS)
    run = run_of(result)
    found = influence_of(run, method)
    if found.grouped:  # Groups serve BCa, but here each unit is wanted.
        purpose = "An influence value for every unit"
        evaluator = run.need_evaluator(purpose)
        plan = run.need_plan(purpose)
        found = run_jackknife(evaluator, plan, run.settings.unsaved, may_group=False).influence()
    warn(found.notes)
    return found.values.reshape(-1, *run.outputs.shape).copy()


def influence_of(run: Run, method: str) -> Influence:
    if method == "jackknife":
        return jackknife_of(run).influence()
    if run.plan and run.plan.counted:
        raise ValueError(f"Counted rows have no {method} influence values. Use the jackknife's.")
    compute = _regression if method == "regression" else _infinitesimal
    return run.remember(method, lambda: compute(run))


def jackknife_of(run: Run) -> Jackknife:
    if run.jackknife is not None:
        return run.jackknife()
    if run.plan is None:
        raise ValueError(
            "This needs influence values, which replicates alone cannot give. Pass influence= to "
            "from_replicates, or use the bc interval, which needs none."
        )
    jackknife_units(run.plan)
    raise ValueError(
        "This result was saved without influence values. Reattach the statistic with "
        "rk.load(path, statistic=..., data=...), or use the bc interval, which needs none."
    )


def weighted_evaluator(run: Run, purpose: str) -> tuple[Evaluator, Plan]:
    """The means to evaluate a smooth statistic at any row weights."""
    evaluator = run.need_evaluator(purpose)
    if not evaluator.takes_weights or evaluator.outputs.non_smooth.all():
        raise ValueError(
            f'{purpose} needs a smooth statistic of row weights: one with stype="w" or a '
            "sample_weight parameter, or a built-in other than a quantile. Otherwise use BCa with "
            "its default jackknife."
        )
    return evaluator, run.need_plan(purpose)


def reweighted(run: Run, steps: Array, purpose: str) -> Array:
    """The change in the statistic when each unit gains a share of its stratum's weight."""
    evaluator, plan = weighted_evaluator(run, purpose)
    reweighting = plan.perturbed(Reweightings(steps), "the reweighting of unit")
    task = evaluation("derivatives", evaluator, reweighting, len(steps))
    changes = complete(task, run.settings.unsaved).values - evaluator.estimate
    return np.where(evaluator.outputs.non_smooth, np.nan, changes)


def _infinitesimal(run: Run) -> Influence:
    purpose = "The infinitesimal jackknife"
    unit_of_row, strata = jackknife_units(run.need_plan(purpose))
    count = int(unit_of_row.max()) + 1
    step = 0.001 / count  # R's step and one-sided difference, so that the digits agree.
    values = reweighted(run, np.full(count, step), purpose) / step
    return Influence(values, strata, "infinitesimal jackknife")


def _regression(run: Run) -> Influence:
    plan = run.need_plan("Regression on the counts")
    unit_of_row, strata = jackknife_units(plan)
    rows = np.unique(unit_of_row, return_index=True)[1]
    count = len(rows)
    cure = 'Use influence="jackknife".'
    check_memory(32 * count**2, f"Regression on the counts of {count:,} units", cure)
    codes = np.zeros(count, np.intp) if strata is None else strata
    # A stratum's counts have a fixed sum, so its first unit is left out as the baseline.
    free = np.arange(count)
    if plan.traits.fixed_size:
        free = np.delete(free, np.unique(codes, return_index=True)[1])
    t0, t = run.t0, run.t
    slopes = np.zeros((count, len(t0)))
    for outputs in _alike_in_finiteness(t):
        slopes[np.ix_(free, outputs)] = _slopes(plan, rows[free], t[:, outputs] - t0[outputs])
    if np.isnan(slopes).any(axis=0).all():
        raise ValueError(
            f"Regression on the counts needs at least {count:,} finite replicates, one per unit. "
            f"Raise R. {cure}"
        )
    values = slopes * np.bincount(codes)[codes, np.newaxis]
    with np.errstate(invalid="ignore"):
        return Influence(values - stratum_means(values, strata), strata, "regression")


def _alike_in_finiteness(t: Array) -> list[Array]:
    groups = defaultdict(list)
    for output, finite in enumerate(np.isfinite(t).T):
        groups[finite.tobytes()].append(output)
    return list(map(np.array, groups.values()))


def _slopes(plan: Plan, rows: Array, t: Array) -> Array | float:
    """Least squares by normal equations, which are summed in batches to avoid an R×n array."""
    finite = np.isfinite(t[:, 0])
    if finite.sum() <= len(rows):
        return np.nan
    size = len(rows) + 1  # With an intercept.
    gram = np.zeros((size, size))
    moments = np.zeros((size, t.shape[1]))
    for span in batches(plan, len(t)):
        kept = finite[span.start : span.stop]
        x = np.insert(plan.weights(span)[kept][:, rows] - 1.0, 0, 1, axis=1)
        gram += x.T @ x
        moments += x.T @ t[span.start : span.stop][kept]
    return np.linalg.lstsq(gram, moments)[0][1:]

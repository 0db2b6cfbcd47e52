"""A standard error for the estimate and for every replicate, with no formula from the user."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.engine.jackknife.by_group import errors_by_group
from resamplekit.engine.jackknife.influence_values import jackknife_of
from resamplekit.engine.jackknife.linear_part import linear_part
from resamplekit.engine.jackknife.nested import nested_evaluator, reduce_nested
from resamplekit.engine.jackknife.probes import (
    MOST_GROUPS,
    jackknifed_data,
    jackknifed_probes,
    modelled_errors,
)
from resamplekit.engine.jackknife.smoothness import FEWEST_VALUES, distinct_changes
from resamplekit.engine.running.ledger import Task
from resamplekit.engine.running.runner import complete
from resamplekit.result import Run, norm
from resamplekit.schemes import (
    Deletions,
    Design,
    Plan,
    Units,
    batch_deletions,
    batch_of_row,
    inner_deletions,
    inner_resamples,
    units_of,
)
from resamplekit.statistic import Evaluated, Evaluator

_INNER = 100  # Inner resamples by default, and so the most units for which deleting is cheaper.
_VALUES_AT_ONCE = 2**16
_MOST_VALUES = 2**26
_MOST_GROUPS_AT_ONCE = 64
# The values that jackknives of all replicates can go through in under a second.
_QUICK_IN_CLOSED_FORM = 12_000_000
_QUICK_BY_DELETING = 60_000_000


@dataclass(frozen=True, eq=False)
class StandardErrors:
    """Of each output: in the full data, in each replicate, and where they came from."""

    se0: Array
    se: Array
    sources: tuple[str, ...]
    resampled: tuple[bool, ...] = ()  # Whether each has the noise of an inner bootstrap.
    model_errors: Array | None = None  # Relative ones (outputs × tails), if `se` is modelled.


def standard_errors(run: Run, inner: int | None, cure: str) -> StandardErrors:
    """By the jackknife where that is sound and quick, unless `inner` is given; else by resampling."""
    evaluator, plan = nested_evaluator(run, "Without se=, the studentized interval", cure)
    k = evaluator.estimate.size
    deleting = np.zeros(k, bool) if inner else _suits_jackknife(run, evaluator, plan)
    se = np.empty((run.R + 1, k))
    if deleting.any():
        se[:, deleting] = _by_jackknife(run, evaluator, plan)[:, deleting]
    size = inner or _INNER
    if not deleting.all():
        draws = inner_resamples(plan, size)
        spreads = reduce_nested(run, "inner bootstraps", draws, size, _spread, k)
        se[:, ~deleting] = np.vstack([run.reference.se, spreads])[:, ~deleting]
    sources = ("the jackknife" if each else f"{size:,} inner resamples" for each in deleting)
    return StandardErrors(se[0], se[1:], tuple(sources), tuple(~deleting))


def probed_errors(run: Run, probes: int, cure: str) -> StandardErrors:
    """By a jackknife of so many replicates. The linear part gives a linear output's with no calls."""
    _, plan = nested_evaluator(run, "Without se=, the studentized interval", cure)
    if run.outputs.non_smooth.any():  # The jackknife misjudges these.
        return from_probes(run, probes, lambda head: standard_errors(head, None, cure))
    linear = linear_part(run)
    is_linear = np.zeros(len(run.names), bool) if linear is None else linear.is_all
    se = np.empty(run.t.shape)
    model_errors = np.zeros((len(run.names), 2))
    if not is_linear.all():
        se, model_errors = modelled_errors(run, jackknifed_probes(run, probes), linear)
    if linear is not None:
        se[:, is_linear] = linear.se[:, is_linear]
        model_errors[is_linear] = 0
    kind = "a grouped jackknife" if plan.size > MOST_GROUPS else "a jackknife"
    modelled = _modelled_from(kind, probes)
    sources = ("the jackknife's influence values" if each else modelled for each in is_linear)
    return StandardErrors(jackknifed_data(run), se, tuple(sources), (), model_errors)


def from_probes(run: Run, probes: int, measure: Callable[[Run], StandardErrors]) -> StandardErrors:
    """`measure` gives exact standard errors. It is applied to the first replicates alone."""
    probed = measure(run.head(probes))
    se, model_errors = modelled_errors(run, probed.se, linear_part(run))
    sources = tuple(_modelled_from(source, probes) for source in probed.sources)
    se0 = np.where(probed.resampled or False, run.reference.se, probed.se0)
    return StandardErrors(se0, se, sources, probed.resampled, model_errors)


def _modelled_from(source: str, probes: int) -> str:
    return f"{source} in {probes:,} probe resamples and modelled by regression in the rest"


def errors_are_quick(run: Run, batches: int | None = None) -> bool:
    """Whether every replicate can have a jackknife, of units or of `batches`, within a second."""
    evaluator, plan = run.evaluator, run.plan
    if evaluator is None or plan is None or not evaluator.compiled:
        return False
    is_linear = all(step.linear for step in evaluator.steps)
    if not is_linear and evaluator.outputs.sources is None:  # A map is called for each deletion.
        return False
    values = run.R * plan.design.n
    if batches is None and _in_closed_form(evaluator, plan):
        return values * _moved_by_a_row(evaluator, plan) <= _QUICK_IN_CLOSED_FORM
    deletions = batches or plan.size
    effort = sum(kernel.effort for kernel in evaluator.kernels)
    return deletions <= _INNER and values * deletions * effort <= _QUICK_BY_DELETING


def _suits_jackknife(run: Run, evaluator: Evaluator, plan: Plan) -> Array:
    smooth = ~evaluator.outputs.non_smooth
    count = units_of(plan.design).count
    if _in_closed_form(evaluator, plan) or (count <= _INNER and evaluator.compiled):
        return smooth
    if count > _INNER:
        return np.zeros_like(smooth)
    return smooth & (distinct_changes(run) >= min(count, FEWEST_VALUES))


def batch_errors(run: Run, count: int) -> StandardErrors:
    """For a series: by a jackknife of runs of consecutive rows."""
    evaluator = run.need_evaluator("batches=")
    plan = run.need_plan("batches=")
    if plan.traits.block_length is None or count > plan.design.n:
        raise ValueError("batches= is for block schemes, and at most the number of rows. Drop it.")
    reduce = partial(_jackknife_error, units_of(Design(count)), np.ones((1, count), np.uint8))
    whole = plan.perturbed(Deletions(batch_of_row(plan.design.n, count), np.arange(count)), "batch")
    se0 = reduce(evaluator(whole, range(count)).values[np.newaxis] - run.t0)[0]
    se = reduce_nested(run, "jackknives", batch_deletions(plan, count), count, reduce, len(se0))
    return StandardErrors(se0, se, (f"a jackknife of {count} batches of the series",) * len(se0))


def _in_closed_form(evaluator: Evaluator, plan: Plan) -> bool:
    """Few clusters are deleted outright; for many, the sum of their rows' changes is as good."""
    design = plan.design
    few = units_of(design).count <= _INNER
    quick = few or all(step.linear for step in evaluator.steps)
    fits = design.n * _moved_by_a_row(evaluator, plan) <= _MOST_VALUES
    return evaluator.closed_form and quick and fits and (design.clusters is None or not few)


def _is_by_group(evaluator: Evaluator, plan: Plan) -> bool:
    """Whether each output is one group's own, so that the other groups' rows can be skipped."""
    sources = evaluator.outputs.sources
    are_own = sources is not None and bool((sources >= 0).all())
    return are_own and bool(evaluator.call.data.groups) and plan.design.clusters is None


def _moved_by_a_row(evaluator: Evaluator, plan: Plan) -> int:
    """The number of outputs whose change must be worked out when a row is deleted."""
    if _is_by_group(evaluator, plan):
        return evaluator.width // len(evaluator.call.data.groups)
    return max(evaluator.width, evaluator.estimate.size)


def _by_jackknife(run: Run, evaluator: Evaluator, plan: Plan) -> Array:
    """The first row is for the full data."""
    units = units_of(plan.design)
    k = evaluator.estimate.size
    if _in_closed_form(evaluator, plan):
        first = _closed_form(evaluator, plan, np.ones((1, plan.design.n), np.uint8))
        batch = max(1, _VALUES_AT_ONCE // (plan.design.n * _moved_by_a_row(evaluator, plan)))
        if _is_by_group(evaluator, plan):  # So that each group's calls serve many rows.
            batch *= min(len(evaluator.call.data.groups), _MOST_GROUPS_AT_ONCE)
        task = Task("standard errors", partial(_span, evaluator, plan), run.R, k, batch, True)
        return np.vstack([first, complete(task, run.settings.unsaved).values])
    reduce = partial(_jackknife_error, units, np.ones((1, units.count), np.uint8))
    rest = reduce_nested(run, "jackknives", inner_deletions(plan), units.count, reduce, k)
    return np.vstack([reduce(jackknife_of(run).changes[np.newaxis]), rest])


def _span(evaluator: Evaluator, plan: Plan, span: range) -> Evaluated:
    return Evaluated(_closed_form(evaluator, plan, plan.weights(span)))


def _closed_form(evaluator: Evaluator, plan: Plan, counts: Array) -> Array:
    units = units_of(plan.design)
    if _is_by_group(evaluator, plan):
        return errors_by_group(evaluator, units, counts)
    changes = evaluator.jackknife(counts)
    if units.of_row is not None:
        changes = np.add.reduceat(changes[:, units.rows], units.starts, axis=1)
        counts = counts[:, units.first_rows]
    return _jackknife_error(units, counts, changes)


def _jackknife_error(units: Units, counts: Array, values: Array) -> Array:
    """From values (replicates, units, outputs) on deleting each unit, which has `counts` copies."""
    sizes = np.diff(units.bounds)
    starts = units.bounds[:-1]
    if units.order is not None:
        counts, values = counts[:, units.order], values[:, units.order]
    size = np.repeat(sizes, sizes)[:, np.newaxis]
    counts = counts[:, :, np.newaxis]
    with np.errstate(invalid="ignore"):
        values = np.where((counts > 0) & (size > 1), values, 0)
        means = np.add.reduceat(values * counts, starts, axis=1) / sizes[:, np.newaxis]
        values -= means if len(sizes) == 1 else np.repeat(means, sizes, axis=1)
        return norm(values * np.sqrt(counts * (1 - 1 / size)), axis=1)


def _spread(values: Array) -> Array:
    known = ~np.isnan(values)
    count = known.sum(axis=1)
    centre = np.where(known, values, 0).sum(axis=1) / count
    spread = norm(np.where(known, values - centre[:, np.newaxis], 0), axis=1) / np.sqrt(count - 1)
    return np.where(count > 1, spread, np.nan)

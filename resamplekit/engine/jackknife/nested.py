"""Work inside each replicate: many draws per replicate, reduced to one row as they are made."""

from collections.abc import Callable
from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.engine.further_calls import values_on
from resamplekit.engine.running.ledger import Task
from resamplekit.engine.running.runner import complete
from resamplekit.errors import check_memory
from resamplekit.result import Run
from resamplekit.schemes import Plan, inner_resamples
from resamplekit.statistic import Evaluated, Evaluator

_MOST_KEPT = 5000  # Calls whose values are kept, so that picked and mapped outputs share them.

Reducer = Callable[[Array], Array]  # From (replicates, draws, outputs) to a row per replicate.


def nested_evaluator(run: Run, purpose: str, cure: str) -> tuple[Evaluator, Plan]:
    """The means to resample the resamples."""
    if run.plan is None:
        raise ValueError(f"{purpose} needs the resamples, not just replicates. {cure}")
    run.plan.need_data(purpose)
    if not (run.traits.exchangeable and run.traits.fixed_size):
        raise ValueError(
            f"{purpose} needs a jackknife or inner resamples, which are not valid for the "
            f"{run.plan.scheme.describe()}. {cure}"
        )
    return run.need_evaluator(purpose), run.plan


def reduce_nested(
    run: Run, label: str, plan: Plan, size: int, reduce: Reducer, width: int
) -> Array:
    """Evaluate `size` draws of a nested plan for each replicate, and reduce them to `width` values."""
    evaluator = run.need_evaluator(label)
    check_memory(32 * size * evaluator.estimate.size, f"{size:,} {label}", "Lower inner=.")
    if not evaluator.compiled and run.R * size <= _MOST_KEPT:
        values = values_on(run, (label, size), label, plan, run.R * size)
        with np.errstate(all="ignore"):
            return reduce(values.reshape(run.R, size, -1).copy())
    compute = partial(_reduced, evaluator, plan, size, reduce)
    batch = max(1, 4 * evaluator.batch_size // size)
    task = Task(label, compute, run.R, width, batch, evaluator.compiled)
    return complete(task, run.settings.unsaved).values


def _reduced(
    evaluator: Evaluator, plan: Plan, size: int, reduce: Reducer, span: range
) -> Evaluated:
    draws = range(span.start * size, span.stop * size)
    step = evaluator.batch_size
    blocks = [evaluator(plan, draws[at : at + step]).values for at in range(0, len(draws), step)]
    with np.errstate(all="ignore"):
        return Evaluated(reduce(np.concatenate(blocks).reshape(len(span), size, -1)))


def inner_ranks(run: Run, size: int, tolerance: Array) -> tuple[Array, Array]:
    """For each replicate, its inner replicates below the estimate (ties count half), and in all."""
    evaluator, plan = nested_evaluator(run, "The calibrated interval", "Use bc or percentile.")
    count = partial(_count_below, evaluator.estimate, tolerance)
    inner = inner_resamples(plan, size)
    width = 2 * evaluator.estimate.size
    below, known = np.hsplit(reduce_nested(run, "double bootstrap", inner, size, count, width), 2)
    return below, known


def _count_below(estimate: Array, tolerance: Array, values: Array) -> Array:
    below = (values < estimate - tolerance).sum(axis=1)
    not_above = (values <= estimate + tolerance).sum(axis=1)
    return np.hstack([(below + not_above) / 2, (~np.isnan(values)).sum(axis=1)])

"""Work inside each replicate: many draws per replicate, reduced to one row as they are made."""

from collections.abc import Callable
from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.engine.ledger import Task
from resamplekit.engine.runner import run
from resamplekit.errors import check_memory
from resamplekit.result.boot_result import BootResult, origin_of
from resamplekit.schemes._nested import can_nest, inner_resamples
from resamplekit.schemes._plan import Plan
from resamplekit.statistic._evaluator import Block, Evaluator

Reducer = Callable[[Array], Array]  # From (replicates, draws, outputs) to a row per replicate.


def nesting(result: BootResult, purpose: str, cure: str) -> tuple[Evaluator, Plan]:
    """The means to resample the resamples."""
    origin = origin_of(result)
    if origin.plan is None:
        raise ValueError(f"{purpose} needs the resamples, not just replicates. {cure}")
    if not can_nest(origin.plan):
        raise ValueError(
            f"{purpose} needs a jackknife or inner resamples, which are not valid for the "
            f"{origin.plan.scheme.describe()}. {cure}"
        )
    return origin.need_evaluator(purpose), origin.plan


def reduce_nested(
    result: BootResult, label: str, plan: Plan, size: int, reduce: Reducer, width: int
) -> Array:
    """Evaluate `size` draws of a nested plan for each replicate, and reduce them to `width` values."""
    origin = origin_of(result)
    evaluator = origin.need_evaluator(label)
    check_memory(32 * size * evaluator.estimate.size, f"{size:,} {label}", "Lower inner=.")
    compute = partial(_reduced, evaluator, plan, size, reduce)
    batch = max(1, 4 * evaluator.batch_size // size)
    task = Task(label, compute, result.R, width, batch, evaluator.compiled)
    return run(task, origin.settings.unsaved).values


def _reduced(evaluator: Evaluator, plan: Plan, size: int, reduce: Reducer, span: range) -> Block:
    draws, step = range(span.start * size, span.stop * size), evaluator.batch_size
    blocks = [evaluator(plan, draws[at : at + step]).values for at in range(0, len(draws), step)]
    with np.errstate(all="ignore"):
        return Block(reduce(np.concatenate(blocks).reshape(len(span), size, -1)))


def inner_ranks(result: BootResult, size: int, tolerance: Array) -> tuple[Array, Array]:
    """For each replicate, its inner replicates below the estimate (ties count half), and in all."""
    evaluator, plan = nesting(result, "The calibrated interval", "Use bc or percentile.")
    count = partial(_count_below, evaluator.estimate, tolerance)
    inner, width = inner_resamples(plan, size), 2 * evaluator.estimate.size
    below, known = np.hsplit(
        reduce_nested(result, "double bootstrap", inner, size, count, width), 2
    )
    return below, known


def _count_below(estimate: Array, tolerance: Array, values: Array) -> Array:
    below = (values < estimate - tolerance).sum(axis=1)
    not_above = (values <= estimate + tolerance).sum(axis=1)
    return np.hstack([(below + not_above) / 2, (~np.isnan(values)).sum(axis=1)])

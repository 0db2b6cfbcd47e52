"""Deleting one unit at a time."""

from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.engine.running.runner import complete, evaluation
from resamplekit.errors import Note, TooLargeError, check_memory
from resamplekit.result import (
    Jackknife,
    PendingJackknife,
    Settings,
    norm,
    precision,
    stratum_sizes,
)
from resamplekit.schemes import (
    Deletions,
    LessOne,
    Multinomial,
    Plan,
    by_appearance,
)
from resamplekit.statistic import Evaluator

MOST_UNITS = 5000  # Above this, a jackknife that must call the statistic deletes groups.
_GROUPS = 1000
_MOST_VALUES = 2**24
MOST_ROUNDING = 1.0
ROUNDED = Note(
    "Deleting a unit changes the statistic by little more than its rounding error, which spoils "
    "the jackknife. Convert float32 data to float64, or centre data that have a large offset.",
    serious=True,
)


def run_jackknife(
    evaluator: Evaluator, plan: Plan, settings: Settings, *, may_group: bool = True
) -> Jackknife:
    """In closed form if there is one, or else by deleting each unit or, of very many, random groups."""
    evaluator = evaluator.verified(plan)
    if plan.counted:
        return _of_counts(evaluator, plan, plan.counted, settings)
    n = plan.design.n
    unit_of_row, strata = jackknife_units(plan)
    count = int(unit_of_row.max()) + 1
    is_small = count * evaluator.width <= max(_MOST_VALUES, 4 * n)
    if count == n and evaluator.closed_form and (is_small or not may_group):
        check_memory(32 * n * evaluator.width, "The jackknife", "Use fewer outputs.")
        del unit_of_row
        return Jackknife(evaluator.jackknife(np.ones((1, n), np.uint8))[0], plan.design.strata)
    grouped = may_group and count > MOST_UNITS
    if grouped:
        group, strata = _random_groups(plan, count, strata)
        unit_of_row = group[unit_of_row]
        count = int(group.max()) + 1
    # Deleting a stratum's only unit would empty the stratum.
    deleted = np.flatnonzero(np.broadcast_to(stratum_sizes(strata, count)[:, 0] > 1, count))
    if settings.checkpoint and not settings.checkpoint.file.path.exists():
        settings = settings.unsaved  # The user has cleared it away.
    evaluator = evaluator.traced_for(plan, len(deleted))
    values = _values(evaluator, plan, Deletions(unit_of_row, deleted), settings)
    changes = _changes(evaluator, values, deleted, count)
    is_rounded = rounding_over_se(evaluator.estimate, values) * np.sqrt(count) > MOST_ROUNDING
    return Jackknife(changes, strata, grouped, notes=(ROUNDED,) if is_rounded else ())


def _of_counts(
    evaluator: Evaluator, plan: Plan, scheme: Multinomial, settings: Settings
) -> Jackknife:
    """A row's units are alike, so one of each is deleted."""
    counts, strata = scheme.counts, plan.design.strata
    cure = "Use fewer outputs, or the bc interval."
    check_memory(32 * len(counts) * evaluator.width, "The jackknife", cure)
    if evaluator.closed_form:
        changes = evaluator.jackknife(counts[np.newaxis])[0]
        return Jackknife(np.where(counts[:, np.newaxis] > 0, changes, 0), strata, counts=counts)
    if len(counts) > 4 * MOST_UNITS:
        raise TooLargeError(
            f"This jackknife would call the statistic for each of {len(counts):,} rows; the limit is "
            f"{4 * MOST_UNITS:,}. Use the bc interval, or drop collapse=True."
        )
    deleted = np.flatnonzero((counts > 0) & (stratum_sizes(strata, 0, counts)[:, 0] > 1))
    values = _values(evaluator, plan, LessOne(scheme, deleted), settings.unsaved)
    return Jackknife(_changes(evaluator, values, deleted, len(counts)), strata, counts=counts)


def _values(
    evaluator: Evaluator, plan: Plan, scheme: Deletions | LessOne, settings: Settings
) -> Array:
    deleting = plan.perturbed(scheme, "jackknife deletion")
    task = evaluation("jackknife values", evaluator, deleting, len(scheme.deleted))
    return complete(task, settings).values


def _changes(evaluator: Evaluator, values: Array, deleted: Array, count: int) -> Array:
    """For each of `count` units. Those that were not deleted change nothing."""
    changes = np.zeros((count, values.shape[1]))
    with np.errstate(invalid="ignore"):
        changes[deleted] = values - evaluator.estimate
    return changes


def rounding_over_se(estimate: Array, values: Array, stuck: float = 0.0) -> float:
    """The largest rounding step of an output, over its standard error.

    One that moves by a few steps in all may just be constant. If it is float32, it gives `stuck`.
    """
    if not len(values):
        return 0.0
    eps = np.array([precision(t0, own) for t0, own in zip(estimate, values.T, strict=True)])
    with np.errstate(all="ignore"):
        ratios = eps * np.abs(estimate) / norm(values - values.mean(axis=0))
    if_constant = np.where(eps > 1e-15, stuck, 0.0)
    return float(np.nan_to_num(np.where(ratios >= 1 / 8, if_constant, ratios)).max())


def pending_jackknife(
    evaluator: Evaluator, plan: Plan, settings: Settings
) -> PendingJackknife | None:
    if plan.scheme.units(plan.design) is None:
        return None
    small = plan.design.n * evaluator.width <= MOST_UNITS
    quick = small and evaluator.closed_form and plan.design.clusters is None
    return PendingJackknife(partial(run_jackknife, evaluator, plan, settings), quick)


def jackknife_units(plan: Plan) -> tuple[Array, Array | None]:
    """The unit of each row, and the stratum of each unit."""
    plan.need_data("The jackknife")
    unit_of_row = plan.scheme.units(plan.design)
    if unit_of_row is None:
        raise ValueError(
            f"The {plan.scheme.describe()} has no units that could be deleted one by one, so it "
            "has no influence values."
        )
    if plan.design.strata is None:
        return unit_of_row, None
    strata = np.empty(unit_of_row.max() + 1, np.intp)
    strata[unit_of_row] = plan.design.strata
    return unit_of_row, strata


def _random_groups(plan: Plan, count: int, strata: Array | None) -> tuple[Array, Array | None]:
    """The group of each unit, and the stratum of each group.

    Groups are random because runs of sorted rows would exaggerate the skewness.
    """
    codes = np.zeros(count, np.intp) if strata is None else by_appearance(strata)
    sizes = np.bincount(codes)
    # A small stratum may carry most of the variance, so each gets at least an equal share.
    share = np.maximum(_GROUPS * sizes // count, max(3, _GROUPS // len(sizes)))
    groups = np.minimum(sizes, share)
    order = np.lexsort((plan.stream.child("groups").uniforms(range(1), count)[0], codes))
    first_groups = np.cumsum(groups) - groups
    stratum = codes[order]
    group = np.empty(count, np.intp)
    group[order] = first_groups[stratum] + np.arange(count) % groups[stratum]
    return group, None if strata is None else np.repeat(np.arange(len(sizes)), groups)

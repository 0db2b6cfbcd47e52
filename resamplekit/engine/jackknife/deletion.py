"""Deleting one unit at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.engine import setup
from resamplekit.engine.running.runner import complete, evaluation
from resamplekit.errors import Note, TooLargeError, check_memory, warn
from resamplekit.result import (
    Jackknife,
    PendingJackknife,
    Settings,
    frozen,
    norm,
    precision,
    stratum_sizes,
    summary_rows,
)
from resamplekit.schemes import (
    Deletions,
    LessOne,
    Multinomial,
    Plan,
    as_seed,
    by_appearance,
    make_plan,
)
from resamplekit.statistic import Evaluator, Statistics, about_run
from resamplekit.text import Printable, Table

MOST_UNITS = 5000  # Above this, a jackknife that must call the statistic deletes groups.
_GROUPS = 1000
_MOST_CELLS = 2**24
_MOST_ROUNDING = 1.0
_ROUNDED = Note(
    "Deleting a unit changes the statistic by little more than its rounding error, which spoils "
    "the jackknife. Convert float32 data to float64, or centre data that have a large offset.",
    serious=True,
)


@dataclass(frozen=True, eq=False, repr=False)
class JackknifeResult(Printable):
    """What `jackknife` returns.

    Attributes
    ----------
    t0, bias, se : float or ndarray
        The estimate, and the jackknife's estimates of its bias and standard error.
    values, influence : ndarray
        For each row (or cluster, in order of appearance), the statistic without it, and its
        influence value.
    names : tuple of str
        One name per output.
    notes : tuple of str
        Doubts about the result.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> rk.jackknife(np.mean, [1, 2, 3, 4, 10]).values.tolist()
    [4.75, 4.5, 4.25, 4.0, 2.5]
    """

    t0: Any
    values: Array
    bias: Any
    se: Any
    influence: Array
    names: tuple[str, ...]
    notes: tuple[str, ...] = ()

    def _table(self) -> Table:
        rows = summary_rows(self.names, *map(np.ravel, (self.t0, self.bias, self.se)))
        title = f"Jackknife of {len(self.values):,} units"
        return Table(title, ["", "estimate", "bias", "std. error"], rows, self.notes)


def jackknife(
    statistic: Statistics,
    data: Any,
    *,
    rng: Any = None,
    strata: Any = None,
    clusters: Any = None,
    paired: bool | None = None,
    stype: Literal["data", "i", "f", "w"] = "data",
    kwargs: Mapping[str, Any] | None = None,
    sample_weight: Any = None,
    pass_rng: bool = False,
    vectorized: bool | None = None,
    on_error: Literal["raise", "nan"] = "raise",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> JackknifeResult:
    """Compute the statistic without each row, or cluster, in turn.

    Over strata of size m, the bias is ``sum((m - 1) * mean(values - t0))`` and the variance is
    ``sum((m - 1) * var(values))``. Neither holds for statistics that are not smooth, such as
    quantiles.

    Parameters
    ----------
    statistic, data, strata, clusters, paired, stype, kwargs, sample_weight
        As in `boot`.
    rng, pass_rng, vectorized, on_error, n_jobs, progress
        As in `boot`. `rng` matters only with `pass_rng`.

    Returns
    -------
    JackknifeResult

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> round(rk.jackknife(np.mean, [1, 2, 3, 4, 10]).se, 4)
    1.5811
    """
    form = setup.make_form(
        kwargs, clusters, stype=stype, pass_rng=pass_rng, vectorized=vectorized, on_error=on_error
    )
    call, design, _, doubts = setup.make_call(
        statistic,
        data,
        form,
        paired=paired,
        sample_weight=sample_weight,
        strata=strata,
        clusters=clusters,
    )
    settings, plan = setup.make_settings(n_jobs, progress), make_plan(design, None, as_seed(rng), 1)
    evaluator = setup.bind(statistic, call, plan, 1)
    deletions = run_jackknife(evaluator, plan, settings, may_group=False)
    doubts += about_run(evaluator, plan, evaluator.estimate + deletions.changes, copies=False)
    return _summarize(evaluator, deletions, doubts)


def run_jackknife(
    evaluator: Evaluator, plan: Plan, settings: Settings, *, may_group: bool = True
) -> Jackknife:
    n, evaluator = plan.design.n, evaluator.recalled(plan)
    if plan.counted:
        return _of_counts(evaluator, plan, plan.counted, settings)
    unit_of_row, strata = jackknife_units(plan)
    count = int(unit_of_row.max()) + 1
    small = count * evaluator.width <= max(_MOST_CELLS, 4 * n)
    if count == n and evaluator.closed_form and (small or not may_group):
        check_memory(32 * n * evaluator.width, "The jackknife", "Use fewer outputs.")
        del unit_of_row
        return Jackknife(evaluator.jackknife(np.ones((1, n), np.uint8))[0], plan.design.strata)
    if grouped := may_group and count > MOST_UNITS:
        group, strata = _random_groups(plan, count, strata)
        unit_of_row, count = group[unit_of_row], int(group.max()) + 1
    # Deleting a stratum's only unit would empty the stratum.
    deleted = np.flatnonzero(np.broadcast_to(stratum_sizes(strata, count)[:, 0] > 1, count))
    deleting = plan.perturbed(Deletions(unit_of_row, deleted), "jackknife deletion")
    if settings.checkpoint and not settings.checkpoint.path.exists():
        settings = settings.unsaved  # The user has cleared it away.
    values = complete(
        evaluation("jackknife values", evaluator, deleting, len(deleted)), settings
    ).values
    changes = np.zeros((count, values.shape[1]))
    with np.errstate(invalid="ignore"):
        changes[deleted] = values - evaluator.estimate
    rounded = _rounding(evaluator.estimate, values) * np.sqrt(count) > _MOST_ROUNDING
    return Jackknife(changes, strata, grouped, doubts=(_ROUNDED,) * bool(rounded))


def _of_counts(
    evaluator: Evaluator, plan: Plan, scheme: Multinomial, settings: Settings
) -> Jackknife:
    """A row's units are alike, so one of each is deleted."""
    counts, strata, width = scheme.counts, plan.design.strata, evaluator.width
    check_memory(
        32 * len(counts) * width, "The jackknife", "Use fewer outputs, or the bc interval."
    )
    if evaluator.closed_form:
        changes = evaluator.jackknife(counts[np.newaxis])[0]
        return Jackknife(np.where(counts[:, np.newaxis] > 0, changes, 0), strata, counts=counts)
    if len(counts) > 4 * MOST_UNITS:
        raise TooLargeError(
            f"This jackknife would call the statistic for each of {len(counts):,} rows; the limit is "
            f"{4 * MOST_UNITS:,}. Use the bc interval, or drop collapse=True."
        )
    deleted = np.flatnonzero((counts > 0) & (stratum_sizes(strata, 0, counts)[:, 0] > 1))
    deleting = plan.perturbed(LessOne(scheme, deleted), "jackknife deletion")
    values = complete(
        evaluation("jackknife values", evaluator, deleting, len(deleted)), settings.unsaved
    ).values
    changes = np.zeros((len(counts), values.shape[1]))
    with np.errstate(invalid="ignore"):
        changes[deleted] = values - evaluator.estimate
    return Jackknife(changes, strata, counts=counts)


def _rounding(estimate: Array, values: Array, stuck: float = 0.0) -> float:
    """The largest rounding step of an output, over its standard error.

    One that moves by a few steps in all may just be constant. If it is float32, it gives `stuck`.
    """
    if not len(values):
        return 0.0
    eps = np.array([precision(t0, own) for t0, own in zip(estimate, values.T, strict=True)])
    with np.errstate(all="ignore"):
        ratios = eps * np.abs(estimate) / norm(values - values.mean(axis=0))
    return float(np.nan_to_num(np.where(ratios >= 1 / 8, stuck * (eps > 1e-15), ratios)).max())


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
    group = np.empty(count, np.intp)
    group[order] = (np.cumsum(groups) - groups)[codes[order]] + np.arange(count) % groups[
        codes[order]
    ]
    return group, None if strata is None else np.repeat(np.arange(len(sizes)), groups)


def _summarize(evaluator: Evaluator, deletions: Jackknife, notes: list[Note]) -> JackknifeResult:
    changes, shape = deletions.changes, evaluator.outputs.shape
    sizes = stratum_sizes(deletions.strata, len(changes))
    influence = deletions.influence().values
    bias = np.where(sizes > 1, changes * (sizes - 1) / sizes, 0).sum(axis=0)
    se = norm(influence / np.sqrt(sizes * np.maximum(sizes - 1, 1)))
    if evaluator.outputs.non_smooth.any():
        text = "The jackknife misjudges the error of quantiles and the like. Use rk.boot."
        notes = [*notes, Note(text, serious=True)]
    # The bias multiplies the estimate's own rounding error by the number of units.
    values = evaluator.estimate + changes
    noise = 0 if evaluator.closed_form else _rounding(evaluator.estimate, values, stuck=1.0)
    notes = [*notes, *[_ROUNDED] * bool(noise * len(changes) > _MOST_ROUNDING)]
    warn(notes)
    return JackknifeResult(
        frozen(evaluator.estimate, shape),
        frozen(values, (len(changes), *shape)),
        frozen(bias, shape),
        frozen(se, shape),
        frozen(influence, (len(changes), *shape)),
        evaluator.outputs.names,
        tuple(note.text for note in notes),
    )

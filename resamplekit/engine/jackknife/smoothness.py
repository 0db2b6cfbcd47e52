"""Whether an output responds to small changes in the data as the jackknife assumes."""

from dataclasses import replace

import numpy as np

from resamplekit._types import Array
from resamplekit.engine.further_calls import tried_on
from resamplekit.engine.jackknife.influence_values import jackknife_of
from resamplekit.result import Run
from resamplekit.schemes import ExtraCopies, Plan, units_of

FEWEST_VALUES = 9
_TRIALS = 16
_MOST_SAMPLES = 6  # That are judged apart.
_FEWEST_INFORMATIVE = 3
_MOST_DISAGREEMENT = 0.3
_MOST_FROM_STEPS = 0.25  # Of the jackknife's variance.
_LEAST_SIZE = 200  # Of the enlarged data, so that three more copies of a unit are a small change.
_STEPS = (1, 3)


def distinct_changes(run: Run) -> Array:
    """Deletions move a quantile, or a function of a few, to just a handful of values."""
    changes = jackknife_of(run).changes
    with np.errstate(invalid="ignore"):
        rounded = np.round(changes / np.abs(changes).max(axis=0), 8)
    return np.array([len(np.unique(column)) for column in rounded.T])


def looks_smooth(run: Run) -> Array:
    """Which outputs are stated to be smooth or, failing that, show no sign of being otherwise."""
    stated = [facts.smooth for facts in run.outputs.facts]
    is_series = run.traits.block_length is not None
    can_tell = run.data is not None or run.evaluator is not None
    if None not in stated or not can_tell or (run.jackknife is None and not is_series):
        return ~run.outputs.non_smooth
    seen = _responds_in_proportion(run)
    return np.array([own if said is None else said for said, own in zip(stated, seen, strict=True)])


def _responds_in_proportion(run: Run) -> Array:
    """Whether three more copies of a unit do three times what one does.

    They do not for a step function, such as a quantile, nor where noise swamps the change.
    """
    plan = run.plan
    smooth = _takes_many_values(run)
    if plan is None or run.evaluator is None or plan.counted or plan.scheme.yields != "rows":
        return smooth
    tried, sample = _units_to_try(run, plan)
    values = tried_on(run, "checks of smoothness", lambda: _with_extra_copies(plan, tried))
    with np.errstate(all="ignore"):
        short, long = ((values[1 + j :: 2] - values[0]) / step for j, step in enumerate(_STEPS))
        size = np.maximum(np.abs(short), np.abs(long))
        is_flat = size <= 16 * np.finfo(float).eps * np.abs(values[0])
        disagreement = np.where(is_flat, 1, np.abs(short - long) / size)
    influence = _squared_changes(run, tried)
    # A trial that changes nothing counts against an output, unless it is just none of its concern.
    should_move = (
        (~is_flat).sum(axis=0) < _FEWEST_INFORMATIVE if influence is None else influence > 0
    )
    is_informative = np.isfinite(disagreement) & (~is_flat | should_move)

    for j, own in enumerate(is_informative.T):
        if own.sum() >= _FEWEST_INFORMATIVE:
            smooth[j] = _agrees(disagreement[:, j], own, sample)
    if influence is not None:
        # It may be a step function of some rows only, as a specificity is of those that set its threshold.
        of_steps = np.where(is_flat, influence, 0).sum(axis=0)
        smooth &= ~(of_steps > _MOST_FROM_STEPS * influence.sum(axis=0))
    return smooth


def _squared_changes(run: Run, tried: Array) -> Array | None:
    """For each trial and output, how much deleting its units does, if the jackknife tells."""
    if run.jackknife is None or run.plan is None:
        return None
    changes = np.nan_to_num(run.jackknife().changes, posinf=0, neginf=0)
    if len(changes) != run.plan.size:
        return None
    largest = np.abs(changes).max(axis=0)  # So that no square overflows.
    return np.square(changes[tried] / np.where(largest > 0, largest, 1)).sum(axis=1)


def _agrees(disagreement: Array, is_informative: Array, sample: Array) -> bool:
    """Over all trials, and over those of each sample on which the output plainly depends."""
    judged = [is_informative]
    for each in np.unique(sample):
        if is_informative[sample == each].mean() > 0.75:
            judged.append(is_informative & (sample == each))
    return all(np.median(disagreement[trials]) <= _MOST_DISAGREEMENT for trials in judged)


def _takes_many_values(run: Run) -> Array:
    if run.jackknife is None or run.data is None:
        return np.ones(len(run.names), bool)
    most = len(jackknife_of(run).changes)
    if run.data.is_vector and run.data.originals()[0].dtype.kind in "biuf":  # Ties limit it too.
        most = min(most, len(np.unique(run.data.originals()[0])))
    return distinct_changes(run) >= min(most - most // 4, FEWEST_VALUES)


def _units_to_try(run: Run, plan: Plan) -> tuple[Array, Array]:
    """A row of units for each trial, with one of every group; and the sample that each belongs to."""
    units = units_of(plan.design)
    rows = np.arange(units.count) if units.of_row is None else units.first_rows
    if run.groups is not None:
        group = run.groups.codes[rows]
        members = [np.flatnonzero(group == each) for each in np.unique(group)]
        count = min(_TRIALS, max(map(len, members)))
        return np.column_stack([_spread(own, count) for own in members]), np.zeros(count, np.intp)

    sizes = plan.design.sizes if len(plan.design.sizes) <= _MOST_SAMPLES else ()
    sample = np.searchsorted(np.cumsum(sizes), rows, "right")
    members = [np.flatnonzero(sample == each) for each in np.unique(sample)]
    most = _TRIALS if len(members) == 1 else _TRIALS // 2
    tried = np.concatenate([_spread(own, min(most, len(own))) for own in members])
    return tried[:, np.newaxis], sample[tried]


def _spread(units: Array, count: int) -> Array:
    return units[np.linspace(0, len(units) - 1, count).astype(np.intp)]


def _with_extra_copies(plan: Plan, tried: Array) -> tuple[Plan, int]:
    """The enlarged data alone, and then with each step for each trial.

    Each call has a generator of its own, as in the replicates, so that its noise shows.
    """
    count = units_of(plan.design).count // tried.shape[1]  # In a group.
    times = 2 if count > 500 else max(4, -(-_LEAST_SIZE // count))
    units = np.concatenate([tried[:1], np.repeat(tried, len(_STEPS), axis=0)])
    copies = np.concatenate([[0], np.tile(_STEPS, len(tried))])
    scheme = ExtraCopies(times, units, copies)
    stream = plan.stream.child("smoothness")
    return replace(plan, scheme=scheme, stream=stream, step="check of smoothness"), len(units)

"""Whether an output responds to small changes in the data as the jackknife assumes."""

from dataclasses import replace

import numpy as np

from resamplekit._types import Array
from resamplekit.engine.further_calls import tried_on
from resamplekit.engine.jackknife.influence_values import jackknife_of
from resamplekit.result import Run
from resamplekit.schemes import ExtraCopies, Plan, units_of

FEWEST_VALUES = 9
_UNITS_TRIED = 16
_FEWEST_INFORMATIVE = 3
_MOST_DISAGREEMENT = 0.3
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
    if None not in stated or run.jackknife is None or run.data is None:
        return ~run.outputs.non_smooth
    seen = _responds_in_proportion(run)
    return np.array([own if said is None else said for said, own in zip(stated, seen, strict=True)])


def _responds_in_proportion(run: Run) -> Array:
    """Whether three more copies of a unit do three times what one does.

    They do not for a step function, such as a quantile, nor where noise swamps the change.
    """
    plan = run.plan
    if plan is None or run.evaluator is None or plan.counted or not run.traits.exchangeable:
        return _takes_many_values(run)
    tried = _units_to_try(plan)
    values = tried_on(run, "checks of smoothness", lambda: _with_extra_copies(plan, tried))
    jackknife = jackknife_of(run)
    if len(jackknife.changes) == plan.size:
        matters = np.abs(jackknife.changes[tried]) > 0
    else:
        matters = np.ones((len(tried), len(run.names)), bool)

    with np.errstate(all="ignore"):
        short, long = ((values[1 + j :: 2] - values[0]) / step for j, step in enumerate(_STEPS))
        size = np.maximum(np.abs(short), np.abs(long))
        is_flat = size <= 16 * np.finfo(float).eps * np.abs(values[0])
        disagreement = np.where(is_flat, 1, np.abs(short - long) / size)
    is_informative = np.isfinite(disagreement) & (matters | ~is_flat)

    smooth = np.empty(len(run.names), bool)
    otherwise = _takes_many_values(run)
    for j, own in enumerate(is_informative.T):
        if own.sum() < _FEWEST_INFORMATIVE:
            smooth[j] = otherwise[j]
        else:
            smooth[j] = np.median(disagreement[own, j]) <= _MOST_DISAGREEMENT
    return smooth


def _takes_many_values(run: Run) -> Array:
    assert run.data is not None
    most = len(jackknife_of(run).changes)
    if run.data.is_vector and run.data.originals()[0].dtype.kind in "biuf":  # Ties limit it too.
        most = min(most, len(np.unique(run.data.originals()[0])))
    return distinct_changes(run) >= min(most - most // 4, FEWEST_VALUES)


def _units_to_try(plan: Plan) -> Array:
    count = units_of(plan.design).count
    return np.unique(np.linspace(0, count - 1, _UNITS_TRIED).astype(np.intp))


def _with_extra_copies(plan: Plan, tried: Array) -> tuple[Plan, int]:
    """The enlarged data alone, and then with each step for each unit.

    Each call has a generator of its own, as in the replicates, so that its noise shows.
    """
    count = units_of(plan.design).count
    times = 2 if count > 500 else max(4, -(-_LEAST_SIZE // count))
    units = np.concatenate([[0], np.repeat(tried, len(_STEPS))])
    copies = np.concatenate([[0], np.tile(_STEPS, len(tried))])
    scheme = ExtraCopies(times, units, copies)
    stream = plan.stream.child("smoothness")
    return replace(plan, scheme=scheme, stream=stream, step="check of smoothness"), len(units)

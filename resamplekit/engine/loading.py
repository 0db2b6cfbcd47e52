"""Opening a saved result, and giving it back its data and statistic."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from resamplekit._types import Array
from resamplekit.data import (
    Dataset,
    as_dataset,
    collapse,
    fingerprint,
    select,
    some_rows,
    with_groups,
)
from resamplekit.engine import setup
from resamplekit.engine.jackknife.deletion import pending_jackknife
from resamplekit.result import BootResult, Location, Run, contrasting, find, restore_run, result_of
from resamplekit.schemes import Plan
from resamplekit.statistic import (
    Evaluator,
    GroupedName,
    Statistics,
    Step,
    agrees,
    contrast_of,
    parameters_of,
    reproduces,
    spread_around,
    unwrap,
)

_SPOT_CHECKS = 20


def load(path: Location, statistic: Statistics | None = None, data: Any = None) -> BootResult:
    """Open a file that `BootResult.save` wrote. No code in it is ever run.

    Every interval that needs no further calls of the statistic works on it, BCa included.

    Parameters
    ----------
    path : path
    statistic, data : optional
        As they were given to `boot`, and checked against the file. `data` restores ``sample``;
        both restore `extend` and the intervals that resample again. Keywords that JSON cannot hold
        were not saved, so fix those with ``functools.partial``.

    Returns
    -------
    BootResult

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> import tempfile
    >>> x = [1, 2, 3, 4, 10]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rk.boot(np.mean, x, R=99, rng=1).save(f"{folder}/mean.npz")
    ...     rk.extend(rk.load(f"{folder}/mean.npz", np.mean, x), by=100).R
    199
    """
    if statistic is not None and data is None:
        raise TypeError("A statistic needs its data. Pass data= as well.")
    run = restored = restore_run(path)
    if data is not None:
        run = _with_data(run, data)
    if statistic is not None:
        run = _with_statistic(run, statistic)
    run.memo.update(restored.memo)
    return result_of(run)


def _with_data(run: Run, data: Any) -> Run:
    plan = run.need_plan("Reattaching data")
    plan.need_data("Reattaching data")
    if run.saved.data is None:
        raise ValueError(
            "This result was combined from several, so it has no data of its own. Load it alone; or "
            "save and load each of those results, and combine them again."
        )
    given = as_dataset(data, paired=not plan.design.sizes)
    dataset = select(given, run.form.columns)
    if plan.counted is not None and plan.counted.collapsed:
        dataset = _collapsed_as_before(dataset, plan.counted.origins)
    if run.groups is not None:
        dataset = with_groups(dataset, run.groups)
    if dataset.digest() != run.saved.data:
        raise ValueError(
            "These are not the data of the saved run. Pass the same rows, in the same order."
        )
    return replace(run, data=dataset, given=given)


def _collapsed_as_before(dataset: Dataset, origins: Array | None) -> Dataset:
    if origins is not None and origins.max() < dataset.n:
        return some_rows(dataset, origins)
    return collapse(dataset, None, None, None).data


def _with_statistic(run: Run, statistic: Statistics) -> Run:
    plan = run.need_plan("Reattaching a statistic")
    if run.imputations is not None:
        run.need_evaluator("Reattaching a statistic")  # It raises, with the reason.
    for each in statistic.values() if isinstance(statistic, Mapping) else [statistic]:
        _check_keywords(each, run.saved.unsaved_kwargs)
    whole = setup.bind(statistic, run.need_call("Reattaching a statistic"), plan, run.R)
    _check_values(_narrowed(whole, run), plan, run)
    first_replicates = whole(plan, range(min(run.R, 3))).values
    evaluator = _narrowed(whole.pinned(first_replicates), run)
    outputs = evaluator.outputs
    return replace(
        run,
        outputs=replace(run.outputs, facts=outputs.facts, sources=outputs.sources),
        evaluator=evaluator,
        jackknife=run.jackknife or pending_jackknife(evaluator, plan, run.settings),
        saved=replace(run.saved, has_facts=True),
    )


def _check_values(evaluator: Evaluator, plan: Plan, run: Run) -> None:
    def replicate(r: int) -> Array:
        return evaluator(plan, range(r, r + 1)).values[0]

    has_estimate = agrees(evaluator.estimate, run.t0, 1e-7 * spread_around(run.t0, run.t))
    if has_estimate and reproduces(replicate, run.t, _SPOT_CHECKS):
        return
    text = (
        "This statistic does not give the saved estimate and replicates. Pass the one that made "
        "them. Keywords that JSON cannot hold, such as arrays, go in a functools.partial."
    )
    if run.saved.unsaved_kwargs:
        text += f" The file could not hold {', '.join(run.saved.unsaved_kwargs)}=."
    raise ValueError(text)


def _check_keywords(statistic: Any, unsaved: Mapping[str, str]) -> None:
    """Refuse a statistic that would use its default in place of a keyword that was not saved."""
    parameters = parameters_of(statistic) or {}
    given = unwrap(statistic)[1]
    for name in unsaved.keys() & parameters.keys() - given.keys():
        if fingerprint(parameters[name].default) != unsaved[name]:
            raise ValueError(
                f"The run had the keyword {name}=, whose value the file could not hold. Supply it "
                f"again: rk.load(path, functools.partial(statistic, {name}=...), data)."
            )


def _with_contrasts(evaluator: Evaluator, parents: Mapping[str, Sequence[str]]) -> Evaluator:
    place = {name: j for j, name in enumerate(evaluator.outputs.names)}
    if not all(a in place and b in place for _, a, b in parents.values()):
        return evaluator
    (kind,) = {kind for kind, _, _ in parents.values()}
    pairs = [(place[a], place[b]) for _, a, b in parents.values()]
    names = [GroupedName(name, "") for name in parents]
    ungrouped = replace(evaluator.outputs, grouped_names=None)
    step, outputs = contrasting(ungrouped, contrast_of(kind), pairs, names, keep=True)
    return evaluator.then(step, outputs)


def _narrowed(evaluator: Evaluator, run: Run) -> Evaluator:
    """The outputs that were saved, should the result have been picked from a larger one."""
    if run.parents and not set(run.names) <= set(evaluator.outputs.names):
        evaluator = _with_contrasts(evaluator, run.parents)
    outputs = evaluator.outputs
    if outputs.names == run.names or not set(run.names) <= set(outputs.names):
        return evaluator
    places = find(outputs.names, list(run.names))
    return evaluator.then(Step.picking(places), outputs.at(places))

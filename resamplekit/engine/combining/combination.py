"""The public `combine`: outputs side by side, with their jackknives and their notes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from resamplekit.engine.combining.same_resamples import check_paired
from resamplekit.engine.combining.same_rows import about_rows
from resamplekit.engine.jackknife.deletion import run_jackknife
from resamplekit.errors import Note, fact_of, warn
from resamplekit.result import (
    BootResult,
    Jackknife,
    PendingJackknife,
    Run,
    Saved,
    Title,
    result_of,
    rows_digest,
    run_of,
)
from resamplekit.statistic import CombinedEvaluator, GroupedName, Outputs, check_unique


def combine(results: Mapping[Any, BootResult]) -> BootResult:
    """One result from several on the same resamples, so that `map` and `contrasts` work across them.

    Runs are on the same resamples if they have the same rows, seed, R, strata, clusters and scheme.
    That is checked. Each output keeps the intervals that it had alone.

    Parameters
    ----------
    results : dict of BootResult
        From `boot`, `models.boot_model` or `models.boot_margins`, by name. Each must draw rows or row
        weights: parametric, wild, residual, imputed and predicted results are refused.

    Returns
    -------
    BootResult
        A lone output takes its result's name, and several are named ``name[output]``. `contrasts`
        sets the results against each other.

    Examples
    --------
    >>> import resamplekit as rk
    >>> import statsmodels.api as sm
    >>> plant = sm.datasets.stackloss.load_pandas().data
    >>> def slope(formula, term):
    ...     fit = sm.OLS.from_formula(formula, plant).fit()
    ...     return rk.models.boot_model(fit, R=999, rng=1)[term]
    >>> a = slope("WATERTEMP ~ AIRFLOW", "AIRFLOW")
    >>> b = slope("STACKLOSS ~ AIRFLOW + WATERTEMP", "WATERTEMP")
    >>> round(rk.combine({"a": a, "b": b}).map(lambda v: v["a"] * v["b"]).t0, 2)
    0.35
    """
    if not isinstance(results, Mapping) or not results:
        raise TypeError(
            'Pass the results in a dict, by name: rk.combine({"a": first, "b": second}).'
        )
    check_unique(tuple(map(str, results)))
    runs = {str(name): run_of(result) for name, result in results.items()}
    check_paired(runs)
    notes = about_rows(runs)
    warn(notes)
    return result_of(_combined(runs).noted(notes))


def _combined(runs: Mapping[str, Run]) -> Run:
    sources = tuple(runs.values())
    first = sources[0]
    outputs = _outputs(runs)
    evaluators = [run.evaluator for run in sources if run.evaluator is not None]
    evaluator = None
    if len(evaluators) == len(sources):
        evaluator = CombinedEvaluator.of(evaluators, outputs)
    labels = [rows_digest(run) for run in sources]
    saved = Saved(
        version=first.saved.version,
        has_facts=all(run.saved.has_facts for run in sources),
        rows=next((each for each in labels if each is not None), None),
    )
    combined = Run(
        outputs,
        np.hstack([run.t for run in sources]),
        plan=next((run.plan for run in sources if run.plan and run.plan.has_weights), first.plan),
        sample_weight=next((r.sample_weight for r in sources if r.sample_weight is not None), None),
        groups=first.groups if _have_same_groups(sources) else None,
        evaluator=evaluator,
        fixed_notes=_fixed_notes(runs),
        events=_events(runs),
        remarks=tuple(dict.fromkeys(remark for run in sources for remark in run.remarks)),
        settings=first.settings.unsaved,
        saved=saved,
        combined_from=sources,
        wording=first.wording.with_titles(outputs.names, _titles(runs)),
    )
    if any(run.jackknife is None for run in sources):
        return combined
    return replace(combined, jackknife=PendingJackknife(partial(_jackknife, combined)))


def with_longer_sources(run: Run, sources: Sequence[Run]) -> Run:
    """A combined run, after each of its sources has gained replicates."""
    assert run.outputs.grouped_names is not None
    names = dict.fromkeys(name.group for name in run.outputs.grouped_names)
    t = np.hstack([source.t for source in sources])
    events = _events(dict(zip(names, sources, strict=True)))
    return replace(run, t=t, events=events, combined_from=tuple(sources))


def _outputs(runs: Mapping[str, Run]) -> Outputs:
    """Each result is a group. No output is a function of one table's cells any longer."""
    grouped_names = tuple(
        GroupedName(name, measure if run.outputs.shape else "")
        for name, run in runs.items()
        for measure in run.names
    )
    names = tuple(each.name for each in grouped_names)
    check_unique(names)
    estimate = np.concatenate([run.t0 for run in runs.values()])
    facts = tuple(
        replace(facts, cells=False) for run in runs.values() for facts in run.outputs.facts
    )
    return Outputs(estimate, estimate.shape, names, facts, None, grouped_names)


def _titles(runs: Mapping[str, Run]) -> list[Title]:
    """A result's key is its group; or its name, if its one estimate has no other and is unlike the rest."""
    firsts = [run.titles[0] for run in runs.values()]
    are_alike = len({title.label for title in firsts}) == 1 and bool(firsts[0].measure)
    titles = []
    for name, run in runs.items():
        for title in run.titles:
            if run.outputs.shape or are_alike:
                titles.append(
                    title._replace(group=f"{name}, {title.group}" if title.group else name)
                )
            else:
                titles.append(title if title.is_named else Title(name, name))
    return titles


def _have_same_groups(runs: Sequence[Run]) -> bool:
    first = runs[0].groups
    if first is None:
        return False
    return all(
        run.groups is not None
        and run.groups.names == first.names
        and np.array_equal(run.groups.codes, first.codes)
        for run in runs
    )


def _fixed_notes(runs: Mapping[str, Run]) -> tuple[Note, ...]:
    """One that all have, as on the design, is said once. Any other names its result."""
    notes = []
    for name, run in runs.items():
        for note in run.fixed_notes:
            is_shared = all(note in other.fixed_notes for other in runs.values())
            notes.append(note if is_shared else _named(note, name, runs))
    return tuple(dict.fromkeys(notes))


def _events(runs: Mapping[str, Run]) -> Counter[Note]:
    return Counter(
        {
            _named(note, name, runs): count
            for name, run in runs.items()
            for note, count in run.events.items()
        }
    )


def _named(note: Note, name: str, runs: Mapping[str, Run]) -> Note:
    """A paper tells it of that result's outputs alone."""
    spared = [
        GroupedName(other, measure if run.outputs.shape else "").name
        for other, run in runs.items()
        for measure in run.names
        if other != name or measure in note._spares
    ]
    return replace(note, text=f"{name}: {note.text}", fact=fact_of(note), _spares=spared)


def _jackknife(combined: Run) -> Jackknife:
    """The sources' own, unless some deleted single units and others groups of them."""
    each = [run.jackknife() for run in combined.combined_from if run.jackknife is not None]
    if len({len(own.changes) for own in each}) > 1:
        purpose = "A jackknife of so many units"
        evaluator = combined.need_evaluator(purpose)
        return run_jackknife(evaluator, combined.need_plan(purpose), combined.settings)
    notes = tuple(dict.fromkeys(note for own in each for note in own.notes))
    return replace(each[0], changes=np.hstack([own.changes for own in each]), notes=notes)

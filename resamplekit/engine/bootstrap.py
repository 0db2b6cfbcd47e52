"""The main entry point."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from resamplekit.data import Groups, misaligned
from resamplekit.engine import setup
from resamplekit.engine.counted import about_counting_twice, counted
from resamplekit.engine.dask.one_pass import check_options, is_dask_frame, one_pass
from resamplekit.engine.jackknife.deletion import pending_jackknife
from resamplekit.engine.running.checkpoint import KIND, Checkpoint
from resamplekit.engine.running.checkpoint_file import stored_seed
from resamplekit.engine.running.runner import complete, evaluation
from resamplekit.errors import Note, check_count, warn
from resamplekit.result import BootResult, Location, Run, Settings, Wording, result_of
from resamplekit.schemes import Design, Plan, Scheme, as_scheme, as_seed, make_plan
from resamplekit.statistic import Call, Pinned, Statistics, Step, about_estimates, about_run

_DEFAULT_R = 9999
_WEIGHTED = (
    "The estimates were weighted, and each observation kept its sampling weight in every resample."
)
_REWEIGHTED = "The estimate used the survey's weights, and each replicate its own version of them."


def boot(
    statistic: Statistics,
    data: Any,
    R: int | None = None,
    *,
    rng: Any = None,
    columns: Any = None,
    by: Any = None,
    strata: Any = None,
    clusters: Any = None,
    scheme: Scheme | None = None,
    paired: bool | None = None,
    stype: Literal["data", "i", "f", "w"] = "data",
    kwargs: Mapping[str, Any] | None = None,
    sample_weight: Any = None,
    counts: Any = None,
    collapse: bool = False,
    pass_rng: bool = False,
    vectorized: bool | None = None,
    on_error: Literal["raise", "nan"] = "raise",
    n_jobs: int | None = None,
    progress: bool | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> BootResult:
    """Resample the data `R` times, and compute the statistic on each resample.

    Parameters
    ----------
    statistic : callable, or dict of callables
        Returns a number, array, dict, Series or named tuple. Labelled output is aligned to the
        estimate's labels; a missing label is NaN. Statistics in a dict share the resamples.
    data : list, array, pandas or polars object, dict of columns, or tuple of those
        Rows run along the first axis. The statistic gets the same kind back (an array for a
        list). A tuple is several arguments: ``statistic(*samples)``. A Dask frame takes
        ``scheme=Poisson()``, and a statistic whose sums add across partitions.
    R : int, optional
        The number of replicates: 9,999, or the scheme's own.
    rng : int, SeedSequence, Generator, RSeed or None
        Fixes the resamples. ``result.seed`` repeats the run.
    columns : str or list of str, optional
        The statistic gets these columns of the frame as its arguments. The others stay available to
        `by`, `strata`, `clusters` and `sample_weight`.
    by : array_like, str or list of str, optional
        Labels, or the name of a column or of several. The statistic is computed in each group, and the
        estimate gains a first axis of groups; see `BootResult.contrasts`. A group that a resample
        lacks is NaN there, or 0 for a total. It does not change who is drawn: `strata` does.
    strata, clusters : array_like or str, optional
        A label for each row, or the name of a column or of several; for independent samples, a tuple
        of label arrays. Strata keep their sizes. Clusters are drawn whole, within strata, and in a
        named cluster column each drawn copy gets its own id.
    scheme : Scheme, optional
        From `resamplekit.schemes`. The default is ``Ordinary()``.
    paired : bool, optional
        Whether a tuple's members share rows, or are resampled each on its own. A tuple must say,
        unless a built-in statistic takes its members row by row.
    stype : {"data", "i", "f", "w"}
        R's forms ``statistic(data, x)`` get indices from 0, counts, or weights that sum to 1 in
        each stratum.
    kwargs : dict, optional
        Fixed keywords for the statistic. They are not resampled.
    sample_weight : array_like or str, optional
        Sampling weights. They travel with their rows, and reach the statistic as
        ``sample_weight=`` (or ``weights=``, if it has only that).
    counts : array_like or str, optional
        Row i stands for so many identical units, and the units are resampled. Built-in statistics and
        ``stype="f"`` take the time of the rows; any other gets the rows repeated.
    collapse : bool
        Find the distinct rows, and go on as with `counts`. The resamples follow the same law as
        without it, but a seed gives other ones.
    pass_rng : bool
        Give the statistic ``rng=``, a NumPy generator of its own for each replicate.
    vectorized : bool, optional
        If True, the statistic gets a batch, replicates first, and ``axis=1`` (R's forms get a
        matrix of x). By default that is done when the statistic has an ``axis`` parameter, the
        data are vectors, and a trial agrees with plain calls. An ``axis`` with no default is 0 in
        a plain call. Otherwise a NumPy or pandas function is traced if it can be: see
        `statistic.traced`. False asks for plain calls.
    on_error : {"raise", "nan"}
        Let the statistic's exception through, or record NaN and count it.
    n_jobs : int, optional
        By default kernels use all cores, and Python functions run in this process. A number
        means that many joblib workers; -1 means all.
    progress : bool, optional
        By default a bar appears in a terminal or notebook once a run has lasted 1.5 seconds.
    checkpoint : path, optional
        Finished replicates and jackknife values are kept in this file, and the same call resumes
        from them, seed included. A file from other data, design or statistic is refused.

    Returns
    -------
    BootResult

    References
    ----------
    Davison, A. C. and Hinkley, D. V. (1997). Bootstrap Methods and their Application.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1)
    >>> result.t0, round(result.se, 1)
    (4.0, 1.4)
    >>> x, y = [10, 20, 30, 40], [11, 21, 31, 41]
    >>> rk.boot(lambda x, y: np.mean(y - x), (x, y), paired=True, rng=1).se
    0.0
    """
    form = setup.make_form(
        kwargs,
        clusters,
        columns,
        stype=stype,
        pass_rng=pass_rng,
        vectorized=vectorized,
        on_error=on_error,
    )
    scheme = as_scheme(scheme)
    if R is not None:
        R = check_count(R, "R")
    if is_dask_frame(data):
        unused = {"strata": strata, "counts": counts, "collapse": collapse, "n_jobs": n_jobs}
        check_options(scheme, form, checkpoint=checkpoint, **unused)
        variables = {"by": by, "clusters": clusters, "sample_weight": sample_weight}
        run = one_pass(statistic, data, R or _DEFAULT_R, as_seed(rng), form, **variables)
        run = replace(run, wording=Wording.of(statistic, form).with_design(by, None, clusters))
        if sample_weight is not None:
            run = run.noted((), _WEIGHTED)
        return result_of(_finished(run, statistic))

    dataset = setup.make_dataset(statistic, data, paired)
    call, design, scheme, notes = setup.make_call(
        statistic,
        dataset,
        form,
        paired=paired,
        sample_weight=sample_weight,
        strata=strata,
        clusters=clusters,
        by=by,
        scheme=scheme,
    )
    if counts is not None:
        notes += misaligned({"data": data, "counts": counts})
        notes += about_counting_twice(setup.callables(statistic, data), call, counts)
    call, design, scheme = counted(call, design, scheme, counts, collapse, dataset)
    settings = setup.make_settings(n_jobs, progress)
    plan, R, settings = planned(call, design, scheme, R, rng, settings, checkpoint)
    run = resample(statistic, call, plan, R, settings, notes)
    if by is not None or strata is not None or clusters is not None:
        run = replace(run, wording=run.wording.with_design(by, strata, clusters))
    if columns is not None or collapse:
        run = replace(run, given=dataset)
    return result_of(run)


def planned(
    call: Call,
    design: Design,
    scheme: Scheme,
    R: int | None,
    rng: Any,
    settings: Settings,
    checkpoint: Location | None,
) -> tuple[Plan, int, Settings]:
    """The plan, the number of replicates, and the settings with any checkpoint, which may give the seed."""
    if R is None:
        R = scheme.traits(design).R or _DEFAULT_R
    if checkpoint is not None and rng is None:
        rng = stored_seed(checkpoint, KIND)
    plan = make_plan(design, scheme, as_seed(rng), R)
    if checkpoint is not None:
        settings = replace(settings, checkpoint=Checkpoint.of(checkpoint, call, plan, R))
    return plan, R, settings


def rerun(run: Run, statistic: Statistics) -> Run:
    """Another statistic of the same data, on the same resamples."""
    call = run.need_call("Another statistic")
    plan = run.need_plan("Another statistic")
    again = resample(statistic, call, plan, run.R, run.settings.unsaved)
    wording = replace(run.wording, statistics=again.wording.statistics, titles={})
    return replace(again, wording=wording)


def resample(
    statistic: Statistics,
    call: Call,
    plan: Plan,
    R: int,
    settings: Settings,
    notes: Sequence[Note] = (),
) -> Run:
    """Make the replicates, check them, and warn. `notes` are those of the set-up."""
    notes = [*notes, *plan.check()]
    evaluator = setup.bind(statistic, call, plan, R)
    if settings.checkpoint is not None:
        checkpoint = replace(settings.checkpoint, estimate=evaluator.estimate)
        settings = replace(settings, checkpoint=checkpoint)
    done = complete(evaluation("replicates", evaluator, plan, R), settings)
    notes += about_run(evaluator, plan, done.values)
    simulates = plan.scheme.yields == "data"
    if simulates:  # A mean of positive data has a log scale, but simulated data may be negative.
        evaluator = replace(evaluator, outputs=evaluator.outputs.holding_for(done.values))
    evaluator = evaluator.pinned(done.values)
    run = Run(
        evaluator.outputs,
        done.values,
        plan=plan,
        form=evaluator.call.form,
        data=call.data,
        sample_weight=call.sample_weight,
        groups=Groups(call.data.originals()[-1], call.data.groups) if call.data.groups else None,
        evaluator=evaluator,
        jackknife=pending_jackknife(evaluator, plan, settings),
        fixed_notes=tuple(notes),
        events=done.events(),
        remarks=_remarks(call, plan),
        wording=Wording.of(statistic, call.form, call.own_data),
        settings=settings,
        scheme=Pinned(plan.scheme) if simulates else None,
    )
    on_outputs = about_estimates(evaluator, lambda: run.reference.se)
    if on_outputs:
        run = replace(run, fixed_notes=(*notes, *on_outputs))
    return _finished(run, statistic)


def _remarks(call: Call, plan: Plan) -> tuple[str, ...]:
    if call.sample_weight is None:
        return ()
    return (_REWEIGHTED,) if plan.traits.survey else (_WEIGHTED,)


def _finished(run: Run, statistic: Statistics) -> Run:
    warn(run.notes)
    return group_by_group(run, statistic)


def group_by_group(run: Run, statistic: Statistics) -> Run:
    """The statistics of a dict are evaluated one after another, but shown group by group."""
    grouped_names = run.outputs.grouped_names
    if not grouped_names or not isinstance(statistic, Mapping):
        return run
    groups = dict.fromkeys(name.group for name in grouped_names)
    place = {group: g for g, group in enumerate(groups)}
    order = np.argsort([place[name.group] for name in grouped_names], kind="stable").tolist()
    shape = (len(groups), len(order) // len(groups))
    reordered = run.through(Step.picking(order), replace(run.outputs.at(order), shape=shape))
    # A pooled run has no evaluator to take the step, so it is extended as a pick is.
    return reordered if run.derived_from is None else replace(reordered, whole=run)

"""Adding replicates to a finished run."""

from dataclasses import replace
from functools import partial

import numpy as np

from resamplekit.engine.combining.combination import with_longer_sources
from resamplekit.engine.running.runner import complete, evaluation
from resamplekit.errors import check_count, warn
from resamplekit.result import BootResult, Run, find, result_of, run_of
from resamplekit.schemes import Plan, RSeed
from resamplekit.statistic import Evaluated, Evaluator


def extend(result: BootResult, by: int) -> BootResult:
    """A result with more replicates: those that a longer run with the same seed would have had.

    Parameters
    ----------
    result : BootResult
        It is left as it is.
    by : int
        How many replicates to add.

    Returns
    -------
    BootResult

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> short, long = (rk.boot(np.mean, [1, 2, 3, 4, 10], R=R, rng=1) for R in (99, 999))
    >>> bool((rk.extend(short, by=900).t == long.t).all())
    True
    """
    longer = extended(run_of(result), check_count(by, "by"))
    warn(longer.notes)
    return result_of(longer)


def extended(run: Run, by: int) -> Run:
    if run.whole is not None:
        # The other outputs are computed anyway, and may hold standard errors.
        whole = extended(run.whole, by)
        values = whole.values[:, find(whole.names, list(run.names))]
        return replace(run.with_values(values), events=whole.events, whole=whole)
    if run.mapped_from is not None:
        source, step = run.mapped_from
        before = extended(source, by)
        values = np.concatenate([run.values, step.apply(before.values[len(run.values) :])])
        return replace(run.with_values(values), events=before.events, mapped_from=(before, step))
    if run.combined_from:
        return with_longer_sources(run, [extended(source, by) for source in run.combined_from])
    if run.derived_from is not None:
        source, derive = run.derived_from
        longer = extended(source, by)
        values = np.concatenate([run.values, derive(longer.t[run.R :], range(run.R, longer.R))])
        return replace(run.with_values(values), events=longer.events, derived_from=(longer, derive))
    return _with_more_replicates(run, by)


def _with_more_replicates(run: Run, by: int) -> Run:
    evaluator = run.need_evaluator("Adding replicates")
    plan = run.need_plan("Adding replicates")
    if isinstance(plan.seed, RSeed):
        raise ValueError(
            "An RSeed run cannot be extended, because R's resamples depend on their number. "
            "Call rk.boot again with a larger R, or use an integer seed."
        )
    if plan.traits.R is not None:
        raise ValueError(f"The {plan.scheme.describe()} has {run.R:,} replicates, and no more.")
    task = evaluation("replicates", evaluator, plan, by)
    task = replace(task, compute=partial(_later, evaluator, plan, run.R))
    more = complete(task, run.settings.unsaved)
    return replace(run, t=np.concatenate([run.t, more.values]), events=run.events + more.events())


def _later(evaluator: Evaluator, plan: Plan, offset: int, span: range) -> Evaluated:
    return evaluator(plan, range(span.start + offset, span.stop + offset))

"""Adding replicates to a finished run."""

from dataclasses import replace
from functools import partial

import numpy as np

from resamplekit.engine.boot import count_events
from resamplekit.engine.runner import evaluation, run
from resamplekit.errors import check_count, warn
from resamplekit.result.boot_result import BootResult, assemble, flat, origin_of
from resamplekit.schemes._plan import Plan
from resamplekit.schemes._r_stream import RSeed
from resamplekit.statistic._evaluator import Block, Evaluator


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
    origin, by = origin_of(result), check_count(by, "by")
    evaluator, plan = (
        origin.need_evaluator("Adding replicates"),
        origin.need_plan("Adding replicates"),
    )
    if isinstance(plan.seed, RSeed):
        raise ValueError(
            "An RSeed run cannot be extended, because R's resamples depend on their number. "
            "Call rk.boot again with a larger R, or use an integer seed."
        )
    task = evaluation("replicates", evaluator, plan, by)
    block = run(
        replace(task, compute=partial(_later, evaluator, plan, result.R)), origin.settings.unsaved
    )
    longer = replace(origin, events=origin.events + count_events(block), whole=None)
    warn(longer.notes)
    t = np.concatenate([flat(result)[1], block.values])
    return assemble(np.asarray(result.t0), t, result.names, longer)


def _later(evaluator: Evaluator, plan: Plan, offset: int, span: range) -> Block:
    return evaluator(plan, range(span.start + offset, span.stop + offset))

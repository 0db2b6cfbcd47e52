"""`jackknife`: the jackknife's own estimates of bias and standard error."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.engine import setup
from resamplekit.engine.jackknife.deletion import (
    MOST_ROUNDING,
    ROUNDED,
    rounding_over_se,
    run_jackknife,
)
from resamplekit.errors import Note, warn
from resamplekit.result import (
    Jackknife,
    frozen,
    norm,
    stratum_sizes,
    summary_rows,
)
from resamplekit.schemes import (
    as_seed,
    make_plan,
)
from resamplekit.statistic import Evaluator, Statistics, about_run
from resamplekit.text import Printable, Table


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
        Whatever casts doubt on the result.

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
    call, design, _, notes = setup.make_call(
        statistic,
        data,
        form,
        paired=paired,
        sample_weight=sample_weight,
        strata=strata,
        clusters=clusters,
    )
    settings = setup.make_settings(n_jobs, progress)
    plan = make_plan(design, None, as_seed(rng), 1)
    evaluator = setup.bind(statistic, call, plan, 1)
    deletions = run_jackknife(evaluator, plan, settings, may_group=False)
    notes += about_run(evaluator, plan, evaluator.estimate + deletions.changes, copies=False)
    return _summarize(evaluator, deletions, notes)


def _summarize(evaluator: Evaluator, deletions: Jackknife, notes: list[Note]) -> JackknifeResult:
    changes = deletions.changes
    shape = evaluator.outputs.shape
    sizes = stratum_sizes(deletions.strata, len(changes))
    influence = deletions.influence().values
    bias = np.where(sizes > 1, changes * (sizes - 1) / sizes, 0).sum(axis=0)
    se = norm(influence / np.sqrt(sizes * np.maximum(sizes - 1, 1)))
    if evaluator.outputs.non_smooth.any():
        text = (
            "The jackknife misjudges the standard error of a statistic that is not smooth, such as a "
            "quantile. Use rk.boot."
        )
        notes = [*notes, Note(text, serious=True)]
    # The bias multiplies the estimate's own rounding error by the number of units.
    values = evaluator.estimate + changes
    noise = 0 if evaluator.closed_form else rounding_over_se(evaluator.estimate, values, stuck=1.0)
    if noise * len(changes) > MOST_ROUNDING:
        notes = [*notes, ROUNDED]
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

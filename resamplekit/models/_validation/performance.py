"""An interval for a fitted model's performance on new data. The rule is our own: docs/models.md."""

import math
from dataclasses import replace

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import Context, Distribution, Interval, Naming, Request, Row, make_interval
from resamplekit.errors import Note
from resamplekit.result import Run
from resamplekit.statistic import GroupedName

# A mean over the 1 / e of the units that a resample leaves out varies this much more than the estimate.
_LEFT_OUT_SPREAD = math.sqrt(math.e - 1)
_NAMING = Naming(
    "interval",
    "placing the spread of the out-of-bag scores, or of the optimism where that was wider, around "
    "the optimism-corrected value",
    conventional=False,
)
_ROUGH = Note(
    "The confidence interval is for this model's score on new data. It is approximate, and errs on "
    "the optimistic side with few rows or events for each parameter."
)
_OVERFITTED = Note(
    "The out-of-bag score lies outside the interval, a sign of heavy overfitting. The corrected "
    "value and its interval may then be too optimistic; compare .632+ and the out-of-bag score.",
    serious=True,
)
_NO_SPREAD = Note(
    "The scores do not vary, or are not finite, so the interval says nothing.", serious=True
)
_NONE_LEFT_OUT = Note("Without out-of-bag scores, the interval is likely too short.", serious=True)


def performance_interval(
    run: Run,
    corrected: Array,
    names: tuple[str, ...],
    shape: tuple[int, ...],
    request: Request,
    notes: list[Note],
) -> Interval:
    """The run's outputs are the scores on the resample, on the full data and out of bag."""
    scores = run.t.reshape(run.R, 3, -1).T
    rows = [_row(float(c), own, request) for c, own in zip(corrected, scores, strict=True)]
    general = [*notes, *request.notes, _ROUGH]
    needed = math.ceil(2 / (1 - request.level) - 1 - 1e-6)
    if needed > run.R:
        text = f"The interval is too short: at this level it needs R of at least {needed:,}, not {run.R:,}."
        general.append(
            Note(
                text,
                serious=True,
                fact="There were too few resamples for this level, so the interval is too short.",
            )
        )
    titles = tuple(run.wording.default(GroupedName("", name)) for name in names)
    context = replace(Context.of(run, _NAMING), general=tuple(general), titles=titles)
    return make_interval("validation", request.level, names, shape, rows, context)


def _row(corrected: float, scores: Array, request: Request) -> Row:
    if not math.isfinite(corrected):
        return Row(corrected, math.nan, math.nan, notes=(_NO_SPREAD,))
    own, full, left_out = scores
    with np.errstate(invalid="ignore"):
        gaps = own - full
    gaps = gaps[np.isfinite(gaps)]
    unseen = left_out[np.isfinite(left_out)]
    spreads = [v - v.mean() for v in (gaps, unseen / _LEFT_OUT_SPREAD) if len(v) > 1]
    if not spreads:
        return Row(corrected, math.nan, math.nan, notes=(_NO_SPREAD,))
    distributions = [Distribution.of(0, spread, "standard") for spread in spreads]
    tail = (1 - request.level) / 2
    below = min(each.quantile(tail) for each in distributions)
    above = max(each.quantile(1 - tail) for each in distributions)
    # The score's range is unknown, so the limits keep to values that it has been seen to take.
    seen = np.append(scores[np.isfinite(scores)], corrected)
    low, high = (corrected + np.array([below, above])).clip(seen.min(), seen.max()).tolist()
    notes = _about_limits(low, high, unseen)
    return Row(corrected, low, high, n_used=len(gaps), notes=notes)


def _about_limits(low: float, high: float, unseen: Array) -> tuple[Note, ...]:
    if math.isclose(low, high, rel_tol=1e-12):
        return (_NO_SPREAD,)
    if len(unseen) < 2:
        return (_NONE_LEFT_OUT,)
    return () if low <= unseen.mean() <= high else (_OVERFITTED,)

"""Any method's intervals at one raised level, so that they hold together. The rule is our own."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._distribution import distributions_of
from resamplekit.ci._interval import Interval
from resamplekit.ci._joint.familywise import each_miss
from resamplekit.ci._recipe import Request
from resamplekit.errors import Note
from resamplekit.result import Run
from resamplekit.text import last_place, percent, to_place

_MOST_CORRELATED = 1000  # Outputs. Past it, Bonferroni's level serves.


def jointly(
    run: Run, makers: Sequence[Callable[[Request], Interval]], requests: Sequence[Request]
) -> list[Interval]:
    """Each method's intervals for each request, whose level is that of all outputs together."""
    raised = {request: replace(request, level=_each_level(run, request)) for request in requests}
    levels = " and ".join(
        f"{_rounded(each.level)} for a joint {percent(request.level)}"
        for request, each in raised.items()
    )
    remark = (
        f"To make them simultaneous over {len(run.names):,} outputs, each was computed at a level "
        f"of {levels}, which allows for the correlation of the replicates."
    )
    remarks = (remark,) * (len(run.names) > 1)
    return [
        _as_joint(make(each), request, remarks)
        for request, each in raised.items()
        for make in makers
    ]


def _each_level(run: Run, request: Request) -> float:
    outputs, miss = _can_miss(run), 1 - request.level
    if len(outputs) < 2:
        return request.level
    if len(outputs) > _MOST_CORRELATED:
        return 1 - miss / len(outputs)
    two_sided = request.alternative == "two-sided"

    def largest(draws: Array) -> Array:
        return (np.abs(draws) if two_sided else draws).max(axis=0)

    return 1 - each_miss(_correlation(run, outputs), largest, len(outputs), miss, 1 + two_sided)


def _can_miss(run: Run) -> list[int]:
    """A constant output counts if its range is bounded: an accuracy of 1 is still an estimate."""
    pairs = enumerate(zip(distributions_of(run), run.outputs.facts, strict=True))
    return [
        j
        for j, (dist, facts) in pairs
        if dist.usable and (not dist.constant or math.isfinite(facts.range[1] - facts.range[0]))
    ]


def _correlation(run: Run, outputs: list[int]) -> Array:
    """What is NaN or constant counts as independent of the other outputs."""
    scores, distributions = np.zeros((len(outputs), run.R)), distributions_of(run)
    for row, j in zip(scores, outputs, strict=True):
        values = run.reference.t[:, j]
        known = ~np.isnan(values)
        if distributions[j].constant:
            continue
        by_rank = run.traits.shows_shape or np.isinf(values).any()
        own = _normal_scores(values[known]) if by_rank else values[known]
        if (spread := own.std()) > 0:
            row[known] = (own - own.mean()) / spread
    correlation = scores @ scores.T / run.R
    np.fill_diagonal(correlation, 1)
    return correlation


def _normal_scores(values: Array) -> Array:
    """Ranks put outputs of any shape on one scale. Ties share their middle rank."""
    from scipy.special import ndtri

    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ndtri((counts.cumsum() - counts / 2) / len(values))[place]


def _rounded(level: float) -> str:
    return to_place(100 * level, min(last_place(100 * (1 - level)), -1)) + "%"


def _as_joint(interval: Interval, request: Request, remarks: tuple[str, ...]) -> Interval:
    context, count = interval._context, len(interval.names)
    naming = replace(
        context.naming, label=f"simultaneous {context.naming.label}", simultaneous=True
    )
    note = Note(
        f"To hold for all {count:,} outputs together, each is at {_rounded(interval.level)}."
    )
    general = (*request.notes, *[note] * (count > 1), *context.general)
    context = replace(context, naming=naming, general=general, remarks=context.remarks + remarks)
    if count > 1:  # Even an exact method's level has come from the replicates.
        context = replace(context, namings=tuple(replace(n, seeded=True) for n in context.namings))
    return replace(interval, level=float(request.level), _context=context)

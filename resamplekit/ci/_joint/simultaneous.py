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
        f"To make them simultaneous over {len(run.names):,} estimates, each was computed at a level "
        f"of {levels}, which allows for the correlation of the replicates."
    )
    return [
        _as_joint(make(each), request, remark)
        for request, each in raised.items()
        for make in makers
    ]


def _each_level(run: Run, request: Request) -> float:
    """The level that each output needs."""
    outputs = _can_miss(run)
    miss = 1 - request.level
    if len(outputs) < 2:
        return request.level
    if len(outputs) > _MOST_CORRELATED:
        return 1 - miss / len(outputs)
    sides = 2 if request.alternative == "two-sided" else 1

    def largest(draws: Array) -> Array:
        return (np.abs(draws) if sides == 2 else draws).max(axis=0)

    return 1 - each_miss(_correlation(run, outputs), largest, len(outputs), miss, sides)


def _can_miss(run: Run) -> list[int]:
    """A constant output counts if its range is bounded: an accuracy of 1 is still an estimate."""
    outputs = []
    for j, dist in enumerate(distributions_of(run)):
        low, high = run.outputs.facts[j].range
        if dist.varies or (dist.usable and math.isfinite(high - low)):
            outputs.append(j)
    return outputs


def _correlation(run: Run, outputs: list[int]) -> Array:
    """What is NaN or constant counts as independent of the other outputs."""
    scores = np.zeros((len(outputs), run.R))
    distributions = distributions_of(run)
    for row, j in zip(scores, outputs, strict=True):
        values = run.reference.t[:, j]
        known = ~np.isnan(values)
        if distributions[j].constant:
            continue
        by_rank = run.traits.shows_shape or np.isinf(values).any()
        own = _normal_scores(values[known]) if by_rank else values[known]
        spread = own.std()
        if spread > 0:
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


def _as_joint(interval: Interval, request: Request, remark: str) -> Interval:
    """The interval at its raised level, labelled with the level that was asked for."""
    context = interval._context
    count = len(interval.names)
    notes = list(request.notes)
    if count > 1:
        text = f"To hold for all {count:,} outputs together, each is at {_rounded(interval.level)}."
        notes.append(Note(text))
        # Even an exact method's level has come from the replicates.
        namings = tuple(replace(naming, seeded=True) for naming in context.namings)
        context = replace(context, namings=namings, remarks=(*context.remarks, remark))
    label = f"simultaneous {context.naming.label}"
    naming = replace(context.naming, label=label, simultaneous=True)
    context = replace(context, naming=naming, general=(*notes, *context.general))
    return replace(interval, level=float(request.level), _context=context)

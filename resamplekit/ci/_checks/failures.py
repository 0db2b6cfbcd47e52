"""Replicates that were dropped: how many, and whether they would have fallen in one tail."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.advice import NoteWithCures
from resamplekit.ci._distribution import Distribution
from resamplekit.errors import Note
from resamplekit.result import Run

Tail = Literal["upper", "lower", "neither"]

HARMLESS_LOSS = 0.0025  # A tenth of one tail of a 95% interval.
_MOST_ELEMENTS = 2**22  # Of the row counts that are drawn again.
_MOST_OUTPUTS = 64
_LEAST_KEPT = 30
_LEAST_SHIFT = 0.5  # In standard deviations of the replicates that were kept.
_BEYOND_CHANCE = 4  # In standard errors.


def about_failures(dist: Distribution, lost_tail: Tail | None) -> list[Note]:
    """`lost_tail` is the output's entry in `lost_tails`, if it has one."""
    if dist.undecided:
        text = (
            f"In {dist.undecided:,} of {dist.size - dist.undecided:,} replicates the value is "
            "undefined, as when neither of two medians is reached. Each was counted against both "
            "limits, which widens the interval. Compare rk.stats.rmst or survival instead."
        )
        return [
            Note(
                text,
                serious=True,
                fact=(
                    f"In {dist.undecided:,} resamples the value was undefined; each counted against "
                    "both limits."
                ),
            )
        ]
    if lost_tail is None:
        advice = "If those resamples lack a class or group, {} keeps it in each."
        return about_dropped(dist, "replicates", advice=advice, cures=("strata",))
    if (
        lost_tail == "neither"
    ):  # They are extreme in another output, which strata would not prevent.
        return about_dropped(dist, "replicates")
    if lost_tail == "upper":
        effect = "above the others, so the upper limit is too low"
    else:
        effect = "below the others, so the lower limit is too high"
    cause = (
        f"The dropped resamples lie {effect} and may be unbounded (for the basic and studentized "
        "intervals, it is the other limit). Use a statistic that is defined in every resample, or an "
        "exact method."
    )
    return about_dropped(dist, "replicates", cause)


def about_dropped(
    dist: Distribution, what: str, cause: str = "", advice: str = "", cures: tuple[str, ...] = ()
) -> list[Note]:
    """Count the dropped values. Only a serious loss gets the `cause` and the advice."""
    if not dist.dropped:
        return []
    total = dist.dropped + dist.size
    share = dist.dropped / total
    reason = "not finite" if dist.convention == "r" else "NaN"
    text = f"{dist.dropped:,} of {total:,} {what} ({share:.1%}) were {reason} and were dropped."
    if share <= HARMLESS_LOSS:
        return [Note(text)]
    text += " The interval describes only the rest."
    undefined = "not finite" if dist.convention == "r" else "undefined"
    value = "the estimate" if what == "replicates" else "the estimate or its standard error"
    fact = f"In {dist.dropped:,} resamples in all ({share:.1%}) {value} was {undefined}; they were excluded."
    if cause:
        text += f" {cause}"
    return [
        NoteWithCures(
            text, serious=True, advice=advice, cures=cures, fact=fact, _excluded=dist.dropped
        )
    ]


def lost_tails(run: Run, distributions: Sequence[Distribution]) -> dict[int, Tail]:
    """For each output with a serious loss, the tail that it lost. Empty if none lost a tail."""
    plan = run.plan
    harmless = HARMLESS_LOSS * run.R
    lossy = [j for j, dist in enumerate(distributions) if dist.dropped > harmless and dist.usable]
    if not lossy or plan is None or not plan.has_weights:
        return {}
    redrawn = min(run.R, _MOST_ELEMENTS // plan.design.n)
    if redrawn <= _LEAST_KEPT:
        return {}
    counts = plan.weights(range(redrawn)).astype(np.float32)
    t = run.t[:redrawn]
    lost = ~np.isfinite(t) if distributions[0].convention == "r" else np.isnan(t)
    tails = {j: _lost_tail(counts, t[:, j], lost[:, j]) for j in lossy[:_MOST_OUTPUTS]}
    if all(tail == "neither" for tail in tails.values()):
        return {}
    return tails


def _lost_tail(counts: Array, t: Array, lost: Array) -> Tail:
    """Score each resample by its likeness to the lost ones, and regress the others on that."""
    kept = ~lost
    size = int(kept.sum())
    if not lost.any() or size < _LEAST_KEPT:
        return "neither"
    ordered = np.sort(t[kept])  # Ranks, since replicates beside failures are often wild.
    ranks = ordered.searchsorted(t[kept]) + ordered.searchsorted(t[kept], "right")
    if not ranks.std() > 0:
        return "neither"
    # For each row, its mean count in the lost resamples less that in the others.
    direction = (lost / lost.sum() - kept / size).astype(np.float32) @ counts
    # Cubes pick out the few rows that matter from the noise in all the others.
    for score in (counts @ direction**3, counts @ direction):
        spread = score[kept].std()
        if not spread > 0:
            continue
        correlation = np.corrcoef(score[kept], ranks)[0, 1]
        shift = correlation * (score[lost].mean() - score[kept].mean()) / spread
        if abs(correlation) * math.sqrt(size) > _BEYOND_CHANCE and abs(shift) > _LEAST_SHIFT:
            return "upper" if shift > 0 else "lower"
    return "neither"

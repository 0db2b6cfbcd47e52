"""Whether the replicates that were dropped would have fallen in one tail."""

import math
from collections.abc import Sequence

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.replicates import HARMLESS_LOSS
from resamplekit.ci._distribution import Distribution
from resamplekit.result import Run

_MOST_CELLS, _MOST_OUTPUTS, _LEAST_KEPT = 2**22, 64, 30
_LEAST_SHIFT, _BEYOND_CHANCE = 0.5, 4  # In standard errors.


def lost_sides(run: Run, distributions: Sequence[Distribution]) -> dict[int, int]:
    """By output: 1 if a serious loss lies above the rest, -1 if below, else 0. Empty if all are 0."""
    plan, most = run.plan, HARMLESS_LOSS * run.R
    lossy = [j for j, dist in enumerate(distributions) if dist.dropped > most and dist.usable]
    if not lossy or plan is None or not plan.has_weights:
        return {}
    if (count := min(run.R, _MOST_CELLS // plan.design.n)) <= _LEAST_KEPT:
        return {}
    counts, t = plan.weights(range(count)).astype(np.float32), run.t[:count]
    lost = ~np.isfinite(t) if distributions[0].convention == "r" else np.isnan(t)
    sides = {j: _side(counts, t[:, j], lost[:, j]) for j in lossy[:_MOST_OUTPUTS]}
    return sides if any(sides.values()) else {}


def _side(counts: Array, t: Array, lost: Array) -> int:
    """Score each resample by its likeness to the lost ones, and regress the others on that."""
    kept = ~lost
    if not lost.any() or (size := int(kept.sum())) < _LEAST_KEPT:
        return 0
    ordered = np.sort(t[kept])  # Ranks, since replicates beside failures are often wild.
    ranks = ordered.searchsorted(t[kept]) + ordered.searchsorted(t[kept], "right")
    direction = (lost / lost.sum() - kept / size).astype(np.float32) @ counts
    # Cubes pick out the few rows that matter from the noise in all the others.
    for score in (counts @ direction**3, counts @ direction):
        if not (spread := score[kept].std()) > 0 or not ranks.std() > 0:
            continue
        r = np.corrcoef(score[kept], ranks)[0, 1]
        shift = r * (score[lost].mean() - score[kept].mean()) / spread
        if abs(r) * math.sqrt(size) > _BEYOND_CHANCE and abs(shift) > _LEAST_SHIFT:
            return 1 if shift > 0 else -1
    return 0

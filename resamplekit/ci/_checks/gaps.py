"""A gap between extremes, or a distance: it cannot cross 0, and noise pushes it away from there."""

import math

from resamplekit.ci._distribution import Distribution
from resamplekit.errors import Note, held_warnings
from resamplekit.result import Run

_LEAST_REPLICATES = 99  # Fewer cannot show that they never cross 0.
_MOST_BEYOND = 0.58  # The share of replicates that may lie farther from 0 than the estimate.
_LEAST_SKEWNESS = 0.1  # Away from 0.
_SKEWNESS_OF_A_SQUARE = 0.35
_WITHIN_REACH_OF_ONE = 0.35  # For the largest replicate.
# In standard errors:
_NEAR_ZERO = 3.4
_NEAR_ZERO_FOR_A_SQUARE = 1.8
_LARGE_BIAS = 0.5

_GAP = Note(
    "The replicates never cross 0 and are biased away from it, as for a gap between extremes "
    "(largest minus smallest) or a distance. Such a statistic is not smooth at ties, so the interval "
    "tends to exclude 0 even where that is the true value. Use rk.ci.band on the signed differences, "
    "or a permutation test.",
    serious=True,
    fact=(
        "The estimate is a distance, whose interval tends to exclude 0 even if that is "
        "the true value."
    ),
)


def about_gap(run: Run, output: int, dist: Distribution) -> list[Note]:
    if run.traits.target == "corrected":  # Such replicates lean away from the estimate on purpose.
        return []
    facts = run.outputs.facts[output]
    is_near_top = facts.range[1] - dist.t0 < dist.t0
    if facts.smooth or is_near_top or not _has_shape_of_a_gap(dist):
        return []
    if _is_square_clear_of_zero(dist) and _is_curved(run, output, dist):
        return []
    return [_GAP]


def _has_shape_of_a_gap(dist: Distribution) -> bool:
    """Skewness alone, as of a ratio, leaves about half of the replicates beyond the estimate."""
    low, high = dist.range
    if low < 0 < high or dist.size < _LEAST_REPLICATES:
        return False
    bias, se, skewness, _ = dist.moments
    relative_bias = abs(bias) / se
    if math.isnan(relative_bias):  # Some replicates are infinite.
        return False
    near_zero = _NEAR_ZERO
    if relative_bias > _LARGE_BIAS:
        near_zero += 2 * relative_bias
    if not abs(dist.t0) / se < near_zero:
        return False
    if abs(skewness) > 0.25 + 0.6 * relative_bias:  # As for a reciprocal, or a small sample's IQR.
        return False
    outward_skewness = skewness if low >= 0 else -skewness
    if outward_skewness < _LEAST_SKEWNESS - 1.5 * math.sqrt(6 / dist.size):
        return False
    below, tied = dist.below_and_tied
    nearer_zero = below if low >= 0 else dist.size - below - tied
    beyond = 1 - (nearer_zero + tied / 2) / dist.size
    by_chance = 0.5 + 1.5 / math.sqrt(dist.size)
    return beyond > max(_MOST_BEYOND, by_chance)


def _is_square_clear_of_zero(dist: Distribution) -> bool:
    """A square, such as R squared, leaves 0 behind in half as many standard errors as a distance.

    It is more skewed than one, unless a bound at 1 holds it back.
    """
    _, se, skewness, _ = dist.moments
    if abs(dist.t0) <= _NEAR_ZERO_FOR_A_SQUARE * se:
        return False
    return abs(skewness) > _SKEWNESS_OF_A_SQUARE or _WITHIN_REACH_OF_ONE < dist.range[1] <= 1


def _is_curved(run: Run, output: int, dist: Distribution) -> bool:
    """Whether the jackknife finds the same bias, as for a smooth statistic such as R squared.

    Deleting one unit seldom changes which group is the largest, so it misses the bias of a gap.
    """
    if run.jackknife is None or run.plan is None or run.plan.size > run.R:  # It would cost more.
        return False
    if run.outputs.facts[output].smooth is False:
        return False
    try:
        with held_warnings():
            jackknife = run.jackknife()
    except Exception:  # An interval that needs no jackknife must not fail for the sake of a check.
        return False
    changes = jackknife.changes[:, output]
    bias = changes.sum() if jackknife.counts is None else jackknife.counts @ changes
    return bool(0.5 < bias / dist.moments.bias < 2)

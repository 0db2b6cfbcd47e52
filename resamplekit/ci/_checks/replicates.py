"""What the shape of one output's replicates says against the bootstrap."""

import math
from itertools import pairwise

from resamplekit.ci._checks.failures import Tail, about_failures
from resamplekit.ci._checks.gaps import about_gap
from resamplekit.ci._distribution import Distribution
from resamplekit.errors import Note
from resamplekit.result import Run

_FEW_ATOMS = 7
_VERY_FEW_ATOMS = 3
_MOST_BIAS = 0.5  # In standard errors. At this, a 95% percentile interval covers about 83%.
_MOST_TIED = 0.15  # Of subsamples, at an extreme. For a maximum, that share is m / n.

_NAN_ESTIMATE = Note(
    "The estimate is NaN, so it has no interval. Check the statistic.",
    serious=True,
    fact="The estimate is undefined.",
)
_CONSTANT = Note(
    "All replicates are equal, so the interval has zero width. That is not certainty: "
    "these data cannot show how the statistic varies. Use an exact method, or more data.",
    serious=True,
    fact="Every resample gave the same value, so the interval understates the uncertainty.",
)
_SOME_INFINITE = Note("Some replicates are infinite; they were kept when taking quantiles.")
_SIGN_FLIPS = Note(
    "The replicates split between the estimate and its negative. That looks like sign flips, as "
    "of an eigenvector or a loading, and makes the interval meaningless. Align the sign in the "
    "statistic: v * np.sign(v @ v0), with v0 from the full data. For a difference, fix the order of "
    "the groups instead.",
    serious=True,
    fact="The sign of the estimate flipped between resamples, so the interval is unreliable.",
)


class ModerateBias(Note):
    """A note on a bias of under one standard error, which the studentized interval allows for."""


def about_replicates(
    run: Run, output: int, dist: Distribution, lost_tail: Tail | None
) -> list[Note]:
    """`lost_tail` is where the dropped replicates would have fallen, if that is known."""
    if math.isnan(dist.t0):
        return [_NAN_ESTIMATE]
    return [*about_failures(dist, lost_tail), *_about_shape(run, output, dist)]


def _about_shape(run: Run, output: int, dist: Distribution) -> list[Note]:
    if not dist.usable:
        cure = "The estimate is infinite." if math.isinf(dist.t0) else "Raise R."
        text = f"There are under two usable replicates, so there is no interval. {cure}"
        return [
            Note(
                text,
                serious=True,
                fact="Too few resamples gave a value for there to be an interval.",
            )
        ]
    if dist.unreached:  # The statistic has said so; it is no extreme of the data.
        return []
    if dist.constant:
        return [_CONSTANT]
    traits = None if dist.reference is None else dist.reference.traits
    if traits is not None and not traits.shows_shape:
        return []
    # A contrast or a built-in statistic has no arbitrary sign, though few clusters may split it so.
    may_flip = run.names[output] not in run.parents and run.outputs.facts[output].smooth is None
    if may_flip and _flips_sign(dist):
        return [_SIGN_FLIPS]

    notes = []
    if dist.one_sided:
        # Subsamples of an extreme should all fall on one side, so that is no bias and no gap.
        if traits is not None and traits.rate is not None:
            return [*_about_subsampled_extreme(dist, traits.rate), *_about_atoms(dist)]
        notes += _about_extreme(dist)
    if not dist.finite:
        notes.append(_SOME_INFINITE)
    return [*notes, *_about_atoms(dist), *about_gap(run, output, dist), *_about_bias(dist)]


def about_boundary(dist: Distribution) -> list[Note]:
    """For replicates that vary. An infinite estimate has a note of its own."""
    return _about_extreme(dist) if dist.one_sided and math.isfinite(dist.t0) else []


def _about_extreme(dist: Distribution) -> list[Note]:
    below, _ = dist.below_and_tied
    text = (
        f"No replicate is {'above' if below else 'below'} the estimate. The bootstrap is "
        "unreliable for extremes, such as a minimum or a value at the edge of its range. For a "
        "minimum or maximum, use scheme=rk.schemes.Subsample(m, rate=1); otherwise an exact "
        "method, or one based on a model's likelihood."
    )
    return [
        Note(
            text,
            serious=True,
            fact=(
                f"No resample gave a value {'above' if below else 'below'} the estimate, so the "
                "interval is unreliable."
            ),
        )
    ]


def _about_subsampled_extreme(dist: Distribution, rate: float) -> list[Note]:
    notes = []
    _, tied = dist.below_and_tied
    if tied / dist.size > _MOST_TIED:
        text = (
            f"{tied / dist.size:.0%} of the subsamples give the estimate itself, so they show too "
            "little of how it varies. Lower m or, if the extreme value is tied in the data, use an "
            "exact method."
        )
        notes.append(Note(text, serious=True))
    if rate == 0.5:
        text = (
            "The subsamples all fall on one side of the estimate, as for a minimum or maximum. "
            "Those usually need rate=1; at the default of 0.5 the interval is then too wide."
        )
        notes.append(Note(text))
    return notes


def _flips_sign(dist: Distribution) -> bool:
    """Whether a tight cluster of replicates mirrors the estimate, with few in between."""
    size = abs(dist.t0)
    if not 0 < size < math.inf:
        return False
    low, high = dist.range
    farthest_opposite = -low if dist.t0 > 0 else high
    if farthest_opposite <= size / 2:
        return False
    start, stop = dist.values.searchsorted([-size / 2, size / 2]).tolist()
    flipped = dist.values[:start] if dist.t0 > 0 else dist.values[stop:]
    between = stop - start
    if len(flipped) < max(5, 2 * between):
        return False
    quarter = len(flipped) // 4
    near, far = sorted(abs(float(flipped[j])) for j in (quarter, -1 - quarter))
    if not near < far - dist.tolerance:  # A discrete statistic that takes both signs.
        return False
    return near > 0.6 * size and far < 1.4 * size


def _about_atoms(dist: Distribution) -> list[Note]:
    if dist.size < 5 * _FEW_ATOMS:
        return []
    # An atom with a large share would show twice among these, which saves counting.
    marks = dist.values[:: dist.size // (2 * _FEW_ATOMS)].tolist()
    if all(b > a + dist.tolerance for a, b in pairwise(marks)):
        return []
    if dist.atoms >= _FEW_ATOMS:
        return []
    text = (
        f"The replicates are concentrated on a few values (about {max(2, round(dist.atoms))}), so "
        "the limits move in jumps and the confidence level is only approximate. Prefer an exact "
        "method, or more data."
    )
    return [
        Note(
            text,
            serious=dist.atoms < _VERY_FEW_ATOMS,
            fact="The resamples gave few distinct values, so the confidence level is only approximate.",
        )
    ]


def _about_bias(dist: Distribution) -> list[Note]:
    bias, se, _, _ = dist.moments
    allowed = se * (_MOST_BIAS + 3 / math.sqrt(dist.size))  # With three Monte Carlo errors.
    if not 0 < allowed < abs(bias):
        return []
    text = (
        f"The bias is large: the replicates lie {abs(bias) / se:.1f} standard errors "
        f"{'above' if bias > 0 else 'below'} the estimate on average. Percentile intervals mislead "
        "then, and bias corrections are only approximate. Check that the statistic takes all its "
        "rows from its argument; then compare methods, or check them with rk.coverage."
    )
    kind = ModerateBias if abs(bias) < se else Note
    return [
        kind(
            text,
            serious=True,
            fact=f"The bootstrap estimate of bias is {abs(bias) / se:.1f} standard errors "
            f"{'upward' if bias > 0 else 'downward'}.",
        )
    ]

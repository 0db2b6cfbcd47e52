"""Signs that a bootstrap should not be trusted, in plain words. See docs/intervals.md."""

import math
from itertools import pairwise

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._checks.advice import Doubt
from resamplekit.ci._distribution import Distribution, Limit
from resamplekit.errors import Note
from resamplekit.schemes import Plan

HARMLESS_LOSS = 0.0025  # A tenth of one tail of a 95% interval.
_FEW_ATOMS, _VERY_FEW_ATOMS = 7, 3
_MOST_BIAS = 0.5  # In standard errors. At this, a 95% percentile interval covers about 83%.
_MOST_ACCELERATION = 0.1  # It cannot pass 1/6.
_LEAST_LEFT = 0.25  # Of the variance, without the most influential unit.
_MOST_BEYOND, _NEAR_ZERO = 0.58, 3.4  # A share of the replicates; standard errors.
_MOST_TIED = 0.15  # Of subsamples, at an extreme. For a maximum, that share is m / n.
_EDGES = (-1, 0, 1, 100)
_AT_EXTREME = "A limit is the most extreme replicate, so the interval is too short."
_UNBOUNDED = (
    "The interval is unbounded, or reaches the end of its scale, because some replicates are "
    "infinite or have a standard error of zero. It needs more data."
)
AT_EDGE = Note(
    "A limit left the range of the transform, so it was set to the edge of that range. The data "
    "do not bound the value on that side."
)
CANNOT_BOUND = Note("A limit is infinite: these data cannot bound the value there, at this level.")
_SIGN_FLIPS = Note(
    "The replicates split between the estimate and its negative. That looks like sign flips, as "
    "of an eigenvector or a loading, and makes the interval meaningless. Align the sign in the "
    "statistic: v * np.sign(v @ v0), with v0 from the full data. For a difference, fix the order of "
    "the groups instead.",
    serious=True,
)
_GAP = Note(
    "The replicates never cross 0 and lean away from it, as for a gap between extremes (largest "
    "minus smallest) or a distance. Such a statistic is not smooth at ties, so the interval tends "
    "to exclude 0 even where that is the truth. Use rk.ci.band on the signed differences, or a "
    "permutation test.",
    serious=True,
)


class TooFew(Note):
    """A note that more replicates would remove."""


def about_replicates(dist: Distribution, lost_side: int | None = None) -> list[Note]:
    if math.isnan(dist.t0):
        return [Note("The estimate is NaN, so it has no interval. Check the statistic.", True)]
    notes = about_failures(dist, lost_side)
    if not dist.usable:
        cure = "The estimate is infinite." if math.isinf(dist.t0) else "Raise R."
        return [
            *notes,
            Note(f"There are under two usable replicates, so no interval. {cure}", True),
        ]
    if dist.unreached:  # The statistic has said so; it is no extreme of the data.
        return notes
    if dist.constant:
        text = (
            "All replicates are equal, so the interval has zero width. That is not certainty: "
            "these data cannot show how the statistic varies. Use an exact method, or more data."
        )
        return [*notes, Note(text, serious=True)]
    if dist.reference is not None and not dist.reference.traits.shows_shape:
        return notes
    if _flips_sign(dist):
        return [*notes, _SIGN_FLIPS]
    below, tied = dist.below_and_tied
    if below == 0 or below + tied == dist.size:
        if dist.reference is not None and (rate := dist.reference.traits.rate) is not None:
            return [*notes, *_about_subsampled_edge(dist, rate), *_about_atoms(dist)]
        text = (
            f"No replicate is {'above' if below else 'below'} the estimate. The bootstrap is "
            "unreliable for extremes, such as a minimum or a value at the edge of its range. For a "
            "minimum or maximum, use scheme=rk.schemes.Subsample(m, rate=1); otherwise an exact "
            "method, or one based on a model's likelihood."
        )
        notes.append(Note(text, serious=True))
    if any(map(math.isinf, dist.range)):
        notes.append(Note("Some replicates are infinite; they were kept in the ordering."))
    return [*notes, *_about_atoms(dist), *_about_gap(dist), *_about_bias(dist)]


def _about_subsampled_edge(dist: Distribution, rate: float) -> list[Note]:
    """Subsamples of an extreme should all fall on one side, so that is no bias and no gap."""
    notes = []
    if (tied := dist.below_and_tied[1] / dist.size) > _MOST_TIED:
        text = (
            f"{tied:.0%} of the subsamples give the estimate itself, so they show too little of how "
            "it varies. Lower m or, if the data are tied at their edge, use an exact method."
        )
        notes.append(Note(text, serious=True))
    if rate == 0.5:
        text = (
            "The subsamples all fall on one side of the estimate, as for a minimum or maximum. "
            "Those usually need rate=1; at the default of 0.5 the interval is then too wide."
        )
        notes.append(Note(text))
    return notes


def about_failures(dist: Distribution, side: int | None) -> list[Note]:
    if dist.undecided:
        text = (
            f"In {dist.undecided:,} of {dist.size - dist.undecided:,} replicates the value is "
            "undefined, as when neither of two medians is reached. Each was counted against both "
            "limits, which widens the interval. Compare rk.stats.rmst or survival instead."
        )
        return [Note(text, serious=True)]
    if side == 0:  # They are extreme in another output, which strata would not prevent.
        return about_dropped(dist, "replicates")
    if side is None:
        advice = "If those resamples lack a class or group, {} keeps it in each."
        return about_dropped(dist, "replicates", "", advice, ("strata",))
    where, limit, way = ("above", "upper", "low") if side > 0 else ("below", "lower", "high")
    cause = (
        f" The dropped resamples lie {where} the others, so the {limit} limit is too {way} and may "
        "be unbounded (a method that mirrors the replicates is short on the other side). Use a "
        "statistic that is defined in every resample, or an exact method."
    )
    return about_dropped(dist, "replicates", cause)


def _flips_sign(dist: Distribution) -> bool:
    """Whether a tight cluster of replicates mirrors the estimate, with few in between."""
    size, (low, high) = abs(dist.t0), dist.range
    if not (0 < size < math.inf and (low < -size / 2 if dist.t0 > 0 else high > size / 2)):
        return False
    start, stop = dist.values.searchsorted([-size / 2, size / 2]).tolist()
    flipped = dist.values[:start] if dist.t0 > 0 else dist.values[stop:]
    if len(flipped) < max(5, 2 * (stop - start)):
        return False
    quarter = len(flipped) // 4
    near, far = sorted(abs(float(flipped[j])) for j in (quarter, -1 - quarter))
    # One repeated value is a discrete statistic that takes both signs.
    return 0.6 * size < near < far - dist.tolerance and far < 1.4 * size


def _about_gap(dist: Distribution) -> list[Note]:
    """Skewness alone, as of a ratio, leaves about half of the replicates beyond the estimate."""
    (low, high), (below, tied) = dist.range, dist.below_and_tied
    bias, se, skewness, _ = dist.moments
    lean = abs(bias) / se
    near_zero = abs(dist.t0) / se < _NEAR_ZERO + 2 * lean * (lean > _MOST_BIAS)
    long_tailed = abs(skewness) > 0.25 + 0.6 * lean  # As for a reciprocal, or a small sample's IQR.
    if low < 0 < high or not near_zero or long_tailed:
        return []
    inside = below if low >= 0 else dist.size - below - tied
    beyond = 1 - (inside + tied / 2) / dist.size
    return [_GAP] if beyond > max(_MOST_BEYOND, 0.5 + 1.5 / math.sqrt(dist.size)) else []


def _about_atoms(dist: Distribution) -> list[Note]:
    if dist.size < 5 * _FEW_ATOMS:
        return []
    # An atom with a large share would show twice among these, which saves counting.
    marks = dist.values[:: dist.size // (2 * _FEW_ATOMS)].tolist()
    if all(b > a + dist.tolerance for a, b in pairwise(marks)) or dist.atoms >= _FEW_ATOMS:
        return []
    text = (
        f"The replicates pile up on a few values (about {max(2, round(dist.atoms))}), so the limits "
        "move in jumps and the level is only rough. Prefer an exact method, or more data."
    )
    return [Note(text, serious=dist.atoms < _VERY_FEW_ATOMS)]


def _about_bias(dist: Distribution) -> list[Note]:
    bias, se = dist.moments[:2]
    if not abs(bias) > se * (_MOST_BIAS + 3 / math.sqrt(dist.size)) > 0:  # Beyond chance.
        return []
    text = (
        f"The bias is large: the replicates lie {abs(bias) / se:.1f} standard errors "
        f"{'above' if bias > 0 else 'below'} the estimate on average. Percentile intervals mislead "
        "then, and corrections are rough. Check that the statistic takes all its rows from its "
        "argument; then compare methods, or check them with rk.coverage."
    )
    return [Note(text, serious=True)]


def about_influence(
    values: Array, plan: Plan | None, grouped: bool = False, counts: Array | None = None
) -> list[Note]:
    """Warn if one unit has most of the variance. `values` add up to zero; their squares, to that."""
    n, top = len(values) if counts is None else int(counts.sum()), int(np.abs(values).argmax())
    if n < 4 or not 0 < abs(values[top]) < math.inf:
        return []
    scaled = values / values[top]
    left = 1 - n / (n - 1) / float(
        scaled @ (scaled if counts is None else counts * scaled)
    )  # The share that remains without that unit.
    # In small samples one unit often stands out by chance. These bounds keep normal data quiet
    # for a standard deviation, and for a mean.
    if left >= min(_LEAST_LEFT, n / 250, (0.002 / n) ** (2 / (n - 2))):
        return []
    unit = "cluster" if plan and plan.design.clusters is not None else "row"
    which = f"group of {unit}s" if grouped else f"{unit} (number {top}, counting from 0)"
    text = (
        f"One {which} dominates: it accounts for {min(1 - left, 1):.0%} of the variance, so the "
        "interval hinges on it. Check that observation."
    )
    return [Doubt(text, True, "See {}.", ("plot",))]


def about_acceleration(a: float) -> list[Note]:
    if not abs(a) > _MOST_ACCELERATION:
        return []
    text = (
        f"The acceleration is large ({a:.2f}): the statistic is very skewed at this sample size, "
        "and the interval is likely too short on one side."
    )
    return [Doubt(text, False, "Compare with {}.", ("studentized",))]


def about_dropped(
    dist: Distribution, what: str, cause: str = "", advice: str = "", cures: tuple[str, ...] = ()
) -> list[Note]:
    if not dist.dropped:
        return []
    total = dist.dropped + dist.size
    share = dist.dropped / total
    reason = "not finite" if dist.convention == "r" else "NaN"
    text = f"{dist.dropped:,} of {total:,} {what} ({share:.1%}) were {reason} and were dropped."
    if share <= HARMLESS_LOSS:
        return [Note(text)]
    return [Doubt(f"{text} The interval describes only the rest.{cause}", True, advice, cures)]


def about_tails(limits: list[Limit], used: int, R: int) -> list[Note]:
    """Warn if a limit lies beyond the reach of the replicates."""
    tails = [min(q, 1 - q) for limit in limits if (q := limit.quantile) is not None]
    if not tails or (used + 1) * min(tails) >= 1 - 1e-9:
        return []
    if min(tails) < 1e-7:
        return [
            Doubt(f"{_AT_EXTREME} No practical R reaches it.", True, "Try {}.", ("studentized",))
        ]
    needed = math.ceil((1 / min(tails) - 1) * R / used - 1e-6)
    text = f"It needs R of at least {needed:,}, and about {25 * (needed + 1):,} to be stable."
    return [TooFew(f"{_AT_EXTREME} {text}", True)]


def about_reach(limits: list[Limit], dist: Distribution | None) -> list[Note]:
    """Note limits that are unbounded, or that the statistic may be unable to take."""
    values = [limit.value for limit in limits if limit.note not in (AT_EDGE, CANNOT_BOUND)]
    if any(map(math.isnan, values)):
        return [Doubt("A limit is undefined for these data.", True, "Try {}.", ("percentile",))]
    if any(map(math.isinf, values)):
        return [unbounded(dist)]
    if dist is not None and any(_passes_an_edge(value, dist) for value in values):
        text = (
            "A limit lies outside the range of the replicates, and may be a value that the "
            "statistic cannot take. It was not clipped."
        )
        return [Doubt(text, False, "To keep limits in range, use {}.", ("bca", "transform"))]
    return []


def unbounded(dist: Distribution | None) -> Note:
    """BCa's limits are replicates, so it is a cure only where those are finite."""
    finite = dist is not None and all(map(math.isfinite, dist.range))
    return Doubt(_UNBOUNDED, False, "For finite limits, use {}.", ("bca",) * finite)


def _passes_an_edge(value: float, dist: Distribution) -> bool:
    """Whether a limit lies past the replicates, and past a usual bound or a pile of them."""
    (low, high), slack, inner = dist.range, dist.tolerance, max(2, dist.size // 50)
    if low - slack <= value <= high + slack:
        return False
    if value < low:
        piled = dist.values[min(inner, dist.size - 1)] <= low + slack
        return piled or any(value < edge <= low + slack for edge in _EDGES)
    piled = dist.values[-min(inner + 1, dist.size)] >= high - slack
    return piled or any(high - slack <= edge < value for edge in _EDGES)

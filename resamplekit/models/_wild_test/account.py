"""What is said of a wild test: its notes, and its sentences for the methods text."""

from collections.abc import Iterator

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.models._wild_test.algebra import Curves, Draws
from resamplekit.models._wild_test.clusters import Clustering
from resamplekit.models._wild_test.inversion import Limits, Tail

_FEW_TREATED = 3  # Our own rule.
_MANY_DROPPED = 0.05
_SUMMED = (
    "two-way variance was not positive, so the sum of the two one-way variances, which is larger, "
    "was used in the data and in every draw."
)


def title(clustering: Clustering, draws: Draws, alternative: str) -> str:
    name = f"{_method(clustering).capitalize()} test"
    if alternative != "two-sided":
        name += f", one-sided ({alternative})"
    setting = f"{name}; {draws.weights.title()} weights"
    if draws.exact:
        return f"{setting}; all {draws.count:,} patterns"
    return f"{setting}; R = {draws.count:,}; seed {draws.seed}"


def _method(clustering: Clustering) -> str:
    return "wild cluster bootstrap-t" if clustering.clustered else "wild bootstrap-t"


def sentences(
    clustering: Clustering, draws: Draws, alternative: str, level: float, summed: list[str]
) -> Iterator[str]:
    sides = "Symmetric two-sided" if alternative == "two-sided" else f"One-sided ({alternative})"
    source = "Cameron, Gelbach and Miller 2008" if clustering.clustered else "Liu 1988"
    weights = "Webb weights (Webb 2023)" if draws.weights == "webb" else "Rademacher weights"
    count = f"all {draws.count:,} patterns" if draws.exact else f"{draws.count:,} draws"
    yield (
        f"{sides} p-values are from the {_method(clustering)} with the null hypothesis imposed "
        f"({source}; Roodman et al. 2019), using {count} of {weights} for {draws.units:,} "
        f"{clustering.unit_name}."
    )
    if clustering.two_way:
        yield two_ways(clustering)
        yield "Draws whose variance was not positive were left out."
    else:
        kind = "cluster-robust" if clustering.clustered else "heteroskedasticity-robust (HC1)"
        yield f"The t statistics used {kind} standard errors."
    if summed:
        yield f"For {', '.join(summed)}, the {_SUMMED}"
    yield f"The {100 * level:g}% confidence limits were found by inverting the test on the same draws."


def two_ways(clustering: Clustering) -> str:
    place = ("first", "second")[clustering.weighted]
    return (
        f"Standard errors are clustered in two ways. The weights go to the {place} "
        f"variable's {clustering.counts[0]:,} clusters; the other has {clustering.counts[1]:,}."
    )


def about_variance(curves: Curves, clustering: Clustering, tail: Tail) -> Iterator[Note]:
    if clustering.two_way and not curves.subtracts:
        yield Note(f"The {_SUMMED}", serious=True)
    count = curves.numbers.shape[1]
    dropped = count - tail.used
    if dropped:
        text = f"{dropped:,} of {count:,} draws had no positive variance, and were left out."
        yield Note(text, serious=dropped > _MANY_DROPPED * count)


def about_limits(limits: Limits, tail: Tail, draws: Draws, alpha: float) -> Iterator[Note]:
    if limits.far > alpha + 1e-12:
        if draws.exact and draws.weights == "rademacher":
            cure = 'Pass weights="webb" for more patterns.'
        elif (draws.count + 1) * alpha < 1:
            cure = "Raise R."
        else:
            cure = "More clusters are needed."
        text = (
            f"However far off the null, p cannot fall below {limits.far:.3g}, so the interval is "
            f"unbounded. {cure}"
        )
        yield Note(text, serious=True)
    if np.isnan([limits.low, limits.high]).any():
        yield Note("Every null is rejected at this level, so there is no interval.", serious=True)
    if limits.gap:
        text = (
            "The values that are not rejected form several disjoint intervals, which the reported one spans. "
            f"Those from {limits.gap[0]:.4g} to {limits.gap[1]:.4g} are rejected"
        )
        ending = ", the null among them." if limits.in_gap else "."
        yield Note(text + ending, serious=limits.in_gap)
    if not tail.reached:
        yield Note(
            "No draw was as extreme as the data, so p is the smallest that these draws allow."
        )


def about_treatment(x: Array, row: Array, clustering: Clustering) -> Iterator[Note]:
    """For a tested column with two values, of which one is found in few clusters."""
    for column in x[:, row != 0].T:
        high = column == column.max()
        has_two_values = not high.all() and (column[~high] == column.min()).all()
        if not has_two_values:
            continue
        for way, count in zip(clustering.ways, clustering.counts, strict=True):
            few = min(len(np.unique(way[clustering.block[rows]])) for rows in (high, ~high))
            if few <= _FEW_TREATED and few < count:
                text = (
                    f"Only {few} of {count:,} {clustering.unit_name} "
                    "are treated, or untreated. The test is then unreliable, and tends to reject "
                    "far too seldom (MacKinnon and Webb 2018)."
                )
                yield Note(
                    text,
                    serious=True,
                    fact=(
                        f"Only {few} of the {count:,} {clustering.unit_name} are treated, or untreated, "
                        "so the test is unreliable."
                    ),
                )

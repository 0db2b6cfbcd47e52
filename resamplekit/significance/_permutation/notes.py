"""What a permutation test says of itself: its doubts, and its methods text."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_rows
from resamplekit.errors import Note
from resamplekit.significance._counting import Counted, count_tails
from resamplekit.significance._permutation.arrangements import Arrangements
from resamplekit.significance._permutation.kinds import Kind, Reassigned, Shuffled

_UNEQUAL = 1.5  # A ratio of sizes or of standard deviations. The threshold is our own.
_TAILS = {
    "greater": "The p-value is that of the upper tail.",
    "less": "The p-value is that of the lower tail.",
    "doubled": "The two-sided p-value is twice the smaller tail.",
    "absolute": "The two-sided p-value counts distances from the mean of the null distribution.",
}
_STUDENTIZED = (
    "The statistic was studentized by its jackknife standard error in each arrangement (Chung and "
    "Romano 2013)."
)
ROW_BY_ROW = Note(
    "paired=True swaps the arguments within rows, which tests whether they are interchangeable. "
    "To test whether they are associated, pass shuffle=1 instead.",
    serious=True,
)
UNKNOWN_SMOOTHNESS = Note(
    "The jackknife standard error takes the statistic to be smooth, which a quantile is not."
)
NO_SPREAD = Note(
    "The observed standard error is 0, so the studentized statistic says little. Drop studentize.",
    serious=True,
)
OFF_CENTRE = Note(
    "The null value is far from the centre of the permuted statistics, so the p-value does not test "
    "it. null= must be the statistic's value under no effect, which unbalanced strata can move. To "
    "test a shift, subtract it from the data.",
    serious=True,
)


def sentences(
    kind: Kind, names: tuple[str, ...], arrangements: Arrangements, tail: str, studentize: bool
) -> tuple[str, ...]:
    strata, count = len(np.unique(kind.strata)), arrangements.count
    within = f", within {strata:,} strata" * (strata > 1)
    counting = (
        f"All {count:,} arrangements were enumerated, so the p-value is exact."
        if arrangements.exact
        else f"It used {count:,} random arrangements, and counted the observed one "
        "with them (Phipson and Smyth 2010)."
    )
    tested = ", ".join(names) if len(names) <= 4 else f"{len(names):,} outputs"
    subject = "" if names == ("statistic",) else f" of {tested}"
    opening = f"A permutation test{subject} {kind.action}{within}."
    return (opening, counting, *[_STUDENTIZED] * studentize, _TAILS[tail])


def about_the_null(kind: Kind, null: Array, tail: str, studentize: bool) -> list[Note]:
    """What a reader needs, to set the observed value against the right reference."""
    found = []
    if (
        tail == "doubled"
        and isinstance(kind, Reassigned)
        and kind.copies > 2
        and not (null < 0).any()
    ):
        text = (
            "The p-value is twice the smaller tail. If only large values count against the null, as "
            "for F or chi-squared, pass alternative='greater'."
        )
        found.append(Note(text))
    finite = null[np.isfinite(null)]
    if len(np.unique(kind.strata)) > 1 and null.shape[1] == 1 and len(finite) and not studentize:
        found.append(
            Note(f"Within these strata, the null distribution's mean is {finite.mean():.3g}.")
        )
    return found


def about_spreads(kind: Kind, ignored: list[Any]) -> list[Note]:
    """Unequal sizes with unequal spreads, beyond twice the normal-theory error of the latter."""
    for samples in _compared(kind, ignored):
        sizes = np.array([len(sample) for sample in samples])
        if sizes.min() < 2 or sizes.max() < _UNEQUAL * sizes.min():
            continue
        ends = [sizes.argmin(), sizes.argmax()]
        with np.errstate(all="ignore"):
            small, large = (samples[j].std(ddof=1) for j in ends)
            gap = abs(np.log(small / large))
        if gap > max(np.log(_UNEQUAL), 2 * np.sqrt((0.5 / (sizes[ends] - 1)).sum())):
            text = (
                f"The samples have unequal sizes ({sizes.min():,} and {sizes.max():,}) and unequal "
                f"spreads (SD {small:.3g} and {large:.3g}), so as a test of equal means or medians "
                "the p-value can be far off. For means, pass studentize=True."
            )
            return [Note(text, serious=True)]
    return []


def _compared(kind: Kind, ignored: list[Any]) -> list[list[Array]]:
    """For each column of numbers, its values in each sample or under each of two labels."""
    if isinstance(kind, Reassigned):
        columns = _number_columns(kind.pooled.data, ignored)
    elif isinstance(kind, Shuffled) and kind.copies == 2:
        columns = [
            column
            for j, sample in enumerate(kind.data.originals())
            if j != kind.member or kind.column is not None
            for column in _number_columns(sample, [kind.column, *ignored])
        ]
    else:
        return []
    labels = kind.of_rows(kind.labels)
    return [[column[labels == k] for k in range(kind.copies)] for column in columns]


def _number_columns(sample: Any, but: list[Any]) -> list[Array]:
    rows = as_rows(sample)
    names = rows.column_names()
    arrays = map(np.asarray, [rows.column(n) for n in names if n not in but] if names else [sample])
    return [c for a in arrays if a.dtype.kind in "biuf" for c in a.reshape(len(a), -1).T]


def about_counts(
    observed: Array, null: Array, counted: Counted, alternative: str, exact: bool, two_sided: str
) -> list[list[Note]]:
    """For each output: failures, and how low its p-value could go."""
    ends = np.fmin.reduce(null, axis=0), np.fmax.reduce(null, axis=0)
    beyond = ends if exact else [np.full(len(observed), end) for end in (-np.inf, np.inf)]
    floors = np.fmin(*(count_tails(e, null, alternative, exact, two_sided).pvalue for e in beyond))
    notes: list[list[Note]] = [[] for _ in observed]
    for j, own in enumerate(notes):
        if np.isnan(observed[j]):
            own.append(Note("The observed statistic is NaN, so it has no p-value.", serious=True))
            continue
        if failed := int(np.isnan(null[:, j]).sum()):
            text = f"{failed:,} of {len(null):,} arrangements gave NaN, and were left out."
            own.append(Note(text, serious=failed > 0.01 * len(null)))
        if np.isclose(ends[0][j], ends[1][j], 1e-12, 0) and not counted.least[j]:
            text = (
                "The statistic is the same in every arrangement, so p cannot fall below 1. Check "
                "that it depends on what is permuted, and that the strata leave room to permute."
            )
            own.append(Note(text, serious=True))
        elif floors[j] > 0.05:
            cure = "More data are needed." if exact else "Use a larger R."
            text = f"With {len(null):,} arrangements, p cannot fall below {floors[j]:.3g}. {cure}"
            own.append(Note(text, serious=True))
        if counted.least[j]:
            text = (
                "No random arrangement was as extreme as the observed one, so p is the least that "
                f"R = {len(null):,} allows."
            )
            own.append(Note(text))
    return notes

"""The notes on a permutation test."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, with_count
from resamplekit.significance._counting import Counted
from resamplekit.significance._permutation.kinds import Permutation, Reassigned, Shuffled, Swapped
from resamplekit.significance._permutation.rows import NumberColumn, number_columns
from resamplekit.significance._permutation.values import Permuted
from resamplekit.statistic import Evaluated, Statistics, protocol_attribute

_UNEQUAL = 1.5  # A ratio of sizes or of standard deviations. The threshold is our own.
_MOST_FAILED = 0.01
_ROW_BY_ROW = Note(
    "paired=True swaps the arguments within rows, which tests whether they are interchangeable. "
    "To test whether they are associated, pass shuffle=1 instead.",
    serious=True,
    fact="",
)
_ONE_TAIL_MAY_SUIT = Note(
    "The p-value is twice the smaller tail. If only large values count against the null, as for F "
    "or chi-squared, pass alternative='greater'."
)
_CONSTANT = Note(
    "The statistic is the same in every arrangement, so p cannot fall below 1. Check that it depends "
    "on what is permuted, and that the strata leave room to permute.",
    serious=True,
)


def about_run(statistic: Statistics, kind: Permutation, done: Evaluated) -> list[Note]:
    """The calls that failed, and a statistic of paired columns whose arguments were swapped."""
    events = done.events().items()
    found = [with_count(note, count) for note, count in events]
    functions = statistic.values() if isinstance(statistic, Mapping) else [statistic]
    swaps = isinstance(kind, Swapped) and len(kind.data.members) > 1
    if swaps and any(protocol_attribute(function, "paired") for function in functions):
        found.append(_ROW_BY_ROW)
    return found


def about_the_null(permuted: Permuted, null: Array, tail: str) -> list[Note]:
    """What a reader needs, to set the observed value against the right reference."""
    kind = permuted.kind
    found = []
    has_many_samples = isinstance(kind, Reassigned) and kind.copies > 2
    if tail == "doubled" and has_many_samples and not (null < 0).any():
        found.append(_ONE_TAIL_MAY_SUIT)
    finite = null[np.isfinite(null)]
    is_stratified = len(np.unique(kind.strata)) > 1
    if is_stratified and null.shape[1] == 1 and len(finite) and not permuted.studentize:
        text = f"Within these strata, the null distribution's mean is {finite.mean():.3g}."
        found.append(Note(text))
    return found


def about_spreads(kind: Permutation, ignored: list[Any]) -> list[Note]:
    """Unequal sizes with unequal spreads, beyond twice the normal-theory error of the latter."""
    for samples in _compared(kind, ignored):
        sizes = np.array([len(sample) for sample in samples])
        if sizes.min() < 2 or sizes.max() < _UNEQUAL * sizes.min():
            continue
        ends = [sizes.argmin(), sizes.argmax()]
        with np.errstate(all="ignore"):
            small, large = (samples[j].std(ddof=1) for j in ends)
            log_ratio = abs(np.log(small / large))
        standard_error = np.sqrt((0.5 / (sizes[ends] - 1)).sum())
        if log_ratio > max(np.log(_UNEQUAL), 2 * standard_error):
            text = (
                f"The samples have unequal sizes ({sizes.min():,} and {sizes.max():,}) and unequal "
                f"spreads (SD {small:.3g} and {large:.3g}), so as a test of equal means or medians "
                "the p-value can be far off. For means, pass studentize=True."
            )
            return [Note(text, serious=True)]
    return []


def _compared(kind: Permutation, ignored: list[Any]) -> list[list[Array]]:
    """For each column of numbers, its values in each sample or under each of two labels."""
    columns: list[NumberColumn] = []
    if isinstance(kind, Reassigned):
        columns += number_columns(kind.pooled.data, ignored)
    elif isinstance(kind, Shuffled) and kind.copies == 2:
        for j, sample in enumerate(kind.data.originals()):
            moves_whole = j == kind.member and kind.column is None
            if not moves_whole:
                columns += number_columns(sample, [kind.column, *ignored])
    else:
        return []
    labels = kind.of_rows(kind.labels)
    return [[column.values[labels == k] for k in range(kind.copies)] for column in columns]


def about_counts(
    observed: Array, null: Array, counted: Counted, count: Callable[[Array], Counted], exact: bool
) -> list[list[Note]]:
    """For each output: failures, and how low its p-value could go. `count` tests any observed row."""
    least, greatest = np.fmin.reduce(null, axis=0), np.fmax.reduce(null, axis=0)
    is_constant = np.asarray(np.isclose(least, greatest, 1e-12, 0))
    if not exact:  # The observed value may lie beyond every random arrangement.
        least, greatest = np.full_like(least, -np.inf), np.full_like(greatest, np.inf)
    lowest_p = counted.pvalue
    if not (lowest_p <= 0.05).all():
        lowest_p = np.fmin(count(least).pvalue, count(greatest).pvalue)
    failed = np.isnan(null).sum(axis=0)
    by_output = []
    for j, value in enumerate(observed):
        if np.isnan(value):
            by_output.append([Note("The observed statistic is NaN, so it has no p-value.", True)])
            continue
        notes = _about_failures(int(failed[j]), len(null))
        if is_constant[j] and not counted.least[j]:
            notes.append(_CONSTANT)
        elif lowest_p[j] > 0.05:
            cure = "More data are needed." if exact else "Use a larger R."
            text = f"With {len(null):,} arrangements, p cannot fall below {lowest_p[j]:.3g}. {cure}"
            notes.append(Note(text, serious=True))
        if counted.least[j]:
            text = (
                "No random arrangement was as extreme as the observed one, so p is the least that "
                f"R = {len(null):,} allows."
            )
            notes.append(Note(text))
        by_output.append(notes)
    return by_output


def _about_failures(failed: int, count: int) -> list[Note]:
    if not failed:
        return []
    text = f"{failed:,} of {count:,} arrangements gave NaN, and were left out."
    return [
        Note(
            text,
            serious=failed > _MOST_FAILED * count,
            fact=f"In {failed:,} arrangements the statistic was undefined; they were excluded.",
        )
    ]

"""Dividing each permuted statistic by its own jackknife standard error."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, TooLargeError
from resamplekit.significance._permutation import scores
from resamplekit.significance._permutation.kinds import Reassigned
from resamplekit.significance._permutation.values import Permuted
from resamplekit.statistic import read_values

# For a jackknife that has no closed form.
_MOST_CALLS = 2 * 10**7
_MOST_ROWS_READ = 10**12
_UNKNOWN_SMOOTHNESS = Note(
    "The jackknife standard error takes the statistic to be smooth, which a quantile is not."
)
_NO_SPREAD = Note(
    "The observed standard error is 0, so the studentized statistic says little. Drop studentize.",
    serious=True,
)
_OFF_CENTRE = Note(
    "The null value is far from the centre of the permuted statistics, so the p-value does not test "
    "it. null= must be the statistic's value under no effect, which unbalanced strata can move. To "
    "test a shift, subtract it from the data.",
    serious=True,
)


def prepare(permuted: Permuted, null: Any) -> Array:
    """Raise if it cannot be done. Return each output's null value on its natural scale, or NaN."""
    facts = permuted.facts
    if null is None:
        centre = scores.on_scale(np.array([each.null for each in facts], float), facts)
    else:
        centre = scores.on_scale(read_values(null, permuted.evaluator.outputs.names, "null"), facts)
        if not np.isfinite(centre).all():
            raise ValueError(f"null must lie inside the statistic's range; got {null!r}.")
    _check_jackknife(permuted)
    _check_cost(permuted)
    return centre


def studentized(values: Array, centre: Array, permuted: Permuted) -> tuple[Array, list[list[Note]]]:
    """From rows of statistics and then their standard errors, the t ratios and each output's notes."""
    raw, errors = np.hsplit(values, 2)
    scaled = scores.on_scale(raw, permuted.facts)
    reference = permuted.each_once(scaled)
    centre = np.where(np.isnan(centre), scores.finite_mean(reference), centre)
    is_off_centre = np.abs(scores.standardized(centre[np.newaxis], reference)[0]) > 1
    by_output: list[list[Note]] = [[] for _ in permuted.facts]
    for j, notes in enumerate(by_output):
        if is_off_centre[j]:
            notes.append(_OFF_CENTRE)
        if errors[0, j] == 0:
            notes.append(_NO_SPREAD)
        if permuted.facts[j].smooth is None:
            notes.append(_UNKNOWN_SMOOTHNESS)
    return scores.studentized(scaled, errors, centre), by_output


def _check_jackknife(permuted: Permuted) -> None:
    kind = permuted.kind
    if any(facts.smooth is False for facts in permuted.facts):
        raise ValueError(
            "studentize=True uses the jackknife, which misjudges the variance of a quantile or "
            "other statistic that is not smooth. Use a trimmed mean, or drop studentize."
        )
    fewest = np.bincount(kind.labels).min() if isinstance(kind, Reassigned) else kind.units
    if fewest < 2:
        raise ValueError(
            f"studentize=True needs at least two {kind.unit_name} in each sample; one has {fewest}."
        )


def _check_cost(permuted: Permuted) -> None:
    if permuted.has_closed_form:
        return
    calls = permuted.arrangements.count * permuted.kind.units
    too_many_calls = calls > _MOST_CALLS and not permuted.evaluator.compiled
    if too_many_calls or calls * permuted.kind.data.n > _MOST_ROWS_READ:
        raise TooLargeError(
            f"studentize=True would compute the statistic {calls:,} times. Use a smaller R, a "
            "built-in statistic, or one that divides by its own standard error."
        )

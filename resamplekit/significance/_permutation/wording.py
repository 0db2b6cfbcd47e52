"""A permutation test's title, and its sentences for the methods text."""

import numpy as np

from resamplekit.result import Title, Wording, describe
from resamplekit.significance._permutation.values import Permuted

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


def title(permuted: Permuted, alternative: str) -> str:
    count = permuted.arrangements.count
    if permuted.arrangements.exact:
        settings = f"all {count:,} arrangements"
    else:
        settings = f"R = {count:,}, seed {permuted.plan.seed}"
    kind = permuted.kind.title
    if permuted.studentize:
        kind += ", studentized"
    sides = alternative if alternative == "two-sided" else f"one-sided, {alternative}"
    return f"{kind}, {sides} ({settings})"


def sentences(permuted: Permuted, tail: str, adjustment: str) -> tuple[str, ...]:
    found = [_opening(permuted), _counting(permuted)]
    if permuted.studentize:
        found.append(_STUDENTIZED)
    found.append(_TAILS[tail])
    if adjustment:
        found.append(adjustment)
    return tuple(found)


def titles(permuted: Permuted) -> tuple[Title, ...]:
    evaluator = permuted.evaluator
    return Wording.of(evaluator.statistic, evaluator.call.form).titles_of(evaluator.outputs)


def _opening(permuted: Permuted) -> str:
    text = "A permutation test"
    own = titles(permuted)
    if any(title.measure for title in own):
        text += f" of {describe(own)}"
    text += f" {permuted.kind.action}"
    strata = len(np.unique(permuted.kind.strata))
    if strata > 1:
        text += f", within {strata:,} strata"
    return f"{text}."


def _counting(permuted: Permuted) -> str:
    count = permuted.arrangements.count
    if permuted.arrangements.exact:
        return f"All {count:,} arrangements were enumerated, so the p-value is exact."
    return (
        f"The null distribution came from {count:,} random arrangements and the observed one "
        "(Phipson and Smyth 2010)."
    )

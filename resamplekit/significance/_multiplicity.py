"""P-values adjusted for the number of outputs. Those that are NaN do not count."""

import numpy as np

from resamplekit._types import Array

ADJUSTMENTS = {
    "holm": "P-values were adjusted for {k:,} comparisons by Holm's method (Holm 1979).",
    "fdr": (
        "P-values were adjusted to control the false discovery rate over {k:,} comparisons "
        "(Benjamini and Hochberg 1995)."
    ),
    "max-t": (
        "P-values were adjusted for {k:,} comparisons by the step-down max-T method (Westfall and "
        "Young 1993)."
    ),
}


def adjustment_text(pvalues: Array, adjust: str | None) -> str:
    """The sentence that names the adjustment, or "" if there was nothing to adjust."""
    count = np.count_nonzero(~np.isnan(pvalues))
    if adjust is None or count < 2:
        return ""
    return ADJUSTMENTS[adjust].format(k=count)


def by_rank(pvalues: Array, adjust: str) -> Array:
    """Holm's or Benjamini and Hochberg's adjustment."""
    k = np.count_nonzero(~np.isnan(pvalues))
    order = np.argsort(pvalues)[:k]  # NaNs sort last.
    ranks = np.arange(1, k + 1)
    adjusted = pvalues.copy()
    if adjust == "holm":  # It steps down, so none may be below an earlier one.
        scaled = pvalues[order] * (k + 1 - ranks)
        adjusted[order] = np.maximum.accumulate(scaled)
    else:  # It steps up, so none may be above a later one.
        scaled = pvalues[order] * (k / ranks)
        adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return np.minimum(adjusted, 1)


def step_down(pvalues: Array, observed: Array, null: Array, exact: bool) -> Array:
    """Max-T, from scores on a common scale, larger where more extreme, with a row for each draw."""
    tested = np.flatnonzero(~np.isnan(pvalues) & ~np.isnan(observed))
    adjusted = pvalues.copy()
    if len(tested) < 2:
        return adjusted
    order = tested[np.argsort(-observed[tested], kind="stable")]  # The most extreme first.
    # Each output is set against the largest score among itself and those less extreme.
    maxima = np.fmax.accumulate(null[:, order[::-1]], axis=1)[:, ::-1]
    slack = 1e-9 * np.maximum(1, np.nan_to_num(np.abs(observed[order]), posinf=0))
    as_extreme = (maxima >= observed[order] - slack).sum(axis=0)
    draws = (~np.isnan(maxima)).sum(axis=0)
    if not exact:  # The observed scores count as one more draw.
        as_extreme += 1
        draws += 1
    # An output is rejected only if all the more extreme ones are.
    tails = np.maximum.accumulate(as_extreme / draws)
    adjusted[order] = np.maximum(tails, pvalues[order])
    return adjusted

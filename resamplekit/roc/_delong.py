"""DeLong's interval, which needs no resampling."""

import math
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import (
    Alternative,
    Context,
    Interval,
    Naming,
    Request,
    Row,
    make_interval,
    ppf,
    warned,
)
from resamplekit.data import misaligned
from resamplekit.errors import Note
from resamplekit.metrics import Auc, rank
from resamplekit.result import Words
from resamplekit.roc._curve import two_classes

_NAMING = Naming(
    "DeLong", "DeLong's method", "DeLong, DeLong and Clarke-Pearson 1988", resampled=False
)
_NO_VARIANCE = Note(
    "The variance is estimated as zero, so the interval has zero width. That is not certainty: "
    "use an exact method, or more data.",
    serious=True,
    fact="The variance is estimated as zero, so the interval understates the uncertainty.",
)


def delong(
    y: Any,
    score: Any,
    other: Any = None,
    *,
    pos_label: Any = None,
    level: float = 0.95,
    alternative: Alternative = "two-sided",
) -> Interval:
    """DeLong's normal interval for an AUC, or for the difference of two on the same rows.

    The variance is ``var(V1) / m + var(V0) / n``, where V1 and V0 are the proportions of the other
    class that each of m positives and n negatives is ranked correctly against.

    Parameters
    ----------
    y, score, pos_label
        As in `curve`.
    other : array_like, optional
        A second marker. The interval is then for the AUC of `score` less that of `other`.
    level, alternative
        As in `resamplekit.ci.normal`.

    Returns
    -------
    Interval

    References
    ----------
    DeLong, DeLong and Clarke-Pearson (1988). Comparing the areas under two or more correlated
    receiver operating characteristic curves. Biometrics 44.

    Examples
    --------
    >>> import resamplekit as rk
    >>> f"{rk.roc.delong([0, 1, 0, 1] * 9, range(36))}"
    '0.53 (95% CI 0.33 to 0.72)'
    """
    request = Request(level, alternative)
    positive, placements = _placements(y, score, pos_label)
    if other is not None:
        _, other_placements = _placements(y, other, pos_label)
        placements -= other_placements
    estimate, se = _estimate_and_se(placements[positive], placements[~positive])
    p_low, p_high = request.points
    low = -math.inf if p_low is None else estimate + ppf(p_low) * se
    high = math.inf if p_high is None else estimate + ppf(p_high) * se

    notes = _about_limits(low, high, se, is_difference=other is not None)
    row = Row(estimate, low, high, low_error=0.0, high_error=0.0, notes=notes)
    general = (*request.notes, *misaligned({"y": y, "score": score, "other": other}))
    area = Words.ours("area under the ROC curve", "AUC").title("")
    title = (
        area if other is None else area._replace(contrast="difference", sides=("first", "second"))
    )
    context = Context(_NAMING, alternative, general=general, titles=(title,))
    name = "roc_auc" if other is None else "roc_auc difference"
    return warned(make_interval("delong", level, (name,), (), [row], context))


def _placements(y: Any, score: Any, pos_label: Any) -> tuple[Array, Array]:
    """Whether each row is positive, and its V1 or V0."""
    positive, values = two_classes(y, score, pos_label)
    ranking = rank(positive, values)
    each_row_once = np.ones((1, len(values)), np.uint8)
    counts = np.empty(len(values))
    counts[ranking.order] = Auc(ranking, None).placements(each_row_once)[0]
    other_class_size = np.where(positive, (~positive).sum(), positive.sum())
    return positive, counts / other_class_size


def _estimate_and_se(of_positives: Array, of_negatives: Array) -> tuple[float, float]:
    m, n = len(of_positives), len(of_negatives)
    if min(m, n) < 2:
        raise ValueError(
            "DeLong's variance needs at least two rows of each class; got "
            f"{m:,} positive and {n:,} negative."
        )
    variance = of_positives.var(ddof=1) / m + of_negatives.var(ddof=1) / n
    return float(of_positives.mean()), math.sqrt(variance)


def _about_limits(low: float, high: float, se: float, is_difference: bool) -> tuple[Note, ...]:
    if se < 1e-15:
        return (_NO_VARIANCE,)
    least = -1 if is_difference else 0
    if all(least <= limit <= 1 for limit in (low, high) if math.isfinite(limit)):
        return ()
    quantity = "a difference of AUCs" if is_difference else "an AUC"
    text = (
        f"A limit lies outside [{least}, 1], the range of {quantity}. It was not clipped; BCa "
        "stays in range."
    )
    return (Note(text),)

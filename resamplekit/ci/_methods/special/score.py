"""A score interval for the AUC."""

from functools import partial

from resamplekit.ci._distribution import UNDEFINED, Distribution, Limit, distributions_of, ppf
from resamplekit.ci._interval import Interval
from resamplekit.ci._method import (
    EXCHANGEABLE,
    FULL_SIZE,
    SAMPLING,
    Alternative,
    Method,
    Naming,
    Serves,
)
from resamplekit.ci._recipe import Recipe, Rule, interval_by
from resamplekit.ci._sample import data_summaries, has_data_summary
from resamplekit.result import BootResult, Run
from resamplekit.statistic import Placements

_HALVINGS = 60


def score(
    result: BootResult, level: float = 0.95, *, alternative: Alternative = "two-sided"
) -> Interval:
    """The score interval for an AUC: the values θ with ``|t0 - θ| ≤ z * sqrt(c * V(θ))``.

    V is Hanley and McNeil's variance, taken at θ, so a perfect AUC has a width. For equal classes it
    is Newcombe's; for unequal ones it takes the rarer class as the more spread. The factor c brings in
    the data's own variance: with d for DeLong's over V(t0), and e for the smaller class times
    ``min(t0, 1 - t0)``, it is ``max(d, (1 + e * d) / (1 + e))``. Both of those changes are our own.

    Parameters
    ----------
    result : BootResult
        Of `resamplekit.metrics.roc_auc` for two classes, or `resamplekit.stats.cliffs_delta`,
        without clusters or weights.
    level, alternative
        As in `normal`.

    Returns
    -------
    Interval

    References
    ----------
    Newcombe (2006). Confidence intervals for an effect size measure based on the Mann-Whitney
    statistic. Part 2. Statist. Med. 25.

    Examples
    --------
    >>> import resamplekit as rk
    >>> result = rk.boot(rk.metrics.roc_auc, ([0] * 10 + [1] * 10, range(20)), rng=1)
    >>> f"{rk.ci.score(result):.2f}"
    '1.00 (95% CI 0.80 to 1.00)'
    """
    return interval_by(SCORE, result, level, alternative)


def _variance(rare: int, common: int, auc: float) -> float:
    tight, wide = sorted(((1 - auc) / (2 - auc), auc / (1 + auc)))
    return auc * (1 - auc) * (1 + (rare - 1) * tight + (common - 1) * wide) / (rare * common)


def _limit(t0: float, sizes: list[int], factor: float, low: float, p: float) -> Limit:
    z, inside, outside = ppf(p), t0, float(p > 0.5)
    for _ in range(_HALVINGS):
        auc = (inside + outside) / 2
        held = (auc - t0) ** 2 <= z * z * factor * _variance(*sizes, auc)  # type: ignore[call-arg]
        inside, outside = (auc, outside) if held else (inside, auc)
    return Limit(low + (1 - low) * inside)


def _rule(dist: Distribution, placed: Placements) -> Rule:
    classes, low = (placed.positives, placed.negatives), placed.low
    t0 = (dist.t0 - low) / (1 - low)
    if (sizes := sorted(map(len, classes)))[0] == 0:
        return Rule(dist, lambda p: UNDEFINED, used=0, resampled=False)
    modelled = _variance(sizes[0], sizes[1], t0)
    own = sum(float(each.var(ddof=1)) / len(each) for each in classes if len(each) > 1)
    ratio, errors = own / modelled if modelled else 1.0, sizes[0] * min(t0, 1 - t0)
    factor = max(ratio, (1 + errors * ratio) / (1 + errors))
    return Rule(
        dist, partial(_limit, t0, sizes, factor, low), used=0, resampled=False, bounds=(low, 1.0)
    )


def _prepare(run: Run) -> Recipe:
    return Recipe(list(map(_rule, distributions_of(run), data_summaries(run, Placements))))


SCORE = Method(
    "score",
    Naming(
        "score",
        "a score method with the data's own variance",
        "after Newcombe 2006",
        resampled=False,
        conventional=False,
    ),
    needs=(SAMPLING, EXCHANGEABLE, FULL_SIZE),
    prepare=_prepare,
    serves=Serves(partial(has_data_summary, Placements), "the built-in AUC of two classes"),
)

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
    """V, for classes of these sizes."""
    tight, wide = sorted(((1 - auc) / (2 - auc), auc / (1 + auc)))
    return auc * (1 - auc) * (1 + (rare - 1) * tight + (common - 1) * wide) / (rare * common)


def _auc_limit(auc: float, rare: int, common: int, factor: float, p: float) -> float:
    """The farthest θ on one side that the score test accepts, found by bisection."""
    z = ppf(p)
    accepted = auc
    rejected = 1.0 if p > 0.5 else 0.0
    for _ in range(_HALVINGS):
        theta = (accepted + rejected) / 2
        if (theta - auc) ** 2 <= z * z * factor * _variance(rare, common, theta):
            accepted = theta
        else:
            rejected = theta
    return accepted


def _variance_factor(auc: float, rare: int, common: int, placements: Placements) -> float:
    """c: near a perfect AUC the data show little variance, so it stays near 1 there."""
    classes = (placements.positives, placements.negatives)
    delong = sum(float(own.var(ddof=1)) / len(own) for own in classes if len(own) > 1)
    modelled = _variance(rare, common, auc)
    ratio = delong / modelled if modelled else 1.0
    errors = rare * min(auc, 1 - auc)
    return max(ratio, (1 + errors * ratio) / (1 + errors))


def _rule(dist: Distribution, placements: Placements) -> Rule:
    rare, common = sorted((len(placements.positives), len(placements.negatives)))
    if rare == 0:
        return Rule(dist, lambda p: UNDEFINED, used=0, resampled=False)
    low = placements.low  # The statistic at an AUC of 0, which for Cliff's delta is -1.
    auc = (dist.t0 - low) / (1 - low)
    factor = _variance_factor(auc, rare, common, placements)

    def at(p: float) -> Limit:
        return Limit(low + (1 - low) * _auc_limit(auc, rare, common, factor, p))

    return Rule(dist, at, used=0, resampled=False, bounds=(low, 1.0))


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

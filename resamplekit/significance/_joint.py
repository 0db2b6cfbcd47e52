"""Max-T for a bootstrap result. Ranks put the outputs on one scale, whatever their shapes."""

import numpy as np

from resamplekit._types import Array
from resamplekit.schemes import Stream
from resamplekit.significance._multiplicity import by_rank, step_down
from resamplekit.significance._ties import tie_slack

# Ties are broken alike in every run, so that a result has one set of adjusted p-values.
_TIES = Stream.from_seed(0).child("ties")


def around_estimate(pvalues: Array, t: Array, alternative: str) -> Array:
    """The replicates give only the dependence: each output keeps its own p-value. The rule is our own."""
    ranks = np.column_stack([_spread_ranks(own, j) for j, own in enumerate(t.T)])
    # Inverted p-values fall between the ranks, so these must too, or the error rate would be too high.
    jitter = _TIES.child("between").uniforms(range(1), len(t)).T
    below = (ranks - jitter) / len(t)
    return _stepped(pvalues, _sided(1 - below, below, alternative))


def under_null(pvalues: Array, observed: Array, null: Array, alternative: str) -> Array:
    """Each draw gets the p-values that it would have had, were it the observed one."""
    both = np.vstack([null, observed])
    slack = tie_slack(observed, null)
    above = np.empty(null.shape)
    below = np.empty(null.shape)
    for j, own in enumerate(both.T):
        known = np.sort(own[~np.isnan(own)])
        size = len(known) if len(known) > 0 else np.nan
        above[:, j] = 1 - known.searchsorted(null[:, j] - slack[j]) / size
        below[:, j] = known.searchsorted(null[:, j] + slack[j], "right") / size
    drawn = np.where(np.isnan(null), np.nan, _sided(above, below, alternative))
    return _stepped(pvalues, drawn)


def _spread_ranks(values: Array, output: int) -> Array:
    """The ranks 1 to R. Ties and NaNs fall at random, and so count as independent of other outputs."""
    noise = _TIES.uniforms(range(output, output + 1), len(values))[0]
    known = ~np.isnan(values)
    shares = noise.copy()
    order = np.lexsort((noise[known], values[known]))
    shares[known] = (order.argsort() + 0.5) / max(len(order), 1)
    return shares.argsort(kind="stable").argsort() + 1


def _sided(above: Array, below: Array, alternative: str) -> Array:
    if alternative == "two-sided":
        return np.minimum(2 * np.minimum(above, below), 1)
    return above if alternative == "greater" else below


def _stepped(pvalues: Array, drawn: Array) -> Array:
    """Holm's value bounds that of infinitely many draws, and resolves what is below 1 / (R + 1)."""
    max_t = step_down(pvalues, -pvalues, -drawn, exact=False)  # A smaller p is more extreme.
    return np.minimum(max_t, by_rank(pvalues, "holm"))

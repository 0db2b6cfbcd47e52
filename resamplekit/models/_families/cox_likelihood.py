"""Newton's method on Cox's partial likelihood, in whole-array steps."""

from typing import NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting.columns import STRATA, Columns

_MOST_STEPS = 15
_SETTLED = 1e-9
_WIDEST_RISK = 12.0  # Of log risks. Beyond, sums over risk sets by subtraction would lose digits.


class Maximum(NamedTuple):
    params: Array
    errors: Array


class _RiskSets:
    """One set for each stratum and event time. A row is in the sets from `first` to before `last`."""

    def __init__(self, columns: Columns, efron: bool) -> None:
        time = columns["endog"]
        self.died = columns["status"] == 1
        grid = np.unique(time[self.died])
        base = columns.get(STRATA, np.zeros(len(time))).astype(np.int64) * (len(grid) + 1)
        exits = base + np.searchsorted(grid, time, "right")
        # As in statsmodels, a row that enters at an event's time is at risk for it.
        entries = base + np.searchsorted(grid, columns.get("entry", -np.inf), "left")
        # `own` is the set of each event.
        keys, self.own, ties = np.unique(exits[self.died], return_inverse=True, return_counts=True)
        self.first = np.searchsorted(keys, entries, "right")
        self.last = np.searchsorted(keys, exits, "right")
        self.count = len(keys)
        self.gone = np.zeros(len(self.own))  # The share of an event's ties that is already removed.
        if efron:
            rank = np.argsort(np.argsort(self.own, kind="stable"))
            in_earlier_sets = np.cumsum(ties) - ties
            self.gone = (rank - in_earlier_sets[self.own]) / ties[self.own]

    def at_risk(self, values: Array) -> Array:
        """For each event, the sum over the rows then at risk."""
        size = self.count + 1
        net = np.bincount(self.last, values, size) - np.bincount(self.first, values, size)
        by_set = np.cumsum(net[:0:-1])[::-1]
        tied = np.bincount(self.own, values[self.died])
        return by_set[self.own] - self.gone * tied[self.own]

    def exposure(self, jumps: Array) -> Array:
        """For each row, the sum over the events for which it is at risk."""
        so_far = np.concatenate([[0], np.cumsum(np.bincount(self.own, jumps))])
        total = so_far[self.last] - so_far[self.first]
        total[self.died] -= np.bincount(self.own, self.gone * jumps)[self.own]
        return total


def maximize(columns: Columns, efron: bool) -> Maximum | None:
    """The coefficients and their standard errors, or None where the maximum is hard to find."""
    spans = np.ptp(columns["exog"], axis=0)
    if not (columns["status"].any() and spans.all()):
        return None
    x = (columns["exog"] - columns["exog"].mean(axis=0)) / spans
    sets = _RiskSets(columns, efron)
    params = np.zeros(x.shape[1])
    for _ in range(_MOST_STEPS):
        log_risk = x @ params + columns.get("offset", 0.0)
        if not np.ptp(log_risk) < _WIDEST_RISK:
            return None
        risk = np.exp(log_risk - log_risk.max())
        jumps = 1 / sets.at_risk(risk)
        means = np.array([sets.at_risk(risk * column) * jumps for column in x.T])
        expected = risk * sets.exposure(jumps)
        information = (x.T * expected) @ x - means @ means.T
        if not np.linalg.eigvalsh(information)[0] > 1e-6:
            return None
        step = np.linalg.solve(information, (sets.died - expected) @ x)
        params += step
        if np.abs(step).max() < _SETTLED:
            return Maximum(params / spans, np.sqrt(np.diag(np.linalg.inv(information))) / spans)
    return None

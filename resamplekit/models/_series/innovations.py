"""A state-space model as its Kalman filter sees it: each value is a prediction plus an innovation.

Run forwards on new innovations, that makes a new series (Stoffer and Wall 1991). Differences, seasonal
terms, trends and regressors all lie in the filter's matrices, so none needs a rule of its own.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array


@dataclass(frozen=True, eq=False)
class InnovationsForm:
    """From some time on. Every array but `state` has a first axis of times."""

    state: Array  # As predicted for the first of them.
    design: Array
    intercept: Array
    transition: Array
    drift: Array
    gain: Array
    sd: Array  # Of the innovation.
    missing: Array

    @classmethod
    def of(cls, filtered: Any, start: int) -> "InnovationsForm":
        """From statsmodels' results of filtering one variable. Their last axis is time, or has size 1."""

        def by_time(values: Array) -> Array:
            every = np.moveaxis(np.array(values), -1, 0)
            return np.broadcast_to(every, (filtered.nobs, *every.shape[1:]))[start:]

        return cls(
            state=np.array(filtered.predicted_state[:, start]),
            design=by_time(filtered.design[0]),
            intercept=by_time(filtered.obs_intercept[0]),
            transition=by_time(filtered.transition),
            drift=by_time(filtered.state_intercept),
            gain=by_time(filtered.kalman_gain[:, 0]),
            sd=np.sqrt(by_time(filtered.forecasts_error_cov[0, 0])),
            missing=by_time(filtered.missing[0]).astype(bool),
        )

    def run(self, shocks: Array) -> Array:
        """A row of values for each row of standardized innovations."""
        states = np.tile(self.state, (len(shocks), 1))
        values = np.empty(shocks.shape)
        for t, is_missing in enumerate(self.missing):
            predicted = np.einsum("rs,s->r", states, self.design[t]) + self.intercept[t]
            states = np.einsum("rs,us->ru", states, self.transition[t]) + self.drift[t]
            if is_missing:
                values[:, t] = np.nan
                continue
            innovations = self.sd[t] * shocks[:, t]
            values[:, t] = predicted + innovations
            states += innovations[:, np.newaxis] * self.gain[t]
        return values

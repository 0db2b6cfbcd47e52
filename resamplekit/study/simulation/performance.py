"""Performance measures and their Monte Carlo errors, as in Morris, White and Crowther's (2019) table 6."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resamplekit._types import Array

Columns = dict[str, Array]


@dataclass(frozen=True, eq=False)
class Intervals:
    """Those of one scenario. Each array broadcasts to sizes × methods × levels × outputs × trials."""

    low: Array
    high: Array
    estimate: Array
    se: Array
    level: Array
    truth: Array
    null: Array | None
    alternative: str

    @cached_property
    def failed(self) -> Array:
        return np.isnan(self.low) | np.isnan(self.high)

    @cached_property
    def events(self) -> Columns:
        """What happened in each trial. A failed interval neither covers, misses nor rejects."""
        low, high, truth = self.low, self.high, self.truth
        worked = ~self.failed
        # The open side of a one-sided interval does not make it unbounded.
        closed_sides = {"two-sided": [low, high], "less": [high], "greater": [low]}
        events = {
            "coverage": (low <= truth) & (truth <= high),
            "miss_low": worked & (truth < low),
            "miss_high": worked & (truth > high) & (truth >= low),
            "failed": self.failed,
            "unbounded": worked & np.isinf(closed_sides[self.alternative]).any(axis=0),
        }
        if self.null is not None:
            events["rejection"] = worked & ((self.null < low) | (self.null > high))
        return events

    @cached_property
    def losses(self) -> Columns:
        """The width, and the interval score (Gneiting and Raftery 2007); NaN if the interval failed."""
        with np.errstate(invalid="ignore"):
            width = self.high - self.low
            distance = np.maximum(self.low - self.truth, 0) + np.maximum(self.truth - self.high, 0)
        score = width + 2 / (1 - self.level) * distance
        return {"mean_width": width, "interval_score": score}

    def measures(self) -> Columns:
        columns = {"median_width": self._median_width()}
        for name, happened in self.events.items():
            rate = happened.mean(axis=-1)
            columns |= _with_error(name, rate, np.sqrt(rate * (1 - rate) / happened.shape[-1]))
        for name, values in self.losses.items():
            columns |= _with_error(name, *_mean_and_error(values))
        columns |= _with_error("bias", *_mean_and_error(self.estimate - self.truth))
        return columns | _standard_errors(self.estimate, self.se)

    def differences(self, method: int) -> Columns:
        """From one method, trial by trial."""
        events = {name: happened.astype(np.float64) for name, happened in self.events.items()}
        columns: Columns = {}
        for name, values in (events | self.losses).items():
            with np.errstate(invalid="ignore"):
                differences = values - values[:, [method]]
            columns |= _with_error(name, *_mean_and_error(differences))
        return columns

    def _median_width(self) -> Array:
        widths = self.losses["mean_width"].copy()
        widths[np.isnan(widths).all(axis=-1)] = 0  # Or nanmedian would warn.
        return np.where(self.failed.all(axis=-1), np.nan, np.nanmedian(widths, axis=-1))


def error_column(measure: str) -> str:
    return "mc_error" if measure == "coverage" else f"{measure}_mc_error"


def _with_error(name: str, value: Array, error: Array) -> Columns:
    return {name: value, error_column(name): error}


def _moments(values: Array) -> tuple[Array, Array, Array]:
    """The count, the mean and the standard deviation over trials, without those that are NaN."""
    present = ~np.isnan(values)
    count = present.sum(axis=-1)
    with np.errstate(all="ignore"):
        mean = np.sum(values, axis=-1, where=present) / count
        squares = np.sum(np.square(values - mean[..., np.newaxis]), axis=-1, where=present)
        sd = np.where(count > 1, np.sqrt(squares / (count - 1)), np.nan)
    return count, mean, sd


def _mean_and_error(values: Array) -> tuple[Array, Array]:
    count, mean, sd = _moments(values)
    return mean, sd / np.sqrt(np.maximum(count, 1))


def _standard_errors(estimates: Array, se: Array) -> Columns:
    """The bootstrap's errors are averaged as variances."""
    count, _, empirical = _moments(estimates)
    variance, variance_error = _mean_and_error(np.square(se))
    bootstrap = np.sqrt(variance)
    with np.errstate(all="ignore"):
        of_empirical = 1 / np.sqrt(2 * (count - 1))  # Its relative error, and likewise the next.
        of_bootstrap = variance_error / (2 * variance)
        ratio = bootstrap / empirical
        return (
            _with_error("empirical_se", empirical, empirical * of_empirical)
            | _with_error("bootstrap_se", bootstrap, bootstrap * of_bootstrap)
            | _with_error("se_ratio", ratio, ratio * np.hypot(of_empirical, of_bootstrap))
        )

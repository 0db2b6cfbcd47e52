"""Where no method is known to cover. The rules are our own; docs/choosing.md has the evidence."""

import math

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._distribution import Distribution
from resamplekit.ci._sample import data_summaries
from resamplekit.result import Run
from resamplekit.statistic import Spread

NO_METHOD = "No method is known to cover here"
_FEWEST_UNITS, _FEWEST_BLOCKS = 6, 6
_LEAST_EFFECTIVE = 1.2
_MANY_UNITS = 20_000  # Here BCa's own check for a dominant unit suffices.


def hard_case(run: Run, output: int, dist: Distribution, fell_back: bool) -> str | None:
    """The reason, for an interval that is read from the replicates."""
    if not dist.usable or run.plan is None or run.traits.resized or run.traits.R:
        return None
    if dist.unreached:
        return None
    below, tied = dist.below_and_tied
    if dist.constant or below == 0 or below + tied == dist.size:
        return "the resamples cannot pass the estimate, as for an extreme or a perfect score."
    if fell_back:
        return "too few units carry the variation, so that many resamples have none. Get more data."
    units, length = run.plan.size, run.traits.block_length
    if run.plan.scheme.yields != "data" and (fewest := fewest_units(run, output)) < _FEWEST_UNITS:
        return (
            f"the smallest sample or group has only {fewest} unit{'s' * (fewest > 1)} to resample."
        )
    if length is not None and units / length < _FEWEST_BLOCKS:
        return "the series is too short beside its dependence."
    if units > _MANY_UNITS:
        return None
    spread = data_summaries(run, Spread)[output]
    if spread and (spread.kurtosis > 4 + units / 25 or (units < 25 and abs(spread.skewness) > 1)):
        return "the spread of skewed or heavy-tailed data hinges on rare values. Use a robust one."
    if units >= 20 and _effective_units(run, output) < _LEAST_EFFECTIVE:
        return "one unit makes nearly all the variance. Check it, or use a robust statistic."
    return None


def fewest_units(run: Run, output: int | None = None) -> int:
    """The rows or clusters of the smallest group or independent sample, or else of all the data.

    For an `output` of one group, that group's.
    """

    def count() -> Array:
        design = (plan := run.need_plan("Counting units")).design
        if plan.one_pass:
            return np.full(len(run.groups.names) if run.groups else 1, plan.one_pass.fewest)
        if not run.groups and not design.sizes:
            return np.array([plan.size])
        group = (
            run.groups.codes
            if run.groups
            else np.repeat(np.arange(len(design.sizes)), design.sizes)
        )
        if design.clusters is not None:
            group = np.unique(group * design.n + design.clusters) // design.n
        return np.bincount(group, plan.counted and plan.counted.counts)

    counts, grouped_names = run.remember("units by group", count), run.outputs.grouped_names
    if (
        output is not None
        and grouped_names
        and run.groups
        and grouped_names[output].group in run.groups.names
    ):
        return int(counts[run.groups.names.index(grouped_names[output].group)])
    return int(counts.min())


def _effective_units(run: Run, output: int) -> float:
    """How many units of equal influence would give as steady a variance."""
    if run.jackknife is None or run.outputs.facts[output].smooth is False:
        return math.inf
    influence = run.jackknife().influence()
    values = run.remember("influence", influence.divided)[:, output]
    with np.errstate(all="ignore"):
        squares = np.square(values / np.abs(values).max())
        counted = squares if influence.counts is None else influence.counts * squares
        return float(counted.sum() ** 2 / (counted @ squares))

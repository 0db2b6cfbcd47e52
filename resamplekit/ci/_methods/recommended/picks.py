"""Which method `auto` tries for each output. docs/choosing.md has these rules as a table."""

import math
from typing import Any, NamedTuple

import numpy as np

from resamplekit.ci._method import METHODS, label_of, valid_methods
from resamplekit.ci._methods.pivotal.given_errors import offers_errors
from resamplekit.ci._sample import fewest_units
from resamplekit.engine import looks_smooth
from resamplekit.result import Run
from resamplekit.statistic import NATURAL_SCALES, Facts

Options = tuple[tuple[str, Any], ...]

# Above so many units BCa covers about as well as the studentized interval, at far less cost.
_MOST_UNITS = 1000
_MOST_PLAIN_UNITS = 100  # For a statistic whose jackknife has no closed form.
_MOST_BLOCKS = 1000
_MOST_JACKKNIFE_VALUES = 200_000  # Units times outputs, for each resample.
_BATCHES = 10

# The methods for particular statistics, in order of preference, and why each is picked.
_SPECIAL = {
    "jeffreys": "this is a statistic of cell counts",
    "order": "this is a quantile",
    "score": "this is an AUC",
}
# Tried in turn where there is no first pick, or it fails.
_FALLBACKS = ("bca", "percentile", "basic", "normal", "bc")


class Pick(NamedTuple):
    method: str
    reason: str  # It follows "because".
    options: Options = ()


def first_picks(run: Run) -> list[Pick | None]:
    """The best method for each output, if a rule names one."""
    valid = valid_methods(run, special=True)
    picks = _special_picks(run, valid)
    if None not in picks:
        return picks
    studentizing = _studentizing(run) if "studentized" in valid else None
    smooth = looks_smooth(run, cheaply=studentizing is None or offers_errors(run))
    for j, facts in enumerate(run.outputs.facts):
        if picks[j] is None:
            picks[j] = _general_pick(run, facts, smooth[j], studentizing)
    return picks


def _special_picks(run: Run, valid: list[str]) -> list[Pick | None]:
    picks: list[Pick | None] = [None] * len(run.names)
    for name, reason in _SPECIAL.items():
        if name not in valid or None not in picks:
            continue
        for j in np.flatnonzero(METHODS[name].served(run)):
            if picks[j] is None:
                picks[j] = Pick(name, reason)
    return picks


def _general_pick(
    run: Run, facts: Facts, smooth: bool, studentizing: Options | None
) -> Pick | None:
    """The first rule that fits decides."""
    traits = run.traits
    if traits.target == "posterior":
        return Pick("percentile", "the replicates are draws from a posterior")
    if traits.resized:
        return Pick("basic", "the replicates come from samples of another size")
    # Percentiles ignore the degrees of freedom, so they cover less, even for a quantile.
    if not traits.shows_shape or traits.df < math.inf:
        return Pick("normal", "the design gives a variance and its degrees of freedom")
    if not smooth:
        return Pick("percentile", "the statistic is not smooth")
    if studentizing is not None:
        return Pick("studentized", "the statistic is smooth", _transform(facts) + studentizing)
    if run.jackknife is not None:
        return Pick("bca", "studentizing would gain little here, or cannot be done")
    if traits.block_length is None:
        return Pick("bc", "these replicates have no standard errors or influence values")
    return None


def _transform(facts: Facts) -> Options:
    """The statistic's natural scale, or else that of its range."""
    if facts.transform is not None:
        return (("transform", facts.transform),)
    for name, scale in NATURAL_SCALES.items():
        if scale.default_for == facts.range:
            return (("transform", name),)
    return ()


def _studentizing(run: Run) -> Options | None:
    """The options that give each replicate a standard error; None if that is not worth its cost."""
    if run.plan is None or run.evaluator is None:
        return None
    units = run.plan.size

    if offers_errors(run):  # As a model's refit does.
        return () if units <= _MOST_UNITS else None

    block_length = run.traits.block_length
    if block_length is not None:
        if 2 * _BATCHES <= units <= _MOST_BLOCKS * block_length:
            return (("batches", _BATCHES),)
        return None

    # Each resample needs a jackknife of its own.
    if not run.traits.exchangeable or not run.traits.fixed_size:
        return None
    closed_form = run.evaluator.closed_form
    most_units = _MOST_UNITS if closed_form else _MOST_PLAIN_UNITS
    if units <= most_units:
        return ()

    # A small group needs it too, whatever the size of the others, unless that would take minutes.
    if not closed_form and units > 2 * _MOST_PLAIN_UNITS:
        return None
    if units * run.evaluator.width > _MOST_JACKKNIFE_VALUES:
        return None
    return () if fewest_units(run) <= most_units // 2 else None


def fallbacks(run: Run, valid: list[str]) -> list[str]:
    """The methods to try, in turn, for an output whose first pick fails."""
    names = [name for name in _FALLBACKS if name in valid]
    if run.jackknife is None and "bca" in names:
        names.remove("bca")
    return names


def fallback_pick(method: str, first: Pick | None, valid: list[str]) -> Pick:
    if first is not None and first.method in valid:
        return Pick(method, f"{label_of(first.method)} was undefined or unbounded")
    return Pick(method, "it is the best that the scheme allows")

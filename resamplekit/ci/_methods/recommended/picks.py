"""Which method `auto` tries for each output. docs/choosing.md has these rules as a table."""

import math
from typing import NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._distribution import Distribution, distributions_of
from resamplekit.ci._method import METHODS, label_of, valid_methods
from resamplekit.ci._methods.pivotal.given_errors import offers_errors
from resamplekit.ci._methods.recommended.studentizing import (
    MOST_UNITS,
    Options,
    error_options,
    is_far_from_normal,
    is_worthwhile,
    pivotal_outputs,
)
from resamplekit.engine import expanded, looks_smooth
from resamplekit.result import Run
from resamplekit.schemes import Traits
from resamplekit.statistic import NATURAL_SCALES, Facts

STUDENTIZING = ("studentized", "union")

# The methods for particular statistics, in order of preference, and why each is picked.
_SPECIAL = {
    "jeffreys": "this is a statistic of cell counts",
    "order": "this is a quantile",
    "score": "this is an AUC",
}
# Why such replicates get the percentile interval.
_BY_TARGET = {
    "posterior": "the replicates are draws from a posterior",
    "corrected": "the replicates are corrected for bias already",
    "prediction": "the replicates are new observations",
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
    general = _general_picks(run, valid)
    return [special or other for special, other in zip(picks, general, strict=True)]


def _special_picks(run: Run, valid: list[str]) -> list[Pick | None]:
    picks: list[Pick | None] = [None] * len(run.names)
    for name, reason in _SPECIAL.items():
        if name not in valid or None not in picks:
            continue
        for j in np.flatnonzero(METHODS[name].served(run)):
            if picks[j] is None:
                picks[j] = Pick(name, reason)
    return picks


def _general_picks(run: Run, valid: list[str]) -> list[Pick | None]:
    """The first rule that fits decides."""
    if run.imputations is not None:
        return [
            _after_imputing(*each) for each in zip(run.outputs.facts, run.values.T, strict=True)
        ]
    by_scheme = _pick_by_scheme(run.traits)
    if by_scheme is not None:
        return [by_scheme] * len(run.names)
    if run.plan and run.evaluator and run.plan.size <= MOST_UNITS:
        run = expanded(run, "The recommended interval")
    smooth = ~run.outputs.non_smooth if offers_errors(run) else looks_smooth(run)
    options = error_options(run) if "studentized" in valid and smooth.any() else None
    pivotal = np.zeros_like(smooth) if options is None else pivotal_outputs(run)

    picks: list[Pick | None] = []
    for j, (facts, dist) in enumerate(zip(run.outputs.facts, distributions_of(run), strict=True)):
        if not smooth[j]:
            picks.append(Pick("percentile", "the statistic is not smooth, or is noisy"))
        elif options is None:
            picks.append(_without_errors(run, facts, dist))
        elif is_worthwhile(run, j, pivotal[j]):
            picks.append(_studentizing(pivotal[j], _transform(facts) + options, valid))
        else:
            picks.append(_bias_corrected(run))
    return picks


def _after_imputing(facts: Facts, values: Array) -> Pick:
    """On the natural scale, unless some value lies at an end of it."""
    options = _transform(facts)
    for _, name in options:
        with np.errstate(all="ignore"):
            scaled = NATURAL_SCALES[name].forward(values[~np.isnan(values)])
        if not np.isfinite(scaled).all():
            options = ()
    return Pick("normal", "the imputations are pooled into a t interval", options)


def _pick_by_scheme(traits: Traits) -> Pick | None:
    if traits.target in _BY_TARGET:
        return Pick("percentile", _BY_TARGET[traits.target])
    if traits.resized:
        return Pick("basic", "the replicates come from samples of another size")
    # Percentiles ignore the degrees of freedom, so they cover less, even for a quantile.
    if not traits.shows_shape or traits.df < math.inf:
        return Pick("normal", "the design gives a variance and its degrees of freedom")
    return None


def _studentizing(is_pivotal: bool, options: Options, valid: list[str]) -> Pick:
    if is_pivotal or "union" not in valid:  # A user's scheme may list only one.
        return Pick("studentized", "the statistic is smooth", options)
    reason = "the statistic is smooth, but its standard error may move with it"
    return Pick("union", reason, options)


def _without_errors(run: Run, facts: Facts, dist: Distribution) -> Pick | None:
    """In so many units, only a pole or a kink skews a smooth statistic, and BCa then overcorrects."""
    is_large = run.plan is not None and run.plan.size > MOST_UNITS
    if is_large and facts.smooth is None and is_far_from_normal(dist):
        return Pick("percentile", "the statistic is far from linear")
    return _bias_corrected(run)


def _bias_corrected(run: Run) -> Pick | None:
    if run.jackknife is not None:
        return Pick("bca", "studentizing would gain little here, or cannot be done")
    if run.traits.block_length is None:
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

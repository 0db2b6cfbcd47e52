"""Where `auto` studentizes, whether it adds the percentile limits, and how it keeps the cost down."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._distribution import Distribution, distributions_of
from resamplekit.ci._methods.pivotal.given_errors import (
    errors_are_slow,
    errors_give_a_pivot,
    offers_errors,
)
from resamplekit.ci._sample import effective_units, fewest_units
from resamplekit.engine import errors_are_quick, linear_part
from resamplekit.errors import Note
from resamplekit.result import Run
from resamplekit.schemes import about_units, units_of
from resamplekit.statistic import UNKNOWN, Facts, protocol_attribute

Options = tuple[tuple[str, Any], ...]

# Above so many units BCa covers as well, unless a group is small or a few units dominate.
_MOST_PIVOTAL_UNITS = 1000
_MOST_OTHER_UNITS = 5000
MOST_UNITS = 50_000  # Above this, studentizing is too costly in any case.
_FEW_EFFECTIVE_UNITS = 100
_MOST_SKEWNESS = 0.5
_MOST_KURTOSIS = 5
_MOST_BLOCKS = 1000
_BATCHES = 10
_PROBES = 150
_MOST_EXACT_CALLS = 4000
_FEWEST_UNITS = 8
_FEWEST_IN_A_STRATUM = 4


def error_options(run: Run) -> Options | None:
    """The options that give each replicate a standard error, at a few times the run's own cost."""
    if run.plan is None or run.evaluator is None:
        return None
    block_length = run.traits.block_length
    if block_length is None and run.plan.size > MOST_UNITS:
        return None

    if offers_errors(run):  # As a model's refit does.
        return _probes(run, max(200, run.R // 50)) if errors_are_slow(run) else ()
    if block_length is not None:
        if not 2 * _BATCHES <= run.plan.size <= _MOST_BLOCKS * block_length:
            return None
        probes = () if errors_are_quick(run, _BATCHES) else _probes(run, max(400, run.R // 12))
        return (("batches", _BATCHES), *probes)

    # Each resample needs a jackknife of its own.
    if not run.traits.exchangeable or not run.traits.fixed_size:
        return None
    if errors_are_quick(run):
        return ()
    statistic: Any = run.evaluator.statistic
    if run.evaluator.compiled or protocol_attribute(statistic, "_is_refit"):
        # A probe makes up to 20 calls, so these take about three times what the run did.
        return _probes(run, max(12, min(run.R // 6, _PROBES), run.R // 25))
    if run.R * run.plan.size <= _MOST_EXACT_CALLS:
        return ()
    return _probes(run, max(min(run.R // 2, _PROBES), run.R // 25))


def _probes(run: Run, count: int) -> Options:
    return (("probes", count),) if count < run.R else ()


def is_worthwhile(run: Run, output: int, is_pivotal: bool) -> bool:
    """Whether studentizing is measured to cover better than BCa."""
    most = _MOST_PIVOTAL_UNITS if is_pivotal else _MOST_OTHER_UNITS
    if run.need_plan("Studentizing").size <= most:
        return True
    if not is_pivotal and is_far_from_normal(distributions_of(run)[output]):
        return True
    if offers_errors(run):
        return False
    if run.traits.block_length is not None or fewest_units(run, output) <= most // 2:
        return True
    return not is_pivotal and effective_units(run, output) < _FEW_EFFECTIVE_UNITS


def is_far_from_normal(dist: Distribution) -> bool:
    """Skewed, or heavy-tailed, as beside a pole that the replicates pass on both sides."""
    if not dist.varies or not dist.finite:
        return False
    return abs(dist.moments.skewness) > _MOST_SKEWNESS or dist.moments.kurtosis > _MOST_KURTOSIS


def pivotal_outputs(run: Run) -> Array:
    """Those for which the studentized interval alone is measured to cover.

    They are least squares, built-in statistics other than a ratio of any sign, and linear ones.
    """
    if run.evaluator is None or offers_errors(run):
        return np.full(len(run.names), errors_give_a_pivot(run))
    is_mapped = not all(step.linear for step in run.evaluator.steps)
    pivotal = np.zeros(len(run.names), bool)
    for j, kernels in enumerate(run.evaluator.describing_kernels()):
        facts = run.outputs.facts[j]
        if facts.smooth and all(kernel and kernel._self_contained for kernel in kernels):
            divides = is_mapped or any(kernel and kernel._is_quotient for kernel in kernels)
            pivotal[j] = not divides or _has_natural_scale(facts)
    if pivotal.all():
        return pivotal
    linear = linear_part(run)
    return pivotal if linear is None else pivotal | linear.is_all


def notes_that_studentizing_answers(run: Run) -> list[Note]:
    """Those on few clusters and small strata that advise it, at sizes where it is measured to cover."""
    design = run.need_plan("Studentizing").design
    sizes = np.diff(units_of(design).bounds)
    if sizes.sum() < _FEWEST_UNITS or sizes.min() < _FEWEST_IN_A_STRATUM:
        return []
    plain = about_units(design, studentize=False)
    return [note for note in about_units(design, studentize=True) if note not in plain]


def _has_natural_scale(facts: Facts) -> bool:
    return facts.transform is not None or facts.range != UNKNOWN.range

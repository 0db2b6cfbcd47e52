"""Where `auto` studentizes, whether it adds the percentile limits, and how it keeps the cost down."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci._methods.pivotal.given_errors import (
    errors_are_slow,
    errors_give_a_pivot,
    offers_errors,
)
from resamplekit.ci._sample import fewest_units
from resamplekit.engine import errors_are_quick, linear_part
from resamplekit.result import Run
from resamplekit.statistic import UNKNOWN, Facts

Options = tuple[tuple[str, Any], ...]

# Above so many units BCa covers as well, unless a group is small or the replicates are skewed.
_MOST_PIVOTAL_UNITS = 1000
_MOST_OTHER_UNITS = 5000
MOST_UNITS = 50_000  # Above this, studentizing is too costly in any case.
_MOST_BLOCKS = 1000
_BATCHES = 10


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
        probes = () if errors_are_quick(run, _BATCHES) else _probes(run, max(450, run.R // 12))
        return (("batches", _BATCHES), *probes)

    # Each resample needs a jackknife of its own.
    if not run.traits.exchangeable or not run.traits.fixed_size:
        return None
    if errors_are_quick(run):
        return ()
    return _probes(run, max(12, min(run.R // 6, 150), run.R // 25))


def _probes(run: Run, count: int) -> Options:
    return (("probes", count),) if count < run.R else ()


def is_worthwhile(run: Run, is_pivotal: bool, is_skewed: bool) -> bool:
    """Whether studentizing is measured to cover better than BCa."""
    size = run.need_plan("Studentizing").size
    most = _MOST_PIVOTAL_UNITS if is_pivotal else _MOST_OTHER_UNITS
    if size <= most:
        return True
    if offers_errors(run):
        return is_skewed and not is_pivotal and size <= MOST_UNITS
    if run.traits.block_length is not None:
        return True
    return fewest_units(run) <= most // 2 or (is_skewed and not is_pivotal)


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


def _has_natural_scale(facts: Facts) -> bool:
    return facts.transform is not None or facts.range != UNKNOWN.range

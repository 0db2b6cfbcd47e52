"""What a finished run shows about the way its statistic and its data fit together."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from resamplekit._types import Array
from resamplekit.data import about_constant_samples
from resamplekit.errors import Note
from resamplekit.schemes import Plan
from resamplekit.statistic._checks.arguments import about_fixed_arguments, about_ignored_weights
from resamplekit.statistic._checks.copies import about_copies
from resamplekit.statistic._checks.lifts import about_lifts
from resamplekit.statistic._checks.probe import Probe
from resamplekit.statistic._checks.repeatability import about_moving_keys, about_repeats
from resamplekit.statistic._checks.totals import about_totals
from resamplekit.statistic._evaluation.evaluator import Evaluator
from resamplekit.statistic._evaluation.parts import PlainPart
from resamplekit.statistic._evaluation.vectorized import AxisPart
from resamplekit.statistic._protocol import protocol_attribute

_MOST_ARMS = 4  # More strata than this are a design's, and not a study's arms.
_NOT_SMOOTH = Note(
    "Jackknife weights misjudge the variance of a statistic that is not smooth, such as a quantile. "
    "Use bootstrap or BRR weights, or the Survey scheme.",
    serious=True,
)


def about_run(evaluator: Evaluator, plan: Plan, t: Array, copies: bool = True) -> list[Note]:
    """`copies` is whether the draws repeated rows, as the jackknife's do not."""
    kernels = [part.description.kernel for part in evaluator.parts]
    notes = [note for kernel in kernels if kernel is not None for note in kernel.notes]
    if plan.traits.needs_smooth and evaluator.outputs.non_smooth.any():
        notes.append(_NOT_SMOOTH)
    notes += about_totals(evaluator.parts, plan)
    notes += about_lifts(evaluator, plan)
    if evaluator.call.counted is None:
        notes += _about_constant_samples(evaluator, plan)
        for probe in _probes(evaluator, plan, t):
            notes += _about_function(probe, copies)
    return list(dict.fromkeys(notes))


def about_fixed(evaluator: Evaluator, plan: Plan, t: Array) -> list[Note]:
    """The one check that also concerns a test which moves rows between samples."""
    return [note for probe in _probes(evaluator, plan, t) for note in about_fixed_arguments(probe)]


def about_estimates(evaluator: Evaluator, errors: Callable[[], Array]) -> list[Note]:
    """The kernels' notes on single outputs, given the standard errors of all."""
    names = evaluator.outputs.names
    notes = []
    stop = 0
    for part in evaluator.parts:
        start, stop = stop, stop + part.estimate.size
        kernel = part.description.kernel
        if kernel is None or not kernel._has_output_notes:
            continue
        counts = evaluator.call.counts
        if counts is None:
            counts = np.ones(kernel.n, np.int64)
        with np.errstate(all="ignore"):
            found = kernel._output_notes(counts, errors()[start:stop])
        for j, note in found:
            text = f"{names[start + j]}: {note.text}" if len(names) > 1 else note.text
            notes.append(replace(note, text=text))
    return notes


def _about_constant_samples(evaluator: Evaluator, plan: Plan) -> list[Note]:
    data = evaluator.call.data
    is_built_in = evaluator.compiled and not any(kernel._is_twin for kernel in evaluator.kernels)
    if is_built_in and not data.independent:
        return []
    if plan.scheme.yields == "data" or data.groups or plan.traits.survey:
        return []
    strata = plan.design.strata
    are_arms = strata is not None and strata.max() < _MOST_ARMS
    return about_constant_samples(data, strata if are_arms else None)


def _probes(evaluator: Evaluator, plan: Plan, t: Array) -> Iterator[Probe]:
    """One for each statistic that can be called on a single resample."""
    if evaluator.compiled or evaluator.call.form.vectorized:
        return
    ends = np.cumsum([part.estimate.size for part in evaluator.parts])
    for part, own in zip(evaluator.parts, np.split(t, ends[:-1], axis=1), strict=True):
        if isinstance(part, PlainPart):
            yield Probe(part, plan, own)


def _about_function(probe: Probe, copies: bool) -> list[Note]:
    notes = about_moving_keys(probe)
    if notes:
        return notes
    if protocol_attribute(
        probe.part.invoke.function, "_is_pooled"
    ):  # Pooling allows for its noise.
        return about_copies(probe)
    if not isinstance(probe.part, AxisPart):  # Its trial has shown that it is repeatable.
        notes = about_repeats(probe)
    if notes and not probe.call.form.pass_rng:
        return notes  # The other checks compare calls, which noise would confuse.
    notes += about_fixed_arguments(probe) + about_ignored_weights(probe)
    if copies:
        notes += about_copies(probe)
    return notes

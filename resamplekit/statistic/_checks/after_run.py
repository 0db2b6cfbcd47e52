"""What a finished run shows about the way its statistic and its data fit together."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from resamplekit._types import Array
from resamplekit.data import about_constant_samples
from resamplekit.errors import Note
from resamplekit.schemes import Plan
from resamplekit.statistic._checks import probes as _probes
from resamplekit.statistic._checks.copies import about_copies
from resamplekit.statistic._checks.totals import about_totals
from resamplekit.statistic._evaluation.evaluator import Evaluator
from resamplekit.statistic._evaluation.parts import KernelPart, PlainPart, VectorizedPart

_MOST_ARMS = 4
_ROUGH = Note(
    "Jackknife weights misjudge the variance of a statistic that is not smooth, such as a quantile. "
    "Use bootstrap or BRR weights, or the Survey scheme.",
    serious=True,
)


def about_run(evaluator: Evaluator, plan: Plan, t: Array, copies: bool = True) -> list[Note]:
    """`copies` is whether the draws repeated rows, as the jackknife's do not."""
    notes = [note for kernel in evaluator.kernels for note in kernel.notes]
    notes += [_ROUGH] if plan.traits.needs_smooth and evaluator.outputs.non_smooth.any() else []
    notes += about_totals(evaluator.parts, plan)
    data = evaluator.call.data
    built_in = evaluator.compiled and not any(kernel._is_twin for kernel in evaluator.kernels)
    if evaluator.call.counted or (built_in and not data.independent):
        return list(dict.fromkeys(notes))
    if plan.scheme.yields != "data" and not data.groups and not plan.traits.survey:
        strata = plan.design.strata
        arms = strata if strata is not None and strata.max() < _MOST_ARMS else None
        notes += about_constant_samples(data, arms)
    ends = np.cumsum([part.estimate.size for part in evaluator.parts])
    for part, own in zip(evaluator.parts, np.split(t, ends[:-1], axis=1), strict=True):
        if isinstance(part, PlainPart) and not evaluator.call.form.vectorized:
            notes += _about_part(part, plan, own, copies)
    return list(dict.fromkeys(notes))


def about_estimates(evaluator: Evaluator, errors: Callable[[], Array]) -> list[Note]:
    """What the kernels doubt about single outputs, given the standard errors of all."""
    notes, names, stop = [], evaluator.outputs.names, 0
    for part in evaluator.parts:
        start, stop = stop, stop + part.estimate.size
        if isinstance(part, KernelPart) and part.kernel._has_output_notes:
            counts = np.ones(part.kernel.n, np.int64) if part.counts is None else part.counts
            with np.errstate(all="ignore"):
                found = part.kernel._output_notes(counts, errors()[start:stop])
            for j, note in found:
                prefix = f"{names[start + j]}: " * (len(names) > 1)
                notes.append(replace(note, text=prefix + note.text))
    return notes


def _about_part(part: PlainPart, plan: Plan, t: Array, copies: bool) -> list[Note]:
    probe = _probes.Probe(part.one_by_one() if isinstance(part, VectorizedPart) else part, plan, t)
    if moving := _probes.about_moving_keys(probe):
        return moving
    # A trial has shown that a vectorized one is repeatable.
    notes = [] if isinstance(part, VectorizedPart) else _probes.about_repeats(probe)
    if notes and not probe.call.form.pass_rng:
        return notes  # The other probes compare calls, which noise would confuse.
    notes += _probes.about_fixed_arguments(probe) + _probes.about_ignored_weights(probe)
    return notes + (about_copies(probe) if copies else [])

"""The reference of a lift that is computed by plain calls. A kernel checks its own."""

from dataclasses import replace
from functools import partial

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, held_warnings
from resamplekit.recorder import recording
from resamplekit.schemes import Plan
from resamplekit.statistic._evaluation.evaluator import Evaluator
from resamplekit.statistic._evaluation.parts import PlainPart
from resamplekit.statistic._groups.per_group import PerGroup
from resamplekit.statistic._outputs.contrasts import NEGATIVE_REFERENCE
from resamplekit.statistic._protocol import protocol_attribute, unwrap


def about_lifts(evaluator: Evaluator, plan: Plan) -> list[Note]:
    names = evaluator.outputs.names
    notes = []
    start = 0
    for part in evaluator.parts:
        if isinstance(part, PlainPart) and part.description.kernel is None:
            for output in np.flatnonzero(_references(part, plan) < 0):
                prefix = f"{names[start + output]}: " if len(names) > 1 else ""
                notes.append(replace(NEGATIVE_REFERENCE, text=prefix + NEGATIVE_REFERENCE.text))
        start += part.estimate.size
    return notes


def _references(part: PlainPart, plan: Plan) -> Array:
    """Each output's reference; none unless the statistic is a lift."""
    function = part.invoke.function
    statistic = function.statistic if isinstance(function, PerGroup) else function
    reference = protocol_attribute(statistic, "lift_reference")
    if reference is None or part.invoke.call.form.vectorized:
        return np.empty(0)
    reference = partial(reference, **unwrap(statistic)[1])
    if isinstance(function, PerGroup):
        reference = PerGroup(reference, function.names, function.tolerant)
    with recording(), held_warnings():  # The estimate has issued them already.
        return part.layout.align(replace(part.invoke, function=reference).on_full_data(plan))[0]

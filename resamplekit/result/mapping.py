"""A user's function of each replicate."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.result.names import Replicate
from resamplekit.result.run import Run
from resamplekit.result.wording.functions import recognized
from resamplekit.result.wording.phrases import describe
from resamplekit.result.wording.words import unknown
from resamplekit.statistic import Layout, Outputs, Pinned, SpotCheck, Step, name_of, read_output


def mapped(run: Run, f: Callable[[Any], Any]) -> Run:
    output = f(_replicate(run.outputs, run.t0))
    layout = read_output(output)[1]
    names = layout.names(name_of(f))
    if isinstance(output, Replicate) and output.names:  # An elementwise function keeps them.
        names = output.names
    apply = partial(_apply, run.outputs, layout)
    outputs = run.outputs.after(Step(partial(apply, f)), layout.shape, names)
    values = apply(f, run.values)
    if any(facts._is_fixed for facts in run.outputs.facts):
        outputs = outputs.with_constants(values)
    spot_check = SpotCheck.of(outputs.estimate, values)
    inputs = np.array([run.t0, run.values[spot_check.r]])
    step = Step(_Later(apply, Pinned(f), spot_check, inputs))
    keeps_names = names == run.names or len(names) == len(run.names) == 1
    after = _worded(run.through(step, outputs, values), run, name_of(f), keeps_names)
    return replace(after, mapped_from=(run, step))


def _worded(after: Run, before: Run, name: str, keeps_names: bool) -> Run:
    """An elementwise function keeps what is still true of the titles, and of the values of no effect."""
    function = None
    if after.outputs.shape == before.outputs.shape or keeps_names:
        function = recognized(
            np.vstack([before.t0, before.values]), np.vstack([after.t0, after.values])
        )
    if function is None or not (keeps_names or function.is_known):
        source = describe(before.titles, before.wording.group_column)
        remark = f"What we report was computed from {source}, afresh in each resample."
        return after.saying(unknown(name)).noted((), remark)
    nulls = [
        function.null(0.0 if title.is_coefficient and function.name else earlier.null)
        for title, earlier in zip(before.titles, before.outputs.facts, strict=True)
    ]
    facts = tuple(
        replace(own, null=null) for own, null in zip(after.outputs.facts, nulls, strict=True)
    )
    wording = before.wording.with_titles(
        after.names, [function.title(each) for each in before.titles]
    )
    return replace(after, outputs=replace(after.outputs, facts=facts), wording=wording)


@dataclass(frozen=True, eq=False)
class _Later:
    """The function for later work, which checks first that it is still the same."""

    apply: Callable[..., Array]
    f: Pinned
    spot_check: SpotCheck
    inputs: Array

    def __call__(self, t: Array) -> Array:
        self.spot_check.check(
            partial(self.apply, self.f(), self.inputs), "The function given to map"
        )
        return self.apply(self.f(), t)


def _apply(before: Outputs, layout: Layout, f: Callable[[Any], Any], t: Array) -> Array:
    values = np.empty((len(t), int(np.prod(layout.shape))))
    for target, row in zip(values, t, strict=True):
        output = f(_replicate(before, row))
        is_plain = isinstance(output, float) and not layout.shape
        target[:] = output if is_plain else layout.align(output)[0]
    return values


def _replicate(outputs: Outputs, row: Array) -> Any:
    return Replicate.of(row.reshape(outputs.shape), outputs.names) if outputs.shape else row[0]

"""Evaluating a statistic on the same rows in other arrangements, as a permutation test does."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from resamplekit._types import Statistic
from resamplekit.schemes import Plan
from resamplekit.statistic._arguments.call import Call
from resamplekit.statistic._description import Description
from resamplekit.statistic._evaluation.batch import Batch
from resamplekit.statistic._evaluation.binding import called_part, kernel_binder, kernel_part
from resamplekit.statistic._evaluation.parts import KernelPart, Part, PlainPart
from resamplekit.statistic._evaluation.traced import TracedPart, traced_on
from resamplekit.statistic._evaluation.vectorized import AxisPart
from resamplekit.statistic._kernel import Kernel, estimate_of


@dataclass(frozen=True, eq=False)
class RearrangedCall(Call):
    """Its draws are not rows of the data. A subclass says what they are in `each` and `stack`."""

    def kernel_data(self) -> tuple[Any, ...] | None:
        """Arguments of which every draw is a reweighting, as is the estimate by `counts`, or None."""
        raise NotImplementedError

    def trial(self) -> Batch:
        """A few draws, on which to try a shortcut."""
        raise NotImplementedError


def rearranged_part(
    part: Part, statistic: Statistic, call: Call, plan: Plan, R: int, rearranged: RearrangedCall
) -> Part:
    """`part` is the statistic as it was bound to `call` and `plan`, which draw rows."""
    kernel = _kernel_of_all_arrangements(part, statistic, rearranged)
    if isinstance(part, KernelPart) and kernel is not None:
        return kernel_part(statistic, rearranged, plan, kernel)
    called = part
    if not isinstance(called, PlainPart):
        called = called_part(statistic, call, plan, R, part.description.kernel)
    if kernel is not None:  # It has seen every value that can occur, such as flipped signs.
        called = replace(called, description=Description.of(statistic, kernel, part.estimate.size))
    called = replace(called, invoke=replace(called.invoke, call=rearranged))
    if isinstance(called, TracedPart):
        return _traced_again(called, R, rearranged)
    # Its first trial was on resamples, in which no sample gets another's values.
    if isinstance(called, AxisPart) and not called.passes(rearranged.trial()):
        return PlainPart(called.estimate, called.layout, called.description, called.invoke)
    return called


def _traced_again(part: TracedPart, R: int, call: RearrangedCall) -> Part:
    """On the rows of all arrangements."""
    plain = PlainPart(part.estimate, part.layout, part.description, part.invoke)
    data = call.kernel_data()
    return plain if data is None else traced_on(plain, data, R, call.trial(), counts_draws=False)


def _kernel_of_all_arrangements(
    part: Part, statistic: Statistic, call: RearrangedCall
) -> Kernel | None:
    observed = part.description.kernel
    data = None if observed is None else call.kernel_data()
    if observed is None or data is None:
        return None
    try:
        kernel = kernel_binder(statistic, call)(*data)
    except (TypeError, ValueError):  # Plain calls will show if any arrangement is at fault.
        return None
    if kernel is None or kernel._describes_only != observed._describes_only:
        return None
    # A kernel may read more from its data than the weighted rows, and then cannot serve.
    value = estimate_of(kernel, call.counts).ravel()
    expected = part.estimate if isinstance(part, KernelPart) else estimate_of(observed).ravel()
    if value.shape != expected.shape or not np.allclose(value, expected, 1e-9, 1e-12, True):
        return None
    return kernel

"""Totals, which vary with the size of a resample."""

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.schemes import Plan, units_of
from resamplekit.statistic._checks.probe import Probe
from resamplekit.statistic._evaluation.parts import KernelPart, Part, PlainPart
from resamplekit.statistic._kernel import estimate_of

VARYING_TOTAL = Note(
    "The number of units varies between Poisson resamples, and a total varies with it, so its "
    "interval is too wide if the sample's size was fixed. In that case, resample the mean and "
    "multiply it with result.map.",
    serious=True,
)


def about_totals(parts: tuple[Part, ...], plan: Plan) -> list[Note]:
    if not plan.traits.fixed_size and any(_is_total(part, plan) for part in parts):
        return [VARYING_TOTAL]
    return []


def _is_total(part: Part, plan: Plan) -> bool:
    """Whether it says so, or doubles when every row is taken twice."""
    if any(facts.grows for facts in part.facts):
        return True
    of_twice = _of_every_row_twice(part, plan)
    if of_twice is None:
        return False
    is_clear = np.isfinite(of_twice) & (np.abs(part.estimate) > 1e-9)  # Rounding may double too.
    doubles = np.isclose(of_twice, 2 * part.estimate, rtol=1e-6, atol=0)
    return bool((is_clear & doubles).any())


def _of_every_row_twice(part: Part, plan: Plan) -> Array | None:
    if isinstance(part, KernelPart):
        return estimate_of(part.kernel, np.full(plan.design.n, 2)).ravel()
    if not isinstance(part, PlainPart) or part.invoke.call.form.vectorized:
        return None
    probe = Probe(part, plan, part.estimate[np.newaxis])
    units = units_of(plan.design)
    twice = units.rows_of(np.repeat(np.arange(units.count), 2))
    return probe.value(*probe.call.one(plan, twice, "rows"))

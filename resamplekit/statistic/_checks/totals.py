"""Totals, which vary with the size of a resample."""

import numpy as np

from resamplekit.errors import Note
from resamplekit.schemes import Plan, units_of
from resamplekit.statistic._checks.probes import Probe
from resamplekit.statistic._evaluation.parts import (
    KernelPart,
    Part,
    PlainPart,
    VectorizedPart,
)
from resamplekit.statistic._kernel import estimate_of

VARYING_TOTAL = Note(
    "The number of units varies between Poisson resamples, and a total varies with it, so its "
    "interval is too wide if the sample's size was fixed. In that case, resample the mean and "
    "multiply it with result.map.",
    serious=True,
)


def about_totals(parts: tuple[Part, ...], plan: Plan) -> list[Note]:
    if plan.traits.fixed_size:
        return []
    return [VARYING_TOTAL] * any(_is_total(part, plan) for part in parts)


def _is_total(part: Part, plan: Plan) -> bool:
    """Whether it says so, or doubles when every row is taken twice."""
    if any(facts.grows for facts in part.facts):
        return True
    doubled = None
    if isinstance(part, KernelPart):
        doubled = estimate_of(part.kernel, np.full(plan.design.n, 2)).ravel()
    elif isinstance(part, PlainPart) and not part.invoke.call.form.vectorized:
        plain = part.one_by_one() if isinstance(part, VectorizedPart) else part
        probe, units = Probe(plain, plan, part.estimate[np.newaxis]), units_of(plan.design)
        twice = units.rows_of(np.repeat(np.arange(units.count), 2))
        doubled = probe.value(*probe.call.one(plan, twice, "rows"))
    if doubled is None:
        return False
    moved = np.isfinite(doubled) & (np.abs(part.estimate) > 1e-9)  # Rounding error may double too.
    return bool((moved & np.isclose(doubled, 2 * part.estimate, rtol=1e-6, atol=0)).any())

"""Whether a statistic's weights and fixed arguments go with the rows that were drawn."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.statistic._arguments.fixed import per_row_arguments, perturbed_indices
from resamplekit.statistic._checks.probe import Probe

_CLEAR_CORRELATION = 3.3  # In standard errors: chance passes it once in 1,000.
_IGNORED_WEIGHTS = Note(
    "The statistic accepts sample_weight, but no change in the weights changed its value, so it "
    "seems to ignore them. Use them in it, or use a built-in statistic.",
    serious=True,
    fact="The weights had no effect on the estimate.",
)


def about_ignored_weights(probe: Probe) -> list[Note]:
    call = probe.call
    if call.sample_weight is None or not np.ptp(call.sample_weight) or not probe.spread.any():
        return []
    arguments = call.original(probe.plan)[0]
    for uniforms in probe.plan.stream.child("probes").uniforms(range(4), call.data.n):
        uneven = np.where(uniforms > np.median(uniforms), uniforms**12, 0)
        weights = call.per_sample(uneven, np.arange(call.data.n))
        if not probe.same(probe.value(arguments, weights), probe.part.estimate, 0):
            return []
    return [_IGNORED_WEIGHTS]


def about_fixed_arguments(probe: Probe) -> list[Note]:
    """Whether a fixed argument with a value for each row belongs to the rows."""
    fixed = per_row_arguments(probe.part.invoke.function, probe.call, probe.plan)
    names = list(fixed)
    if names and not _needs_rows_in_place(probe):
        names = [name for name in names if _is_summed_variable(probe, name, fixed[name])]
    if not names:
        return []
    text = (
        f"The fixed argument {', '.join(names)} has one value for each row, but it stayed put while "
        "the rows were drawn. If it belongs to the rows, pass it with the data as a tuple, or as "
        "sample_weight=. If it is meant to stay, leave it out of the arguments, and let the function "
        "read it from outside."
    )
    return [
        Note(
            text,
            serious=True,
            fact="One variable was held fixed while the observations were resampled.",
        )
    ]


def _needs_rows_in_place(probe: Probe) -> bool:
    """Whether the statistic fails without one row, or changes when the rows are reordered."""
    fewer, *reordered = map(probe.value_of_rows, perturbed_indices(probe.call, probe.plan))
    return fewer is None or not all(probe.same(value, probe.part.estimate) for value in reordered)


def _is_summed_variable(probe: Probe, name: str, given: Any) -> bool:
    """As `years` is in ``events.sum() / years.sum()``, where the order of the rows does not show.

    A grid or a reference sample may have the data's length by chance. So the argument must also be
    the statistic's denominator, or be correlated with the data.
    """
    values = _as_numbers(given)
    if values is None:
        return False
    estimate = probe.part.estimate
    of_reversed = probe.value_with(name, _like(given, values[::-1]))
    of_doubled = probe.value_with(name, _like(given, 2 * values))
    if of_doubled is None or probe.same(of_doubled, estimate):
        return False
    if not probe.same(of_reversed, estimate):  # It is looked up by label, or is a list of levels.
        return False
    is_denominator = probe.same(2 * of_doubled, estimate)
    return is_denominator or _is_correlated(values, probe)


def _is_correlated(values: Array, probe: Probe) -> bool:
    steps = np.diff(values)
    if (steps >= 0).all() or (steps <= 0).all():  # Sorted values follow any sorted data.
        return False
    members = probe.call.data.members[: len(probe.call.own_data)]
    columns = [_as_numbers(array) for member in members for array in member.arrays()]
    for column in columns:
        if column is not None and len(column) == len(values):
            correlation = np.corrcoef(_midranks(values), _midranks(column))[0, 1]
            if abs(correlation) * np.sqrt(len(values) - 1) > _CLEAR_CORRELATION:
                return True
    return False


def _midranks(values: Array) -> Array:
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2


def _as_numbers(given: Any) -> Array | None:
    """A vector of numbers that vary, or None."""
    try:
        values = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError):
        return None
    return values if values.ndim == 1 and np.ptp(values) > 0 else None


def _like(given: Any, values: Array) -> Any:
    """These values in the kind of container that was given, with any index of its own."""
    return values.tolist() if isinstance(given, list | tuple | range) else 0 * given + values

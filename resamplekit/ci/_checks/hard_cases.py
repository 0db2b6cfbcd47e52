"""Where no method is known to cover. The rules are our own; docs/choosing.md has the evidence."""

import math

from resamplekit.ci._checks.high_moments import rests_on_unseen_tail
from resamplekit.ci._distribution import Distribution
from resamplekit.ci._sample import data_summaries, effective_units, fewest_units, unit_name
from resamplekit.errors import Note
from resamplekit.result import Run
from resamplekit.statistic import Spread

_FEWEST_UNITS = 6
_FEWEST_BLOCKS = 6
_LEAST_EFFECTIVE_UNITS = 1.2
_MANY_UNITS = 20_000  # Here BCa's own check for a dominant unit suffices.


def about_hard_case(
    run: Run, output: int, dist: Distribution, studentizing_failed: bool
) -> list[Note]:
    """For an interval that is read from the replicates."""
    reason = _reason(run, output, dist, studentizing_failed)
    if reason is None:
        return []
    return [
        Note(
            f"No method is known to cover here: {reason}",
            serious=True,
            fact="No bootstrap interval is known to keep its level in this case.",
        )
    ]


def _reason(run: Run, output: int, dist: Distribution, studentizing_failed: bool) -> str | None:
    """The first sign that applies."""
    plan = run.plan
    if plan is None or run.traits.resized or run.traits.R:
        return None
    if not dist.usable or dist.unreached:
        return None
    n = plan.size
    unit = unit_name(plan)

    if dist.constant or dist.one_sided:
        return (
            "the replicates do not fall on both sides of the estimate, as for an extreme or a "
            "perfect score."
        )
    if studentizing_failed:
        return (
            f"too few {unit}s, of {n:,} in all, contribute to the variance, so many resamples have a "
            "standard error of zero. Get more data."
        )
    if plan.scheme.yields != "data":
        fewest = fewest_units(run, output)
        if fewest < _FEWEST_UNITS:
            counted = f"1 {unit}" if fewest == 1 else f"{fewest} {unit}s"
            return f"the smallest sample or group has only {counted} to resample. Get more data."
    length = run.traits.block_length
    if length is not None and n / length < _FEWEST_BLOCKS:
        blocks = math.floor(10 * n / length) / 10
        return (
            f"the series has only {blocks:g} {'block' if blocks == 1 else 'blocks'} (n = {n:,}, "
            f"block length {round(length, 1):g}), and at least {_FEWEST_BLOCKS} are needed. Get a "
            "longer series, or use a model for it."
        )
    if n > _MANY_UNITS:
        return None
    spread = data_summaries(run, Spread)[output]
    if spread is not None and _is_heavy_tailed(spread, n):
        return (
            "the data are skewed or heavy-tailed, so their variance depends on rare values that a "
            f"sample of {n:,} may miss. Use a robust measure of spread, such as the IQR."
        )
    if run.outputs.facts[output].smooth is None and rests_on_unseen_tail(run, output):
        return (
            "the data are skewed, and the statistic rests on their variance or higher moments. Those "
            f"depend on rare values that a sample of {n:,} may miss. Use a measure that is based on "
            "quantiles, or get more data."
        )
    if n >= 20 and effective_units(run, output) < _LEAST_EFFECTIVE_UNITS:
        return (
            f"one of the {n:,} {unit}s accounts for nearly all the variance. Check it, or use a "
            "robust statistic."
        )
    return None


def _is_heavy_tailed(spread: Spread, n: int) -> bool:
    if spread.kurtosis > 4 + n / 25:
        return True
    return n < 25 and abs(spread.skewness) > 1

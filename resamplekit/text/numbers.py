"""Rounding numbers to the digits that their uncertainty supports."""

import math

_FIXED_RANGE = (1e-5, 1e10)
_DIGITS_WITHOUT_SCALE = 4


def last_place(scale: float, value: float = 0.0, digits: int = 2) -> int:
    """The power of ten of the last digit shown, so that `scale` has `digits` of them.

    If `scale` is zero or not finite, `value` sets the place.
    """
    if not 0 < scale < math.inf:
        scale, digits = (abs(value) if 0 < abs(value) < math.inf else 1.0), _DIGITS_WITHOUT_SCALE
    place = math.floor(math.log10(scale) + 1e-9) - digits + 1
    return 0 if place == 1 else place  # Nobody would read 110 as a rounded 108.


def to_place(value: float, place: int) -> str:
    """`value` rounded at ``10**place``, with an exponent if it is very large or small."""
    if not math.isfinite(value):
        return with_spec(value, "")
    rounded = round(float(value), -place)
    if rounded == 0 and not _FIXED_RANGE[0] <= 10.0**place * 100 < _FIXED_RANGE[1]:
        return "0"
    if rounded == 0 or _FIXED_RANGE[0] <= abs(rounded) < _FIXED_RANGE[1]:
        # A limit just below zero keeps its sign: which side it falls on may be the finding.
        return f"{rounded if value else 0.0:.{max(0, -place)}f}"
    return f"{rounded:.{max(0, math.floor(math.log10(abs(rounded))) - place)}e}"


def with_spec(value: float, spec: str) -> str:
    """Like ``format``, with the usual spelling of NaN and infinity."""
    if math.isnan(value):
        return "NaN"
    return format(value, spec) if math.isfinite(value) else ("inf" if value > 0 else "-inf")


def percent(share: float) -> str:
    """Such as "95%" or "97.5%"."""
    return f"{100 * share:.10g}%"

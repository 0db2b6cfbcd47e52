"""Rounding numbers to the digits that their uncertainty supports."""

import math
import re

NULLS = (0, 1)  # Of a difference, and of a ratio.
_DIGITS_WITHOUT_SCALE = 4
_WHOLE_PART = re.compile(r"(?<![\d.,])\d{4,}")


def last_place(scale: float, value: float = 0.0, digits: int = 2) -> int:
    """The power of ten of the last digit shown, so that `scale` has `digits` of them.

    If `scale` is zero or not finite, `value` sets the place.
    """
    if not 0 < scale < math.inf:
        scale = abs(value) if 0 < abs(value) < math.inf else 1.0
        digits = _DIGITS_WITHOUT_SCALE
    place = math.floor(math.log10(scale) + 1e-9) - digits + 1
    return 0 if place == 1 else place  # Nobody would read 110 as a rounded 108.


def off_nulls(value: float, place: int) -> int:
    """The coarsest place, from `place` down, that does not round `value` onto a null."""
    rounding_error = 1e-9 * min(10.0**place, 1)
    if abs(value) <= rounding_error:
        return place
    if abs(value - 1) <= rounding_error:
        return min(place, 0)  # A coarser place would show it as 0.
    while round(value, -place) in NULLS:
        place -= 1
    return place


def to_place(value: float, place: int, signed: bool = False) -> str:
    """`value` rounded at ``10**place``, with an exponent if it is very large or small.

    With `signed`, a value that rounds to zero keeps its sign: for a limit, that may be the finding.
    """
    if not math.isfinite(value):
        return with_spec(value, "")
    rounded = round(float(value), -place)
    if rounded == 0:
        if _needs_exponent(10.0**place * 100):  # As the numbers beside it do.
            return "0"
        if not signed or value == 0:
            rounded = 0.0  # And not -0.0.
    elif _needs_exponent(rounded):
        exponent = math.floor(math.log10(abs(rounded)))
        return f"{rounded:.{max(0, exponent - place)}e}"
    return f"{rounded:.{max(0, -place)}f}"


def with_spec(value: float, spec: str, signed: bool = False) -> str:
    """Like ``format``, with the usual spelling of NaN and infinity. `signed` is as in `to_place`."""
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "inf" if value > 0 else "-inf"
    text = format(value, spec)
    shows_as_zero = set(text).isdisjoint("123456789")
    if shows_as_zero and (not signed or value == 0):
        return format(0.0, spec)
    return text


def with_separators(text: str) -> str:
    """Numbers of four digits or more, with a comma before each three."""
    return _WHOLE_PART.sub(lambda found: f"{int(found[0]):,}", text)


def typeset(text: str) -> str:
    """Numbers as a page shows them: also with a true minus sign, and the sign for infinity."""
    return with_separators(text).replace("-", "−").replace("inf", "∞").replace("NaN", "–")


def percent(share: float) -> str:
    """Such as "95%" or "97.5%"."""
    return f"{100 * share:.10g}%"


def _needs_exponent(value: float) -> bool:
    return not 1e-5 <= abs(value) < 1e10

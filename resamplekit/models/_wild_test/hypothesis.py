"""Linear restrictions on coefficients, from the text that statsmodels' t_test takes."""

from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.data import list_labels


class Restriction(NamedTuple):
    """The claim that ``row @ params == null``."""

    name: str
    row: Array
    null: float


def read_restrictions(hypothesis: Any, names: tuple[str, ...]) -> list[Restriction]:
    from patsy import DesignInfo, PatsyError

    texts = list(hypothesis) if isinstance(hypothesis, list | tuple) else [hypothesis]
    form = f'such as "{names[-1]} = 0". The coefficients are {list_labels(names)}.'
    if not texts or not all(isinstance(text, str) for text in texts):
        raise TypeError(f"hypothesis must be a string, or a list of them, {form}")
    try:
        parsed = DesignInfo(list(names)).linear_constraint(texts)
    except (PatsyError, IndexError, ValueError, ZeroDivisionError) as error:
        raise ValueError(f"Cannot read {hypothesis!r}. Write a linear equation, {form}") from error
    if not (np.isfinite(parsed.coefs).all() and np.isfinite(parsed.constants).all()):
        raise ValueError(f"The numbers in {hypothesis!r} must be finite.")
    pairs = zip(parsed.coefs, parsed.constants.ravel().tolist(), strict=True)
    found = [Restriction(_name(row, null, names), row, null) for row, null in pairs]
    if len({each.name for each in found}) < len(found):
        raise ValueError(f"{hypothesis!r} repeats a restriction. State each once.")
    return found


def _name(row: Array, null: float, names: tuple[str, ...]) -> str:
    """Such as "x - 2 * z = 1". A null of 0 is left unsaid."""
    terms = []
    for factor, name in zip(row, names, strict=True):
        if factor == 0:
            continue
        sign = "-" if factor < 0 else "+"
        term = name if abs(factor) == 1 else f"{abs(factor):.12g} * {name}"
        terms.append(f"{sign} {term}")
    left_side = " ".join(terms).removeprefix("+ ")
    return left_side if null == 0 else f"{left_side} = {null:.12g}"

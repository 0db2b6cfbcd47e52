"""Checks that a user's scheme draws what it says it does."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.schemes._interface.design import Design
from resamplekit.schemes._interface.scheme import Scheme
from resamplekit.schemes._interface.traits import Traits

_MOST_SIZE_CHANGE = 0.1


def check_traits(scheme: Scheme, traits: Traits, n: int) -> None:
    name = type(scheme).__name__
    if traits.may_be_empty and scheme.yields == "data":
        raise ValueError(
            f"{name} states may_be_empty, which is for draws of rows or weights, but it yields "
            "data. Drop that trait."
        )
    for codes in traits.factors:
        if codes.shape != (n,) or codes.dtype.kind not in "iu":
            raise ValueError(
                f"Each of {name}'s factors must be {n:,} integer codes, as observed.codes gives; "
                f"got {codes.dtype} of shape {codes.shape}."
            )


def check_draws(scheme: Scheme, draws: Any, n: int) -> None:
    """`draws` are those of the first two replicates."""
    if scheme.yields == "data":
        wanted = "a value for realize"
        is_valid = True
    elif scheme.yields == "weights":
        wanted = f"{n} weights"
        is_valid = all(np.shape(draw) == (n,) for draw in draws)
    else:
        wanted = f"integers from 0 to {n - 1}"
        is_valid = all(_are_rows(np.asarray(draw), n) for draw in draws)
    if len(draws) != 2 or not is_valid:
        raise ValueError(
            f"{type(scheme).__name__}.draw must return one draw for each replicate in the range: "
            f"{wanted}."
        )


def about_sample_size(scheme: Scheme, traits: Traits, design: Design, draws: Any) -> list[Note]:
    """Warn of m rows out of n whose deviations are not scaled."""
    if scheme.yields != "rows" or design.clusters is not None:
        return []
    if not traits.fixed_size or not traits.as_drawn:
        return []
    m = len(draws[0])
    if m != len(draws[1]) or 1 - _MOST_SIZE_CHANGE < m / design.n < 1 + _MOST_SIZE_CHANGE:
        return []
    text = (
        f"The scheme draws {m:,} of {design.n:,} rows, so its standard errors and intervals are for "
        f"a sample of {m:,}. For the full data, let its traits() return Traits(scale=sqrt(m / n))."
    )
    return [
        Note(
            text,
            serious=True,
            fact=f"The intervals are for a sample of {m:,}, and not {design.n:,}.",
        )
    ]


def _are_rows(draw: Array, n: int) -> bool:
    if draw.ndim != 1 or draw.dtype.kind not in "iu":
        return False
    return bool(((draw >= 0) & (draw < n)).all())

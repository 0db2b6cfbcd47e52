"""The rows of past resamples, drawn again on request."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from resamplekit.data import split_rows
from resamplekit.errors import check_memory
from resamplekit.schemes import Plan

_VALUES_PER_BATCH = 2**20


def position(r: int, R: int) -> int:
    if not -R <= operator.index(r) < R:
        raise IndexError(f"There is no replicate {r}: they run from 0 to {R - 1}.")
    return int(r) % R


def indices(plan: Plan, R: int, r: int | None) -> Any:
    drawn = plan.draw(_checked(plan, R, r, "indices"))
    if r is not None:
        return split_rows(drawn[0], plan.design.sizes) if plan.design.sizes else drawn[0]
    if not plan.design.sizes:
        return _stacked(drawn)
    parts = (split_rows(index, plan.design.sizes) for index in drawn)
    return tuple(map(_stacked, zip(*parts, strict=True)))


def frequencies(plan: Plan, R: int, r: int | None) -> Any:
    counts = plan.weights(_checked(plan, R, r, "frequencies")).astype(np.int64, copy=False)
    if r is not None:
        counts = counts[0]
    sizes = plan.design.sizes
    return tuple(np.split(counts, np.cumsum(sizes)[:-1], axis=-1)) if sizes else counts


def batches(plan: Plan, R: int) -> Iterator[range]:
    """Ranges of replicates whose draws take little memory."""
    size = max(1, _VALUES_PER_BATCH // plan.design.n)
    return (range(start, min(start + size, R)) for start in range(0, R, size))


def need_rows(plan: Plan, purpose: str) -> None:
    plan.need_data(purpose)
    if plan.scheme.yields != "rows":
        raise ValueError(
            f"{purpose} needs a scheme that draws rows, but the {plan.scheme.describe()} draws "
            f"{plan.scheme.yields}. See result.sample(r) for what the statistic got."
        )


def _checked(plan: Plan, R: int, r: int | None, what: str) -> range:
    need_rows(plan, f"{what}()")
    if plan.counted and plan.counted.collapsed:
        raise ValueError(
            f"After collapse=True, equal rows are one, so {what}() cannot tell them apart. Use sample(r)."
        )
    if r is not None:
        return range(position(r, R), position(r, R) + 1)
    n = plan.size if plan.counted and what == "indices" else plan.design.n
    cure = f"Ask for one replicate at a time: {what}(r)."
    check_memory(8 * R * n, f"An array of {R:,} × {n:,} {what}", cure)
    return range(R)


def _stacked(rows: Any) -> Any:
    return np.asarray(rows) if len({len(row) for row in rows}) == 1 else list(rows)

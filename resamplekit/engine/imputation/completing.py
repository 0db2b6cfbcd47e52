"""Calling the user's imputer, and checking what it returns."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import Dataset, as_dataset, is_pandas, list_labels, select
from resamplekit.errors import Note


def imputed(impute: Callable[[Any, int], Any], data: Dataset, seed: int) -> Dataset:
    return _as_given(impute(data.pack(data.whole()), seed), data)


def analysed(filled: Dataset, columns: Any) -> Dataset:
    """The statistic's arguments."""
    arguments = select(filled, columns)
    _check_no_gaps(arguments, columns)
    return arguments


def _as_given(returned: Any, data: Dataset) -> Dataset:
    if returned is None:
        raise TypeError("impute returned None. It must return the completed data.")
    is_alike = isinstance(returned, tuple) == data.is_tuple
    if not is_alike or (data.is_tuple and len(returned) != len(data.members)):
        wanted = (
            f"a tuple of {len(data.members)}, as the data are" if data.is_tuple else "one data set"
        )
        raise TypeError(f"impute must return {wanted}; got {type(returned).__name__}.")
    members = returned if data.is_tuple else (returned,)
    members = tuple(map(_with_labels, members, data.originals()))
    filled = (
        as_dataset(members, not data.independent) if data.is_tuple else as_dataset(members[0], None)
    )
    if filled.sizes != data.sizes:
        raise ValueError(
            f"impute got {data.n:,} rows, but returned {filled.n:,}. It must return one completed data "
            "set with every row. If it drops rows that are wholly missing, drop those beforehand."
        )
    return filled


def _with_labels(filled: Any, given: Any) -> Any:
    """scikit-learn's imputers return a bare matrix for a frame."""
    is_bare = type(filled) is np.ndarray and filled.shape == np.shape(given)
    if is_bare and is_pandas(given, "DataFrame"):
        return type(given)(filled, given.index, given.columns)
    if is_bare and len(getattr(given, "columns", ())):  # As polars' are.
        return type(given)(dict(zip(given.columns, filled.T, strict=True)))
    return filled


def _columns(data: Dataset) -> Iterator[tuple[Any, Array]]:
    """Each after its name, which for a bare array is its place among the arguments."""
    for j, rows in enumerate(data.members):
        names = rows.column_names() or [f"data[{j}]" if data.is_tuple else "data"]
        yield from zip(names, map(np.asanyarray, rows.arrays()), strict=False)


def _check_no_gaps(data: Dataset, columns: Any) -> None:
    import pandas as pd

    counts = [(name, int(np.sum(pd.isna(x) | np.ma.getmask(x)))) for name, x in _columns(data)]
    if columns is not None and not data.independent:
        names = np.atleast_1d(columns).tolist()
        counts = [(name, count) for name, (_, count) in zip(names, counts, strict=True)]
    gaps = {name: count for name, count in counts if count}
    if gaps:
        raise ValueError(
            f"impute left {sum(gaps.values()):,} missing value(s), in {list_labels(list(gaps))}. It must "
            "fill in every one. If the statistic does not need a column, have impute drop it, or name "
            "those that it does with columns=."
        )


def check_order(data: Dataset, filled: Dataset) -> None:
    for name, is_moved in _altered_columns(data, filled):
        if is_moved:
            raise ValueError(
                f"impute moved observed values of {name!r}, but by= and sample_weight= are matched to "
                "its rows by position. Return the rows in the order in which they came."
            )


def about_observed_values(data: Dataset, filled: Dataset) -> list[Note]:
    changed = [name for name, is_moved in _altered_columns(data, filled) if not is_moved]
    if not changed:
        return []
    text = (
        f"impute changed observed values of {list_labels(changed)}. It should only fill in the gaps, and "
        "keep the columns in their order. Transform the data beforehand, or in the statistic."
    )
    return [Note(text, serious=True, fact="The imputation also changed some observed values.")]


def _altered_columns(data: Dataset, filled: Dataset) -> Iterator[tuple[Any, bool]]:
    """Those of numbers whose observed values are not in their places, and whether they are elsewhere."""
    filled_columns = dict(_columns(filled))
    for name, before in _columns(data):
        after = filled_columns.get(name)
        if after is None or after.shape != before.shape:
            continue
        if before.dtype.kind not in "biuf" or after.dtype.kind not in "biuf":
            continue
        observed = ~np.isnan(before)
        if not np.allclose(before[observed], after[observed], rtol=1e-5):
            yield name, bool(np.isin(np.float32(before[observed]), np.float32(after)).all())

"""Matching labels of strata or clusters to the rows that a fit kept."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import is_name, is_pandas, level_codes, list_labels, misaligned
from resamplekit.errors import Note
from resamplekit.models._refitting.formula import then_and_now
from resamplekit.recorder import recording


def row_codes(fit: Any, labels: Any, name: str) -> Array:
    """A code for each row that the fit kept."""
    return level_codes(row_values(fit, labels, name), name)


def row_values(fit: Any, labels: Any, name: str) -> Any:
    """The value for each row that the fit kept."""
    data, n = fit.model.data, len(fit.model.endog)
    column = _column(data, labels, name) if is_name(labels) else labels
    dropped = list(getattr(data, "missing_row_idx", []))
    by_index, by_position = _by_index(column, data.row_labels), None
    if len(column) in (n, n + len(dropped)):
        by_position = np.delete(np.arange(len(column)), dropped if len(column) > n else [])
    if (rows := by_position if by_index is None else by_index) is None:
        whole = f", or {n + len(dropped):,} with those that it dropped" * bool(dropped)
        raise ValueError(
            f"{name} has {len(column):,} labels, but the fit has {n:,} rows{whole}. "
            "Pass a label per row, or the name of one column."
        )
    if by_index is not None:
        kept = column.iloc[rows]
    else:
        kept = column if len(column) == n else np.asarray(column, dtype=object)[rows]
    codes = level_codes(kept, name)
    both = by_index is not None and by_position is not None and not is_name(labels)
    if both and not np.array_equal(np.asarray(kept), np.asarray(column)[by_position]):
        raise ValueError(
            f"The index of {name} is in another order than the fit's rows. Pass the column's name, "
            "or reorder it with .loc; to match by position, pass .to_numpy()."
        )
    if _from_a_changed_frame(data, column, rows, codes):
        raise ValueError(
            f"The formula's data were sorted or changed after the fit, so {name} can no longer be "
            "matched to the fit's rows. Fit the model again on the data as they are now."
        )
    return kept


def doubts_about_order(fit: Any, **labels: Any) -> list[Note]:
    """For indexes that `row_codes` cannot match by label: the fit has none, or its labels repeat."""
    data = fit.model.data
    if data.row_labels is not None and data.row_labels.is_unique:
        return []
    return misaligned({"the fit's data": data.orig_endog, **labels})


def same_groups(*labels: Array) -> bool:
    """Whether vectors of labels divide the rows alike."""
    import pandas as pd

    first, second = (pd.factorize(np.ravel(each).astype(str))[0] for each in labels)
    return np.array_equal(first, second)


def _column(data: Any, label: Any, name: str) -> Any:
    frame = getattr(data, "frame", {})
    if label not in frame:
        cure = f"They are {list_labels(list(frame))}." if len(frame) else "Pass a label per row."
        raise ValueError(f"{name}={label!r} is not a column of the formula's data. {cure}")
    return frame[label]


def _by_index(column: Any, kept: Any) -> Array | None:
    if not is_pandas(column, "Series", "DataFrame") or kept is None or not column.index.is_unique:
        return None
    return column.index.get_indexer(kept) if kept.isin(column.index).all() else None


def _from_a_changed_frame(data: Any, column: Any, rows: Array, codes: Array) -> bool:
    """A fit keeps the user's own frame, whose rows may have moved since."""
    import pandas as pd

    frame: Any = getattr(data, "frame", None)
    if isinstance(frame, dict):
        vectors = {k: v for k, v in frame.items() if np.shape(v) == (len(column),)}
        frame = pd.DataFrame({key: np.asarray(values) for key, values in vectors.items()})
    if not is_pandas(frame, "DataFrame") or len(frame) != len(column):
        return False
    with recording():
        then, now = then_and_now(data, frame, rows)
    if np.allclose(then, now, 1e-9, 0) or _groups_keep_their_rows(then, now, codes):
        return False
    # Labels that were set aside before the change are still right.
    return any(same_groups(np.asarray(column), each.to_numpy()) for _, each in frame.items())


def _groups_keep_their_rows(then: Array, now: Array, codes: Array) -> bool:
    """Whether enough variables to tell the rows apart still have the same values in each group.

    Ranks are compared, so that a column may have been rescaled or logged.
    """
    ranks = [np.array([np.unique(x, return_inverse=True)[1] for x in m.T]) for m in (then, now)]
    before, after = (np.sort(each + len(codes) * codes.astype(np.int64)) for each in ranks)
    intact = ranks[0][(before == after).all(axis=1)]
    return bool(len(intact)) and len(np.unique(intact.T, axis=0)) == len(np.unique(then, axis=0))

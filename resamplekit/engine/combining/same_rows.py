"""What the values of two runs' data say of their rows being the same. The rules are our own."""

from collections.abc import Mapping

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.result import Run, rows_digest

_MOST_COLUMNS = 30
_MANY_VALUES = 8
_MOSTLY = 0.8


def about_rows(runs: Mapping[str, Run]) -> list[Note]:
    (first_name, first), *others = runs.items()
    ours = _varying_columns(first)
    notes = []
    for name, run in others:
        pairs = [(a, b) for b in _varying_columns(run) for a in ours]
        if any(_are_equal(a, b) for a, b in pairs):
            continue
        if _seem_moved(pairs):
            text = (
                f"The data of {first_name!r} and {name!r} hold the same values in different rows, as if "
                "one had been sorted or had lost other rows. Results are paired by position, so give "
                "both the same rows in the same order."
            )
            notes.append(
                Note(
                    text,
                    serious=True,
                    fact="The analyses were paired by position, though their data were in different orders.",
                )
            )
        elif rows_digest(first) is None or rows_digest(run) is None:
            text = (
                f"The data of {first_name!r} and {name!r} share no labels and no column, so their rows "
                "were taken to be the same units in the same order. Compare separate samples with by=."
            )
            notes.append(Note(text))
    return notes


def _varying_columns(run: Run) -> list[Array]:
    if run.data is None or run.data.independent:
        return []
    arrays = [np.asarray(array) for rows in run.data.members for array in rows.arrays()]
    matrices = [array.reshape(len(array), -1) for array in arrays if array.dtype.kind in "biuf"]
    columns = [column for matrix in matrices for column in matrix.T][:_MOST_COLUMNS]
    return [column.astype(np.float64) for column in columns if (column != column[0]).any()]


def _are_equal(a: Array, b: Array) -> bool:
    return np.allclose(a, b, rtol=1e-6, atol=0, equal_nan=True)


def _seem_moved(pairs: list[tuple[Array, Array]]) -> bool:
    """Whether columns match in their values, and not in their order, beyond what chance would give."""
    coarse_matches = set()
    for a, b in pairs:
        values, counts = np.unique(a, return_counts=True)
        is_measured = len(values) > _MOSTLY * len(a) and (values != np.round(values)).any()
        if is_measured and np.isin(a, b).mean() > _MOSTLY:
            return True
        is_balanced = (
            counts.min() == counts.max()
        )  # As ranks are, and the factors of an experiment.
        if is_balanced or not _are_equal(np.sort(a), np.sort(b)):
            continue
        if len(values) >= _MANY_VALUES:
            return True
        coarse_matches.add(a.tobytes())
    return len(coarse_matches) > 1

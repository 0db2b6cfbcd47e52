"""Signs in the data themselves that their rows are not what resampling takes them for."""

import math
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data.dataset import Dataset
from resamplekit.data.rows import Rows
from resamplekit.errors import Note

_MOST_CELLS = 10_000
_FEW_ROWS = 12
_COUNTS = Note(
    "The weights look like counts, but sample_weight does not repeat rows: each row was resampled "
    "as one unit, so the interval is far too wide for a table of counts. Pass them as counts= to "
    "boot. If they are sampling weights, divide them by their mean.",
    serious=True,
    fact="The weights were taken as sampling weights, and not as counts of observations.",
)


def about_orientation(data: Dataset) -> list[Note]:
    """Warn of columns that were stacked as rows, as in ``[x, y]``."""
    for rows in data.members:
        shape: tuple[int, ...] = rows.data.shape if isinstance(rows.data, np.ndarray) else ()
        if len(shape) == 2 and shape[0] <= 3 and shape[1] > 3 * shape[0]:
            text = (
                f"The data were read as {shape[0]} rows of {shape[1]:,} values, and whole rows were "
                "drawn. If those are variables, transpose them, or pass them as a tuple."
            )
            return [Note(text, serious=True)]
    return []


def about_constant_samples(data: Dataset, strata: Array | None) -> list[Note]:
    """Warn of a sample that cannot vary, beside others that do. `strata` are a study's arms."""
    if data.independent:
        kind = "sample"
        constant = [rows.n > 1 and all(map(_is_constant, rows.arrays())) for rows in data.members]
    elif strata is not None:
        kind = "stratum"
        constant = _constant_strata(data, strata)
    else:
        return []
    if all(constant) or not any(constant):
        return []
    text = (
        f"One {kind} (number {constant.index(True)}, counting from 0) is constant, so resampling "
        "takes it as exactly known: intervals are too narrow, and p-values too small. For an arm "
        "with no events, use rk.ci.auto."
    )
    return [
        Note(
            text,
            serious=True,
            of_replicates=True,
            fact=f"One {kind} is constant, so intervals are too narrow and p-values too small.",
        )
    ]


def about_counts(data: Dataset, weights: Array | None) -> list[Note]:
    """Warn of whole weights on distinct rows that look like a table of frequencies."""
    if weights is None or data.n > _MOST_CELLS:
        return []
    if weights.mean() < 2 or (weights % 1).any():
        return []
    samples = [[rows] for rows in data.members] if data.independent else [list(data.members)]
    parts = np.split(weights, np.cumsum(data.sizes)[:-1])
    for members, own in zip(samples, parts, strict=True):
        if np.ptp(own) and _is_table(_columns_besides(members, own), own):
            return [_COUNTS]
    return []


def _constant_strata(data: Dataset, strata: Array) -> list[bool]:
    arrays = [np.asarray(array) for rows in data.members for array in rows.arrays()]
    if any(len(array) != data.n for array in arrays):  # Those of a sparse matrix.
        return []
    constant = []
    for code in range(strata.max() + 1):
        inside = strata == code
        constant.append(inside.sum() > 1 and all(_is_constant(array[inside]) for array in arrays))
    return constant


def _columns_besides(members: list[Rows], weights: Array) -> list[Array]:
    """The data's columns, without any that holds the weights themselves."""
    n = len(weights)
    columns: list[Array] = []
    for rows in members:
        for array in map(np.asarray, rows.arrays()):
            if len(array) == n:
                columns.extend(array.reshape(n, -1).T)
    return [column for column in columns if column.tolist() != weights.tolist()]


def _is_table(columns: list[Array], weights: Array) -> bool:
    n = len(weights)
    texts = [list(map(repr, column.tolist())) for column in columns]
    distinct_rows = set(zip(*texts, strict=True))
    if len(distinct_rows) < n:
        return False
    levels = [len(set(column)) for column in texts]
    if max(levels) < n and math.prod(levels) <= 4 * n:  # The cells of a contingency table.
        return True
    listed = len(columns) == 1 and _on_a_grid(columns[0])  # A histogram, or value_counts().
    return weights.mean() >= 5 and (n <= _FEW_ROWS or listed)


def _on_a_grid(values: Array) -> bool:
    if values.dtype.kind not in "iuf":
        return True
    steps = np.diff(np.sort(values))
    return bool(np.isclose(steps, steps.min()).mean() > 0.5)


def _is_constant(values: Any) -> bool:
    array = np.asarray(values)
    if array.dtype == object:  # Its items may not compare, as arrays and NA do not.
        first = repr(array[0])
        return all(repr(item) == first for item in array)
    return bool((array == array[:1]).all())

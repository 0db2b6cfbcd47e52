"""From rows to the confusion matrix, and back."""

from functools import partial
from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_vector
from resamplekit.errors import TooLargeError, check_choice, check_memory
from resamplekit.metrics._confusion.cells import encode
from resamplekit.metrics._confusion.kernel import Confusion, Totals, divide, fill_value
from resamplekit.metrics._inputs.columns import given_names, places_of
from resamplekit.statistic import Kernel, additive, from_kernel
from resamplekit.stats import NONNEGATIVE, SHARE

_MOST_CLASSES = 2000


@additive(Confusion)
@from_kernel
def confusion_matrix(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    normalize: Literal["true", "pred", "all"] | None = None,
    zero_division: Any = None,
) -> Kernel:
    """Counts with a row per true class and a column per predicted class.

    In `boot`, each entry is named by its two classes: ``result["cat", "dog"]``.

    Parameters
    ----------
    y_true, y_pred : array_like
        Labels, of at most 2,000 classes.
    labels : array_like, optional
        The classes to report, in order. By default, all, sorted.
    sample_weight : array_like, optional
    normalize : {"true", "pred", "all"}, optional
        Divide by the sums of the rows, of the columns, or of everything.
    zero_division : {0, 1, np.nan}, optional
        The value where that sum is zero: NaN by default, 0 in scikit-learn.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.confusion_matrix([0, 0, 1, 1], [0, 1, 1, 1]).tolist()
    [[1, 1], [0, 2]]
    """
    check_choice(normalize, "normalize", (None, "true", "pred", "all"))
    cells = encode(y_true, y_pred, labels, sample_weight).need_single_label("confusion_matrix")
    names = cells.chosen_names
    k = len(names)
    if k > _MOST_CLASSES:
        raise TooLargeError(
            f"A confusion matrix of {k:,} classes is past the limit of {_MOST_CLASSES:,}. "
            "Pick some with labels=, or use recall with average=None."
        )
    inside, true, pred = cells.chosen_pairs()
    whole = normalize is None and sample_weight is None
    return Confusion(
        cells,
        partial(_matrix, k, normalize, fill_value(zero_division)),
        NONNEGATIVE if normalize is None else SHARE,
        extra=cells.marks(inside, true * k + pred, k * k),
        labels=tuple(f"{row}, {column}" for row in names for column in names),
        by_class=normalize == "true",
        present=partial(np.asarray, dtype=np.int64) if whole else None,
    )


def _matrix(size: int, normalize: str | None, fill: float, t: Totals) -> Array:
    counts = t.extra.reshape(-1, size, size)
    if normalize is None:
        return counts
    axis = {"true": 2, "pred": 1, "all": (1, 2)}[normalize]
    return divide(counts, counts.sum(axis=axis, keepdims=True), fill)  # type: ignore[call-overload]


def rows_from_confusion(matrix: Any, labels: Any = None) -> tuple[Array, Array]:
    """The rows behind a published confusion matrix, ready for `boot`.

    Parameters
    ----------
    matrix : array_like
        Counts, with a row per true class and a column per predicted class, in the same order.
        Papers often print the transpose, so check.
    labels : array_like, optional
        The classes, in that order. By default, a frame's column names, or else 0, 1, ...
        A frame that is labelled with these classes is matched by name.

    Returns
    -------
    y_true, y_pred : ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> y, pred = rk.metrics.rows_from_confusion([[16, 4], [2, 3]], labels=["well", "ill"])
    >>> rk.boot(rk.metrics.recall, (y, pred), kwargs={"pos_label": "ill"}, rng=1).t0
    0.6
    """
    matrix, names = _lined_up(matrix)
    counts = np.asarray(matrix, dtype=np.float64)
    if counts.ndim != 2 or len(counts) != counts.shape[1]:
        raise ValueError(f"matrix must be square and hold counts; got shape {counts.shape}.")
    is_count = np.isfinite(counts) & (counts >= 0) & (counts == counts.round())
    if not is_count.all():
        raise ValueError(
            f"matrix must be square and hold counts, but it holds {counts[~is_count][0]:g}. "
            "Multiply shares by the total first."
        )
    k = len(counts)
    if labels is None:
        labels = getattr(matrix, "columns", range(k))
    classes = as_vector(labels, "labels")
    if len(classes) != k or len(set(classes.tolist())) != k:
        raise ValueError(f"labels must name {k} different classes, one per row of the matrix.")
    for known in names:
        order = places_of(classes.tolist(), known)
        if order is not None:
            counts = counts[np.ix_(order, order)]
            break
    check_memory(40 * counts.sum(), f"{counts.sum():,.0f} rows", "Check the counts.")
    true, pred = np.divmod(np.repeat(np.arange(k * k), counts.ravel().astype(np.intp)), k)
    return classes[true], classes[pred]


def _lined_up(matrix: Any) -> tuple[Any, list[list[Any]]]:
    """The matrix with its rows in the order of its columns, and the names given to either."""
    if not hasattr(matrix, "loc"):
        return matrix, [given_names(matrix)]
    is_named = bool(given_names(matrix)) and bool(given_names(matrix.T))
    if is_named or set(matrix.index) == set(matrix.columns):
        order = places_of(list(matrix.columns), list(matrix.index))
        if order is not None:
            matrix = matrix.iloc[order]
    return matrix, [given_names(matrix), given_names(matrix.T)]

"""The twins of scikit-learn's metrics.

A reader takes the data as arrays and scikit-learn's keywords, with its defaults, and says which of
our kernels computes the same. To add a metric, write its reader and name it in the table below.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import as_weights
from resamplekit.metrics._confusion.agreement import accuracy, balanced_accuracy, mcc
from resamplekit.metrics._confusion.cells import encode
from resamplekit.metrics._confusion.kappa import cohen_kappa
from resamplekit.metrics._confusion.kernel import Confusion, Totals
from resamplekit.metrics._confusion.matrix import confusion_matrix
from resamplekit.metrics._confusion.rates import f1, fbeta, precision, rate_kernel, recall
from resamplekit.metrics._probabilities.losses import brier, log_loss
from resamplekit.metrics._ranks.auc import roc_auc
from resamplekit.metrics._ranks.average_precision import average_precision
from resamplekit.metrics._regression import mae, mse, r2, rmse
from resamplekit.metrics._sklearn.guarded import Classes, Guarded, LibraryCall
from resamplekit.statistic import Kernel, estimate_of, from_kernel, protocol_attribute
from resamplekit.stats import NONNEGATIVE, PROPORTION


class Match(NamedTuple):
    """Our metric and its keywords. The rest are as in `Classes`, `Guarded` and `LibraryCall`."""

    metric: Statistic
    keywords: dict[str, Any]
    labels: Sequence[Array] = ()
    alike: Sequence[Array] = ()
    by_order: bool = False


def _bind(*arguments: Any, **keywords: Any) -> Kernel | None:
    try:
        return _guarded(*arguments, **keywords)
    except Exception:  # Whichever side refused, the plain call has the last word.
        return None


def _guarded(
    read: Callable[..., Match | None],
    original: Statistic,
    *given: Any,
    sample_weight: Any = None,
    **keywords: Any,
) -> Kernel | None:
    # As bare arrays, since scikit-learn reads neither the names of columns nor the order of levels.
    data = tuple(map(np.asarray, given))
    truth, other = data
    if truth.ndim != 1:
        return None
    match = read(truth, other, **keywords)
    if match is None:
        return None
    weights = as_weights(sample_weight, len(truth))
    kernel = protocol_attribute(match.metric, "bind_kernel")(
        *data, sample_weight=weights, **match.keywords
    )
    function = partial(original, **keywords)
    ours = estimate_of(kernel)
    # One call lets the installed version check the arguments, and shows that it reads them as we do.
    theirs = np.asarray(function(*given, sample_weight=weights))
    if theirs.shape != ours.shape or not np.allclose(ours, theirs, rtol=1e-10, atol=1e-13):
        return None
    library = LibraryCall(function, data, weights, ours.shape, match.by_order)
    alike = match.alike if weights is None else ()
    return Guarded(kernel, library, Classes(match.labels, weights), alike)


def _of_matches(metric: Statistic, y: Array, pred: Array, **keywords: Any) -> Match:
    return Match(metric, keywords)


def _of_labels(metric: Statistic, y: Array, pred: Array, **keywords: Any) -> Match:
    return Match(metric, keywords, (y, pred), (y, pred))


def _rate(
    metric: Statistic, y: Array, pred: Array, *, zero_division: Any = "warn", **keywords: Any
) -> Match:
    fill = 0 if zero_division == "warn" else zero_division
    pooled = keywords.get("average") == "micro" and keywords.get("labels") is None
    read = _of_matches if pooled else _of_labels  # Pooled over all classes, none is missed.
    return read(metric, y, pred, **{"pos_label": 1, **keywords}, zero_division=fill)


def _kappa(y: Array, pred: Array, *, replace_undefined_by: Any = None, **keywords: Any) -> Match:
    return _of_labels(cohen_kappa, y, pred, **keywords)  # What is undefined goes to the library.


def _of_scores(metric: Statistic, y: Array, score: Array, **keywords: Any) -> Match:
    # With one class of two left, the order of the scores no longer matters.
    return Match(metric, keywords, (y,), (y,) if score.ndim == 1 else ())


def _roc_auc(y: Array, score: Array, **keywords: Any) -> Match:
    positive = {"pos_label": _greatest(y)} if score.ndim == 1 else {}
    return _of_scores(roc_auc, y, score, **positive, **keywords)


def _average_precision(y: Array, score: Array, **keywords: Any) -> Match:
    return _of_scores(average_precision, y, score, **{"pos_label": 1, **keywords})


def _brier(y: Array, proba: Array, *, labels: Any = None, **keywords: Any) -> Match | None:
    if proba.dtype != np.float64:  # scikit-learn computes in the type that it is given.
        return None
    if proba.ndim == 2:
        return Match(brier, {**keywords, "labels": _sorted(labels)}, (y,))
    if y.dtype.kind in "biuf" and np.isin(y, (0, 1)).all() and labels is None:
        return Match(brier, keywords)
    if keywords.get("pos_label") is None:
        keywords["pos_label"] = _greatest(y)
    return Match(brier, keywords, (y,))


def _log_loss(y: Array, proba: Array, *, labels: Any = None, **keywords: Any) -> Match | None:
    if proba.dtype != np.float64:
        return None
    if labels is not None:
        return Match(log_loss, {**keywords, "labels": _sorted(labels)})
    return Match(log_loss, {**keywords, "pos_label": _greatest(y)}, (y,))


def _of_numbers(
    metric: Statistic, y: Array, pred: Array, *, multioutput: Any = None, force_finite: Any = None
) -> Match | None:
    # Neither keyword changes a defined value of one output. Narrow floats are computed as they are.
    if not all(each.dtype.kind in "iu" or each.dtype == np.float64 for each in (y, pred)):
        return None
    return Match(metric, {}, by_order=True)


def _greatest(y: Array) -> Any:
    return y.max().item() if y.dtype.kind in "biuf" else max(y.tolist())


def _sorted(labels: Any) -> Array | None:
    return None if labels is None else np.sort(np.asarray(labels))


@from_kernel
def _jaccard(
    y: Array,
    pred: Array,
    *,
    labels: Any = None,
    pos_label: Any,
    average: Any = "binary",
    sample_weight: Any,
    zero_division: Any,
) -> Kernel:
    cells = encode(y, pred, labels, sample_weight)
    return rate_kernel(_overlap, cells, pos_label, average, zero_division)


def _overlap(t: Totals) -> tuple[Array, Array]:
    return t.tp, t.tp + t.fp + t.fn


@from_kernel
def _error_rate(y: Array, pred: Array, *, normalize: bool = True, sample_weight: Any) -> Kernel:
    cells = encode(y, pred, None, sample_weight)
    facts = PROPORTION if normalize else NONNEGATIVE
    return Confusion(cells, partial(_errors, normalize), facts, extra=~cells.exact_matches())


def _errors(normalize: bool, t: Totals) -> Array:
    return t.extra[:, 0] / (t.total[:, 0] if normalize else 1)


_READERS: dict[str, Callable[..., Match | None]] = {
    "accuracy_score": partial(_of_matches, accuracy),
    "zero_one_loss": partial(_of_matches, _error_rate),
    "hamming_loss": partial(_of_matches, _error_rate),
    "balanced_accuracy_score": partial(_of_labels, balanced_accuracy),
    "matthews_corrcoef": partial(_of_labels, mcc, zero_division=0),
    "confusion_matrix": partial(_of_labels, confusion_matrix, zero_division=0),
    "cohen_kappa_score": _kappa,
    "precision_score": partial(_rate, precision),
    "recall_score": partial(_rate, recall),
    "f1_score": partial(_rate, f1),
    "fbeta_score": partial(_rate, fbeta),
    "jaccard_score": partial(_rate, _jaccard),
    "roc_auc_score": _roc_auc,
    "average_precision_score": _average_precision,
    "brier_score_loss": _brier,
    "log_loss": _log_loss,
    "mean_absolute_error": partial(_of_numbers, mae),
    "mean_squared_error": partial(_of_numbers, mse),
    "root_mean_squared_error": partial(_of_numbers, rmse),
    "r2_score": partial(_of_numbers, r2),
}
OF_SKLEARN = {name: partial(_bind, read) for name, read in _READERS.items()}

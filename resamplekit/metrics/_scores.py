"""Metrics of scores."""

from typing import Any

from resamplekit.data.columns import as_vector, check_lengths
from resamplekit.metrics._labels import as_positive, as_scores
from resamplekit.metrics._ranking import Auc, rank
from resamplekit.statistic import Kernel, from_kernel


@from_kernel
def roc_auc(
    y_true: Any, y_score: Any, *, pos_label: Any = None, sample_weight: Any = None
) -> Kernel:
    """The area under the ROC curve. A higher score means positive.

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.roc_auc([0, 0, 1, 1], [0.1, 0.5, 0.5, 0.9])
    0.875
    """
    positive, score = as_positive(as_vector(y_true, "y_true"), pos_label), as_scores(y_score)
    check_lengths(y_true=len(positive), y_score=len(score))
    return Auc(rank(positive, score), sample_weight)

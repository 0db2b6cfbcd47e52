"""The area under part of the ROC curve."""

from functools import partial
from typing import Any

from resamplekit._types import Array
from resamplekit.data import as_rates
from resamplekit.metrics._inputs.labels import as_binary
from resamplekit.metrics._ranks.curves import Reading
from resamplekit.metrics._ranks.multiclass import Binary
from resamplekit.metrics._ranks.ranking import rank, reverse
from resamplekit.statistic import Facts, Kernel, from_kernel


@from_kernel
def partial_auc(
    y_true: Any,
    y_score: Any,
    *,
    max_fpr: float | None = None,
    fpr: tuple[float, float] | None = None,
    tpr: tuple[float, float] | None = None,
    corrected: bool = True,
    pos_label: Any = None,
    sample_weight: Any = None,
) -> Kernel:
    """The area under part of the ROC curve. Give one of `max_fpr`, `fpr` and `tpr`.

    Parameters
    ----------
    y_true, y_score, pos_label, sample_weight
        As in `roc_auc`, for two classes.
    max_fpr : float, optional
        Short for ``fpr=(0, max_fpr)``. Specificity from 0.8 to 1 is ``max_fpr=0.2``.
    fpr : (float, float), optional
        A range of false positive rates, over which to integrate the sensitivity.
    tpr : (float, float), optional
        A range of sensitivities, over which to integrate the specificity.
    corrected : bool
        Rescale so that chance is 0.5 and perfection 1 (McClish), as scikit-learn does. False
        gives the raw area, as pROC does by default.

    Returns
    -------
    float

    References
    ----------
    McClish (1989). Analyzing a portion of the ROC curve. Medical Decision Making 9.

    Examples
    --------
    >>> import resamplekit as rk
    >>> y, score = [0, 0, 1, 1], [0.1, 0.5, 0.5, 0.9]
    >>> rk.metrics.partial_auc(y, score, max_fpr=0.5, corrected=False)
    0.375
    """
    if sum(given is not None for given in (max_fpr, fpr, tpr)) != 1:
        raise ValueError("Give one of max_fpr=0.2, fpr=(low, high) and tpr=(low, high).")
    binary = partial_area(fpr if max_fpr is None else (0, max_fpr), tpr, corrected)
    return binary(*as_binary(y_true, y_score, pos_label), sample_weight)


def partial_area(fpr: Any, tpr: Any, corrected: bool) -> Binary:
    span = as_rates(fpr if tpr is None else tpr, "The range")
    if span.shape != (2,) or span[0] >= span[1]:
        raise ValueError(f"The range must be (low, high), with low < high; got {span.tolist()}.")
    return partial(PartialAuc, span, tpr is not None, corrected)


class PartialAuc(Reading):
    areas = True

    def __init__(
        self,
        span: Array,
        mirrored: bool,
        corrected: bool,
        positive: Array,
        score: Array,
        weights: Any,
    ) -> None:
        if mirrored:
            # Swapping the classes and negating the scores turns sensitivity into specificity.
            positive = ~positive
            score = reverse(score)
            span = 1 - span[::-1]
        super().__init__(rank(positive, score), weights, span)
        self.corrected = corrected
        low, high = span
        # With no area, the correction leaves 1 - 1 / (2 - low - high).
        bounds = (1 - 1 / (2 - low - high), 1) if corrected else (0, high - low)
        self.facts = Facts(range=bounds, smooth=True)

    def combine(self, readings: Array) -> Array:
        area = readings[..., 1] - readings[..., 0]
        low, high = self.rates
        chance = (high**2 - low**2) / 2
        return (1 + (area - chance) / (high - low - chance)) / 2 if self.corrected else area
